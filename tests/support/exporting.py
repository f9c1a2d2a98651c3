"""Runs `cooker export`, and shaders for it."""

import json

BOUND = """
    cbuffer Frame : register(b3) { float4 Scale; };
    Texture2D Maps[2] : register(t4);
    StructuredBuffer<float4> Extra : register(t9);
    RWTexture2D<float> Marks : register(u5);
    SamplerState Point : register(s2);
    struct Pushed { float gain; };
    [[vk::push_constant]] ConstantBuffer<Pushed> Push;
    float4 VS(float4 p : POSITION) : SV_Position { return p * Scale; }
    float4 PS(float4 p : SV_Position) : SV_Target
    {
        Marks[uint2(p.xy)] = 1;
        return Maps[1].Sample(Point, p.xy) * Scale * Push.gain + Extra[1];
    }
"""
VARYINGS = {
    "some unread": ("float a : A; float2 b : B; float3 c : C; float d : D;", "v.b.xyxy + v.d", ""),
    "a narrower read": ("float4 a : A; float2 b : B;", "v.a.x + v.b.y", ""),
    "modes": (
        "float a : A; nointerpolation uint b : B; centroid float c : C; noperspective float d : D;",
        "v.c + v.b",
        "",
    ),
    "arrays and matrices": ("float2 a[3] : A; float3x3 m : M; float b : B;", "v.a[2].x + v.m[1][2] + v.b", ""),
    "a clip distance": ("float clip : SV_ClipDistance; float2 a : A;", "v.a.y + v.clip", ""),
    "the rasterizer's values": ("float2 a : A;", "v.a.y + n + f", ", uint n : SV_PrimitiveID, bool f : SV_IsFrontFace"),
}


def add_varyings(project, case):
    members, value, more = VARYINGS[case]
    project.stages(f"""
        struct V {{ {members} float4 p : SV_Position; }};
        V VS(float4 p : POSITION) {{ V v = (V)0; v.p = p; return v; }}
        float4 PS(V v{more}) : SV_Target {{ return {value}; }}
    """)


def export(project, *options):
    """For each stage of the one permutation, its file and its bindings."""
    project.cli("export", "out", "-o", "exported", *options)
    folder = project.root / "exported"
    [row] = json.loads((folder / "index.json").read_text())["shaders"]["main"]
    return {
        stage: (folder / name, json.loads((folder / f"{name}.json").read_text())["bindings"])
        for stage, name in row["stages"].items()
    }
