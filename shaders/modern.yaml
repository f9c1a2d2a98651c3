# These need device features that the other samples do not. `cooker inspect` lists them under "requires".
shaders:
  meshlets:
    source: meshlets.hlsl
    stages: {amplification: ASMain, mesh: MSMain, pixel: PSMain}
    hlsl_version: 2021  # an engine would say this and the next once, in its config
    vulkan: 1.2
    permutations:
      CULL: [true, false]

  traced_shadow:
    source: traced_shadow.hlsl
    stages: {compute: CSMain}
    hlsl_version: 2021
    vulkan: 1.2
    permutations:
      RAYS: [1, 4]

  mobile:
    source: mobile.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    hlsl_version: 2021
    native_16bit: true
    permutations:
      FOG: [false, true]
