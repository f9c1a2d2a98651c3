function(add_tool name source)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
endfunction()

find_package(Threads REQUIRED)
add_library(tool_support STATIC support.c system.c)
target_include_directories(tool_support PUBLIC .)
target_link_libraries(tool_support PUBLIC cooker Threads::Threads $<$<BOOL:${UNIX}>:m>)

add_tool(cooker-dump dump.c tool_support)
add_tool(cooker-listen listen.c tool_support cooker_live)
add_tool(cooker-lookups lookups.c tool_support)
add_tool(cooker-play play.c tool_support cooker_usage)
add_tool(cooker-usage-cost usage_cost.c tool_support cooker_usage)

if(NOT Vulkan_FOUND)
    message(WARNING "Vulkan was not found, so cooker-vkcheck and the example are left out")
    return()
endif()

add_library(gpu STATIC gpu/descriptors.c gpu/device.c gpu/job.c gpu/memory.c gpu/needs.c gpu/pipeline.c gpu/rays.c
                       gpu/stand_in.c)
target_link_libraries(gpu PUBLIC cooker_vulkan tool_support)

add_tool(cooker-vkcheck vkcheck.c gpu)
add_tool(cooker-run run.c gpu)
add_tool(cooker-example "../example/main.c;../example/pipeline_cache.c;../example/pipelines.c;../example/scene.c"
         gpu cooker_live cooker_usage)
