"""Numbers of 16 and 64 bits, packed bytes, and atomic operations on floats. The driver gives the values."""

import re
import struct

import pytest

from support.gpu import FULL_SCREEN, Texels, floats, unpack
from support.project import by_name
from support.values import bits_of, results, source_of

MODERN = {"native_16bit": True, "hlsl_version": 2021, "vulkan": "1.3"}
ALL = 0xFFFFFFFF

# Each has an expression over `x`, the word that `x` is, and the word that it gives.
EXPRESSIONS = [
    ("(uint16_t)x + (uint16_t)2", 0xFFFF, 1),
    ("(int16_t)x * (int16_t)2", 0x4000, 0xFFFF8000),
    ("(int16_t)x >> 1", 0x8000, 0xFFFFC000),
    ("(uint16_t)1 << (uint16_t)x", 17, 2),
    ("(int16_t)x % (int16_t)3", 0xFFF9, ALL),
    ("(uint16_t)7 / (uint16_t)x", 0, 0xFFFF),
    ("min((int16_t)x, (int16_t)-32768)", 5, 0xFFFF8000),
    ("asuint16((half)x + 1)", 2048, 0x6800),  # 2049 is no half
    ("asuint16(asfloat16((uint16_t)x) * 0.5h)", 0x3C00, 0x3800),
    ("asuint16(asfloat16((uint16_t)x) * (half)1e9)", 0x3C00, 0x7C00),
    ("asint16(-asfloat16((int16_t)x))", 0x3C00, 0xFFFFBC00),
    ("sizeof(half3) + sizeof(min16uint) * x", 100, 206),
    ("mul(half2x2(1, 2, 3, 4), half2(x, 1)).y", 2, 10),
    ("dot2add(half2(x, 2), half2(2048, 0.5), 0.25f) * 4", 3, 24581),
    ("countbits((int16_t)x)", 0xFFFF, 16),
    ("firstbithigh((int16_t)x)", 0xFF00, 7),
    ("firstbitlow((uint16_t)x)", 0, ALL),
    ("reversebits((uint16_t)x)", 3, 0xC000),
    ("countbits(-(int64_t)x)", 1, 64),
    ("firstbithigh((uint64_t)x << 33)", 1, 33),
    ("firstbithigh((uint64_t)x)", 0, ALL),
    ("firstbithigh(-((int64_t)x << 40))", 1, 39),
    ("firstbitlow((uint64_t)x << 40)", 2, 41),
    ("firstbitlow((uint64_t)x)", 0, ALL),
    ("reversebits((uint64_t)x) >> 60", 1, 8),
    ("dot(uint64_t2(x, 1) << 32, uint64_t2(2, 3)) >> 32", 5, 13),
    ("abs(int64_t3(0, -(int64_t)x << 32, 0)).y >> 32", 7, 7),
    ("max((int64_t)x, -0x7FFFFFFFFFFFFFFFll - 1)", 7, 7),
    ("(x ? 0x100000000 : 1) >> 32", 1, 1),
    ("(uint64_t)(x > 1 ? 2 : x ? 1 << 40 : 0) >> 32", 1, 256),
    ("(uint64_t)select(x > 0, 0x500000000, 0) >> 32", 1, 5),
    ("(int64_t)(x ? 0x80000000 : -1) >> 32", 0, ALL),
    ("(double)(x ? 0.1 : 0.2) == 0.1L", 1, 1),
    ("min((half)x, 100000)", 7, 7),
    ("pack_u8(uint4(x, 2, 3, 0x104))", 1, 0x04030201),
    ("pack_clamp_s8(int16_t4(x, -200, 200, -1))", 1, 0xFF7F8001),
    ("pack_clamp_u8(int4(x, -200, 300, 4))", 1, 0x04FF0001),
    ("unpack_s8s16((int8_t4_packed)x).y", 0x8000, 0xFFFFFF80),
    ("dot(unpack_u8u32(x), uint4(1, 10, 100, 1000))", 0x04030201, 4321),
]


