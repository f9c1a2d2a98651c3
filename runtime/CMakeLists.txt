cmake_minimum_required(VERSION 3.21)
project(cooker LANGUAGES C)

option(COOKER_TOOLS "Build cooker-vkcheck, the example and the test programs" ${PROJECT_IS_TOP_LEVEL})

include(cmake/CookShaders.cmake)
find_package(Vulkan)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZSTD_LIBRARY NAMES zstd zstd_static REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
endif()
if(MSVC)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
    add_compile_options(-Wall -Wextra -Wpedantic)
endif()

add_library(cooker STATIC cooker.c)
target_include_directories(cooker PUBLIC . PRIVATE ${ZSTD_INCLUDE_DIR})
target_link_libraries(cooker PRIVATE ${ZSTD_LIBRARY})

add_library(cooker_live STATIC cooker_live.c)
target_link_libraries(cooker_live PUBLIC cooker PRIVATE $<$<PLATFORM_ID:Windows>:ws2_32>)

if(Vulkan_FOUND)
    add_library(cooker_vulkan STATIC cooker_vulkan.c cooker_rays.c)
    target_link_libraries(cooker_vulkan PUBLIC cooker Vulkan::Vulkan)
endif()

if(COOKER_TOOLS)
    add_subdirectory(tools)
endif()
