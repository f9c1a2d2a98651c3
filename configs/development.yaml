# yaml-language-server: $schema=../cooker/schemas/config.json
# For daily work and the watcher: one bundle for each manifest, quick to write.
manifests: ../shaders
out: ../out/development
cache: ../.cooker-cache
limits: {maxBoundDescriptorSets: 8}  # the terrain's domain stage uses set 4
