"""From the typed tree to the same nodes within a small subset, which docs/hlsl.md lists. Start at program.py."""
