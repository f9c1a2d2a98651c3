"""The versions of HLSL, and the parts of Shader Model 6 that have no test file of their own."""

import random
import struct

import pytest

from support import dxil
from support.gpu import FULL_SCREEN, LINEAR, NEAREST, Texels, floats, unpack
from support.project import by_name, place
from support.tools import need_plugin
from support.values import results, source_of

MODERN = {"vulkan": "1.3", "hlsl_version": 2021}

BY_VERSION = source_of(
    "static uint calls; bool Count() { calls++; return true; }",
    """uint i = 7;
    { for (uint i = 0; i < 2; i++) {} Found[0] = i; }
    bool unused = word0 && Count();
    unused = word0 ? Count() : false;
    Found[1] = calls;
    Found[2] = __HLSL_VERSION;
    #ifdef __hlsl_dx_compiler
    Found[3] = 1;
    #endif""",
    1,
)


@pytest.mark.parametrize(("version", "expected"), [(2018, [2, 2, 2018, 0]), (2021, [7, 0, 2021, 1])])
def test_each_version_has_its_rules_and_no_warning(project, gpu, version, expected):
    project.add(BY_VERSION)
    assert not project.cook(hlsl_version=version).diagnostics
    assert results(project, gpu, BY_VERSION, [0], 4, hlsl_version=version) == expected


def test_without_a_version_each_place_that_depends_on_it_gets_a_warning(project):
    project.add(BY_VERSION)
    said = project.cook().diagnostics
    assert sorted(place(each)[1] for each in said) == [9, 10, 11]
    assert all("'hlsl_version'" in each.message for each in said)


def test_an_operand_without_a_side_effect_gets_no_warning(project):
    project.add("""
        Texture2D T; SamplerState S;
        float Pure(float x) { x += 1; return x; }
        float4 PS(float2 uv : UV) : SV_Target { return uv.x > 0 && Pure(uv.y) > 1 ? T.Sample(S, uv) : abs(uv.x); }""")
    assert not project.cook().diagnostics


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("B b = a; Found[0] = b.y;", "it needs a cast"),
        ("Change(a); Found[0] = a.x - 1;", "cannot call Change(A)"),
        ("Found[0] = (word0.xx > 0 && word0.xx < 9).x * 3;", "write and(a, b)"),
        ("Found[0] = (word0.xx > 0 ? 3 : 0).x;", "write select(condition, a, b)"),
    ],
)
def test_what_only_2018_allows(project, gpu, statement, message):
    declarations = "struct A { uint x; }; struct B { uint y; }; void Change(inout B b) { b.y++; }"
    source = source_of(declarations, f"A a = {{word0}}; {statement}", 1)
    assert results(project, gpu, source, [3], 1, hlsl_version=2018) == [3]
    assert message in project.error(hlsl_version=2021).message


def test_init_names_the_version(project):
    project.cli("init", "fresh")
    assert "hlsl_version: 2021" in (project.root / "fresh" / "cooker.yaml").read_text()


def test_matrices_that_spirv_lacks_lie_in_buffers_as_in_direct3d(project, gpu):
    source = """
        cbuffer Given : register(b0)
        { int2x3 columns; float after; row_major bool2x2 rows; float1x3 wide; float3x1 tall; };
        struct Item { uint3x2 cells[2]; float tail; };
        RWStructuredBuffer<Item> Items : register(u0);
        RWStructuredBuffer<float> Out : register(u1);
        [numthreads(3, 1, 1)] void CS(uint i : SV_GroupIndex)
        {
            Items[0].cells[1][i][1] = columns[1][i];
            InterlockedAdd(Items[0].cells[0]._m20, 1);
            Item whole = Items[1];
            Out[i] = wide[0][i] * 1000 + tall[i][0] * 100 + whole.cells[0][i].y * 10 + rows[0][1] + after;
        }"""
    header = project.header(source)
    members = by_name(by_name(header.descriptors)["Given"].members)
    assert {name: (each.offset, each.rows, each.columns) for name, each in members.items()} == {
        "columns": (0, 2, 3),
        "after": (40, 1, 1),
        "rows": (48, 2, 2),
        "wide": (80, 1, 3),
        "tall": (116, 3, 1),
    }
    given = struct.pack("<2i8x2i8x2if4x2I8x2I8xf12xf12xf3f", 11, 21, 12, 22, 13, 23, 0.5, 0, 1, 0, 0, 1, 2, 3, 4, 5, 6)
    items = bytes(52) + struct.pack("<12If", *range(12), 0)
    found = gpu.dispatch(project.bundle, {"b0": given, "u0": items, "u1": bytes(12)})
    assert unpack("I", found["u0"][:48]) == [0, 0, 3, 0, 0, 0, 0, 0, 0, 21, 22, 23]
    assert unpack("f", found["u1"]) == [1431.5, 2541.5, 3651.5]


