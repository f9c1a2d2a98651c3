// cooker._native. Each call is documented in cooker/_native.pyi.
#include "binding.h"

NB_MODULE(_native, module) {
    bind_glslang(module);
    bind_spirv_tools(module);
}
