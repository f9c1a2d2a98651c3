"""Several configs over the same manifests."""

import json
from pathlib import Path

import pytest

import cooker
from support.project import SMALL, TINT, place
from support.tools import COOKER, run
from support.watching import watching

NAMED = """
#if QUALITY >= MEDIUM
#define SIZE 8
#else
#define SIZE 1
#endif
[numthreads(SIZE, FOG + 1, 1)] void CS() {}
"""
AXES = {"QUALITY": {"values": ["LOW", "MEDIUM", "HIGH"]}, "FOG": [0, 1]}


def rows(project, shader="main"):
    return [tuple(each.defines.values()) for each in cooker.Bundle(project.bundle)[shader]]


def config(project, name, text):
    (path := project.root / name).parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_mappings_merge_and_paths_stay_with_their_file(project):
    config(project, "base.yaml", "manifests: src\npack: all\ninclude_dirs: a\ndefines: {A: 1, B: 1}\nshifts: {t: 7}")
    config(project, "low.yaml", "extends: base.yaml\ndefines: {B: 2}\nremap: {vertex_inputs: {UV: 3}}")
    config(project, "pc.yaml", "extends: base.yaml\ndefines: {C: 3}\ninclude_dirs: b")
    own = "extends: [../low.yaml, ..\\pc.yaml]\nshifts: {s: 9}\npack:\ndefines:\n"
    found = cooker.load_config(config(project, "ship/it.yaml", own))
    assert (found.defines, found.pack) == ({"A": "1", "B": "2", "C": "3"}, None)
    assert (found.manifests, found.include_dirs, found.out) == (
        (project.src,),
        (project.root / "b",),
        project.root / "ship/out",
    )
    assert (found.options.shifts.t, found.options.shifts.s, found.options.remap.vertex_inputs) == (7, 9, {"UV0": 3})


@pytest.mark.parametrize(
    ("base", "where", "message"),
    [
        ("\nextends: own.yaml", ("base.yaml", 2), "own.yaml -> base.yaml -> own.yaml"),
        ("\nextends: gone.yaml", ("base.yaml", 2), "cannot find the config"),
        ("\n\nshifts: {x: 1}", ("base.yaml", 3), "unknown key 'x'"),
        ("\nvulcan: 1.2", ("base.yaml", 2), "did you mean 'vulkan'"),
        ("shifts: {b: many}", ("base.yaml", 1), "whole number"),
    ],
)
def test_a_slip_in_a_base_is_at_its_own_line(project, monkeypatch, base, where, message):
    monkeypatch.chdir(project.root)
    config(project, "base.yaml", base)
    with pytest.raises(cooker.ProjectError, match=message) as raised:
        cooker.load_config(config(project, "own.yaml", "shifts: {t: 1}\nextends: base.yaml"))
    assert place(raised.value.diagnostic) == where


def test_a_base_is_an_input_that_the_watcher_follows(project, tmp_path):
    (base := tmp_path / "base.yaml").write_text("optimize: none")
    project.add_small().settings["extends"] = "../base.yaml"
    assert base in project.cook().inputs
    with watching(project) as watcher:
        watcher.event(ok=True)
        base.write_text("optimize: none\nnarrow: {LEVEL: 1}")
        watcher.event(ok=True, permutations=2)


def test_narrowing_keeps_the_order_of_names_and_moves_the_default(project):
    project.add(NAMED, permutations=AXES, exclude=[{"QUALITY": "LOW", "FOG": 1}])
    assert project.cook(narrow={"QUALITY": "HIGH"}).diagnostics == []
    assert rows(project) == [("HIGH", "0"), ("HIGH", "1")]
    assert project.header(narrow={"QUALITY": ["HIGH", "MEDIUM"]}).workgroup_size == (8, 1, 1)
    assert project.json("cook", "--narrow", "QUALITY=LOW,HIGH", "--narrow", "FOG=true")["permutations"] == 1


def test_narrowing_explicit_rows_and_shared_axes(project):
    project.add(NAMED, permutations=[{"FOG": 0}, {"FOG": 2}, {"FOG": 1}], axes="QUALITY")
    assert project.cook(axes={"QUALITY": AXES["QUALITY"]}).permutations == 9
    project.cook(axes={"QUALITY": AXES["QUALITY"]}, narrow={"FOG": [1, 2], "QUALITY": "LOW"})
    assert rows(project) == [("2", "LOW"), ("1", "LOW")]
    assert "did you mean 'QUALITI'" in project.error(axes={"QUALITI": 1}).message


@pytest.mark.parametrize(
    ("narrow", "file", "message"),
    [
        ({"QUALTY": "LOW"}, "cooker.yaml", "did you mean 'QUALITY'"),
        ({"QUALITY": ["LOW", "MEDUM"]}, "cooker.yaml", "did you mean 'MEDIUM'"),
        ({"QUALITY": "ULTRA"}, "main.yaml", "has only LOW, MEDIUM, HIGH"),
    ],
)
def test_narrowing_to_what_does_not_exist(project, narrow, file, message):
    project.add(NAMED, permutations=AXES)
    error = project.error(narrow=narrow)
    assert (place(error)[0], message in error.message, project.bundle.exists()) == (file, True, False)


