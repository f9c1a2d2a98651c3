# cooker_add_shaders(<target> CONFIG <file> [OUT <folder>] [BUNDLES <name>...] [EMBED <name>]
#                    [STRUCTS <header> [PREFIX <text>]] [ARGS <argument>...])
#
# Cooks the shaders of CONFIG before <target> is built. If there is no such target, the function creates it.
#
#   OUT      is the folder for the bundles. The default is shaders/ in the build folder.
#   BUNDLES  names the bundles that other rules depend on.
#   EMBED    names a bundle to compile into <target> as a C array.
#   STRUCTS  names a header for `cooker codegen` to write. The sources of <target> can include it by that name.
#   PREFIX   starts each name in that header.
#   ARGS     are passed on to `cooker cook`.
function(cooker_add_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "CONFIG;OUT;EMBED;STRUCTS;PREFIX" "BUNDLES;ARGS")
    if(NOT arg_CONFIG OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cooker_add_shaders takes CONFIG, and may take OUT, BUNDLES, EMBED, STRUCTS, PREFIX and ARGS")
    endif()
    # If `cooker` is not on the path, look for it in the Python environment that holds this file.
    set(lib "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../..")
    find_program(COOKER_EXECUTABLE cooker PATHS "${lib}/../../bin" "${lib}/../Scripts" REQUIRED)
    if(NOT arg_OUT)
        set(arg_OUT shaders)
    endif()
    cmake_path(ABSOLUTE_PATH arg_CONFIG BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" NORMALIZE)
    cmake_path(ABSOLUTE_PATH arg_OUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    set(bundles ${arg_BUNDLES} ${arg_EMBED})
    list(REMOVE_DUPLICATES bundles)
    list(TRANSFORM bundles PREPEND "${arg_OUT}/")

    # The rule's output is a stamp file, since a cook does not touch a bundle that has not changed.
    set(stem "${CMAKE_CURRENT_BINARY_DIR}/${target}.cooker")
    add_custom_command(
        OUTPUT "${stem}/stamp"
        BYPRODUCTS ${bundles}
        COMMAND "${COOKER_EXECUTABLE}" cook -c "${arg_CONFIG}" -o "${arg_OUT}" --cache "${stem}/cache"
                --stamp "${stem}/stamp" --depfile "${stem}/depfile" ${arg_ARGS}
        DEPENDS "${arg_CONFIG}" "${COOKER_EXECUTABLE}"
        DEPFILE "${stem}/depfile"
        COMMENT "Cooking the shaders of ${target}"
        VERBATIM)
    set(stamps "${stem}/stamp")
    if(arg_STRUCTS)
        # The header is copied only if it has changed, so that its users are not compiled again for nothing.
        add_custom_command(
            OUTPUT "${stem}/structs"
            BYPRODUCTS "${stem}/include/${arg_STRUCTS}"
            COMMAND "${COOKER_EXECUTABLE}" codegen "${arg_OUT}" -o "${stem}/structs" "--prefix=${arg_PREFIX}"
            COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${stem}/structs" "${stem}/include/${arg_STRUCTS}"
            COMMAND "${CMAKE_COMMAND}" -E touch "${stem}/structs"
            DEPENDS "${stem}/stamp"
            VERBATIM)
        list(APPEND stamps "${stem}/structs")
    endif()
    add_custom_target(${target}_cook DEPENDS ${stamps})
    if(NOT TARGET ${target})
        add_custom_target(${target} ALL)
    endif()
    add_dependencies(${target} ${target}_cook)

    get_target_property(type ${target} TYPE)
    if(arg_STRUCTS AND type STREQUAL INTERFACE_LIBRARY)
        target_include_directories(${target} INTERFACE "$<BUILD_INTERFACE:${stem}/include>")
    elseif(arg_STRUCTS AND NOT type STREQUAL UTILITY)
        target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${stem}/include>")
    endif()

    if(arg_EMBED)
        set(embedded "${stem}/embedded.c")
        if(NOT CMAKE_C_COMPILER_LOADED) # A project such as project(game CXX) has no C compiler.
            set(embedded "${stem}/embedded.cpp")
        endif()
        add_custom_command(
            OUTPUT "${embedded}"
            COMMAND "${COOKER_EXECUTABLE}" embed "${arg_OUT}/${arg_EMBED}" -o "${embedded}"
            DEPENDS "${arg_OUT}/${arg_EMBED}"
            VERBATIM)
        target_sources(${target} PRIVATE "${embedded}")
    endif()
endfunction()
