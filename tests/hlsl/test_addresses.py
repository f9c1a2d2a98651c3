"""Buffer addresses: values on the driver, and the structs behind them in headers, diffs and generated code."""

import shutil
import struct

import pytest

from support.gpu import Texels, unpack
from support.tools import need_plugin

VULKAN = {"vulkan": "1.3", "hlsl_version": 2021}


def run(project, gpu, source, offsets, memory, **settings):
    header = project.header(source, **VULKAN | settings)
    given = Texels(struct.pack(f"<{len(offsets)}Q", *offsets), format="addresses")
    return header, gpu.dispatch(project.bundle, {"Given": given, "memory": memory})["memory"]


def test_raw_loads_and_stores_have_the_layout_of_a_structured_buffer(project, modern_gpu):
    source = """
        struct Item { bool on; float3 place; float2x2 turn; row_major int2x2 cells; half small; double wide; };
        struct Arguments { uint64_t items; uint64_t numbers; };
        [[vk::push_constant]] Arguments Given;
        [numthreads(1, 1, 1)] void CS()
        {
            Item item = vk::RawBufferLoad<Item>(Given.items, 8);
            vk::RawBufferStore(Given.numbers, float4(item.place.z, item.turn._m01, item.cells._m01, item.small));
            vk::RawBufferStore<uint>(Given.numbers + 16, vk::RawBufferLoad(Given.items) + item.on + item.wide, 4);
            item.on = false;
            vk::RawBufferStore<Item>(Given.items + sizeof(Item), item);
        }"""
    item = struct.pack("<I3f4f4ie6xd", 7, 1, 2, 3, 11, 21, 12, 22, 11, 12, 21, 22, 0.5, 100)
    header, memory = run(project, modern_gpu, source, [0, 128], item + bytes(96), native_16bit=True)
    assert memory[64:128] == bytes(4) + item[4:]
    assert struct.unpack_from("<4fI", memory, 128) == (3, 12, 12, 0.5, 108)
    assert "bufferDeviceAddress" in header.requires
    [described] = header.addressed_structs
    assert (described.name, described.size) == ("Item", 64)
    assert [(each.type, each.offset) for each in described.members] == [
        *(("bool", 0), ("float", 4), ("float", 16)),
        *(("int", 32), ("half", 48), ("double", 56)),
    ]


def test_pointers(project, modern_gpu):
    source = """
        struct Node;
        typedef vk::BufferPointer<Node> Link;
        struct Node { Link next; uint3 counts; float values[3]; void Bump() { InterlockedAdd(counts.x, 1); } };
        struct Arguments { Link first; uint64_t second; };
        [[vk::push_constant]] Arguments Given;
        float Sum(Link link)
        {
            float sum = 0;
            do { sum += link.Get().values[1]; link = link.Get().next; } while ((uint64_t)link);
            return sum;
        }
        [numthreads(3, 1, 1)] void CS(uint i : SV_GroupIndex)
        {
            Link second = vk::BufferPointer<Node>(Given.second);
            Given.first.Get().next = second;
            Given.first.Get().values[i] = i + 1;
            second.Get().counts[i] = 10 + i;
            Given.first.Get().Bump();
            AllMemoryBarrierWithGroupSync();
            vk::reinterpret_pointer_cast<float, 4>(vk::BufferPointer<uint>(Given.second + 32)).Get() = Sum(Given.first);
        }"""
    _, memory = run(
        project, modern_gpu, source, [0, 32], bytes(32) + struct.pack("<Q3I3f", 0, 0, 0, 0, 0, 40, 0) + bytes(4)
    )
    assert struct.unpack_from("<3I3f", memory, 8) == (3, 0, 0, 1, 2, 3)
    assert unpack("I", memory[40:52]) == [10, 11, 12]
    assert unpack("f", memory[64:]) == [42]


SOURCES = {
    "glslang": "vk::RawBufferLoad<Light>(Given.lights)",
    "slang": "(*(Light*)Given.lights)",
}


