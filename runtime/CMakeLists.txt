cmake_minimum_required(VERSION 3.21)
project(cooker LANGUAGES C)

option(COOKER_TOOLS "Build cooker-vkcheck, the example and the test programs" ${PROJECT_IS_TOP_LEVEL})
option(COOKER_INSTALL "Install the libraries, for find_package(cooker)" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/CookShaders.cmake)
find_package(Vulkan)
find_path(ZSTD_INCLUDE_DIR zstd.h REQUIRED)
find_library(ZSTD_LIBRARY NAMES zstd zstd_static REQUIRED)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # An engine may be a shared library.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release)
endif()
if(MSVC)
    add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
    add_compile_options(-Wall -Wextra -Wpedantic)
endif()

add_library(cooker STATIC cooker.c)
target_include_directories(cooker PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" PRIVATE ${ZSTD_INCLUDE_DIR})
target_link_libraries(cooker PRIVATE ${ZSTD_LIBRARY})

add_library(cooker_live STATIC cooker_live.c)
target_link_libraries(cooker_live PUBLIC cooker PRIVATE $<$<PLATFORM_ID:Windows>:ws2_32>)

# With the plain -pthread flag, users of the installed package need not find Threads. Android, Apple and Windows need
# no flag.
add_library(cooker_usage STATIC cooker_usage.c)
target_link_libraries(cooker_usage PUBLIC cooker PRIVATE $<$<PLATFORM_ID:Linux,FreeBSD>:-pthread>)

set(libraries cooker cooker_live cooker_usage)
set(headers cooker.h cooker_live.h cooker_usage.h)
if(Vulkan_FOUND)
    list(APPEND libraries cooker_vulkan)
    list(APPEND headers cooker_vulkan.h cooker_rays.h)
    add_library(cooker_vulkan STATIC cooker_vulkan.c cooker_rays.c)
    target_link_libraries(cooker_vulkan PUBLIC cooker Vulkan::Vulkan)
endif()
include(cmake/Aliases.cmake)

if(COOKER_INSTALL)
    set(package "${CMAKE_INSTALL_LIBDIR}/cmake/cooker")
    configure_file(cmake/installed-config.cmake.in package/cooker-config.cmake @ONLY)
    install(TARGETS ${libraries} EXPORT cooker-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(EXPORT cooker-targets DESTINATION "${package}")
    install(FILES ${headers} TYPE INCLUDE)
    install(FILES "${PROJECT_BINARY_DIR}/package/cooker-config.cmake" cmake/Aliases.cmake cmake/CookShaders.cmake
            DESTINATION "${package}")
endif()

if(COOKER_TOOLS)
    add_subdirectory(tools)
endif()
