"""Slang's own language: modules and parameter blocks."""

import pytest

from support.gpu import Texels, floats, unpack
from support.project import by_name, place
from support.tools import need_plugin

FILES = {
    "main.slang": """
        #define LEAK 1
        import lib.light_math;
        import "lib/material";
        float Helper() { return 1000; }
        ParameterBlock<Material> Look;
        RWStructuredBuffer<float> Out : register(u0);
        [shader("compute")] [numthreads(1, 1, 1)] void CS()
        {
            Doubler doubler;
            Out[0] = Apply(doubler, Look.Shade()) + Helper() + Bias;
        }""",
    "lib/light-math.slang": """
        module light_math;
        __exported import shared_types;
        __include parts;
        #ifdef LEAK
        #error an importer's macro is not seen here
        #endif
        public cbuffer Tuning : register(b2) { public float Bias; }
        public float Apply<T : IScale>(T scale, float x) { return scale.Scaled(x) + Helper() + Part(); }
        float Helper() { return GAIN; }""",
    "lib/parts.slang": "implementing light_math;\nfloat Part() { return 0.5; }",
    "lib/shared_types.slang": """
        interface IScale { float Scaled(float x); }
        struct Doubler : IScale { float Scaled(float x) { return 2 * x; } }""",
    "lib/material.slang": """
        module material;
        import shared_types;
        public struct Maps { public Texture2D<float> unused; public Texture2D<float> base; }
        public struct Material : IScale
        {
            public bool on;
            public Maps maps;
            internal StructuredBuffer<float> list;
            public float gain;
            public __init(float g) { gain = g; }
            public property float twice { get { return 2 * gain; } }
            [ForceInline] public float Scaled(float x) { return x * gain; }
            public float Shade() { return on ? Scaled(maps.base.Load(0)) + list[1] : twice; }
        }""",
}


@pytest.fixture
def modules(project):
    need_plugin("slang")
    for name, text in FILES.items():
        project.write(name, text)
    project.manifest(
        main={"source": "main.slang", "compiler": "slang", "stages": {"compute": "CS"}, "defines": {"GAIN": 100}}
    )
    return project


def result(project, gpu):
    bind = {"Look": b"\1\0\0\0" + floats(3, 0, 0), "Look.maps.base": Texels(floats(2), 1, 1, "R32_SFLOAT")}
    bind |= {"Look.list": floats(0, 4), "b2": floats(0.25, 0, 0, 0), "Out": bytes(4)}
    return unpack("f", gpu.dispatch(project.bundle, bind)["Out"])[0]


@pytest.mark.parametrize(
    "settings", [{}, {"layout": "per_space", "debug_info": True, "optimize": "none"}], ids=["", "debug"]
)
def test_modules_keep_their_names_and_macros_apart_and_are_tracked(modules, gpu, settings):
    assert len(modules.cook(**settings).inputs) == len(FILES) + 2
    assert result(modules, gpu) == 2 * (2 * 3 + 4) + 100 + 0.5 + 1000 + 0.25
    modules.edit("lib/shared_types.slang", "2 * x", "3 * x")
    modules.edit("lib/parts.slang", "0.5", "0")
    modules.cook(**settings)
    assert result(modules, gpu) == 1130.25


def test_a_block_has_a_set_of_its_own(modules):
    found = by_name(modules.header(layout="per_space").descriptors)
    assert {name: (each.set, each.binding) for name, each in found.items()} == {
        **{"Tuning": (0, 2), "Out": (0, 384)},
        **{"Look": (1, 0), "Look.maps.base": (1, 2), "Look.list": (1, 3)},
    }
    assert [(each.name, each.type, each.offset) for each in found["Look"].members] == [
        ("on", "bool", 0),
        ("gain", "float", 4),
    ]
    modules.edit("main.slang", "> Look;", "> Look : register(space3);")
    assert by_name(modules.header(layout="per_space").descriptors)["Look.list"].set == 3


@pytest.mark.parametrize(
    ("file", "old", "new", "line", "message"),
    [
        ("lib/material.slang", "x * gain", "x * gian", 13, "gian"),
        ("lib/parts.slang", "0.5", "half_", 2, "half_"),
        ("lib/light-math.slang", "GAIN", "GIAN", 10, "GIAN"),
        ("lib/material.slang", "import shared_types", "import gone", 3, "cannot find the module 'gone.slang'"),
        ("lib/shared_types.slang", "interface", "import light_math; interface", 2, "imports itself"),
        (
            "main.slang",
            "ParameterBlock<Material> Look;",
            "namespace N { ParameterBlock<Material> Look; } using N;",
            6,
            "plain global",
        ),
    ],
)
def test_an_error_is_in_its_module(modules, file, old, new, line, message):
    modules.edit(file, old, new)
    error = modules.error()
    assert (place(error), message in error.message) == ((file.rpartition("/")[2], line), True)


def test_glsl_is_named(project, any_compiler):
    error = project.error("// A post effect.\n#version 450\nlayout(location = 0) out vec4 color;\nvoid PS() {}")
    assert (place(error), "this is GLSL" in error.message) == (("main.hlsl", 2), True)


