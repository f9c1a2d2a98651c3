"""The C reader: it agrees with the Python reader, and survives anything."""

import random
import sys
from array import array
from pathlib import Path

import pytest
from msgspec import msgpack

import cooker
from cooker.base.digests import digest
from cooker.bundle import blocks
from cooker.bundle.contents import Product, ShaderTable, table_of
from cooker.bundle.writer import write_bundle
from cooker.model.axes import Axis
from support.builds import on_every_cpu
from support.modules import random_module
from support.pipelines import add_whole_pipelines
from support.project import REPOSITORY, SMALL
from support.readers import assert_readers_agree, dump
from support.stacks import cook_pack, list_uses
from support.tools import need, need_linux, run

RUNTIME = REPOSITORY / "runtime"
STORED = Path(__file__).parents[1] / "bundle/stored"
RARE = """
    [[vk::constant_id(1)]] const int Low = -70000;
    [[vk::constant_id(2)]] const float Gain = 0.1;
    [[vk::constant_id(3)]] const bool On = true;
    [[vk::input_attachment_index(2)]] SubpassInput<uint4> Before;
    Texture2DMSArray<int> Samples[3] : register(t100, space7);
    RWTexture1D<uint> Counts : register(u70);
    Buffer<float> Weights; ByteAddressBuffer Raw; tbuffer Table { bool flags[2][3]; double wide; };
    void PS(out float4 a : SV_Target0, [[vk::location(0)]] [[vk::index(1)]] out float4 b : SV_Target1)
    {
        InterlockedAdd(Counts[0], 1);
        a = b = (On ? Low : Gain) + Before.SubpassLoad() + Samples[1].Load(int3(0, 0, 0), 0) + Weights[0];
        a += Raw.Load(0) + flags[1][2];
    }
"""


@on_every_cpu
def test_the_readers_agree_on_the_samples(runtime, samples):
    assert_readers_agree(runtime, samples)


@pytest.mark.parametrize("compression", ["none", "fast"])
@on_every_cpu
def test_the_readers_agree_on_rare_fields(runtime, project, compression):
    project.write("main.hlsl", RARE)
    project.manifest(**{name: {"source": "main.hlsl", "stages": {"pixel": "PS"}} for name in ("é", "z", "Z", "z z")})
    project.cook(compression=compression)
    assert_readers_agree(runtime, project.bundle)
    assert dump(runtime, project.bundle, "é")[0]["name"] == "é"


@pytest.mark.parametrize("name", ["v1-fast", "v1-max", "v2", "v2-specialized", "v3", "v3 v3-patch"])
@on_every_cpu
def test_the_readers_agree_on_stored_bundles(runtime, name):
    assert_readers_agree(runtime, *(STORED / f"{each}.bundle" for each in name.split()))


@on_every_cpu
def test_the_readers_agree_on_whole_pipelines(runtime, project):
    add_whole_pipelines(project).cook()
    assert_readers_agree(runtime, project.out / "whole.bundle")


def test_the_one_file_is_made_of_its_parts():
    assert not run(sys.executable, "-m", "scripts.reader", "--check", cwd=REPOSITORY).stdout


@on_every_cpu
def test_the_compact_decoder_on_random_modules(runtime, samples, tmp_path):
    header = msgpack.encode(cooker.Bundle(samples)["blur"].permutation().stages["compute"].header)
    modules = [random_module(random.Random(seed)) for seed in range(40)]
    blobs = {digest(each): each for each in (*modules, header)}
    rows = {(at,): (Product(digest(module), digest(header)),) for at, module in enumerate(modules)}
    table = ShaderTable("any", ("compute",), (Axis("N", tuple(map(str, range(40)))),), rows)
    (tmp_path / "any.bundle").write_bytes(write_bundle([table], blobs.get, "max"))
    assert [
        array("I", each["stages"][0]["spirv"]).tobytes() for each in dump(runtime, tmp_path / "any.bundle")
    ] == modules


