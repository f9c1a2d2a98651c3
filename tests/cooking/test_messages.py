"""A message names its cause, and is said once."""

import pytest

import cooker
from support.project import place
from support.tools import need_plugin

PLAIN = "float4 PS() : SV_Target { return 1; }"
BOUND = "\n[[vk::binding(3, 1)]] Texture2D T : register(t0);\nfloat4 PS() : SV_Target { return T[uint2(0, 0)]; }"
SIGNED = f'\n[RootSignature("CBV(b0)")]\n{PLAIN}'


def add_shaders(project, sources, **keys):
    """Gives each source a manifest of its own."""
    for at, source in enumerate(sources):
        project.write(f"s{at}.hlsl", source)
        project.manifest(f"s{at}.yaml", **{f"s{at}": {"source": f"s{at}.hlsl", "stages": {"pixel": "PS"}} | keys})


def test_a_cbuffer_past_a_limit_is_named_once(project):
    project.write("big.hlsli", "\ncbuffer Bones { float4 B[COUNT]; };\ncbuffer Lights { float4 L[1100]; };")
    use = '#include "big.hlsli"\nfloat4 PS() : SV_Target { return B[1] + L[2]; }'
    add_shaders(project, [f"#define COUNT {count}\n{use}" for count in (1500, 2000, 1500)])
    for _ in ("cold", "fresh"):
        bones, lights = project.cook().diagnostics
        assert (place(bones), place(lights), len(bones.conditions)) == (("big.hlsli", 2), ("big.hlsli", 3), 3)
        assert "'Bones'" in bones.message and "'limits: {maxUniformBufferRange: 32000}'" in bones.message
    assert "topic" not in project.json("cook")["diagnostics"][0]
    assert project.cook(limits={"maxUniformBufferRange": 32000}).diagnostics == []


def test_a_limit_that_many_shaders_pass_is_said_once_with_the_greatest_need(project):
    source = "Texture2D T[{}]; float4 PS() : SV_Target {{ return T[1][uint2(0, 0)]; }}"
    add_shaders(project, [source.format(count) for count in (17, 30, 20)])
    [warning] = project.cook().diagnostics
    assert (place(warning)[0], "SampledImages: 30}" in warning.message, len(warning.conditions)) == ("s1.hlsl", True, 3)


def test_a_missing_compiler_is_said_once(project):
    add_shaders(project, [PLAIN] * 3)
    [error] = project.attempt(compiler="nonesuch").diagnostics
    assert "nonesuch" in error.message


@pytest.mark.parametrize("sources", [[BOUND, BOUND], [SIGNED, SIGNED], [BOUND, SIGNED]])
def test_bindings_that_the_default_layout_does_not_use_are_said_once(project, sources):
    add_shaders(project, sources)
    for state in ("cold", "fresh", "from records"):
        if state == "from records":
            project.bundle.with_name("s0.bundle").unlink()
        [warning] = project.cook(warnings_as_errors=True).diagnostics
        assert (place(warning), "'layout: per_space'" in warning.message) == (("s0.hlsl", 2), True)
    assert project.cook(layout="per_stage").diagnostics == []
    assert project.cook(layout="per_space").diagnostics == []
    add_shaders(project, sources, layout="per_stage")
    assert project.cook().diagnostics == []


def test_a_shared_set_uses_its_bindings(project):
    project.write("frame.hlsli", "[[vk::binding(3)]] Texture2D T : register(t0);")
    add_shaders(project, ['#include "frame.hlsli"\nfloat4 PS() : SV_Target { return T[uint2(0, 0)]; }'])
    assert project.cook(shared_sets={0: "src/frame.hlsli"}).diagnostics == []


@pytest.mark.parametrize(
    "line",
    ["~~~~stages: {pixel: PS}", "    ~stages: {pixel: PS}", "    stages:~{pixel: PS}", "    stages: {pixel:~PS}",
     "    stages: {pixel: PS}~", "    stages: {pixel: PS}~# why", "    vulkan: 1.2~", "    ~1.2", "~"],
)  # fmt: skip
@pytest.mark.parametrize(("space", "name"), [("\xa0", "no-break space (U+00A0)"), ("\u3000", "U+3000")])
def test_a_space_that_yaml_does_not_know(project, line, space, name):
    project.write(
        "main.yaml", f"shaders:\n  s:\n    source: s.hlsl\n{line}\n    strip: true\n".replace("~", space).encode()
    )
    error = project.error()
    assert (place(error), name in error.message) == (("main.yaml", 4), True)


def test_a_no_break_space_may_stand_in_a_comment_or_a_file_name(project):
    project.write("a\xa0b.hlsl", PLAIN)
    project.write("main.yaml", "shaders: # note\xa0:\n  s: {source: a\xa0b.hlsl, stages: {pixel: PS}}")
    assert project.cook().diagnostics == []


@pytest.mark.parametrize("last", ['#include "once.hlsli"', '#if __has_include("once.hlsli")\n#endif'])
def test_dxc_s_limit_on_includes(project, last):
    need_plugin("dxc")
    project.write("once.hlsli", "#pragma once")
    includes = '#include "once.hlsli"\n' * 999
    project.stages(includes + PLAIN, compiler="dxc")
    assert "more than 999 includes" in project.error(f"{includes}{last}\n{PLAIN}", compiler="dxc").message


def test_a_good_guess_comes_without_a_long_list(project):
    with pytest.raises(cooker.ProjectError, match=r"did you mean 'optimize'\?$"):
        project.config(optimise="size")
    with pytest.raises(cooker.ProjectError, match="known: extends, manifests"):
        project.config(zzz=1)
