# Each library also gets a name such as cooker::live. If a target with `::` in its name is missing, CMake reports that.
# For a plain name, it would leave the linker to look for a library.
foreach(library IN ITEMS cooker cooker_live cooker_usage cooker_vulkan)
    string(REPLACE cooker_ "" short ${library})
    if(TARGET ${library} AND NOT TARGET cooker::${short})
        add_library(cooker::${short} ALIAS ${library})
    endif()
endforeach()
