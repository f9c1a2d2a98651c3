# yaml-language-server: $schema=../cooker/schemas/config.json
# For RenderDoc: unoptimized, with sources and lines.
manifests: ../shaders
out: ../out/debug
cache: ../.cooker-cache
optimize: none
debug_info: true
limits: {maxBoundDescriptorSets: 8}  # the terrain's domain stage uses set 4