@pytest.mark.parametrize("is_constant", [False, True], ids=["running", "folded"])
def test_expressions(project, modern_gpu, is_constant):
    statements = (
        f"{{ const uint x = {f'{word}u' if is_constant else f'word{at}'}; Found[{at}] = {text}; }}"
        for at, (text, word, _) in enumerate(EXPRESSIONS)
    )
    source, words = source_of("", "\n".join(statements), len(EXPRESSIONS)), [word for _, word, _ in EXPRESSIONS]
    found = results(project, modern_gpu, source, words, len(words), **MODERN)
    assert {text: word for (text, *_), word in zip(EXPRESSIONS, found, strict=True)} == {
        text: expected for text, _, expected in EXPRESSIONS
    }


def run(project, gpu, source, bind, **settings):
    stage = project.stages(source, **MODERN | settings)["compute"]
    return stage.header, gpu.dispatch(project.bundle, bind)


def test_without_the_setting_half_has_32_bits_and_the_sized_types_name_it(project):
    source = "RWStructuredBuffer<%s> Out; [numthreads(1, 1, 1)] void CS() { Out[0] = 1; }"
    assert project.header(source % "half").descriptors[0].stride == 4
    assert "set 'native_16bit: true'" in project.error(source % "uint16_t").message


def test_a_16_bit_store_leaves_its_neighbour_to_another_thread(project, modern_gpu):
    source = """
        RWByteAddressBuffer Raw : register(u0);
        struct Pair { uint16_t a; half b; };
        RWStructuredBuffer<Pair> Pairs : register(u1);
        [numthreads(16, 1, 1)] void CS(uint i : SV_GroupIndex)
        {
            if (i != 5) Raw.Store<uint16_t>(i * 2, i + 1);
            if (i & 1) Pairs[i / 2].a = i; else Pairs[i / 2].b = i;
        }"""
    header, found = run(project, modern_gpu, source, {"u0": b"\xee" * 32, "u1": bytes(32)})
    assert unpack("H", found["u0"]) == [0xEEEE if i == 5 else i + 1 for i in range(16)]
    assert list(struct.iter_unpack("<He", found["u1"])) == [(i + 1, i) for i in range(0, 16, 2)]
    assert "storageBuffer16BitAccess" in header.requires
    assert len(header.descriptors) == 2


def test_the_widths_of_a_byte_address_buffer_see_each_others_stores(project, modern_gpu):
    source = """
        RWByteAddressBuffer Raw : register(u0);
        [numthreads(1, 1, 1)] void CS()
        {
            uint before = Raw.Load(0);
            Raw.Store(2, half2(1, 2));
            uint64_t old;
            Raw.InterlockedAdd64(8, 0x100000001ull, old);
            Raw.InterlockedMin64(16, (int64_t)-2);
            Raw.Store4(24, uint4(before, Raw.Load(0), Raw.Load<half>(4) + Raw.Load(12), old >> 32));
        }"""
    given = struct.pack("<2IQq", 7, 0, 0x5FFFFFFFF, 3) + bytes(16)
    header, found = run(project, modern_gpu, source, {"u0": given})
    assert struct.unpack("<2IQq4I", found["u0"]) == (0x3C000007, 0x4000, 0x700000000, -2, 7, 0x3C000007, 9, 5)
    assert "shaderBufferInt64Atomics" in header.requires


def test_16_bit_varyings_and_texels_need_no_storage_feature(project, modern_gpu):
    source = """
        Texture2D<half4> Colour : register(t0);
        struct Between { float4 position : SV_Position; half2 tint : TINT; int16_t code : CODE; };
        Between VS(half4 position : POSITION) { Between o = {position, 0.25, 1000.5, -3}; return o; }
        half4 PS(Between i) : SV_Target
        { return half4(EvaluateAttributeCentroid(i.tint), i.code, Colour[uint2(0, 0)].y); }"""
    stages = project.stages(source, **MODERN)
    assert not [each for stage in stages.values() for each in stage.header.requires if "torage" in each]
    bind = {"t0": Texels(floats(0, 0.5, 0, 0), 1, 1)}
    assert modern_gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, bind, size=1) == [[[(0.25, 1000.5, -3, 0.5)]]]


