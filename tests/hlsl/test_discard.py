"""A discarded pixel still serves its neighbours' derivatives, and writes nothing."""

import pytest

import cooker
from cooker.spirv.enums import Op
from cooker.spirv.module import Module
from support.gpu import Texels, unpack
from support.stages import EMPTY_LOG, LOG, logged

SOURCE = """
RWTexture2D<float> Marks : register(u2);
float4 VS(uint id : SV_VertexID) : SV_Position {{ return float4(id == 2 ? 9 : -1, id == 1 ? 9 : -1, 0, 1); }}
void Return(float x) {{ return clip(x); }}
float Cut(float x) {{ clip(x - 1); return 1; }}
float4 PS(float4 p : SV_Position) : SV_Target
{{
    float slope = 0, x = p.x;
    {}
    Marks[uint2(p.xy)] = 1;
    return slope + 10;
}}
"""
# Each discards the left column of a picture of 2 by 2 pixels. In each, x then grows by 3 from one column to the next.
WAYS = {
    "discard": "if (x < 1) discard; x *= 3; Log(p.x); slope = ddx(x);",
    "clip in a call": "x = x * 3 * Cut(x); Log(p.x); slope = ddx_fine(x);",
    "in a loop": "for (uint i = 0; i < Count[1]; i++) { clip(p.x - 1); x += p.x; Log(p.x); slope = ddx(x); }",
    "in a loop's step": "for (float i = 0; i < Count[1]; i += Cut(p.x)) x += p.x; Log(p.x); slope = ddx(x);",
    "before and after": "clip(x - 1); slope = ddx(x * 3); clip(x - 1); Log(p.x);",
    "no derivative": "slope = ddx(x * 3); if (x < 1) discard; Log(p.x);",
    "no derivative, in a loop's step": "slope = 3; for (float i = 0; i < Count[1]; i += Cut(p.x)) {} Log(p.x);",
    "a returned clip": "Return(p.x - 1); Log(p.x); slope = ddx(x * 3);",
    "clip of each shape": "clip(p.xy - float2(1, 0)); clip((int)p.y); Log(p.x); slope = ddx(x * 3);",
    "a loop of exchanges": "clip(x - 1); uint n, old; do { n = Count[1]; "
    "InterlockedCompareExchange(Count[1], n, n, old); } while (old != n); Log(p.x); slope = ddx(x * 3);",
    "a wave": "clip(x - 1); Log(WaveActiveMin(p.x)); slope = ddx(x * 3);",
}
SETTINGS = {"1.1": {}, "1.3": {"vulkan": "1.3"}, "debug": {"optimize": "none", "debug_info": True}}


@pytest.mark.parametrize("settings", SETTINGS)
@pytest.mark.parametrize("way", WAYS)
def test_derivatives_stay_and_no_write_lands(project, modern_gpu, any_compiler, way, settings):
    header = project.header(LOG + SOURCE.format(WAYS[way]), **SETTINGS[settings])
    assert ("shaderDemoteToHelperInvocation" in header.requires) == (settings == "1.3")
    bind = EMPTY_LOG | {"u1": bytes([0, 0, 0, 0, 2, 0, 0, 0]), "u2": Texels(bytes(16), 2, 2, "R32_SFLOAT")}
    drawn = modern_gpu.draw_by_ids(project.bundle, 3, bind, size=2)
    assert [pixel[0] for pixel in drawn.pixels] == [0, 13, 0, 13]
    assert unpack("f", drawn.resources["u2"]) == [0, 1, 0, 1]
    assert logged(drawn.resources | {"u1": drawn.resources["u1"][:4]}) == {(1.5,) * 4}


def test_a_discard_without_a_later_derivative_ends_the_pixel_at_once(project, any_compiler):
    source = "Texture2D T; SamplerState S; float4 PS(float2 uv : UV) : SV_Target"
    text = project.stages(source + "{ float4 c = T.Sample(S, uv); clip(c.a - 0.5); return c; }")["pixel"].disassemble()
    assert (text.count("OpKill"), text.count("OpBranchConditional"), "Function %false" in text) == (1, 1, False)


def test_a_case_is_never_taken_for_a_label(project):
    project.add(
        """
        Texture2D T; SamplerState S; StructuredBuffer<uint> U;
        void Step(inout uint i) { switch (i) { case N: i += U[1]; default: i++; } }
        float4 PS(float2 uv : UV, uint n : N_) : SV_Target
        {
            clip(uv.x); float4 c = 0;
            for (uint i = 0; i < n; Step(i)) c += i;
            if (n > 5) c += T.Sample(S, uv);
            return c;
        }""",
        permutations={"N": list(range(30, 100))},
    )
    project.cook()
    assert all("OpKill" in each.stages["pixel"].disassemble() for each in cooker.Bundle(project.bundle)["main"])


def test_the_added_code_has_far_ids(project):
    """A near one throws the compact encoding off for the rest of the function, so a pack grows by a third."""
    source = "float4 PS(float2 uv : UV) : SV_Target { clip(uv); return ddx(uv.x); }"
    module = Module(project.stages(source)["pixel"].spirv)
    [flag], [derivative] = module.in_body(Op.Variable), module.in_body(Op.DPdx, Op.DPdxCoarse)
    assert flag.operands[1] > derivative.operands[1] + 256


def test_one_sampled_image_on_both_sides_of_a_guarded_write(project, gpu):
    source = """
        Texture2D T; SamplerState S; RWStructuredBuffer<float4> Out;
        float4 PS(float2 uv : UV) : SV_Target { clip(uv.x); Out[0] = T.Sample(S, uv); return T.Sample(S, uv * 2); }"""
    assert project.stages(source, vulkan="1.0")["pixel"].disassemble().count("OpSampledImage") == 2
    assert gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"
