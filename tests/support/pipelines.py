"""Shaders that use every part of a stored pipeline."""

from support.rays import GROUPS, RAYS
from support.tools import need_plugin

SOURCE = """
[[vk::combinedImageSampler]] Texture2D T : register(t1, space2);
[[vk::combinedImageSampler]] SamplerComparisonState S : register(s1, space2);
cbuffer C : register(b0) { float4 c; };
float4 VS(out float2 uv : UV) : SV_Position { uv = c.zw; return c; }
float4 PS() : SV_Target { Buffer<float4> b = ResourceDescriptorHeap[N]; return b[0] + T.SampleCmp(S, 0, K); }
[RootSignature("RootConstants(b0, num32BitConstants=4), DescriptorTable(SRV(t0, numDescriptors=unbounded)), UAV(u1),"
               "StaticSampler(s0, mipLODBias=0.5, addressW=TEXTURE_ADDRESS_BORDER)")]
float4 Signed() : SV_Target { return c; }
"""


def add_whole_pipelines(project):
    need_plugin("dxc")
    project.write("whole.hlsl", SOURCE)
    project.write("rays.hlsl", RAYS)
    project.write("frame.hlsli", "cbuffer Frame : register(b3) { float t; }; Texture2D All[] : register(t0, space1);")
    plain = {"source": "whole.hlsl"}
    rays = {"source": "rays.hlsl", "compiler": "dxc", "vulkan": "1.2"}
    project.manifest(
        "whole.yaml",
        heaps=plain
        | {
            "stages": {"vertex": "VS", "pixel": "PS"},
            "permutations": {"N": [0, 1], "K": [0.5, -2.0]},
            "specialize": "K",
        }
        | {"stream_output": [["UV"]]}
        | {"heaps": {"resources": {"set": 1, "binding": 2}}, "shared_sets": {0: "frame.hlsli"}},
        signed=plain | {"stages": {"pixel": "Signed"}, "layout": "root_signature"},
        plain=plain | {"stages": {"vertex": "VS"}},
        rays=rays | GROUPS,
        one_ray=rays | {"stages": {"raygen": "Generate", "closesthit": "Shade", "anyhit": "Cut"}},
    )
    return project
