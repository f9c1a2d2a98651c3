"""Names the constructs that are legal in HLSL only if the optimizer resolves or removes them.

Each name is a key of `Compiled.places`, so that an error which is detected after optimizing can point into the source.
"""

DERIVATIVE = "a derivative"
IMPLICIT_LEVEL = "an implicit level of detail"
DISCARD = "a discard"
BARRIER = "a barrier"
WAVE = "a wave operation"
OFFSET = "a texel offset"
SUBPASS = "a subpass input"
UNSET_RESOURCE = "a resource that was never assigned"
NON_UNIFORM = "a non-uniform index"
EAGER_EFFECT = "a side effect that HLSL 2021 may skip"  # each such side effect has a key that starts with this
MESH_OUTPUT = "an output of a mesh stage"
QUAD = "a quad operation"
STAGE_BOUND = "an intrinsic that only some stages have:"  # the intrinsic's name follows in the key
