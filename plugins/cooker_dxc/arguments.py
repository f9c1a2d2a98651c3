"""Lists patterns for the DXC arguments that would undo the cooker's work, each with what to use in its place."""

REFUSED = {
    r"fvk-(.-shift|bind-.*|auto-shift-bindings)|auto-binding-space|flegacy-resource-.*": "'shifts' and 'remap'",
    r"fspv-(flatten-resource-arrays|preserve-.*)|fvk-stage-io-order.*|pack[-_].*|force[-_]rootsig.*": "'layout'",
    r"rootsig-define.*|setrootsignature": "'root_signature'",
    r"fvk-use-(dx|gl|scalar)-layout|no-legacy-cbuf-layout|not_use_legacy_cbuf_load": "'packing'",
    r"Zpr": "'row_major'",
    r"fvk-invert-y": "'invert_y'",
    r"fspv-target-env.*": "'vulkan'",
    r"T.*": "'shader_model'",
    r"E.*|fspv-entrypoint-name.*|exports.*": "the manifest's 'stages'",
    r"O.*|fcgl": "'optimize'",
    r"Z[is]|fspv-debug.*|Q.*": "'debug_info' and 'strip'",
    r"I.*|include.*|ignore-line-directives": "'include_dirs' and #include",
    r"F.*|P.*|M[DF]?|Cc|ast-dump.*|dump.*|recompile|link|metal|help.*|\?|version": "the cooker's commands",
}
