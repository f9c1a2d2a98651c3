# yaml-language-server: $schema=schemas/config.json
manifests: shaders
out: out
