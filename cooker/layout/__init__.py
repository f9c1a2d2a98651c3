"""Where each resource is bound, and the layout of a whole pipeline. None of it reads HLSL or SPIR-V."""
