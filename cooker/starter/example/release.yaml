# yaml-language-server: $schema=schemas/config.json
extends: cooker.yaml
out: release
pack: shaders.bundle        # Write one file for all manifests.
strip: true                 # Leave the names for debuggers out of the SPIR-V.
compression: max
warnings_as_errors: true
budget: {permutations: 100, bytes: 50 kB}    # Fail if the pack outgrows this.