@pytest.mark.parametrize("compiler", SOURCES)
def test_a_diff_and_codegen_see_the_struct_behind_an_address(project, compiler):
    need_plugin(compiler)
    source = f"""
        struct Light {{ %s }};
        struct Arguments {{ uint64_t lights; }};
        [[vk::push_constant]] ConstantBuffer<Arguments> Given;
        float4 PS() : SV_Target {{ Light light = {SOURCES[compiler]}; return light.range * light.power; }}"""
    project.settings |= {"vulkan": "1.3", "compiler": compiler}
    project.stages(source % "float range; float power;")
    shutil.copytree(project.out, project.root / "old")
    project.stages(source % "float power; float range;")
    said = project.cli("diff", "old", "out", "--fail-on", "layout", ok=1).stdout
    assert "addressed struct Light.range: offset 0 -> 4" in said
    project.cli("codegen", "out", "-o", "host.h")
    assert "COOKER_CHECK(offsetof(main_Light, range) == 4);" in (project.root / "host.h").read_text()
    assert "Light at an address, 8 bytes" in project.cli("inspect", "out", "main").stdout


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("vk::RawBufferLoad<float>(0, 3)", "an alignment must be a power of two, not 3"),
        ("vk::RawBufferLoad<float>(0, (uint)x)", "with or without a constant alignment"),
        ("vk::RawBufferLoad<Texture2D>(0)[uint2(0, 0)]", "cannot lie at an address"),
        ("vk::BufferPointer<Never>(0).Get().x", "Never is declared, but never defined"),
    ],
)
def test_errors(project, expression, message):
    assert (
        message in project.error(f"struct Never; float4 PS(float x : X) : SV_Target {{ return {expression}; }}").message
    )


def test_templates_match_pointers_and_constant_buffers(project, modern_gpu):
    source = """
        struct Cells { uint4 values; };
        struct Arguments { vk::BufferPointer<Cells, 16> cells; };
        [[vk::push_constant]] ConstantBuffer<Arguments> Given;
        template<typename T> struct Alignment { static const uint value = 0; };
        template<typename T, int A> struct Alignment<vk::BufferPointer<T, A> > { static const uint value = A; };
        template<typename T> uint Kind(T x) { return 1; }
        template<typename T, int A> uint Kind(vk::BufferPointer<T, A> x) { return 2; }
        template<typename T> T Inside(ConstantBuffer<T> buffer) { return buffer; }
        [numthreads(1, 1, 1)] void CS()
        {
            uint2 alignments = {Alignment<uint64_t>::value, Alignment<vk::BufferPointer<Cells, 16> >::value};
            Inside(Given).cells.Get().values = uint4(alignments, Kind((uint64_t)Given.cells), Kind(Given.cells));
        }"""
    assert unpack("I", run(project, modern_gpu, source, [0], bytes(16))[1]) == [0, 16, 1, 2]


@pytest.mark.parametrize(
    ("before", "matrix"), [("#pragma pack_matrix(row_major)", "float2x2"), ("typedef row_major float2x2 M;", "M")]
)
def test_a_matrix_by_itself_has_its_order_too(project, modern_gpu, before, matrix):
    source = f"""
        {before}
        struct Arguments {{ uint64_t address; }};
        [[vk::push_constant]] Arguments Given;
        [numthreads(1, 1, 1)] void CS()
        {{
            float loaded = vk::RawBufferLoad<{matrix}>(Given.address)._m01;
            vk::BufferPointer<{matrix}>(Given.address).Get()._m10 = loaded * 10;
        }}"""
    assert unpack("f", run(project, modern_gpu, source, [0], struct.pack("<4f", 0, 1, 2, 3))[1]) == [0, 1, 10, 3]


def test_a_device_barrier_orders_what_lies_at_addresses(project, modern_gpu):
    source = """
        struct Arguments { uint64_t words; };
        [[vk::push_constant]] Arguments Given;
        [numthreads(2, 1, 1)] void CS(uint i : SV_GroupIndex)
        {
            vk::RawBufferStore(Given.words + 4 * i, i + 5);
            DeviceMemoryBarrierWithGroupSync();
            vk::RawBufferStore(Given.words + 8 + 4 * i, vk::RawBufferLoad(Given.words + 4 - 4 * i));
        }"""
    assert unpack("I", run(project, modern_gpu, source, [0], bytes(16))[1]) == [5, 6, 6, 5]
    assert "Coherent" in project.stages(**VULKAN)["compute"].disassemble()
