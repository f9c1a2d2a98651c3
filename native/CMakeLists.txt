cmake_minimum_required(VERSION 3.21)
project(cooker_native LANGUAGES CXX)

set(COOKER_GLSLANG_ROOT "$ENV{COOKER_GLSLANG_ROOT}" CACHE PATH
    "A prefix that holds glslang and SPIRV-Tools, such as the Vulkan SDK. Empty: use the build requirements.")

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

if(COOKER_GLSLANG_ROOT)
  file(TO_CMAKE_PATH "${COOKER_GLSLANG_ROOT}" prefix)
elseif(WIN32)
  message(FATAL_ERROR "Install a wheel, or set COOKER_GLSLANG_ROOT: see docs/install.md.")
else()
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import cmeel, pathlib; print(pathlib.Path(cmeel.__file__).parents[1])"
    OUTPUT_VARIABLE site OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(prefix "${site}/cmeel.prefix")
endif()
list(PREPEND CMAKE_PREFIX_PATH "${prefix}")

find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)
if(glslang_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "glslang ${glslang_VERSION} is not supported: use version 13 or later.")
endif()

# glslang 13 names an include folder that it does not install.
get_target_property(folders glslang::SPIRV INTERFACE_INCLUDE_DIRECTORIES)
list(FILTER folders EXCLUDE REGEX "/External$")
set_target_properties(glslang::SPIRV PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${folders}")

file(GLOB passes CONFIGURE_DEPENDS spirv/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
                    module.cpp chunks.cpp compact.cpp glslang.cpp instructions.cpp passes.cpp processes.cpp
                    spirv_tools.cpp ${passes})
target_compile_features(_native PRIVATE cxx_std_17)
target_compile_options(_native PRIVATE "$<IF:$<CXX_COMPILER_ID:MSVC>,/W4;/utf-8,-Wall;-Wextra>")

# For the cache's keys, which an edit here must change.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h *.map CMakeLists.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(READ "${source}" text)
  string(REPLACE "\r" "" text "${text}")
  string(SHA256 digest "${digest}${text}")
endforeach()
set_source_files_properties(module.cpp PROPERTIES COMPILE_DEFINITIONS "COOKER_SOURCE_DIGEST=\"${digest}\"")
target_link_libraries(_native PRIVATE Threads::Threads)

# SPIRV-Tools goes first: libSPIRV exports an older copy of it, and a mix of the two crashes the optimizer.
get_target_property(spirv_tools SPIRV-Tools-opt INTERFACE_LINK_LIBRARIES)
set(glslang_libraries glslang::SPIRV glslang::glslang glslang::glslang-default-resource-limits)
target_link_libraries(_native PRIVATE SPIRV-Tools-opt ${spirv_tools})
foreach(library IN LISTS glslang_libraries)
  if(COOKER_GLSLANG_ROOT)
    target_link_libraries(_native PRIVATE ${library})
  else()
    # By file, so that CMake cannot move SPIRV-Tools behind it. The build environment is thrown away, so the wheel
    # takes the library along.
    get_target_property(file ${library} LOCATION)
    target_link_libraries(_native PRIVATE "${file}")
    install(FILES "${file}" DESTINATION cooker/libs RENAME "$<TARGET_SONAME_FILE_NAME:${library}>")
  endif()
endforeach()

if(COOKER_GLSLANG_ROOT)
  set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
else()
  set_target_properties(_native PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/libs")
endif()
# Keep our SPIRV-Tools from standing in for the copy inside libSPIRV.
target_link_options(_native PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")

# The faster allocator needs all the C++ code that it serves to be inside the extension.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT COOKER_GLSLANG_ROOT)
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static-libstdc++)
  check_cxx_source_compiles("#include <string>
    int main() { return __GLIBCXX__ && std::string(99, 'x').data() == __builtin_thread_pointer(); }" CAN_USE_SCRATCH)
endif()
if(CAN_USE_SCRATCH)
  target_sources(_native PRIVATE scratch.cpp)
  target_compile_definitions(_native PRIVATE COOKER_SCRATCH)
  target_link_options(_native PRIVATE -static-libstdc++
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

install(TARGETS _native LIBRARY DESTINATION cooker)
install(DIRECTORY ../runtime DESTINATION cooker PATTERN reader EXCLUDE)
include(notices.cmake)
