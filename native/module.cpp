// Defines the module cooker._native. Each call is documented in cooker/_native.pyi.
#include "binding.h"

NB_MODULE(_native, module) {
    module.def("source_digest", [] { return COOKER_SOURCE_DIGEST; });
    bind_chunks(module);
    bind_compact(module);
    bind_glslang(module);
    bind_instructions(module);
    bind_passes(module);
    bind_processes(module);
    bind_spirv_tools(module);
}
