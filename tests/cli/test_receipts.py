"""A repeated `cooker cook` is answered from its receipt, but only while a real cook would say the same."""

import os
import re
import shutil
import sys

import pytest

import cooker
from support.project import TINT, bundles_in
from support.tools import need_plugin, run

# As the command, and then says whether it has loaded the cook.
COMMAND = """
import atexit, sys, cooker.cli
atexit.register(lambda: print("cooked" if "msgspec" in sys.modules else "receipt"))
cooker.cli.run_and_exit()
"""


def cook(project, *arguments, **options):
    done = run(sys.executable, "-P", "-c", COMMAND, "cook", *arguments, cwd=project.root, **options)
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


@pytest.mark.parametrize("flags", [("--no-cache",), ("--timings",), ("--stamp", "stamp"), ("--dry-run",)], ids=str)
def test_a_command_that_does_more_leaves_none(cooked, flags):
    assert [cook(cooked, *flags)[0] for _ in range(2)] == ["cooked", "cooked"]


def test_a_failed_cook_leaves_none(cooked):
    cooked.write("far/tint.hlsli", "#error no")
    assert [cook(cooked, ok=1)[0] for _ in range(2)] == ["cooked", "cooked"]


def test_another_compiler_leaves_none(cooked):
    need_plugin("dxc")
    assert [cook(cooked, "--compiler", "dxc")[0] for _ in range(2)] == ["cooked", "cooked"]


def test_a_folder_that_configs_share_gets_none(cooked):
    """The other one's bundle must go when its manifest does."""
    (cooked.root / "apart.yaml").write_text("shaders: {apart: {source: apart.hlsl, stages: {pixel: PS}}}")
    (cooked.root / "apart.hlsl").write_text("float4 PS() : SV_Target { return 1; }")
    cook(cooked, "apart.yaml")
    assert [cook(cooked)[0] for _ in range(2)] == ["cooked", "cooked"]
    (cooked.root / "apart.yaml").unlink()
    assert "removed" in cook(cooked)[2]
