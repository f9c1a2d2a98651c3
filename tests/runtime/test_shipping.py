"""The way to a release and a patch, as docs/release.md tells it, with the example as the game."""

import pytest
from PIL import Image

import cooker
from support.tools import need, run

RELEASE = """\
extends: cooker.yaml
out: release
pack: shaders.bundle
strip: true
compression: max
used: used.yaml
devices: [device.json]
"""


@pytest.fixture
def play(gpu, project):
    """Runs the example in the project, and returns its output and a pixel of each of the first three tiles."""

    def once(*arguments, ok=0):
        done = run(gpu.programs / "cooker-example", *arguments, "picture.bmp", cwd=project.root, ok=ok)
        if ok:
            return done.stderr, None
        with Image.open(project.root / "picture.bmp") as picture:
            return done.stdout, [picture.getpixel((tile * 240 + 120, 185)) for tile in range(3)]

    return once


def test_from_a_playtest_to_a_patch(project, play):
    project.add_samples()
    del project.settings["limits"]  # the profile has the device's own
    project.settings["manifests"] = "src/materials.yaml"
    run(need("vulkaninfo"), "--json", "-o", "device.json", cwd=project.root)

    # Testers play a build that has no shader for the first tile.
    project.cli("cook", "--narrow", "QUALITY=HIGH")
    output, _ = play("--log", "tester.log", "out/materials.bundle")
    assert output.count("miss:") == 1
    project.cli("used", "merge", "tester.log", "-o", "used.yaml")

    (project.root / "release.yaml").write_text(RELEASE)
    project.cli("cook", "-c", "release.yaml")
    with cooker.Bundle(project.root / "release/shaders.bundle") as pack:
        assert len(pack["lit"]) == 4
        assert [use.key for use in pack.uses] == [b"\4", b"\1", b"\1", b"\1"]
    output, released = play("--cache", "pipelines.bin", "release/shaders.bundle")
    assert "starts empty" in output
    assert "warmed up 4 of 4 pipelines" in output
    assert "miss" not in output
    assert all(min(colour) > 0 for colour in released)

    project.edit("lit.hlsl", "float4(color, albedo.a)", "float4(color * float3(1, 0, 0), albedo.a)")
    project.cli("cook", "-c", "release.yaml", "--base", "release/shaders.bundle", "-o", "patch")
    stack = "release/shaders.bundle+patch/shaders.bundle"
    project.cli("verify", stack)
    project.cli("diff", "release", stack, "--fail-on", "requires")
    output, patched = play("--cache", "pipelines.bin", stack)
    assert "is reused" in output
    assert "warmed up 4 of 4 pipelines" in output
    assert "miss" not in output
    assert patched == [(red, 0, 0) for red, _, _ in released]
    assert "does not lie on the packs" in play("out/materials.bundle+patch/shaders.bundle", ok=1)[0]


def test_the_pipeline_cache_is_checked_before_it_is_used(project, play, samples):
    file = project.root / "pipelines.bin"
    play("--cache", file, samples)
    good = file.read_bytes()
    spoilt = {
        good[:-1]: "damaged",
        good[:5]: "damaged",
        good[:-1] + bytes([good[-1] ^ 1]): "damaged",
        good[:24] + bytes([good[24] ^ 1]) + good[25:]: "another device or driver",
    }
    for data, reason in spoilt.items():
        file.write_bytes(data)
        assert reason in play("--cache", file, samples)[0]
    assert "is reused" in play("--cache", file, samples)[0]

    file.write_bytes(b"a saved game")
    assert "no pipeline cache" in play("--cache", file, samples, ok=1)[0]
    assert file.read_bytes() == b"a saved game"
