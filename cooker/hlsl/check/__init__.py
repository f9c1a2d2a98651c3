"""From syntax to the typed tree: names, types and overloads, as DXC reads them with `-HV 2018`. Start at program.py."""
