"""A command's output is written whole or not at all, and never over something that would be lost."""

import os
import signal

import pytest

from support.project import bundles_in
from support.tools import need_linux, need_plugin

COMMANDS = [
    "codegen out -o",
    "embed out/main.bundle -o",
    "extract out main --stage pixel -o",
    "report out -o",
    "preprocess main --stage pixel -o",
    "cook --stamp stamp --depfile",
]


@pytest.fixture
def cooked(project):
    project.add_small().cook()
    return project


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_leaves_the_old_file_and_names_it(cooked, command):
    need_linux("a limit on file sizes")
    import resource

    def limit_file_sizes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (40, 40))

    (cooked.root / "made").write_text("the old one")
    before = sorted(os.listdir(cooked.root))
    done = cooked.cli(*command.split(), "made", ok=1, preexec_fn=limit_file_sizes, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert "made: error: cannot write" in done.stderr
    assert (cooked.root / "made").read_text() == "the old one"
    assert sorted(os.listdir(cooked.root)) == before


@pytest.mark.parametrize("command", COMMANDS)
def test_no_output_replaces_a_bundle(cooked, command):
    before = bundles_in(cooked.out)
    assert "would overwrite" in cooked.cli(*command.split(), "out/main.bundle", ok=2).stderr
    assert bundles_in(cooked.out) == before


def test_a_bundle_under_another_name_is_not_replaced(cooked):
    cooked.bundle.rename(cooked.root / "shaders.bin")
    assert "would overwrite" in cooked.cli("embed", "shaders.bin", "-o", "shaders.bin", ok=2).stderr


@pytest.mark.parametrize("command", COMMANDS[-2:])
@pytest.mark.parametrize("file", ["cooker.yaml", "src/main.yaml", "src/tint.hlsli"])
def test_no_output_replaces_an_input_by_a_second_name(cooked, command, file):
    os.link(cooked.root / file, cooked.root / "alias")
    assert "would overwrite" in cooked.cli(*command.split(), "alias", ok=2).stderr


def test_an_output_may_be_a_link_or_a_stream(cooked):
    need_linux("symbolic links and /dev/stdout")
    (real := cooked.root / "real.h").touch(0o640)
    (cooked.root / "link.h").symlink_to(real)
    cooked.cli("codegen", "out", "-o", "link.h")
    assert real.read_text() == cooked.cli("codegen", "out", "-o", "/dev/stdout").stdout != ""
    assert real.stat().st_mode & 0o777 == 0o640


def test_an_export_replaces_only_its_own_index(cooked):
    need_plugin("spirv-cross")
    for _ in range(2):
        cooked.cli("export", "out", "-o", "exported")
    index = cooked.write("index.json", '{"shaders": ["mine"]}')
    assert "not the index of an export" in cooked.cli("export", "out", "-o", "src", ok=2).stderr
    assert index.read_text() == '{"shaders": ["mine"]}'


@pytest.mark.parametrize("command", [*COMMANDS[:-1], "cook src/main.yaml --depfile"])
def test_no_output_replaces_a_source_that_the_command_does_not_read(cooked, command):
    header = cooked.write("lib/shared.h", "#define ONE 1")
    cooked.write("other.hlsl", '#include "lib/shared.h"\nfloat4 PS() : SV_Target { return ONE; }')
    cooked.manifest("other.yaml", other={"source": "other.hlsl", "stages": {"pixel": "PS"}})
    for file in (header, cooked.root / "cooker.yaml", cooked.write("unlisted.hlsl", "// a draft")):
        before = file.read_bytes()
        assert "would overwrite" in cooked.cli(*command.split(), str(file), ok=2).stderr
        assert file.read_bytes() == before


def test_no_output_replaces_a_header_that_a_macro_names(cooked):
    header = cooked.write("hidden.h", "// empty")
    cooked.edit("main.hlsl", "cbuffer", '#define HEADER "hidden.h"\n#include HEADER\ncbuffer')
    cooked.cook()
    assert "would overwrite" in cooked.cli("codegen", "out", "-o", str(header), ok=2).stderr


def test_a_command_replaces_its_earlier_output_among_the_sources(cooked):
    for stage in ("pixel", "vertex"):
        cooked.cli("preprocess", "main", "--stage", stage, "-o", "src/seen.hlsl")
        cooked.cli("codegen", "out", "--prefix", stage, "-o", "src/structs.h")
        assert all(stage in (cooked.src / name).read_text() for name in ("seen.hlsl", "structs.h"))
