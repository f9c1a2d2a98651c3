"""A permutation against a pinned one, and against an older cook."""

import random

import cooker

PIXEL = "[data-stage=pixel]"
OPTIONAL = """
cbuffer Material : register(b0)
{
#if DETAIL
    float4 Tiling;
#else
    float Flat;
#endif
    float Gain;
};
Texture2D Detail : register(t0);
#if DETAIL
float4 PS() : SV_Target { return Detail.Load(Tiling.xyz) * Gain; }
#else
float4 PS() : SV_Target { return Flat * Gain; }
#endif
"""


def changed_lines(reader, within):
    return [line[0] + line[2:] for line in reader.lines(f"{within} pre.diff :is(ins, del)")]


def test_what_comes_goes_and_moves(project, at_project):
    project.add(OPTIONAL, permutations={"DETAIL": [0, 1]})
    reader = at_project().click("Pin").choose(DETAIL=1)
    assert "Compared with main with the defaults" in reader.text("#pin")
    differences = {name: (kind, how) for kind, name, how in reader.rows(f"{PIXEL} .differences")}
    assert differences["Material.Gain"] == ("changed", "offset 4 → offset 16")
    assert [differences[name][0] for name in ("Detail", "Material.Tiling", "Material.Flat")] == [
        *("added", "added", "removed")
    ]
    plain, detailed = (each.stage("pixel").size for each in cooker.Bundle(project.bundle, in_memory=True)["main"])
    assert f"{detailed:,} +{detailed - plain} SPIR-V bytes" in reader.text(PIXEL)
    assert reader.click("Stop comparing").count(".comparison") == 0


def test_new_instructions_do_not_change_the_lines_after_them(at_samples, samples):
    reader = at_samples("shader=lit").click("Pin").choose(FOG=1)
    clear, foggy = (cooker.Bundle(samples)["lit"].permutation({"FOG": at}).stage("pixel") for at in (0, 1))
    growth = len(foggy.disassemble().splitlines()) - len(clear.disassemble().splitlines())
    assert 0 < growth <= len(changed_lines(reader, PIXEL)) <= growth + 6
    assert "The SPIR-V is the same." in reader.text("[data-stage=vertex]")


def test_the_page_matches_ids_as_the_command_does(at_samples, samples):
    reader, choose = at_samples(), random.Random(18)
    permutations = list(cooker.Bundle(samples)["lit"])
    for _ in range(10):
        old, new = choose.sample(permutations, 2)
        keys = [f"{key}.{axis}={value}" for key, at in (("pin", old), ("", new)) for axis, value in at.defines.items()]
        reader.go("&".join(["shader=lit&pin=lit", *keys]))
        for stage in ("vertex", "pixel"):
            lines = [line for line in cooker.diff_code(old.stage(stage), new.stage(stage)) if line[0] in "+-"]
            assert changed_lines(reader, f"[data-stage={stage}]") == lines


def test_a_long_unrolled_loop_with_a_few_longer_rounds(project, at_project):
    loop = "[unroll] for (int i = 0; i < 1000; i++) { ROUND ROUND if (X && i % 100 == 7) p = abs(p); }"
    source = "#define ROUND p = sin(p * q) + cos(p) * q;\nfloat4 PS(float4 p : P, float4 q : Q) : SV_Target"
    project.add(f"{source} {{ {loop} return p; }}", permutations={"X": [0, 1]})
    reader = at_project("shader=main&pin=main&.X=1")
    old, new = (each.stage("pixel") for each in cooker.Bundle(project.bundle, in_memory=True)["main"])
    assert len(old.disassemble().splitlines()) > 10_000
    lines = [line for line in cooker.diff_code(old, new) if line[0] in "+-"]
    assert changed_lines(reader, PIXEL) == lines
    assert len(lines) == 10 * (1 + 2 * 2)  # each new instruction, and its two users as they were and are


def test_a_pin_holds_across_shaders(at_samples):
    reader = at_samples("shader=wireframe").click("Pin")
    titles = reader.select("#shader", "terrain").texts("#stages h2:has(.tag)")
    assert titles == ["hull HSMain added", "domain DSMain added", "geometry removed"]


def test_a_change_between_two_cooks(project, reader):
    project.add_small().cook(out="old")
    project.edit("main.hlsl", "float4 Offset;", "float Before; float4 Offset;")
    project.edit("main.yaml", "- 2", "- 3")
    project.cook()
    project.cli("report", "old", "out", "-o", "change.html")
    reader.open((project.root / "change.html").read_text("utf-8"))
    assert sorted(row[1:3] for row in reader.rows("#outcomes")) == [["added", "2"], ["layout", "4"], ["removed", "2"]]
    reader.click("main", "#changes tr:has(.layout)")
    assert ["changed", "Object.Offset", "offset 0 → offset 16"] in reader.rows("[data-stage=vertex] .differences")
    assert "old/main.bundle does not have this permutation" in reader.choose(LEVEL=3).text("#pin")
