"""From syntax to the typed tree: names, types and overloads, as DXC reads them. Start at program.py."""
