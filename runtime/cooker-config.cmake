# With cooker_DIR set to this folder, find_package(cooker) builds the runtime as a part of your project.
if(NOT TARGET cooker)
    add_subdirectory("${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_BINARY_DIR}/cooker-runtime")
endif()
