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
