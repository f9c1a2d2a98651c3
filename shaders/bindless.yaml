shaders:
  bindless:
    source: bindless.hlsl
    stages: {vertex: VSMain, pixel: PSMain}
    shared_sets: {0: include/frame.hlsli}  # an engine would say these two once, in its config
    heaps:
      resources: {set: 1, binding: 0, types: [sampled_image, storage_buffer]}
      samplers: {set: 2, binding: 0}
    defines: {QUALITY: HIGH}
    permutations:
      ALPHA_TEST: [false, true]
