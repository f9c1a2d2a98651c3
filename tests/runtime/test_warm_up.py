"""Reading a release pack's uses in their order decodes each block once."""

import random
from pathlib import Path

import pytest
import zstandard
from msgspec.structs import replace

import cooker
from support.project import REPOSITORY
from support.readers import assert_readers_agree
from support.stacks import list_uses
from support.tools import need, run

RUNTIME = REPOSITORY / "runtime"


@pytest.fixture
def pack(project, samples):
    """The sample library as a release pack, with all its permutations as uses in a random order."""
    with cooker.Bundle(samples) as bundle:
        uses = [(name, each.defines, b"") for name, shader in bundle.items() for each in shader]
    random.Random(1).shuffle(uses)
    list_uses(project, *uses)
    config = cooker.load_config(REPOSITORY / "configs/release.yaml")
    return project.run(replace(project.redirect(config), used=(project.root / "used.yaml",))).bundles[0]


def test_in_c(runtime, pack, tmp_path):
    flags = ["-std=c99", "-Wall", "-Werror", f"-I{RUNTIME}", f"-I{RUNTIME / 'tools'}"]
    run(need("cc"), *flags, "-DZSTD_decompress_usingDict=counted", "-c", RUNTIME / "cooker.c", "-o", tmp_path / "r.o")
    sources = [Path(__file__).with_name("warm_up.c"), RUNTIME / "tools/support.c", RUNTIME / "tools/system.c"]
    run(need("cc"), *flags, tmp_path / "r.o", *sources, "-lzstd", "-pthread", "-o", tmp_path / "warm_up")
    output = run(tmp_path / "warm_up", pack).stdout
    figures = {name: int(value) for name, value in map(str.split, output.splitlines()) if name != "decoded"}
    in_order, one_by_one = output.split("uses ")[1].split("kept ")

    decoded = in_order.split()[2::2]
    assert 5 < len(decoded) == len(set(decoded)) < figures["uses"] < one_by_one.count("decoded")
    assert figures["kept"] == figures["leaked"] == 0  # each block was freed after its last use
    assert figures["largest"] == figures["context"]  # no block or dictionary is larger than what zstd itself takes
    assert_readers_agree(runtime, pack)


def test_in_python(pack, monkeypatch):
    decoded, real = [], zstandard.ZstdDecompressor

    class Counting:
        """It is no subclass, because zstandard corrupts the heap when it frees an instance of one."""

        def __init__(self, *arguments, **options):
            self._real = real(*arguments, **options)

        def stream_reader(self, data):
            decoded.append(data)
            return self._real.stream_reader(data)

    with cooker.Bundle(pack) as bundle:
        uses = bundle.uses
        monkeypatch.setattr(zstandard, "ZstdDecompressor", Counting)
        assert all(stage.spirv and stage.header for use in uses for stage in use.permutation.stages.values())
    assert 5 < len(decoded) == len(set(decoded)) < len(uses)
