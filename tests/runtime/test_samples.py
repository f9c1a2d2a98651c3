"""The sample library on the driver, against values worked out here."""

import math
import struct

import pytest
from PIL import Image

import cooker
from support.gpu import LINEAR, NEAREST, Texels, floats, unpack
from support.project import REPOSITORY
from support.tools import run

IDENTITY = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
COVERING = [(-1, -1, 0.5), (-1, 3, 0.5), (3, -1, 0.5)]


def frame(view_projection=IDENTITY):
    """The sun and the eye lie far out along -z, and one point light is 2 away."""
    counted = floats(1, 1, 1) + struct.pack("<I", 1)
    head = floats(view_projection, IDENTITY, (0, 0, -1000, 0), (0, 0, -1, 0.25))
    return head + counted + floats((0.2, 0.2, 0.2, 0), (0.4, 0.4, 0.4, 0), (0, 0, -1.5, 4), (8, 0, 0, 0)) + bytes(96)


def test_every_pipeline_of_the_samples(gpu, samples):
    *lines, total = gpu.check(samples)
    skipped = [line.split()[1] for line in lines if line.startswith("skipped: ")]
    assert set(skipped) <= {"bindless", "meshlets", "traced_shadow"}  # an older driver lacks their features
    assert total == f"{268 - len(skipped)} pipelines, 0 errors, {len(skipped)} skipped"


@pytest.mark.parametrize("config", ["debug", "development"])
def test_the_other_configs_cook_without_a_message(project, modern_gpu, config):
    result = project.run(project.redirect(cooker.load_config(REPOSITORY / f"configs/{config}.yaml")))
    assert result.diagnostics == []
    assert modern_gpu.check(*result.bundles)[-1] == "268 pipelines, 0 errors, 0 skipped"


@pytest.mark.parametrize("shadowed", [False, True])
def test_the_lit_material(gpu, samples, shadowed):
    bind = {
        "b0": frame(),
        "b1": floats(IDENTITY, 0, 0, 0, 0),
        "b2": floats((1, 1, 0.5, 1), (0, 0, 0.125, 1), (0, 0, 0, 0)),
        "t0": Texels(floats(0.5, 0.25, 1, 1), 1, 1),
        "t2": Texels(floats(0.25 if shadowed else 0.75), 1, 1, "D32_SFLOAT"),
        "s0": LINEAR,
        "s1": NEAREST,
    }
    attributes = {"POSITION0": COVERING, "NORMAL0": [(0, 0, -1)] * 3, "TEXCOORD0": [(0, 0)] * 3}
    [[[pixel]]] = gpu.draw(samples, attributes, bind, size=1, shader="lit", defines={"SHADOWS": "HARD", "EMISSIVE": 1})

    highlight = 0.04 / math.pi * 0.25  # GGX, head on, at a roughness of 1
    point_light = 8 * (1 - 4 / 16) ** 2 / 4
    expected = [
        albedo * 0.3 + (albedo / math.pi + highlight) * (light + (not shadowed)) + emission
        for albedo, light, emission in zip((0.5, 0.25, 0.5), (point_light, 0, 0), (0, 0, 0.125), strict=True)
    ]
    assert pixel == pytest.approx((*expected, 1), rel=1e-3)


def test_the_bindless_material(modern_gpu, samples):
    materials = bytes(32) + floats((1, 1, 0.5, 1), 1, 0) + struct.pack("<2I", 3, 1)
    bind = {
        "b0": frame(),
        "Current": floats(IDENTITY) + struct.pack("<2I", 2, 1),
        "ResourceDescriptorHeap_StructuredBuffer_Material[2]": materials,
        "ResourceDescriptorHeap_Texture2D[3]": Texels(floats(0.5, 0.25, 1, 1), 1, 1),
        "SamplerDescriptorHeap_SamplerState[1]": LINEAR,
    }
    attributes = {"POSITION0": COVERING, "NORMAL0": [(0, 0, -1)] * 3, "TEXCOORD0": [(0, 0)] * 3}
    [[[pixel]]] = modern_gpu.draw(samples, attributes, bind, size=1, shader="bindless")
    highlight = 0.04 / math.pi * 0.25
    assert pixel == pytest.approx([*(each * (0.2 + 1 / math.pi) + highlight for each in (0.5, 0.25, 0.5)), 1], rel=1e-3)


@pytest.mark.parametrize(("cull", "facing", "drawn"), [(1, -1, True), (1, 1, False), (0, 1, True)])
def test_meshlets_that_face_away_are_culled(modern_gpu, samples, cull, facing, drawn):
    bind = {
        "b0": frame(),
        "b1": struct.pack("<4I", 1, 0, 0, 0),
        "t0": struct.pack("<4I", 1, 3, 0, 1) + floats((0, 0, 0.5), 0.5, (0, 0, facing)),
        "t1": bytes(24) + floats(*((*corner, 0, 0, -1) for corner in COVERING)),
        "t2": bytes([0, 1, 2, 0]),
    }
    [[[pixel]]] = modern_gpu.draw(samples, {}, bind, size=1, count=1, shader="meshlets", defines={"CULL": cull})
    assert pixel == pytest.approx((1.2, 1.2, 1.2, 1) if drawn else (0, 0, 0, 0))


