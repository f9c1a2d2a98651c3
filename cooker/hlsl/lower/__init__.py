"""Turns the checked tree into the lowered form, which `cooker.lowered` defines. Start at program.py."""
