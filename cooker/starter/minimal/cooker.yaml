# yaml-language-server: $schema=schemas/config.json
manifests: shaders
out: out
hlsl_version: 2021