def test_dxc_refuses_those_matrices(project):
    need_plugin("dxc")
    error = project.error("cbuffer C { float1x3 wide; }; float4 PS() : SV_Target { return wide._m01; }", compiler="dxc")
    assert "'compiler: glslang'" in error.message


def test_an_array_of_arrays_of_resources_is_one_array(project, modern_gpu):
    source = """
        StructuredBuffer<uint> Grid[2][3] : register(t0);
        RWStructuredBuffer<uint> Out : register(u0);
        uint Last(StructuredBuffer<uint> row[3]) { return row[2][0]; }
        [numthreads(1, 1, 1)] void CS(uint zero : SV_GroupIndex)
        { Out[0] = Grid[zero + 1][zero][0]; Out[1] = Last(Grid[zero + 1]); }"""
    assert by_name(project.header(source).descriptors)["Grid"].count == 6
    bind = {f"t{at}": struct.pack("<I", 10 + at) for at in range(6)} | {"u0": bytes(8)}
    assert unpack("I", modern_gpu.dispatch(project.bundle, bind)["u0"]) == [13, 15]


def per_thread(project, gpu, attributes, value, count, **settings):
    source = f"""
        RWStructuredBuffer<float> Out : register(u0);
        {attributes} void CS(uint i : SV_GroupIndex, uint2 at : SV_GroupThreadID) {{ Out[i] = {value}; }}"""
    header = project.header(source, **MODERN | settings)
    return header, unpack("f", gpu.dispatch(project.bundle, {"u0": bytes(4 * count)})["u0"])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("WaveMatch(float2(i % 3, 1)).x & 0xFF", [0x49, 0x92, 0x24] * 2 + [0x49, 0x92]),
        ("WaveMultiPrefixSum(i, WaveMatch(i & 1))", [0, 0, 0, 1, 2, 4, 6, 9]),
        ("WaveMultiPrefixProduct(i + 1.0f, WaveMatch(i / 4))", [1, 1, 2, 6, 1, 5, 30, 210]),
        ("WaveMultiPrefixBitOr(1u << i, WaveMatch(i & 1))", [0, 0, 1, 2, 5, 10, 21, 42]),
        ("WaveMultiPrefixBitAnd(7 - i, WaveMatch(i / 4)) & 15", [15, 7, 6, 4, 15, 3, 2, 0]),
        ("WaveMultiPrefixBitXor(3u, WaveMatch(i / 4))", [0, 3] * 4),
        ("WaveMultiPrefixCountBits(i != 2, WaveMatch(i & 1))", [0, 0, 1, 1, 1, 2, 2, 3]),
        ("QuadAny(i == 6) + QuadAll(i < 7) * 2", [2] * 4 + [1] * 4),
        ("IsHelperLane()", [0] * 8),
    ],
)
def test_operations_on_parts_of_a_wave(project, modern_gpu, value, expected):
    assert per_thread(project, modern_gpu, "[numthreads(8, 1, 1)]", value, 8)[1] == expected


def test_wave_size(project, modern_gpu):
    header = project.header("[WaveSize(16, 64, 32)] [numthreads(64, 1, 1)] void CS() {}", **MODERN)
    assert (header.wave_size, "subgroupSizeControl" in header.requires) == (32, True)
    assert "a power of two" in project.error("[WaveSize(12)] [numthreads(64, 1, 1)] void CS() {}").message