def test_a_define_that_an_axis_hides_is_said_but_fails_no_cook(project):
    project.add(NAMED.replace("QUALITY >= MEDIUM", "QUALITY == HIGH"), permutations=AXES)
    for _ in ("cold", "fresh"):
        result = project.cook(defines={"QUALITY": "LOW"}, warnings_as_errors=True)
        [warning] = result.diagnostics
        assert (place(warning), "--narrow QUALITY=LOW" in warning.message, result.permutations) == (
            ("cooker.yaml", 2),
            True,
            6,
        )
    assert project.cook(defines={"QUALITY": "LOW"}, narrow={"QUALITY": "LOW"}).diagnostics == []


def test_exclude_tests_the_configs_defines(project):
    exclude = [{"PLATFORM": ["PHONE", "WATCH"], "QUALITY": "HIGH"}, {"PLATFORM": "WATCH"}]
    project.add(NAMED, permutations=AXES, exclude=exclude)
    counts = [project.cook(defines={"PLATFORM": each}).permutations for each in ("PC", "PHONE", "WATCH")]
    assert counts == [6, 4, 0]
    assert "needs a value in every config" in project.error().message


@pytest.mark.parametrize(
    ("used", "count"),
    [
        ('main: [{QUALITY: "*"}]', 3),
        ('main: [{FOG: 1, "*": "*"}]', 2),
        ('main: "*"', 5),
        ('"m*": [{QUALITY: HIGH, FOG: "*", WIND: 1}]', 2),
    ],
)
def test_wildcards_in_a_used_list(project, used, count):
    project.add(NAMED, permutations=AXES, exclude=[{"QUALITY": "LOW", "FOG": 1}])
    config(project, "used.yaml", f"used:\n  {used}")
    result = project.cook(used="used.yaml")
    assert (result.permutations, result.diagnostics) == (count, [])


def test_a_used_list_serves_a_narrower_tier_and_has_a_limit(project):
    project.add(NAMED, permutations=AXES | {f"A{at}": [0, 1] for at in range(40)})
    config(project, "used.yaml", "used: {main: [{QUALITY: LOW}, {QUALITY: HIGH}, {QUALITY: GONE}]}")
    [warning] = project.cook(used="used.yaml", narrow={"QUALITY": "LOW"}).diagnostics
    assert "GONE" in warning.message
    config(project, "used.yaml", 'used:\n  main: "*"')
    assert place(project.error(used="used.yaml")) == ("used.yaml", 2)
    config(project, "used.yaml", "used:\n  main: [{FOG: *}]")
    with pytest.raises(cooker.ProjectError, match="wildcard in quotes"):
        project.attempt(used="used.yaml")


def test_one_command_cooks_several_configs_with_one_cache(project):
    project.add_small()
    config(project, "low/c.yaml", "manifests: ../src\nnarrow: {LEVEL: 0}")
    config(project, "high/d.yaml", "manifests: ../src")
    both = ("cook", "-c", "low/c.yaml", "-c", "high/d.yaml")
    result = json.loads(run(*COOKER, *both, "--json", "--depfile", "d", cwd=project.root).stdout)
    assert (result["written"], result["permutations"], result["compiled"]) == (
        [str(Path(each, "out/main.bundle")) for each in ("low", "high")],
        8,
        5,
    )
    assert all(name in (project.root / "d").read_text() for name in ("c.yaml", "d.yaml"))
    assert project.json(*both, "-o", "o")["written"] == [str(Path("o", each, "main.bundle")) for each in "cd"]
    config(project, "high/d.yaml", "manifests: ../src\nout: ../low/out\npack: all")
    assert "give each an 'out'" in project.cli(*both, ok=2).stderr


def test_one_vertex_stage_with_several_pixel_stages(project):
    project.write("tint.hlsli", TINT)
    project.write("other.hlsl", "float4 main() : SV_Target { return TAPS; }")
    other = {"name": "blur", "source": "other.hlsl", "entry": "main", "permutations": {"TAPS": [3, 5]}}
    project.add(
        SMALL, stages={"vertex": "VS", "pixel": ["PS", other]}, permutations={"MOVED": [0, 1]}, defines={"LEVEL": 1}
    )
    assert project.cook().compiled == 2 + 1 + 2
    assert {name: len(each) for name, each in cooker.Bundle(project.bundle).items()} == {"main.PS": 2, "main.blur": 4}
    project.add(SMALL, stages={"vertex": "VS", "pixel": ["PS", "PS"]}, defines={"LEVEL": 1, "MOVED": 1})
    assert "another shader named 'main.PS'" in project.error().message


@pytest.mark.parametrize("pack", [None, "all"])
def test_a_cook_of_one_manifest_checks_what_it_narrows_against_the_whole_project(project, pack):
    project.add_small().settings["pack"] = pack
    project.write("other.hlsl", "float4 PS() : SV_Target { return FOG; }")
    project.manifest(
        "other.yaml", other={"source": "other.hlsl", "stages": {"pixel": "PS"}, "permutations": {"FOG": [0, 1]}}
    )
    project.cli("cook", "src/main.yaml", "--narrow", "FOG=1")
    for narrowing, message in {"FOGG=1": "no shader has that axis", "FOG=1,7": "no shader has that value"}.items():
        assert message in project.cli("cook", "src/main.yaml", "--narrow", narrowing, ok=1).stderr
