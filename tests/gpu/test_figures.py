"""What Mesa's AMD compiler reports, and how we come by it."""

import pytest
from msgspec.structs import replace

import cooker
from cooker.cooking.workers.job import Crash
from cooker.cooking.workers.pool import Pool
from support.radv import FAMILY, add_hungry
from support.tools import need_linux

pytestmark = pytest.mark.usefixtures("radv")


def cooked(project):
    project.cook()
    return cooker.Bundle(project.bundle, in_memory=True)["main"]


@pytest.mark.parametrize("family", [FAMILY, "gfx803", "GFX1100", "navi31"])
def test_a_shader_that_holds_many_values_takes_more_registers_than_one_that_holds_few(project, family):
    shader = cooked(add_hungry(project, "WIDE", "DEEP", "HUGE"))
    chosen = map(shader.permutation, [{}, {"WIDE": 1, "DEEP": 1}, {"HUGE": 1}])
    with cooker.Gpu(family) as gpu:
        few, many, too_many = (each["compute"] for each in gpu.measure(chosen))
    assert few.vgprs < 32 and 100 <= many.vgprs < too_many.vgprs <= 256
    assert few.waves > many.waves > too_many.waves
    assert (few.spills, many.spills, few.scratch) == (0, 0, 0) and too_many.spills >= 304 - 256 and too_many.scratch
    assert many.instructions > few.instructions + 96 and many.code_size >= 4 * many.instructions


def test_groupshared_memory_is_lds(project, radv):
    project.add("""
        groupshared float Tile[1024];
        RWStructuredBuffer<float> Data;
        [numthreads(256, 1, 1)] void CS(uint at : SV_GroupIndex)
        { Tile[at * 4] = Data[at]; GroupMemoryBarrierWithGroupSync(); Data[at] = Tile[(uint)Data[0]]; }""")
    assert radv.measure(cooked(project))[0]["compute"].lds == 4096


def test_a_specialized_axis_has_the_cost_of_the_compiled_one(project, radv):
    source = "RWStructuredBuffer<float> Data;\n[numthreads(1, 1, 1)] void CS() { Data[0] = ON ? tan(Data[1]) : 1; }"
    project.add(source, permutations={"ON": [0, 1]})
    off, on = radv.measure(cooked(project))
    project.add(source, permutations={"ON": [0, 1]}, specialize=["ON"])
    assert radv.measure(cooked(project)) == [off, on]
    assert on["compute"].instructions > off["compute"].instructions


def test_each_distinct_pipeline_is_compiled_once_and_then_comes_from_the_cache(project):
    shader, steps = cooked(add_hungry(project, "WIDE", "DEEP")), []

    def measure(family=FAMILY, config=None):
        with cooker.Gpu(family, config or project.config(), progress=lambda *step: steps.append(step)) as gpu:
            return gpu.measure(shader), gpu.compiled

    costs, compiled = measure()
    assert (len(costs), compiled, steps) == (4, 2, [(1, 2), (2, 2)])
    assert measure() == (costs, 0)
    assert measure(config=replace(project.config(), cache=None)) == (costs, 2)
    assert measure("vega10")[1] == 2
    project.edit("main.hlsl", "96 *", "64 *")
    shader = cooked(project)
    assert measure()[1] == 1


def test_a_setting_of_the_driver_is_in_the_key(project, monkeypatch):
    shader, sizes = cooked(add_hungry(project)), []
    for setting in ("", "cswave32"):
        monkeypatch.setenv("RADV_PERFTEST", setting)
        with cooker.Gpu(FAMILY, project.config()) as gpu:
            sizes.append(gpu.measure(shader)[0]["compute"].wave_size)
    assert sizes == [64, 32]


def test_a_pipeline_that_cannot_run_has_a_reason_and_spares_the_others(project, radv):
    source = """
        groupshared float Tile[SIZE];
        RWStructuredBuffer<float> Data;
        [numthreads(1, 1, 1)] void CS() { Tile[(uint)Data[0]] = 1; Data[0] = Tile[(uint)Data[1]]; }"""
    project.add(source, permutations={"SIZE": [16, 32768]})
    project.settings["limits"] = {"maxComputeSharedMemorySize": 1 << 20}
    fits, too_large = (each["compute"] for each in radv.measure(cooked(project)))
    assert fits.vgprs and not fits.error
    assert too_large.vgprs is None and "maxComputeSharedMemorySize to be 131072" in too_large.error
    done = project.cli("inspect", "out", "main", "--gpu", FAMILY)
    assert "warning: no GPU cost: it needs maxComputeSharedMemorySize" in done.stderr


def test_a_driver_that_crashes_on_everything_is_given_up(project, monkeypatch):
    project.add(
        "RWByteAddressBuffer B;\n[numthreads(1, 1, 1)] void CS() { B.Store(0, N); }", permutations={"N": [*range(20)]}
    )
    shader = cooked(project)
    with cooker.Gpu(FAMILY) as gpu, pytest.raises(cooker.CookerError, match="16 times in a row: it crashed"):
        monkeypatch.setattr(Pool, "run", lambda _, jobs, cancel: enumerate([Crash("it crashed", True)] * len(jobs)))
        gpu.measure(shader)


def test_a_wrong_family_gets_a_suggestion(project):
    add_hungry(project).cook()
    log = project.cli("inspect", "out", "--gpu", "navi12x", ok=2).stderr
    assert "cannot compile for a GPU family 'navi12x'" in log and "did you mean 'navi" in log


@pytest.mark.parametrize(("target", "remedy"), [(FAMILY, "mesa-vulkan-drivers"), ("device", "your GPU's driver")])
def test_without_a_driver_the_error_says_what_to_install(project, tmp_path, target, remedy):
    need_linux("the name of its package")
    add_hungry(project).cook()
    hidden = {"VK_DRIVER_FILES": str(tmp_path / "absent.json")}
    assert remedy in project.cli("inspect", "out", "--gpu", target, env=hidden, ok=2).stderr


def test_the_device_is_asked_like_any_other_driver(project):
    """RADV's null device stands in for the machine's own."""
    add_hungry(project).cook()
    arguments = "inspect", "out", "main", "--gpu"
    own, named = project.json(*arguments, "device", env={"RADV_FORCE_FAMILY": FAMILY}), project.json(*arguments, FAMILY)
    assert own["permutations"][0]["stages"]["compute"]["gpu"]["vgprs"]
    assert own["gpu"] != named["gpu"]


def test_a_sum_of_bone_matrices_takes_no_more_registers_than_adding_them_one_by_one(project, radv):
    project.add(
        """
        StructuredBuffer<float4x4> Bones;
        #define TERM(i) Bones[joints[i]] * weights[i]
        float4 VS(float4 position : POSITION, uint4 joints : JOINTS, float4 weights : WEIGHTS) : SV_Position
        {
        #if AT_ONCE
            float4x4 skin = TERM(0) + TERM(1) + TERM(2) + TERM(3);
        #else
            float4x4 skin = TERM(0); skin += TERM(1); skin += TERM(2); skin += TERM(3);
        #endif
            return mul(skin, position);
        }""",
        permutations={"AT_ONCE": [0, 1]},
    )
    one_by_one, at_once = (each["vertex"] for each in radv.measure(list(cooked(project))))
    assert at_once.vgprs <= one_by_one.vgprs < 64
