"""Generates source code from bundles, for an engine to compile.

`host.py` collects the constants and structs, `structs.py` lays each struct out, and a `Printer` spells them in one
language: `c.py`, `rust.py` or `csharp.py`.
"""
