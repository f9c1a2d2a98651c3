shaders:
  tonemap:
    source: tonemap.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    permutations:
      CURVE: [REINHARD, EXPONENTIAL]
      VIGNETTE: [false, true]

  blur:
    source: blur.hlsl
    stages: {compute: CSMain}
    permutations:
      - {RADIUS: 2}
      - {RADIUS: 2, VERTICAL: 1}
      - {RADIUS: 8}
      - {RADIUS: 8, VERTICAL: 1}

  particles:
    source: particles.hlsl
    stages: {compute: CSMain}
    permutations:
      BOUNCE: [false, true]
