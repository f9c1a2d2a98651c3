# yaml-language-server: $schema=../schemas/manifest.json
shaders:
  ball:
    source: ball.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    permutations:
      STRIPES: [false, true]
      LIGHTING: {values: [UNLIT, MATTE, GLOSSY], default: MATTE}
