"""The default compiler's back end: wraps the entry point, prints the subset, and completes glslang's SPIR-V."""
