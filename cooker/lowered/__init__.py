"""The lowered form: a stage as typed operations that Vulkan has, with nothing left of HLSL's rules.

Start at program.py. The types of the nodes hold these rules, so a printer only has to spell them:

- An expression changes nothing. Only statements have effects.
- The operands of an operator have one type, and every conversion is a node.
- No resource is a value. Each use of one names a global and, in an array of them, an index.
"""
