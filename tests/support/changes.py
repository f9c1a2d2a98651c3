"""Two shaders that share a long buffer and a module, and an edit that moves all of that buffer's members."""

_MEMBERS = " ".join(f"float4 Value{index};" for index in range(20))
_SOURCE = f"""
cbuffer Frame : register(b0) {{ {_MEMBERS} }};
float4 PS() : SV_Target {{ return LIT ? Value19 * LIT : 0; }}
"""


def add_two_shaders(project, name="twin"):
    """Both permutations of `main` use the buffer. The other shader uses it only with LIT=1."""
    project.write("main.hlsl", _SOURCE)
    shader = {"source": "main.hlsl", "stages": {"pixel": "PS"}}
    project.manifest(
        main=shader | {"permutations": {"LIT": [1, 2]}}, **{name: shader | {"permutations": {"LIT": [0, 1]}}}
    )
    return project


def move_the_frame(project):
    project.edit("main.hlsl", "float4 Value0;", "float4 Before; float4 Value0;")
