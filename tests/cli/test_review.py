"""`--annotate github` and `--sarif` report every diagnostic of this cook, and none of an earlier one."""

import json
import os
import re
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

import cooker
from cooker import Diagnostic
from cooker.cli.review import annotations, sarif
from cooker.cli.review.repository import find_root, path_in
from support.project import REPOSITORY, TINT
from support.tools import need_linux

FLAGS = "--annotate", "github", "--sarif", "build/cook.sarif"


@pytest.fixture(scope="module")
def validator():
    """.ci/run fetches OASIS's schema."""
    file = os.environ.get("COOKER_TEST_SARIF_SCHEMA") or pytest.skip("COOKER_TEST_SARIF_SCHEMA names no schema")
    schema = json.loads(Path(file).read_bytes())
    assert schema["id"] == json.loads(sarif.log([], Path.cwd(), None, True))["$schema"]
    return jsonschema.Draft4Validator(schema)


@pytest.fixture
def project(project, monkeypatch):
    """The project is a subfolder of its repository."""
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    (project.root.parent / ".git").mkdir()
    return project.add_small()


def run_in(project, validator):
    log = json.loads((project.root / "build/cook.sarif").read_bytes())
    validator.validate(log)
    [run] = log["runs"]
    return run


def places(run):
    locations = [(each["level"], each["locations"][0]["physicalLocation"]) for each in run["results"]]
    return [(level, each["artifactLocation"]["uri"], each["region"]["startLine"]) for level, each in locations]


def test_each_cook_reports_its_own_diagnostics_even_with_nothing_to_do(project, validator):
    project.write("tint.hlsli", "\nfloat4 Tint() { return oops; }")
    done = project.cli("cook", *FLAGS, ok=1)
    assert re.fullmatch(r"::error file=project/src/tint\.hlsli,line=2,col=24::.*oops.*%0Afor main.*\n", done.stdout)
    assert "tint.hlsli:2:24: error" in done.stderr
    assert places(run := run_in(project, validator)) == [("error", "project/src/tint.hlsli", 2)]
    assert run["invocations"][0]["executionSuccessful"]

    project.write("tint.hlsli", f"#warning mind\n{TINT}")
    for _ in range(3):
        done = project.cli("cook", *FLAGS)
        assert re.fullmatch(r"::warning file=project/src/tint\.hlsli,line=1\b.*mind.*\n", done.stdout)
        assert places(run_in(project, validator)) == [("warning", "project/src/tint.hlsli", 1)]
        (project.root / "build/cook.sarif").write_text('{"version": "2.1.0", "runs": []}')
    assert "up to date" in done.stderr

    project.write("tint.hlsli", TINT)
    assert project.cli("cook", *FLAGS).stdout == ""
    assert run_in(project, validator)["results"] == []


@pytest.mark.parametrize("file", ["src/main.yaml", "broken.yaml"])
def test_a_bad_manifest_or_config(project, validator, file):
    (project.root / file).write_text("\nmistake: 1\n")
    done = project.cli("cook", *FLAGS, "--json", "-c", "cooker.yaml" if "main" in file else file, ok=2)
    assert not json.loads(done.stdout)["ok"]
    assert len(re.findall(rf"^::error file=project/{file},line=2\b", done.stderr, re.MULTILINE)) == 1
    assert places(run := run_in(project, validator)) == [("error", f"project/{file}", 2)]
    assert not run["invocations"][0]["executionSuccessful"]


def test_an_error_after_the_shaders_have_cooked(project, validator):
    assert "::error file=project/src::" in project.cli("cook", *FLAGS, "--depfile", "src", ok=2).stdout
    assert places(run_in(project, validator)) == [("error", "project/src", 1)]


def test_the_old_log_is_gone_before_the_cook_starts(project, validator, monkeypatch):
    def interrupted(*_, **__):
        runs.append(run_in(project, validator))
        raise KeyboardInterrupt

    runs = []
    project.cli("cook", *FLAGS)
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(cooker.Cooker, "cook", interrupted)
    assert cooker.cli.main(["cook", *FLAGS]) == cooker.cli.INTERRUPTED
    assert runs == [run_in(project, validator)]
    assert [each["message"]["text"] for each in runs[0]["results"]] == ["the cook did not finish"]


