"""Manifests and configs: what they mean, and how their faults are reported."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import cooker
from cooker.project.config import CONFIG_KEYS
from cooker.project.manifest import SHADER_KEYS
from cooker.project.option_keys import OPTION_READERS
from support.project import REPOSITORY, place

HEAD = "shaders:\n  main:\n    source: main.hlsl\n    stages: {compute: CS}\n"
SOURCE = "#ifndef N\n#define N 1\n#endif\n[numthreads(N, 1, 1)] void CS() {}"


def permutations(project, text, **settings):
    project.write("main.hlsl", SOURCE)
    project.write("main.yaml", HEAD + text)
    project.cook(**settings)
    return [each.defines for each in cooker.Bundle(project.bundle)["main"]]


def test_a_product_without_the_excluded_rows(project):
    rows = permutations(project, "    permutations: {N: [1, 2], B: [false, true]}\n    exclude: [{N: 2, B: true}]\n")
    assert rows == [{"N": "1", "B": "0"}, {"N": "1", "B": "1"}, {"N": "2", "B": "0"}]


def test_explicit_rows_may_leave_a_name_undefined(project):
    assert permutations(project, "    permutations: [{N: 2}, {N: 3, WIDE: 1}, {}]\n") == [
        {"N": "2"},
        {"N": "3", "WIDE": "1"},
        {},
    ]
    assert cooker.Bundle(project.bundle)["main"].permutation().stages["compute"].header.workgroup_size == (1, 1, 1)


def test_values_reach_hlsl_as_typed(project):
    rows = permutations(project, "    permutations: {V: [ON, NO, 1.10, 1e3, null], N: [010, 0x10]}\n")
    assert list(dict.fromkeys(row["V"] for row in rows)) == ["ON", "NO", "1.10", "1e3", "null"]
    assert project.stages(choices={"N": "010"})["compute"].header.workgroup_size == (8, 1, 1)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("    permutation: {N: [1]}\n", 5, "did you mean 'permutations'"),
        ("    source: other.hlsl\n", 5, "source"),
        ("    permutations:\n      N: []\n", 6, "axis N is empty"),
        ("    permutations:\n      N: [1, 1]\n", 6, "twice"),
        ("    permutations: {N: [1]}\n    exclude: [{M: 1}]\n", 6, "M"),
        ("    permutations: {N: [1]}\n    exclude: [{N: 1}]\n", 2, "drops every permutation"),
        ("    permutations: {N: [1]}\n    defines: {N: 2}\n", 5, "both an axis and a define"),
        ('    defines: {N: "1\\n#error"}\n', 5, "one line"),
        ('  other: {source: "C:\\Users\\a.hlsl"}\n', 5, "use single quotes"),
        ('  other: {source: "hlsl\\main.hlsl"}\n', 5, "use single quotes"),
        ("    compiler: dcx\n", 2, "did you mean 'dxc'"),
        ("  main: {stages: {compute: CS}}\n", 5, "main"),
        ("  other: {source: main.hlsl, stages: {compute: CS, pixel: PS}}\n", 5, "cannot be in one pipeline"),
        ("  other: {source: main.hlsl, stages: {fragment: PS}}\n", 5, "pixel"),
        ("  other: {source: main.hlsl, stages: {mesh: MS}}\n", 5, "needs 'vulkan: 1.2' or later"),
        ("\tdefines: {}\n", 5, ""),
        ("    permutations: {" + ", ".join(f"A{at}: [0, 1]" for at in range(40)) + "}\n", 2, "limit is 1,000,000"),
    ],
)
def test_a_wrong_manifest_is_named_with_its_line(project, text, line, message):
    project.write("main.hlsl", SOURCE)
    project.write("main.yaml", HEAD + text)
    result = project.attempt()
    [error] = result.diagnostics
    assert (place(error), result.project_at_fault) == (("main.yaml", line), True)
    assert message in error.message


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{at}: &a{at} [{f'*a{at - 1}, ' * 9}]\n" for at in range(1, 30)),
        "shaders: &a {main: *a}\n",
        "shaders: " + "[" * 100_000,
        "",
        "- a list\n",
        "shaders: {main: {",
    ],
    ids=["alias bomb", "cycle", "deep", "empty", "list", "cut short"],
)
def test_hostile_yaml_is_refused(project, text):
    project.write("main.yaml", text)
    assert "main.yaml" in project.cli("cook", ok=2).stderr


def test_anchors_and_merges_work(project):
    project.write("main.hlsl", SOURCE)
    project.write(
        "main.yaml", "shaders:\n  a: &a {source: main.hlsl, stages: {compute: CS}}\n  b: {<<: *a, defines: {N: 2}}"
    )
    project.cook()
    assert list(cooker.Bundle(project.bundle)) == ["a", "b"]


def test_a_missing_source(project):
    project.write("main.yaml", HEAD)
    error = project.error()
    assert (place(error), error.message) == (("main.yaml", 3), "cannot find the source 'main.hlsl'")


def test_two_shaders_of_one_name_even_when_one_is_up_to_date(project):
    permutations(project, "")
    project.write("more.yaml", HEAD)
    assert "another shader named 'main'" in project.error().message
    assert not (project.out / "more.bundle").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("optimise: size", "did you mean 'optimize'"),
        ("vulkan: 2", "1.1"),
        ("strip: perhaps", "true"),
        ("cache_limit: lots", "must be a size"),
        ("remap: {registers: {x1: {set: 0, binding: 0}}}", "not a register"),
    ],
)
def test_a_wrong_config(tmp_path, text, message):
    (tmp_path / "cooker.yaml").write_text(f"manifests: src\n{text}\n")
    with pytest.raises(cooker.ProjectError, match=message) as raised:
        cooker.load_config(tmp_path / "cooker.yaml")
    assert place(raised.value.diagnostic) == ("cooker.yaml", 2)


def test_folders_and_globs_keep_their_structure(project):
    project.write("main.hlsl", SOURCE)
    for name in ("a/x", "b/x"):
        project.manifest(f"{name}.yaml", **{name: {"source": "..\\main.hlsl", "stages": {"compute": "CS"}}})
    assert project.cook().bundles == [project.out / "a/x.bundle", project.out / "b/x.bundle"]
    assert project.cook(manifests="src/a*/*.yaml").bundles == [project.out / "a/x.bundle"]


def schema(name):
    return json.loads((Path(cooker.__file__).parent / f"schemas/{name}.json").read_text())


def test_the_schemas_know_every_key_and_accept_the_samples():
    assert set(schema("config")["properties"]) == set(CONFIG_KEYS)
    assert all(f'"{key}"' in json.dumps(schema("manifest")) for key in SHADER_KEYS)
    own = schema("manifest")["definitions"]["shader"]["properties"]
    assert all(own[key] == schema("config")["properties"][key] for key in (*OPTION_READERS, "limits", "shared_sets"))
    for folder, name in (("configs", "config"), ("shaders", "manifest")):
        for file in (REPOSITORY / folder).glob("*.yaml"):
            jsonschema.validate(yaml.safe_load(file.read_text()), schema(name))
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"shaders": {"a": {"stages": {"fragment": "PS"}}}}, schema("manifest"))