@pytest.mark.parametrize(
    ("shader", "choices"),
    [
        ("lit", {}),
        ("lit", {"FOG": "true", "SHADOWS": "SOFT", "SKINNED": "1"}),
        ("blur", {"RADIUS": "8"}),
        ("blur", {"VERTICAL": "1"}),
        ("blur", {"VERTICAL": "", "RADIUS": "2"}),
    ],
)
@on_every_cpu
def test_lookups_agree(runtime, samples, shader, choices):
    [found] = dump(runtime, samples, shader, *(f"{name}={value}" for name, value in choices.items()))
    defines = {name: value for name, value in zip(found["defines"][::2], found["defines"][1::2], strict=True) if value}
    assert defines == cooker.Bundle(samples)[shader].permutation(choices).defines


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("lite", "no shader 'lite'; known: bindless, blur, lit"),
        ("lit FOGG=1", "no axis 'FOGG'; known: QUALITY, SKINNED"),
        ("lit SHADOWS=PCF", "no value 'PCF'; known: NONE, HARD, SOFT"),
        ("lit FOG=1 FOG=0", "named twice"),
        ("lit QUALITY=LOW SHADOWS=SOFT", "not cooked together; known: {QUALITY=HIGH, SKINNED=0"),
    ],
)
@on_every_cpu
def test_a_miss_says_what_exists(runtime, samples, request_, message):
    assert message in run(runtime / "cooker-dump", samples, *request_.split(), ok=1).stderr


@on_every_cpu
def test_damage_gives_an_error_code(runtime, project):
    project.add_small().cook()
    good = project.bundle.read_bytes()
    spoilt = {"truncated": good[:-9], "newer": good[:8] + b"\4" + good[9:], "damaged": good[:99] + b"??" + good[101:]}
    for message, data in spoilt.items():
        project.bundle.write_bytes(data)
        assert message in run(runtime / "cooker-dump", project.bundle, ok=1).stderr


