cmake_minimum_required(VERSION 3.21)
project(game LANGUAGES C CXX)

find_package(Vulkan REQUIRED)
find_package(cooker REQUIRED) # Configure with "-Dcooker_DIR=$(cooker runtime)", so that CMake finds it.

add_executable(game src/main.cpp src/material.cpp src/canvas.cpp)
target_compile_features(game PRIVATE cxx_std_17)
target_link_libraries(game PRIVATE cooker::vulkan cooker::live)

# If a shader has changed, the build first cooks it into out/.
cooker_add_shaders(game CONFIG cooker.yaml OUT "${PROJECT_SOURCE_DIR}/out")

# The expression keeps Visual Studio from putting the program in a subfolder such as Debug.
set_target_properties(game PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
