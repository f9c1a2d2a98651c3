"""Settings for one shader, and what a project may tell its compiler."""

import pytest

import cooker
from support.gpu import unpack
from support.project import bundles_in, place
from support.tools import need_plugin

SOURCE = "cbuffer C : register(b3) { float4 c; }; float4 VS() : SV_Position { return (c + 1) * (c + 1); }"
OWN = {
    "vulkan": "1.3",
    "optimize": "none",
    "layout": "per_space",
    "remap": {"push_constants": "C"},
    "invert_y": False,
    "strip": True,
    "shared_sets": {0: "frame.hlsli"},
}


def test_shaders_of_one_source_each_get_their_own_settings(project):
    project.write("main.hlsl", SOURCE)
    project.write("frame.hlsli", "Texture2D T;")
    plain = {"source": "main.hlsl", "stages": {"vertex": "VS"}}
    project.manifest(main=plain, **{key: plain | {key: value} for key, value in OWN.items()})
    project.cook()
    together = {
        name: each.permutation().stages["vertex"]._digests for name, each in cooker.Bundle(project.bundle).items()
    }
    assert len(set(together.values())) == 1 + len(OWN)
    project.manifest(main=plain)
    for key, value in (OWN | {"shared_sets": {0: "src/frame.hlsli"}}).items():
        assert project.stages(**{key: value})["vertex"]._digests == together[key]


def test_a_shaders_own_setting_is_part_of_its_key(project):
    for keys in ({}, {"optimize": "none"}, {"layout": "per_space"}, {"limits": {"maxUniformBufferRange": 4}}):
        project.add(SOURCE, **keys)
        result, (clean, afresh) = project.cook(), project.cook_afresh()
        assert (bundles_in(project.out), result.diagnostics) == (clean, afresh.diagnostics)
    assert len(result.diagnostics) == 1


def test_the_shader_model_and_arguments_reach_dxc(project):
    need_plugin("dxc")
    project.settings["compiler"] = "dxc"
    source = "[numthreads(__SHADER_TARGET_MINOR, sizeof(half), 1)] void CS() {}"
    assert project.header(source).workgroup_size == (7, 4, 1)
    project.add(source, shader_model="6.3", compiler_args=["-fspv-extension=KHR", "-enable-16bit-types", "-HV 2021"])
    assert project.header().workgroup_size == (3, 2, 1)
    project.add(SOURCE, compiler_args="-fspv-extension=KHR")
    assert project.header().descriptors[0].name == "C"


def test_arguments_reach_slang_and_no_other_compiler(project):
    need_plugin("slang")
    project.settings |= {"compiler": "slang", "compiler_args": ["-warnings-as-errors", "all"]}
    project.add("float4 PS(float v : V) : SV_Target { int cut = v; return cut; }")
    assert project.cook(compiler_args=[]).diagnostics
    assert not project.attempt().ok
    project.add(SOURCE, compiler="glslang")
    project.cook()


@pytest.mark.parametrize(
    ("compiler", "argument", "remedy"),
    [
        ("dxc", "-fvk-t-shift 1 0", "'shifts'"),
        ("dxc", "/fvk-invert-y", "'invert_y'"),
        ("dxc", "-fvk-use-scalar-layout", "'packing'"),
        ("dxc", "-Zpr", "row_major"),
        ("dxc", "-Tps_6_0", "'shader_model'"),
        ("dxc", "-Fo out", "commands"),
        ("dxc", "-O3", "'optimize'"),
        ("dxc", "@more.rsp", "not an option"),
        ("slang", "-matrix-layout-row-major", "row_major"),
        ("slang", "other.slang", "not an option"),
        ("glslang", "-Os", "takes no 'compiler_args'"),
    ],
)
def test_an_argument_that_would_undo_the_layout_is_refused(project, compiler, argument, remedy):
    need_plugin(compiler)
    project.add(SOURCE, compiler=compiler, compiler_args=[argument])
    error = project.error()
    assert (place(error), remedy in error.message) == (("main.yaml", 2 if compiler == "glslang" else 7), True)


COUNTING = """
RWStructuredBuffer<int> Out;
static int calls;
bool Count(int weight, bool result) { calls += weight; return result; }
[numthreads(1, 1, 1)] void CS()
{
    bool no = Out[0] != 0;
    Out[0] = (no && Count(1, true)) + (!no || Count(2, true)) + (false && Count(4, true));
    Out[1] = no ? Count(8, true) : Count(16, false) ? 5 : 6;
    Out[2] = calls;
    int rounds = 0;
    while (rounds < 3 && Count(100, true)) rounds++;
    Out[3] = and(no, Count(1000, true));
    Out[3] += calls;
}
"""


@pytest.mark.parametrize("compiler", ["glslang", "dxc"])
def test_short_circuit(project, gpu, compiler):
    need_plugin(compiler)
    project.stages(COUNTING, compiler=compiler, short_circuit=True)
    assert unpack("i", gpu.dispatch(project.bundle, {"Out": bytes(16)})["Out"]) == [1, 6, 16, 1316]


def test_without_it_both_sides_are_evaluated_in_the_same_worker(project, gpu):
    project.stages(COUNTING, short_circuit=True)
    project.cook()
    assert unpack("i", gpu.dispatch(project.bundle, {"Out": bytes(16)})["Out"])[:3] == [1, 6, 31]
    need_plugin("dxc")
    assert "needs HLSL 2021" in project.error(compiler="dxc-2018", short_circuit=True).message
