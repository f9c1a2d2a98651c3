# yaml-language-server: $schema=../schemas/manifest.json
shaders:
  unlit:
    source: unlit.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    permutations:
      TEXTURED: [false, true]