def test_bit_fields_and_constants_of_each_width(project, modern_gpu):
    source = """
        struct Packed { uint16_t low : 5; int16_t high : 11; uint64_t wide : 40; int64_t top : 24; };
        RWStructuredBuffer<Packed> All : register(u0);
        [[vk::constant_id(0)]] const int16_t Small = -2;
        [[vk::constant_id(1)]] const uint64_t Large = 0x100000000ull;
        [numthreads(1, 1, 1)] void CS()
        { All[0].high += Small; All[0].wide = Large + All[0].low; All[0].top = All[0].high; }"""
    header, found = run(project, modern_gpu, source, {"u0": struct.pack("<H6xQ", 1 << 5 | 9, 0)})
    assert struct.unpack("<H6xQ", found["u0"]) == (0xFFE9, 0xFFFFFF01_00000009)
    assert [(each.type, each.default) for each in header.specialization_constants] == [
        ("int16_t", -2),
        ("uint64_t", 1 << 32),
    ]


def test_texels_of_64_bits(project, modern_gpu):
    source = """
        RWTexture2D<uint64_t> Depths : register(u0);
        Buffer<double2> Doubles : register(t0);
        [numthreads(4, 1, 1)] void CS(uint i : SV_GroupIndex)
        { InterlockedMax(Depths[uint2(0, 0)], (uint64_t)Doubles[0].y << 32 | i); }"""
    bind = {
        "u0": Texels(bytes(8), 1, 1, "R64_UINT"),
        "t0": Texels(struct.pack("<2d", 0, 9), format="R32G32B32A32_UINT"),
    }
    header, found = run(project, modern_gpu, source, bind)
    assert unpack("Q", found["u0"]) == [9 << 32 | 3]
    assert "shaderImageInt64Atomics" in header.requires
    assert by_name(header.descriptors)["Depths"].format == "R64_UINT"


def test_a_texture_of_64_bit_integers_can_be_read(project):
    """lavapipe cannot sample such a texture, so this test looks only at the header."""
    source = """
        Texture2D<uint64_t> Ids[2] : register(t0);
        RWStructuredBuffer<uint64_t> Out : register(u0);
        [numthreads(1, 1, 1)] void CS() { Out[0] = Ids[1][uint2(0, 0)]; }"""
    header = project.header(source, **MODERN)
    assert by_name(header.descriptors)["Ids"].sampled_type == "uint64_t"
    assert "shaderImageInt64Atomics" in header.requires


def test_atomic_operations_on_floats_need_no_device_feature(project, gpu):
    source = """
        struct Cell { uint count; float2 sums; float3x2 unrelated; };
        RWStructuredBuffer<Cell> Cells : register(u0);
        RWByteAddressBuffer Raw : register(u1);
        groupshared float Shared[2];
        void Add(inout float sum, float value)
        {
            for (float seen = 0, old; ; seen = old)
            {
                InterlockedCompareExchangeFloatBitwise(sum, seen, seen + value, old);
                if (asuint(old) == asuint(seen)) break;
            }
        }
        [numthreads(8, 1, 1)] void CS(uint i : SV_GroupIndex)
        {
            if (i < 2) Shared[i] = 0.5;
            GroupMemoryBarrierWithGroupSync();
            Add(Shared[1], i);
            Add(Cells[0].sums.y, 0.25);
            GroupMemoryBarrierWithGroupSync();
            if (i) return;
            float old;
            InterlockedExchange(Cells[0].sums.x, Shared[1], old);
            Cells[1] = Cells[0];
            Raw.InterlockedCompareStoreFloatBitwise(0, 0.0, old);
            Raw.InterlockedCompareStoreFloatBitwise(4, 0.0, old);
            Raw.InterlockedExchangeFloat(8, 2.5, old);
        }"""
    [stage] = project.stages(source).values()
    cell = struct.pack("<I8f", 3, 1.5, 1, *range(6))
    found = gpu.dispatch(project.bundle, {"u0": cell + bytes(36), "u1": floats(0, -0.0, 0)})
    assert list(struct.iter_unpack("<I8f", found["u0"])) == [(3, 28.5, 3, *range(6))] * 2
    assert unpack("I", found["u1"]) == [bits_of(1.5), bits_of(-0.0), bits_of(2.5)]
    assert not [each for each in stage.header.requires if "Atomic" in each]
    assert [each.type for each in by_name(stage.header.descriptors)["Cells"].members] == ["uint", "float", "float"]


