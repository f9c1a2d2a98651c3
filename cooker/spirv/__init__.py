"""Reads and edits SPIR-V modules: it lays them out, links their stages and reflects them. Nothing here does I/O."""
