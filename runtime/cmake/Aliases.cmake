# With `::` in a name, CMake reports a target that is missing, where the linker would look for a library.
foreach(library IN ITEMS cooker cooker_live cooker_usage cooker_vulkan)
    string(REPLACE cooker_ "" short ${library})
    if(TARGET ${library} AND NOT TARGET cooker::${short})
        add_library(cooker::${short} ALIAS ${library})
    endif()
endforeach()