def test_the_sources_compile_as_cpp(runtime, gpu):
    sources = [RUNTIME / name for name in ("cooker.c", "cooker_vulkan.c", "cooker_rays.c", "cooker_live.c")]
    assert not run(need("c++"), "-x", "c++", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", *sources).stderr


def test_fuzzing_under_sanitizers(runtime, project, tmp_path):
    need_linux("GCC's sanitizers")
    flags = ["-std=c99", "-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-Wall", "-Werror"]
    sources = [RUNTIME / name for name in ("cooker.c", "tools/support.c", "tools/system.c", "tools/fuzz.c")]
    run(need("cc"), *flags, "-DCOOKER_SKIP_CHECKSUMS", f"-I{RUNTIME}", *sources, "-lzstd", "-o", tmp_path / "fuzz")
    project.add_small().write("rare.hlsl", RARE)
    project.manifest("rare.yaml", rare={"source": "rare.hlsl", "stages": {"pixel": "PS"}})
    add_whole_pipelines(project)
    bundles = [project.cook(compression=each, out=each, pack="all").bundles[0] for each in ("none", "fast", "max")]
    # Damage to compressed bytes rarely gets past zstd, so this one has its compact SPIR-V in raw zstd blocks.
    bundles.append(with_raw_blocks(bundles[-1], tmp_path / "raw.bundle"))
    bundles += [STORED / "v3.bundle", "+".join(map(str, stack_with_uses(project)))]
    loaded, _, refused, _ = run(tmp_path / "fuzz", 1, 10_000, *bundles).stdout.split()
    assert min(int(loaded), int(refused)) > 5000


def stack_with_uses(project):
    """A base, a patch that changes, adds and removes, and a whole pack with another axis, all without compression."""
    uses = [("main", {"LEVEL": level, "MOVED": moved}, b"key" * level) for level in range(3) for moved in range(2)]
    list_uses(project, *uses)
    stack = [cook_pack(project, "base", compression="none")]
    project.edit("tint.hlsli", "0.25", "0.125")
    project.manifest("rare.yaml", renamed={"source": "rare.hlsl", "stages": {"pixel": "PS"}})
    list_uses(project, *uses[1:])
    stack.append(cook_pack(project, "patch", *stack, compression="none"))
    project.add(SMALL, permutations={"MOVED": [1, 0], "LEVEL": [1, 2, 3], "NEW": [0, 1]})
    return [*stack, cook_pack(project, "mod", compression="none")]


def with_raw_blocks(path, target):
    blobs = {}

    def keep(blob):
        blobs[digest(blob)] = blob
        return digest(blob)

    tables = [table_of(shader, keep) for shader in cooker.Bundle(path).values()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(blocks._LEVELS, "max", -100_000)
        target.write_bytes(write_bundle(tables, blobs.get, "max"))
    return target


@on_every_cpu
def test_the_nearest_permutation_is_the_same_in_both_and_none_is_nearer(runtime, samples, tmp_path):
    stage, chance = cooker.Bundle(samples)["blur"].permutation().stages["compute"], random.Random(3)
    blobs = {digest(each): each for each in (stage.spirv, msgpack.encode(stage.header))}
    axes = (Axis("A", ("0", "1")), Axis("ONE", ("1",)), Axis("B", ("X", "Y", None)), Axis("C", tuple("01234")))
    rows = {tuple(chance.randrange(len(axis.values)) for axis in axes): (Product(*blobs),) for _ in range(7)}
    (path := tmp_path / "few.bundle").write_bytes(
        write_bundle([ShaderTable("s", ("compute",), axes, rows)], blobs.get, "fast")
    )
    shader, inexact = cooker.Bundle(path)["s"], 0
    for _ in range(60):
        wish = {axis.name: chance.choice([*filter(None, axis.values), "9"]) for axis in axes if chance.random() < 0.9}
        found, differs = shader.nearest(wish | {"NO_AXIS": 1})
        *lines, dumped = dump(runtime, path, "--nearest", "s", "NO_AXIS=1", *map("=".join, wish.items()))
        assert dumped["defines"][1::2] == [found.defines.get(axis.name) for axis in axes]
        assert {axis: value for axis, _, value in lines} == differs
        assert all(wanted == wish.get(axis, wanted) for axis, wanted, _ in lines)
        if len(wish) == len(axes):
            assert len(differs) == min(len(wish.items() - each.defines.items()) for each in shader)
        inexact += bool(differs)
    assert 20 < inexact < 60


def test_a_lookup_may_skip_what_is_no_axis(samples):
    lit = cooker.Bundle(samples)["lit"]
    assert lit.permutation({"FOG": 1, "WIND": 1}, ignore_unknown=True).defines == lit.permutation({"FOG": 1}).defines
    with pytest.raises(cooker.NotFoundError, match="no value"):
        lit.permutation({"FOG": 2}, ignore_unknown=True)
    assert lit.nearest({"QUALITY": "LOW", "SHADOWS": "SOFT"})[1] == {"SHADOWS": "HARD"}
    assert cooker.Bundle(samples)["blur"].nearest({"RADIUS": 16})[1] == {"RADIUS": "8"}


@pytest.mark.parametrize("is_shared", [False, True])
def test_the_nearest_permutation_follows_the_order_of_an_axis(runtime, project, is_shared):
    axis = {"LEVEL": {"values": [10, 20, 30, 40, 50], "default": 30}}
    project.add_small().add(SMALL, defines={"MOVED": 0}, **({"axes": "LEVEL"} if is_shared else {"permutations": axis}))
    project.settings |= {"axes": axis} if is_shared else {}
    list_uses(project, ("main", {"LEVEL": 10}, b""), ("main", {"LEVEL": 50}, b""))
    pack = cook_pack(project, "all")
    for wanted, nearest in {"20": "10", "40": "50", "41": "50"}.items():
        assert cooker.Bundle([pack, pack])["main"].nearest({"LEVEL": wanted})[1] == {"LEVEL": nearest}
        for stack in (pack, f"{pack}+{pack}"):
            assert dump(runtime, stack, "--nearest", "main", f"LEVEL={wanted}")[0] == ["LEVEL", wanted, nearest]


def test_a_define_without_a_name_is_ignored(project, tmp_path):
    need_linux("the C compiler's flags")
    project.add_small().cook()
    program = tmp_path / "program"
    sources = [Path(__file__).with_name("nameless_define.c"), RUNTIME / "cooker.c", RUNTIME / "cooker_usage.c"]
    built = run(need("cc"), f"-I{RUNTIME}", *sources, "-lzstd", "-pthread", "-o", program, ok=None)
    if "zstd.h" in built.stderr:
        pytest.skip("zstd's development files are not installed")
    indices, why, _, *uses = run(program, project.bundle).stdout.splitlines()
    assert indices == "2 2" and "axis LEVEL has no value '7'" in why
    assert [use.partition("\t")[0] for use in uses] == ["miss main - LEVEL=7", "miss main 6b LEVEL=7"]
