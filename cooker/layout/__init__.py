"""Decides where each resource is bound, and builds the layout of a whole pipeline. It reads no HLSL or SPIR-V."""