def test_the_log_replaces_no_other_kind_of_file(project):
    before = (project.src / "tint.hlsli").read_bytes()
    assert "not a SARIF log" in project.cli("cook", "--sarif", "src/tint.hlsli", ok=2).stderr
    assert (project.src / "tint.hlsli").read_bytes() == before
    assert "compiles nothing" in project.cli("cook", "--sarif", "log", "--dry-run", ok=2).stderr


def test_names_and_messages_stay_text(tmp_path, validator):
    file = str(tmp_path / "a, b" / "100% é#.hlsl")
    diagnostic = Diagnostic("warning", file, 3, "50%0A {0} a[0](1)\n::error::\x1b", ("lit (A=1)",), 7)
    assert annotations.annotation(diagnostic, tmp_path) == (
        "::warning file=a%2C b/100%25 é#.hlsl,line=3,col=7::50%250A {0} a[0](1)%0A::error::?%0Afor lit (A=1)"
    )
    validator.validate(log := json.loads(sarif.log([diagnostic], tmp_path, None, True)))
    [result] = log["runs"][0]["results"]
    assert result["message"]["text"] == "50%0A {{0}} a\\[0\\](1)\n::error::?\nfor lit (A=1)"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%2C%20b/100%25%20%C3%A9%23.hlsl", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 3, "startColumn": 7},
    }
    if sys.platform != "win32":
        odd = Diagnostic("error", str(tmp_path / "a::b\nc"), None, "no")
        assert annotations.annotation(odd, tmp_path) == "::error file=a%3A%3Ab%0Ac::no"


def test_diagnostics_outside_the_repository_or_without_a_file(tmp_path, validator):
    root, outside = tmp_path / "game", tmp_path / "sdk.hlsli"
    diagnostics = [Diagnostic("error", str(outside), 4, "bad"), Diagnostic("error", None, None, "over budget")]
    assert [annotations.annotation(each, root) for each in diagnostics] == [
        f"::error::{outside}:4: bad",
        "::error::over budget",
    ]
    with_config, without = (json.loads(sarif.log(diagnostics, root, each, True)) for each in (root / "c.yaml", None))
    validator.validate(with_config)
    validator.validate(without)
    assert places(with_config["runs"][0]) == [("error", outside.as_uri(), 4), ("error", "c.yaml", 1)]
    [notification] = without["runs"][0]["invocations"][0]["toolExecutionNotifications"]
    assert notification["message"]["text"] == "over budget"


@pytest.mark.parametrize(
    ("repositories", "workspace", "working_folder", "root"),
    [
        (["w"], None, "w/game/engine", "w"),
        (["w", "w/game"], None, "w/game/engine", "w/game"),
        ([".", "w", "w/game/engine"], "w", "w/game/engine", "w"),
        (["w/game"], "w", "w", "w/game"),
        (["."], "w", "w/game", "w"),
        (["w/game"], "elsewhere", "w/game/engine", "w/game"),
    ],
    ids=["above", "nearest", "a submodule", "checked out to a path", "downloaded", "outside the workspace"],
)
def test_the_root_of_the_repository(tmp_path, monkeypatch, repositories, workspace, working_folder, root):
    (tmp_path / "w/game/engine").mkdir(parents=True)
    for folder in repositories:
        (tmp_path / folder / ".git").touch()
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path / workspace) if workspace else "")
    monkeypatch.chdir(tmp_path / working_folder)
    assert find_root([tmp_path / "w/game/cooker.yaml"]) == tmp_path / root


def test_a_linked_file_is_named_by_its_real_path(tmp_path):
    need_linux("symbolic links")
    (tmp_path / "link").symlink_to("real")
    assert path_in(tmp_path, str(tmp_path / "link/a.hlsl")) == "real/a.hlsl"


def test_the_documented_workflow_cooks_with_flags_that_exist(project):
    page = (REPOSITORY / "docs/code-review.md").read_text("utf-8")
    [job] = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])["jobs"].values()
    [command] = [step["run"] for step in job["steps"] if "--sarif" in step.get("run", "")]
    project.cli(*command.split()[1:])
    [upload] = [step for step in job["steps"] if "upload-sarif" in step.get("uses", "")]
    assert sarif.is_log((project.root / upload["with"]["sarif_file"]).read_bytes())
