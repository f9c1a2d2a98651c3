"""SPIR-V and Vulkan: read a module, lay it out, link stages, reflect. Nothing here does I/O."""