def test_slangs_other_declarations_are_no_uniforms(project):
    need_plugin("slang")
    project.add(
        """
        public extension float3 { public property float lum { get { return this.x; } } }
        typealias Numbers = RWStructuredBuffer<float>;
        [SpecializationConstant] const int N = 3;
        struct P { float3 k; Numbers o; WTexture2D<float4> image; }
        ParameterBlock<P> p;
        #if __SLANG__
        [numthreads(1, 1, 1)] void CS() { p.o[0] = p.k.lum * N; p.image.Store(uint2(0), 1); }
        #endif""",
        compiler="slang",
    )
    assert project.cook(layout="per_space").diagnostics == []
    assert [(each.set, each.binding) for each in project.header(layout="per_space").descriptors] == [
        (0, 0),
        (0, 1),
        (0, 2),
    ]


HANDLES = """
    struct Item { float3 position; float weight; Item* next; };
    struct Cell { uint kind : 8; row_major float2x2 turn; bool on; };
    typedef RWStructuredBuffer<float> Numbers;
    struct Push
    {
        uint count; Item* items; Ptr<float4> colours; Texture2D.Handle albedo; SamplerState.Handle smooth;
        DescriptorHandle<StructuredBuffer<Cell>> cells; Numbers.Handle sums; bool last;
    };
    [[vk::push_constant]] Push P;
    [numthreads(1, 1, 1)] void CS()
    {
        float4 colour = P.albedo.SampleLevel(P.smooth, 0, 0) + P.colours[P.count];
        P.sums[0] = P.last ? P.items[1].next.weight + colour.x : P.cells[0].turn[1].x;
    }
"""
HEAPS = {"resources": {"set": 2, "binding": 1}, "samplers": {"set": 3, "binding": 4}}


@pytest.mark.parametrize(
    ("settings", "resources", "samplers"),
    [({"heaps": HEAPS}, (2, 1), (3, 4)), ({"layout": "per_space"}, (1, 2), (1, 0)), ({}, None, None)],
    ids=["in the heaps", "as in Slang", "in the stage's set"],
)
def test_pointers_and_handles_in_push_constants(project, modern_gpu, settings, resources, samplers):
    need_plugin("slang")
    header = project.header(HANDLES, compiler="slang", vulkan="1.2", **settings)
    assert [(each.type, each.columns, each.offset) for each in header.push_constants.members] == [
        *(("uint", 1, 0), ("uint64_t", 1, 8), ("uint64_t", 1, 16)),
        *(("uint", 2, offset) for offset in (24, 32, 40, 48)),
        ("bool", 1, 56),
    ]
    found = {each.name.partition("DescriptorHeap_")[2]: each for each in header.descriptors}
    assert {name: (each.descriptor_type, each.count, each.writable) for name, each in found.items()} == {
        "Texture2D_float4": ("sampled_image", 0, False),
        "SamplerState": ("sampler", 0, False),
        "StructuredBuffer_Cell": ("storage_buffer", 0, False),
        "RWStructuredBuffer_float": ("storage_buffer", 0, True),
    }
    cell = by_name(found["StructuredBuffer_Cell"].members)
    assert (cell["kind"].bit_width, cell["turn"].row_major, cell["on"].type) == (8, True, "bool")
    for name, each in found.items() if resources else ():
        assert (each.set, each.binding) == (samplers if name == "SamplerState" else resources)
    assert "bufferDeviceAddress" in header.requires
    assert modern_gpu.check(project.bundle)[-1] == "1 pipelines, 0 errors, 0 skipped"


def test_a_handle_reads_the_descriptor_that_it_names(project, modern_gpu):
    need_plugin("slang")
    source = """
        cbuffer C : register(b0) { float gain; StructuredBuffer<float>.Handle numbers; };
        RWStructuredBuffer<float> Out : register(u0);
        [numthreads(1, 1, 1)] void CS() { Out[0] = gain * numbers[1]; }"""
    project.stages(source, compiler="slang", vulkan="1.2")
    bind = {"b0": floats(3, 0, 0, 0), "ResourceDescriptorHeap_StructuredBuffer_float": floats(5, 7), "u0": bytes(4)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind)["u0"]) == [21]


def test_each_module_gets_the_operators_of_hlsl(modules, gpu):
    modules.edit("lib/parts.slang", "return 0.5;", "int n = 5; n *= 0.5; return n;")
    modules.edit("main.slang", "return 1000;", "uint n = 2000; n *= 0.5; return n;")
    modules.cook()
    assert result(modules, gpu) == 1122.25


def test_generic_code_with_shifts_and_large_literals_cooks(project, gpu):
    need_plugin("slang")
    source = """
        RWStructuredBuffer<int> Out : register(u0);
        T Shifted<T : __BuiltinIntegerType>(T x, T by) { return (x << by) | T(0x80000000); }
        int Sum<let N : int>(vector<int, N> v) { return v[N - 1] >> N; }
        [numthreads(1, 1, 1)] void CS() { Out[0] = Shifted(3, 2); Out[1] = Sum(int2(1, 16)); }"""
    project.stages(source, compiler="slang")
    assert unpack("i", gpu.dispatch(project.bundle, {"u0": bytes(8)})["u0"]) == [12 - 2**31, 4]
