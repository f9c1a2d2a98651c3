# yaml-language-server: $schema=../cooker/schemas/config.json
# For shipping: one small pack.
manifests: ../shaders
out: ../out/release
cache: ../.cooker-cache
pack: shaders.bundle
strip: true
compression: max
warnings_as_errors: true
budget: {permutations: 1000, bytes: 250 kB}
limits: {maxBoundDescriptorSets: 8}  # the terrain's domain stage uses set 4
