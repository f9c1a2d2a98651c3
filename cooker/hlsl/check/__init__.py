"""Turns syntax into the typed tree, and resolves names, types and overloads as DXC does.

Start reading at program.py.
"""
