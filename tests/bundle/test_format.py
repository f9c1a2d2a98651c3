"""The bundle format, its codec, and its promise to old bundles."""

import random
import struct
from pathlib import Path

import msgpack
import pytest
from msgspec.structs import replace

import cooker
from cooker.bundle import compact
from cooker.bundle import format as fmt
from support.forged import with_header
from support.modules import random_module
from support.readers import assert_readers_agree

STORED = Path(__file__).parent / "stored"


def everything(path):
    with cooker.Bundle(path) as bundle:
        return [
            (name, row.defines, kind, stage.spirv, stage.header)
            for name, shader in bundle.items()
            for row in shader
            for kind, stage in row.stages.items()
        ]


def test_every_compression_holds_the_same(project):
    project.add_small()
    contents = [everything(project.cook(compression=each).bundles[0]) for each in ("none", "fast", "max")]
    assert contents[0] == contents[1] == contents[2]
    assert len(contents[0]) == 12


def test_equal_modules_are_stored_once_and_headers_are_plain_msgpack(project):
    stage = project.add_small().stages(compression="none")["vertex"]
    data = project.bundle.read_bytes()
    assert data.count(stage.spirv) == 1
    unpacker = msgpack.Unpacker()
    unpacker.feed(data[data.index(b"\xabentry_point") - 3 :])
    assert unpacker.unpack()["descriptors"][0]["register"] == "b0"


@pytest.mark.parametrize("compression", ["none", "max"])
def test_no_damaged_byte_goes_unnoticed(project, compression):
    project.add_small().cook(compression=compression)
    good, contents = project.bundle.read_bytes(), everything(project.bundle)
    for at in range(0, len(good), 7):
        project.bundle.write_bytes(good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :])
        with pytest.raises(cooker.BundleError), cooker.Bundle(project.bundle) as bundle:
            assert everything(project.bundle) == contents  # if it reads at all, the damage is where no lookup goes
            cooker.verify(bundle)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data[:-1], "truncated"),
        (lambda data: data[:20], "truncated"),
        (lambda data: b"", "truncated"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: data[:8] + struct.pack("<I", fmt.VERSION + 1) + data[12:], "newer"),
        (lambda data: b"some other file" * 9, "not a bundle"),
    ],
)
def test_a_wrong_file_is_named_for_what_it_is(project, spoil, message):
    project.add_small().cook()
    project.bundle.write_bytes(spoil(project.bundle.read_bytes()))
    assert message in project.cli("verify", "out", ok=1).stderr


def test_a_miss_says_what_exists(samples):
    lit = cooker.Bundle(samples)["lit"]
    assert lit.permutation({"FOG": True}).defines["FOG"] == "1"
    with pytest.raises(cooker.NotFoundError, match="NONE, HARD, SOFT"):
        lit.permutation({"SHADOWS": "PCF"})
    with pytest.raises(cooker.NotFoundError, match="did you mean 'SKINNED'"):
        lit.permutation({"SKINED": 1})
    with pytest.raises(cooker.NotFoundError, match="has no permutation"):
        lit.permutation({"QUALITY": "LOW", "SHADOWS": "SOFT"})


@pytest.mark.parametrize("seed", range(30))
def test_the_compact_codec_is_lossless_for_any_module(seed):
    generator = random.Random(seed)
    modules = [random_module(generator) for _ in range(3)]
    forms, parts = compact.encode(modules)
    assert [compact.decode(forms, part, len(module)) for part, module in zip(parts, modules, strict=True)] == modules


@pytest.mark.parametrize("name", ["v1-fast", "v1-max"])
def test_a_stored_bundle_of_version_1_still_opens(name):
    with cooker.Bundle(STORED / f"{name}.bundle") as bundle:
        assert cooker.verify(bundle) == 5
        stages = bundle["main"].permutation({"LEVEL": 2}).stages
        assert stages["vertex"].header.descriptors[0].members[0].name == "Offset"
        assert "%float_2_25" in stages["pixel"].disassemble()
        assert [each.stages for each in bundle["main"].permutation().pipeline.layout] == [("vertex",)]


def test_a_stored_bundle_of_version_2_still_opens():
    with cooker.Bundle(STORED / "v2.bundle") as bundle:
        assert cooker.verify(bundle) == 12
        assert bundle["rays"].permutation().pipeline.groups[4].name == "foliage"
        assert bundle["signed"].permutation().pipeline.layout[1].sampler.mip_lod_bias == 0.5
        assert bundle["heaps"].permutation().pipeline.layout[0].name == "Frame"
    with cooker.Bundle(STORED / "v2-specialized.bundle") as bundle:
        assert cooker.verify(bundle) == 3
        assert bundle["main"].permutation({"LEVEL": 2}).constants == (cooker.Constant("LEVEL", 1000, "int", 2),)


def test_a_stored_bundle_and_patch_of_version_3_still_open():
    with cooker.Bundle(STORED / "v3.bundle") as bundle:
        assert cooker.verify(bundle) == 26
        assert [(use.permutation.defines["LEVEL"], use.key) for use in bundle.uses] == [("5", b"\1\2"), ("0", b"")]
        assert list(bundle) == ["main", "old"]
    with cooker.Bundle([STORED / "v3.bundle", STORED / "v3-patch.bundle"]) as bundle:
        assert cooker.verify(bundle) == 25
        assert list(bundle) == ["main"]
        assert len(bundle["main"]) == 46
        assert "%float_24_75" in bundle["main"].permutation({"LEVEL": 2}).stage("pixel").disassemble()


def test_a_bundle_has_the_lowest_version_that_can_hold_it(project, samples):
    def version(path):
        return path.read_bytes()[8]

    assert {version(project.add_small().cook(compression=each).bundles[0]) for each in ("none", "fast", "max")} == {1}
    assert version(samples) == 3  # it has dictionaries


def test_a_block_that_compresses_beyond_the_readers_limit_is_still_read(runtime, project):
    path = with_header(project.add_small(), lambda header: replace(header, entry_point="a" * 1_000_000))
    assert cooker.Bundle(path)["main"].permutation().stage("pixel").header.entry_point == "a" * 1_000_000
    assert path.stat().st_size < 5000
    assert_readers_agree(runtime, path)
