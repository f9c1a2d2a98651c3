# Writes the notices of the libraries inside the wheel, taken from the very copies that it is built with.
set(notices "${CMAKE_CURRENT_BINARY_DIR}/THIRD_PARTY_NOTICES.txt")
file(WRITE "${notices}" "The Apache License 2.0 is in this distribution's licenses folder.\n")

# Appends the comment that a header opens with, or a whole licence file.
function(add_notice title source)
  set(text "")
  if(EXISTS "${source}")
    file(READ "${source}" text)
    string(REGEX MATCH "^[^#]+" text "${text}")
  endif()
  if(NOT text MATCHES "Copyright")
    message(FATAL_ERROR "The licence notice of ${title} is missing: it should open ${source}")
  endif()
  file(APPEND "${notices}" "\n======== ${title}\n\n${text}")
endfunction()

add_notice("glslang" "${prefix}/include/glslang/Public/ShaderLang.h")
add_notice("glslang's SPIR-V back end" "${prefix}/include/glslang/SPIRV/GlslangToSpv.h")
# Our wheels hold glslang 13. Later versions install none of these.
if(glslang_VERSION VERSION_LESS 14)
  # The binding does not use it, but a library that was built with it still holds its code.
  if(IS_DIRECTORY "${prefix}/include/glslang/HLSL")
    add_notice("glslang's HLSL front end" "${prefix}/include/glslang/HLSL/hlslParseHelper.h")
  endif()
  add_notice("glslang's preprocessor" "${prefix}/include/glslang/MachineIndependent/preprocessor/PpContext.h")
  add_notice("glslang's SPIR-V builder" "${prefix}/include/glslang/SPIRV/SpvBuilder.h")
  add_notice("SPIRV-Headers" "${prefix}/include/glslang/SPIRV/spirv.hpp")
endif()
add_notice("SPIRV-Tools" "${prefix}/include/spirv-tools/libspirv.h")
add_notice("robin-map" "${NB_DIR}/ext/robin_map/include/tsl/robin_map.h")
file(GLOB_RECURSE nanobind_licence "${NB_DIR}/../nanobind-*.dist-info/LICENSE")
add_notice("nanobind" "${nanobind_licence}")
install(FILES "${notices}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
