shaders:
  lit:
    source: lit.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    defines: {MAX_LIGHTS: 4}
    permutations:
      QUALITY: [HIGH, LOW]
      SKINNED: [false, true]
      ALBEDO_MAP: [true, false]
      NORMAL_MAP: [false, true]
      ALPHA_TEST: [false, true]
      EMISSIVE: [false, true]
      SHADOWS: [NONE, HARD, SOFT]
      FOG: [false, true]
    specialize: [QUALITY, EMISSIVE]  # they change no resource and no varying, so their values can share modules
    exclude:
      - {ALPHA_TEST: true, ALBEDO_MAP: false}  # nothing to cut out
      - {QUALITY: LOW, SHADOWS: SOFT}

  shadow_depth:
    source: shadow_depth.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    permutations:
      SKINNED: [false, true]
      ALPHA_TEST: [false, true]
