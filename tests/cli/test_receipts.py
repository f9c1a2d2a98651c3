"""A repeated `cooker cook` is answered from its receipt, but only while a real cook would say the same."""

import os
import re
import shutil
import sys

import pytest

import cooker
from support.profiles import write_profile
from support.project import TINT, bundles_in
from support.tools import need_linux, need_plugin, run

# As the command, and then says whether it has loaded the cook.
COMMAND = """
import atexit, sys, cooker.cli
atexit.register(lambda: print("cooked" if "msgspec" in sys.modules else "receipt"))
cooker.cli.run_and_exit()
"""

# Prints each path in the project that a whole cook opens or lists, and that its record lacks.
UNRECORDED = """
import os, sys, cooker
from cooker.cooking.cook import cook_with
from cooker.cooking.workers.workers import Workers
touched = set()
def note(event, arguments):
    if event in ("open", "os.scandir", "os.listdir") and isinstance(arguments[0], str | os.PathLike):
        touched.add(os.path.abspath(arguments[0]))
sys.addaudithook(note)
record = cook_with(Workers(), cooker.load_config("cooker.yaml"), dry_run=True).disk.record
recorded = {*record["read"], *record["digest"], *record["entries"], *(folder for folder, _ in record["matches"])}
assert os.path.abspath("src/frame.hlsli") in touched
print(*(path for path in touched - recorded if path.startswith(os.getcwd())))
"""


def cook(project, *arguments, folder="", **options):
    done = run(sys.executable, "-P", "-c", COMMAND, "cook", *arguments, cwd=project.root / folder, **options)
    *json, how = done.stdout.splitlines()
    return how, json, re.sub(r"\(\d+\.\d+ s\)", "", done.stderr)


@pytest.fixture
def cooked(project):
    project.add_small()
    (project.src / "tint.hlsli").unlink()
    project.write("far/tint.hlsli", TINT)
    project.write("near/other.txt", "")
    project.write("base.yaml", "strip: false")
    project.write("empty/README", "")
    project.settings |= {"include_dirs": ["src/absent", "src/near", "src/far"], "extends": "src/base.yaml"}
    project.write("spare.yaml", "strip: true")
    project.config()
    assert [cook(project)[0] for _ in range(2)] == ["cooked", "receipt"]
    return project


def with_the_old_time(path, old, new):
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def second_manifest(project, name):
    project.write(name, "shaders: {second: {source: SOURCE, stages: {pixel: PS}, defines: {MOVED: 0, LEVEL: 0}}}")
    project.edit(name, "SOURCE", "../" * name.count("/") + "main.hlsl")


def file_becomes_folder(project):
    (project.src / "empty/README").unlink()
    second_manifest(project, "empty/README/second.yaml")


