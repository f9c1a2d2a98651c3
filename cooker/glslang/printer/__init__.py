"""Prints the lowered tree as HLSL. It decides nothing: what glslang has no words for becomes a stand-in's call."""
