"""Every combination of interpolation modifiers, read back from a driver that shades four samples."""

from itertools import product

import pytest

from support.stages import EMPTY_LOG, LOG, logged

SIZE = 4
# The x, y and w of a triangle's corners in the picture, and the value at each. Its long edge cuts through the pixel.
CORNERS = [(0, 0, 1, 10), (4, 0, 2, 50), (0, 3.75, 4, 90)]
PIXEL = (1, 2)
SAMPLES = [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)]
SOURCE = """
static const float4 Corners[] = {{ {corners} }};
struct Given {{ {modifiers} float4 v : VALUE; }};
void VS(uint id : SV_VertexID, out float4 position : SV_Position, out float4 v : VALUE)
{{
    position = float4(Corners[id].x / 2 - 1, 1 - Corners[id].y / 2, 0, 1) * Corners[id].z;
    v = Corners[id].w;
}}
void PS(float4 position : SV_Position, {parameter})
{{
    float4 found = {value};
    if (all(uint2(position.xy) == uint2{pixel})) Log(found.x);
}}
"""


def weights(x, y):
    second, third = x / CORNERS[1][0], y / CORNERS[2][1]
    return 1 - second - third, second, third


def value_at(place, has_perspective):
    shares = weights(PIXEL[0] + place[0], PIXEL[1] + place[1])
    shares = [share / (corner[2] if has_perspective else 1) for share, corner in zip(shares, CORNERS, strict=True)]
    return sum(share * corner[3] for share, corner in zip(shares, CORNERS, strict=True)) / sum(shares)


COVERED = [place for place in SAMPLES if weights(PIXEL[0] + place[0], PIXEL[1] + place[1])[0] > 0]


def found_values(project, gpu, modifiers, as_members, value="V"):
    source = LOG + SOURCE.format(
        corners=", ".join(f"float4{each}" for each in CORNERS),
        modifiers=modifiers,
        parameter="Given given" if as_members else f"{modifiers} float4 v : VALUE",
        value=value.replace("V", "given.v" if as_members else "v"),
        pixel=PIXEL,
    )
    project.stages(source)
    drawn = gpu.draw_by_ids(project.bundle, 3, EMPTY_LOG, SIZE, raster=(4, 1, 1))
    return sorted(record[0] for record in logged(drawn.resources))


def near(places, has_perspective):
    return pytest.approx(sorted(value_at(place, has_perspective) for place in places), abs=0.1)


@pytest.mark.parametrize("as_members", [False, True], ids=["parameter", "member"])
@pytest.mark.parametrize(
    "modifiers",
    [
        " ".join(filter(None, words[::order]))
        for words in product(("", "linear"), ("", "noperspective"), ("", "centroid"), ("", "sample"))
        for order in ((1, -1) if len(list(filter(None, words))) > 1 else (1,))
    ],
)
def test_modifiers(project, modern_gpu, modifiers, as_members):
    found, has_perspective = found_values(project, modern_gpu, modifiers, as_members), "noperspective" not in modifiers
    assert len(COVERED) == 2
    if "sample" in modifiers:
        assert found == near(COVERED, has_perspective)
    elif "centroid" in modifiers:  # any point that is covered will do, and lavapipe takes a sample
        assert any(found == near([place], has_perspective) for place in COVERED)
    else:
        assert found == near([(0.5, 0.5)], has_perspective)


@pytest.mark.parametrize("as_members", [False, True], ids=["parameter", "member"])
def test_no_interpolation_takes_the_first_corner(project, modern_gpu, as_members):
    assert found_values(project, modern_gpu, "nointerpolation", as_members) == [CORNERS[0][3]]


@pytest.mark.parametrize("modifiers", ["", "noperspective"])
@pytest.mark.parametrize("part", ["V", "V.y", "V.zy.x", "float2(V.w, 3).x"])
@pytest.mark.parametrize(
    ("call", "place"),
    [("EvaluateAttributeAtSample({}, 3)", SAMPLES[3]), ("EvaluateAttributeSnapped({}, int2(4, -4))", (0.75, 0.25))],
    ids=["sample", "offset"],
)
def test_an_input_is_evaluated_elsewhere(project, modern_gpu, call, place, part, modifiers):
    assert found_values(project, modern_gpu, modifiers, True, call.format(part)) == near([place], not modifiers)


@pytest.mark.parametrize("part", ["m[1]", "m._21"])
def test_a_part_of_a_matrix_is_evaluated(project, part):
    source = f"float4 PS(float4x4 m : M) : SV_Target {{ return EvaluateAttributeCentroid({part}); }}"
    assert "InterpolateAtCentroid" in project.stages(source)["pixel"].disassemble()


def test_only_an_input_can_be_evaluated(project):
    source = "float4 PS(float4 v : V) : SV_Target { return EvaluateAttributeCentroid(v * 2); }"
    assert "needs an input of the pixel stage" in project.error(source).message
