shaders:
  terrain:
    source: terrain.hlsl
    stages: {vertex: VSMain, hull: HSMain, domain: DSMain, pixel: PSMain}
    permutations:
      ADAPTIVE: [true, false]

  wireframe:
    source: wireframe.hlsl
    stages: {vertex: VSMain, geometry: GSMain, pixel: PSMain}
    permutations:
      SKINNED: [false, true]
      FILLED: [false, true]