OTHER = TINT.replace("0.25", "0.75")
CHANGES = {
    "a header, with its old time and size": lambda p: with_the_old_time(p.src / "far/tint.hlsli", "0.25", "0.75"),
    "a manifest": lambda p: with_the_old_time(p.src / "main.yaml", "- 2", "- 3"),
    "the config": lambda p: p.config(strip=True),
    "a config that it extends": lambda p: p.write("base.yaml", "strip: true"),
    "a header beside the source": lambda p: p.write("tint.hlsli", OTHER),
    "a header in an earlier folder, in another letter case": lambda p: p.write("near/TINT.hlsli", OTHER),
    "a header in a folder that was absent": lambda p: p.write("absent/tint.hlsli", OTHER),
    "a new manifest": lambda p: second_manifest(p, "empty/second.yaml"),
    "a config becomes a manifest": lambda p: second_manifest(p, "spare.yaml"),
    "a file becomes a folder": file_becomes_folder,
    "the bundle is deleted": lambda p: p.bundle.unlink(),
    "the bundle is damaged": lambda p: p.bundle.write_bytes(p.bundle.read_bytes()[:-1] + b"?"),
    "the output folder is deleted": lambda p: shutil.rmtree(p.out),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_seen(cooked, change):
    before = bundles_in(cooked.out)
    CHANGES[change](cooked)
    is_of_the_output = bundles_in(cooked.out) != before
    assert cook(cooked)[0] == "cooked"
    assert (bundles_in(cooked.out) == before) == is_of_the_output
    assert cooker.cook(cooker.load_config(cooked.root / "cooker.yaml"), dry_run=True).out_of_date == {}
    assert cook(cooked)[0] == "receipt"


@pytest.mark.skipif(sys.platform == "win32", reason="links take a privilege")
def test_a_link_that_leads_elsewhere_is_seen(cooked):
    for name, text in {"one": TINT, "two": OTHER}.items():
        (cooked.root / name).mkdir()
        (cooked.root / name / "tint.hlsli").write_text(text)
    results = []
    for name in ("one", "two"):
        (cooked.src / "absent").unlink(missing_ok=True)
        (cooked.src / "absent").symlink_to(cooked.root / name)
        assert [cook(cooked)[0] for _ in range(2)] == ["cooked", "receipt"]
        results.append(cooked.bundle.read_bytes())
    assert results[0] != results[1]


@pytest.mark.parametrize("flags", [(), ("--json", "--msvc")], ids=str)
def test_it_prints_what_the_cook_would(cooked, flags):
    cooked.write("far/tint.hlsli", f"#warning café\n{TINT}")
    cook(cooked, *flags)
    repeated = cook(cooked, *flags)
    for each in (cooked.root / ".cooker-cache").glob("receipt-*"):
        each.write_bytes(each.read_bytes()[:-1])
    real = cook(cooked, *flags)
    assert (repeated[0], real[0]) == ("receipt", "cooked")
    assert repeated[1:] == real[1:]
    assert "#warning café" in real[2]


def test_a_file_that_only_a_message_quotes_is_seen(cooked):
    cooked.write("far/tint.hlsli", f'#line 1 "template.txt"\n#warning here\n{TINT}')
    for text in ("first version", "second version"):
        (cooked.root / "template.txt").write_text(text)
        assert text in cook(cooked)[2]


def test_other_arguments_and_a_cleared_cache_cook(cooked):
    assert cook(cooked, "-D", "UNUSED=1")[0] == "cooked"
    assert cook(cooked)[0] == "cooked"
    cooked.cli("cache", "clear")
    assert "5 compiled" in cook(cooked)[2]


@pytest.mark.parametrize("flags", [("--no-cache",), ("--timings",), ("--dry-run",)], ids=str)
def test_a_command_that_does_more_leaves_none(cooked, flags):
    assert [cook(cooked, *flags)[0] for _ in range(2)] == ["cooked", "cooked"]


def test_a_failed_cook_leaves_none(cooked):
    cooked.write("far/tint.hlsli", "#error no")
    assert [cook(cooked, ok=1)[0] for _ in range(2)] == ["cooked", "cooked"]


def test_another_compiler_leaves_none(cooked):
    need_plugin("dxc")
    assert [cook(cooked, "--compiler", "dxc")[0] for _ in range(2)] == ["cooked", "cooked"]


def test_the_manifest_of_a_bundle_that_was_cooked_apart_is_seen(cooked):
    (cooked.root / "apart.yaml").write_text("shaders: {apart: {source: apart.hlsl, stages: {pixel: PS}}}")
    (cooked.root / "apart.hlsl").write_text("float4 PS() : SV_Target { return 1; }")
    cook(cooked, "apart.yaml")
    assert [cook(cooked)[0] for _ in range(2)] == ["cooked", "receipt"]
    (cooked.root / "apart.yaml").unlink()
    assert "removed" in cook(cooked)[2]


def test_a_receipt_leaves_the_stamp_and_the_depfile(cooked):
    flags = "--stamp", "build/stamp", "--depfile", "build/d"
    stamp, depfile = cooked.root / "build/stamp", cooked.root / "build/d"
    assert cook(cooked, *flags)[0] == "cooked"
    rule = depfile.read_bytes()
    os.utime(stamp, (1, 1))
    depfile.unlink()  # as Ninja does
    assert cook(cooked, *flags)[0] == "receipt"
    assert stamp.stat().st_mtime > 1
    assert depfile.read_bytes() == rule
    for spoil in (lambda: depfile.write_text("other"), lambda: shutil.rmtree(stamp.parent)):
        spoil()
        cook(cooked, *flags)
        assert (stamp.exists(), depfile.read_bytes()) == (True, rule)


def test_a_subfolder_has_a_receipt_until_it_gets_a_config(cooked):
    assert [cook(cooked, folder="src/near")[0] for _ in range(2)] == ["cooked", "receipt"]
    cooked.write("near/cooker.yaml", "{manifests: ../main.yaml, include_dirs: ../far}")
    assert cook(cooked, folder="src/near")[0] == "cooked"
    assert (cooked.src / "near/out/main.bundle").exists()


def test_a_base_config_that_stops_being_a_link_is_seen(cooked):
    need_linux("symbolic links")
    (local := cooked.src / ".local.yaml").symlink_to("base.yaml")  # hidden, so that only `extends` leads to it
    cooked.config(extends=["src/base.yaml", "src/.local.yaml"])
    assert [cook(cooked)[0] for _ in range(2)] == ["cooked", "receipt"]
    local.unlink()
    local.write_text("strip: true")
    assert "wrote" in cook(cooked)[2]


def test_a_cook_opens_and_lists_nothing_behind_its_record(cooked):
    """This fails when a new kind of input is read without the cook's Disk."""
    cooked.write("used.yaml", "used: {main: ['*']}")
    cooked.write("frame.hlsli", "SamplerState Linear;")
    cooked.settings["devices"] = write_profile(cooked)
    cooked.cook(used="src/used.yaml", shared_sets={1: "src/frame.hlsli"}, layout="per_space")
    assert run(sys.executable, "-P", "-c", UNRECORDED, cwd=cooked.root).stdout.split() == []