def test_a_float_in_a_texel_can_be_exchanged_but_not_compared(project, modern_gpu):
    source = (
        "RWTexture2D<float> T : register(u0); [numthreads(1, 1, 1)] void CS() { float old; %s; T[uint2(1, 0)] = old; }"
    )
    bind = {"u0": Texels(floats(1.5, 0), 2, 1, "R32_SFLOAT")}
    header, found = run(project, modern_gpu, source % "InterlockedExchange(T[uint2(0, 0)], 4, old)", bind)
    assert unpack("f", found["u0"]) == [4, 1.5]
    assert "shaderImageFloat32Atomics" in header.requires
    error = project.error(source % "InterlockedCompareExchangeFloatBitwise(T[uint2(0, 0)], 1, 2, old)")
    assert "use a view with uints" in error.message


@pytest.mark.parametrize("derivative", ["ddx", "ddx_fine", "ddx_coarse", "fwidth"])
def test_derivatives_of_halves(project, modern_gpu, derivative):
    source = f"""
        float4 VS(float4 position : POSITION) : SV_Position {{ return position; }}
        half4 PS(float4 at : SV_Position) : SV_Target {{ return {derivative}((half)at.x * half4(1, 2, 3, 4)); }}"""
    project.stages(source, **MODERN)
    assert modern_gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, size=2)[0][0][0] == (1, 2, 3, 4)


def test_a_texture_of_64_bit_integers_has_its_format_without_atomics_too(project):
    source = "RWTexture2D<int64_t> Depths; [numthreads(1, 1, 1)] void CS() { Depths[uint2(0, 0)] = 0; }"
    header = project.header(source, **MODERN)
    assert (header.descriptors[0].format, header.requires) == ("R64_SINT", ("shaderImageInt64Atomics", "shaderInt64"))


@pytest.mark.parametrize("type", ["half", "half2", "int16_t", "uint16_t", "int16_t2", "int64_t", "uint64_t2"])
@pytest.mark.parametrize("settings", [{}, {"optimize": "none", "debug_info": True}], ids=["optimized", "debug"])
def test_the_optimizer_merges_constants_of_each_width_correctly(project, modern_gpu, type, settings):
    """Each form is computed with the constants `a` and `b`, and then with the same numbers from a buffer."""
    symbols = "+-*/" if "half" in type else ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"]
    inner = ["-x", "-a", *(form.format(symbol) for symbol in symbols for form in ("(x {} a)", "(a {} x)", "(a {} b)"))]
    forms = [form.format(each, symbol) for each in inner for symbol in symbols for form in ("{} {} b", "b {1} {0}")]
    forms = [*(f"-({each})" for each in inner), *forms]
    forms = [each for each in forms if "half" in type or not re.search(r"[/%] \(", each)]  # which might divide by 0
    stores = "".join(f"Found[at + {at}] = (int)(({form}) * ({type})8).x;" for at, form in enumerate(forms))
    source = source_of(
        f"void Compute({type} x, {type} a, {type} b, uint at) {{ {stores} }}",
        f"Compute((int)word0, -4, 2, 0); Compute((int)word0, (int)word1, (int)word2, {len(forms)});",
        3,
    )
    found = results(project, modern_gpu, source, [-8, -4, 2], 2 * len(forms), **MODERN | settings)
    assert dict(zip(forms, found, strict=False)) == dict(zip(forms, found[len(forms) :], strict=True))
    assert len(set(found)) > 10