@pytest.mark.parametrize(("rays", "at_the_edge"), [(1, 0), (4, 0.25)])  # only the second ray leans toward -x
def test_the_traced_shadow(modern_gpu, samples, rays, at_the_edge):
    bind = {
        "b0": frame(),
        "t0": Texels(floats((0, -9, 0), (9, 0, 0), (0, 9, 0)), 0, 0),
        "t1": Texels(floats((1, 0, 10, 0), (0.001, 0, 10, 0), (-1, 0, 10, 0)), 3, 1),
        "u0": Texels(bytes(12), 3, 1, "R32_SFLOAT"),
    }
    found = modern_gpu.dispatch(samples, bind, shader="traced_shadow", defines={"RAYS": rays})
    assert unpack("f", found["u0"]) == [0, at_the_edge, 1]


def test_the_mobile_material_computes_with_halves(modern_gpu, samples):
    bind = {
        "b0": frame(),
        "b1": struct.pack("<5e6x", 1, 1, 0.5, 1, 0.125),
        "t0": Texels(floats(0.5, 0.25, 1, 1), 1, 1),
        "s0": LINEAR,
    }
    attributes = {"POSITION0": COVERING, "NORMAL0": [(0, 0, -1)] * 3, "TEXCOORD0": [(0, 0)] * 3}
    [[[pixel]]] = modern_gpu.draw(samples, attributes, bind, size=1, shader="mobile")
    assert pixel == pytest.approx([*(each * 1.2 + 0.125 for each in (0.5, 0.25, 0.5)), 1], rel=2e-3)
    assert all(struct.unpack("<e", struct.pack("<e", part)) == (part,) for part in pixel)


def test_tonemap_with_push_constants(gpu, samples):
    bind = {"Grade": floats(2, 0), "t0": Texels(floats(*[(value, 0, 0, 0) for value in (0, 0.5, 1.5, 2)]), 2, 2)}
    [picture] = gpu.draw(samples, {}, bind, size=2, count=3, shader="tonemap")
    assert [pixel[0] for row in picture for pixel in row] == pytest.approx([0, 0.5, 0.75, 0.8])


def test_blur(gpu, samples):
    row = [float(at * at % 11) for at in range(70)]
    bind = {"t0": Texels(floats(*[(value,) * 4 for value in row]), 70, 1), "u0": Texels(bytes(70 * 16), 70, 1)}
    blurred = gpu.dispatch(samples, bind, (2, 1, 1), shader="blur", defines={"RADIUS": 2})["u0"]
    expected = [sum(row[min(max(at + tap, 0), 69)] * (3 - abs(tap)) for tap in range(-2, 3)) / 9 for at in range(70)]
    assert unpack("f", blurred)[::4] == pytest.approx(expected, rel=1e-5)


def test_particles(gpu, samples):
    bind = {
        "b0": floats(0, -2, 0, 0.5) + struct.pack("<If8x", 2, 0.5),
        "t0": floats((0, 9, 0, 0, 0, 0, 0.25), (1, 0, 3, 2, -1, 0, 4)),
        "u0": bytes(56),
        "Survivors@count": bytes(4),
    }
    after = gpu.dispatch(samples, bind, shader="particles", defines={"BOUNCE": 1})
    assert unpack("I", after["Survivors@count"]) == [1]
    assert unpack("f", after["u0"])[:7] == [2, 0.5, 3, 2, 1, 0, 3.5]


def test_terrain_is_tessellated(gpu, samples):
    from_above = (2, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, -1, -1, 0.5, 1)
    bind = {
        "b0": frame(from_above),
        "b1": floats((1, 1, 1, 16), (0, 0, 0, 0), (1, 2, 3, 0)),
        "t0": Texels(floats(0, 1, 1, 0), 4, 1, "R32_SFLOAT"),  # 0 at the patch's corners, so a flat quad would be black
        "s0": NEAREST,
    }
    corners = {"POSITION0": [(0, 0), (1, 0), (0, 1), (1, 1)]}
    [picture] = gpu.draw(samples, corners, bind, shader="terrain", defines={"ADAPTIVE": 0})
    assert [part for pixel in picture[1] for part in pixel[:3]] == pytest.approx(
        [0] * 3 + [1, 2, 3] * 2 + [0] * 3, abs=1e-4
    )


def test_wireframe_draws_the_edges(gpu, samples):
    bind = {"b0": frame(), "b1": floats(IDENTITY, 0, 0, 0, 0), "b2": floats((1, 1, 1, 1), (5, 5, 5, 5), (1, 0, 0, 0))}
    [picture] = gpu.draw(samples, {"POSITION0": COVERING}, bind, shader="wireframe", defines={"FILLED": 1})
    # The triangle's left and bottom edges are those of the picture.
    assert [[round(pixel[0]) for pixel in row[:2]] for row in picture[2:]] == [[1, 5], [1, 1]]


def test_the_example_draws_the_picture_in_the_readme(gpu, samples, tmp_path):
    gpu.check(samples)
    run(gpu.programs / "cooker-example", samples, tmp_path / "picture.bmp")
    drawn, shown = (Image.open(path).tobytes() for path in (tmp_path / "picture.bmp", REPOSITORY / "docs/example.png"))
    assert sum(abs(one - other) for one, other in zip(drawn, shown, strict=True)) / len(shown) < 1
