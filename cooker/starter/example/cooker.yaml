# yaml-language-server: $schema=schemas/config.json
manifests: shaders    # Cook every manifest in this folder.
out: out              # Write one bundle for each manifest into this folder.
hlsl_version: 2021
