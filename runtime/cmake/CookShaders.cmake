# cooker_add_shaders(<target> CONFIG <file> [OUT <folder>] [BUNDLES <name>...] [EMBED <name>] [ARGS <argument>...])
#
# Makes <target> cook before it builds, and creates it if it does not exist. OUT defaults to shaders/ in the build
# folder. List the BUNDLES that other rules depend on. EMBED compiles that bundle into <target> as a C array.
function(cooker_add_shaders target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "CONFIG;OUT;EMBED" "BUNDLES;ARGS")
    if(NOT arg_CONFIG OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cooker_add_shaders takes CONFIG, and may take OUT, BUNDLES, EMBED and ARGS")
    endif()
    find_program(COOKER_EXECUTABLE cooker REQUIRED)
    if(NOT arg_OUT)
        set(arg_OUT shaders)
    endif()
    cmake_path(ABSOLUTE_PATH arg_CONFIG BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" NORMALIZE)
    cmake_path(ABSOLUTE_PATH arg_OUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    set(bundles ${arg_BUNDLES} ${arg_EMBED})
    list(REMOVE_DUPLICATES bundles)
    list(TRANSFORM bundles PREPEND "${arg_OUT}/")

    # The stamp is the output, since a bundle that has not changed keeps its time.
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
    add_custom_target(${target}_cook DEPENDS "${stem}/stamp")
    if(NOT TARGET ${target})
        add_custom_target(${target} ALL)
    endif()
    add_dependencies(${target} ${target}_cook)

    if(arg_EMBED)
        add_custom_command(
            OUTPUT "${stem}/embedded.c"
            COMMAND "${COOKER_EXECUTABLE}" embed "${arg_OUT}/${arg_EMBED}" -o "${stem}/embedded.c"
            DEPENDS "${arg_OUT}/${arg_EMBED}"
            VERBATIM)
        target_sources(${target} PRIVATE "${stem}/embedded.c")
    endif()
endfunction()
