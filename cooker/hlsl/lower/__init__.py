"""From the checked tree to the lowered form, which `cooker.lowered` defines. Start at program.py."""