@pytest.mark.parametrize(
    ("threads", "value", "expected", "feature"),
    [
        ("4, 2, 1", "ddx_fine((float)at.x * at.x) + ddy_fine(at.y * 10.0)", [11, 11, 15, 15] * 2, "Quads"),
        ("8, 1, 1", "ddy_fine((float)i * i)", [4, 8, 4, 8, 20, 24, 20, 24], "Linear"),
        ("4, 2, 1", "QuadReadAcrossY(i)", [4, 5, 6, 7, 0, 1, 2, 3], "Quads"),
    ],
)
@pytest.mark.parametrize("settings", [{"shader_model": "6.6", "hlsl_version": 2018}, {"hlsl_version": 2021}])
def test_threads_fall_into_quads(project, modern_gpu, threads, value, expected, feature, settings):
    header, found = per_thread(project, modern_gpu, f"[numthreads({threads})]", value, 8, **settings)
    assert found == expected
    assert f"computeDerivativeGroup{feature}" in header.requires


def test_a_sample_in_a_compute_stage_follows_the_shader_model(project):
    source = """
        Texture2D T; SamplerState S; RWTexture2D<float4> Out;
        [numthreads(%s)] void CS(uint2 at : SV_DispatchThreadID) { Out[at] = T.%s; }"""
    project.add(source % ("8, 8, 1", "Sample(S, at)"))
    assert "samples level 0" in project.cook(shader_model="6.5").diagnostics[0].message
    assert "ImplicitLod" in project.stages(shader_model="6.6")["compute"].disassemble()
    assert "an even x and y" in project.error(source % ("3, 3, 1", "SampleBias(S, at, 1)")).message


def test_barriers_by_flags(project, gpu):
    source = """
        groupshared uint Shared[64];
        RWStructuredBuffer<uint> Out : register(u0);
        [numthreads(64, 1, 1)] void CS(uint i : SV_GroupIndex)
        { Shared[i] = i; Barrier(GROUP_SHARED_MEMORY, GROUP_SYNC | GROUP_SCOPE);
          Out[i] = Shared[63 - i]; Barrier(Out, DEVICE_SCOPE); }"""
    assert "OpMemoryBarrier" in project.stages(source)["compute"].disassemble()
    assert unpack("I", gpu.dispatch(project.bundle, {"u0": bytes(256)})["u0"]) == list(range(63, -1, -1))


VERTEX = "float4 VS(float4 position : POSITION) : SV_Position { return position; }\n"


def test_a_discarded_pixel_is_a_helper_lane(project, modern_gpu):
    source = """float4 PS(float4 at : SV_Position) : SV_Target
        { float before = IsHelperLane(); if (at.x > 1) discard;
          return float4(before, ddx_fine((float)IsHelperLane()), 0, 1); }"""
    project.stages(VERTEX + source, **MODERN)
    assert modern_gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, size=2)[0][0][0] == (0, 1, 0, 1)


ORDERED = """
RasterizerOrderedStructuredBuffer<uint> Digits : register(u0);
float4 VS(uint id : SV_VertexID, out uint digit : DIGIT) : SV_Position
{ digit = id / 3 + 1; return float4(id % 3 == 2 ? 3 : -1, id % 3 == 1 ? 3 : -1, 0, 1); }
float4 PS(uint digit : DIGIT) : SV_Target
{ if (digit == 2) return 0; Digits[0] = Digits[0] * 10 + digit; return sin(digit); }
"""


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_a_rasterizer_ordered_view(project, modern_gpu, optimize):
    pixel = project.stages(ORDERED, optimize=optimize, **MODERN)["pixel"]
    assert "fragmentShaderPixelInterlock" in pixel.header.requires
    code = pixel.disassemble()
    assert code.index("OpBeginInvocationInterlock") < code.index("OpIMul") < code.index("OpEndInvocationInterlock")
    assert "Coherent" in code
    assert unpack("I", modern_gpu.draw_by_ids(project.bundle, 12, {"u0": bytes(4)}).resources["u0"]) == [134]


@pytest.mark.parametrize("register", ["t0", "s0"])
def test_a_texture_with_its_own_sampler(project, gpu, register):
    source = """
        vk::SampledTexture2D<float> Own : register(%s);
        RWStructuredBuffer<float> Out : register(u0);
        float Middle(vk::SampledTexture2D<float> given) { return given.SampleLevel(0.5, 0); }
        [numthreads(1, 1, 1)] void CS()
        { uint w, h; Own.GetDimensions(w, h); Out[0] = Middle(Own);
          Out[1] = Own[uint2(1, 0)]; Out[2] = w + Own.GatherRed(0.5).y; }"""
    assert by_name(project.header(source % register).descriptors)["Own"].descriptor_type == "combined_image_sampler"
    bind = {register: Texels(floats(2, 4), 2, 1, "R32_SFLOAT"), "Own@sampler": LINEAR, "u0": bytes(12)}
    assert unpack("f", gpu.dispatch(project.bundle, bind)["u0"]) == [3, 4, 6]


def test_comparisons_at_a_level(project, gpu):
    source = """
        Texture2D<float> Depth : register(t0);
        SamplerComparisonState Less : register(s0);
        float4 PS() : SV_Target
        {
            return float4(Depth.SampleCmpLevel(Less, 0.5, 0.25, 0), Depth.SampleCmpLevel(Less, 0.5, 0.75, 0),
                          Depth.SampleCmpBias(Less, 0.5, 0.25, 1), Depth.SampleCmpGrad(Less, 0.5, 0.75, 0, 0));
        }"""
    project.stages(VERTEX + source)
    bind = {"t0": Texels(floats(0.5), 1, 1, "D32_SFLOAT"), "s0": NEAREST}
    assert gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, bind, size=1) == [[[(1, 0, 1, 0)]]]


def test_a_writable_multisampled_texture(project, modern_gpu):
    source = """
        RWTexture2DMS<uint> Samples : register(u0);
        [numthreads(1, 1, 1)] void CS(uint2 at : SV_DispatchThreadID)
        { Samples.sample[2][at] = Samples[at] + Samples.Load(at, 1); InterlockedAdd(Samples.sample[3][at], 1); }"""
    [stage] = project.stages(source, **MODERN).values()
    assert "shaderStorageImageMultisample" in stage.header.requires
    assert "Sample %int_2" in stage.disassemble()
    assert modern_gpu.check(project.bundle)


@pytest.mark.parametrize("seed", range(20))
def test_sized_numbers_and_all_matrices_have_dxils_offsets_in_a_cbuffer(project, seed):
    need_plugin("dxc")
    rng = random.Random(seed)

    def members(prefix):
        shapes = ["", "", "2", "3", *(f"{rows}x{columns}" for rows in "123" for columns in "123")]
        for number in range(8):
            shape, scalar = rng.choice(shapes), rng.choice(["half", "int16_t", "float", "uint", "bool", "uint64_t"])
            order = rng.choice(["", "row_major"]) if "x" in shape and shape[-1] != "1" else ""
            if "1" in shape and scalar not in ("half", "int16_t"):  # DXIL would not align even its scalars
                yield f"{scalar} {prefix}_aligned{number};"
            yield f"{order} {scalar}{shape} {prefix}{number}{rng.choice(['', '', '', '[2]'])};"

    source = f"""
        struct Inner {{ {" ".join(members("inner"))} }};
        cbuffer Given {{ {" ".join(members("outer"))} Inner nested; float last; }};
        RWStructuredBuffer<float> Out;
        [numthreads(1, 1, 1)] void CS() {{ Out[0] = last; }}"""
    outer = by_name(by_name(project.header(source, native_16bit=True, **MODERN).descriptors)["Given"].members)
    ours = {name: each.offset for name, each in outer.items()}
    ours |= {each.name: outer["nested"].offset + each.offset for each in outer["nested"].members}
    assert ours.items() <= dxil.offsets(source, "-enable-16bit-types").items()


def test_an_initializer_may_assign_its_own_variable(project, gpu):
    assert results(project, gpu, source_of("", "uint x = x = word0 + 1; Found[0] = x;", 1), [4], 1) == [5]
