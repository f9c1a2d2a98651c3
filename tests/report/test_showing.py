"""What the report says of a permutation, and of an axis."""

import pytest

import cooker
from support.radv import INDEXED, add_hungry
from support.rays import GROUPS, RAYS
from support.tools import need_plugin

SKIN = """
struct Light { float3 color; uint kind; };
cbuffer Skin : register(b0) { float Scale; float3x4 Bones[256]; Light Sun; float2 Last; };
float4 VS(uint id : SV_VertexID) : SV_Position { return mul(Sun.color, Bones[id]) * Last.x; }
"""
SIGNED = """
cbuffer Draw : register(b0) { float4 Tint; };
Texture2D Color : register(t0);
RWStructuredBuffer<float4> Out : register(u0);
[RootSignature("RootConstants(b0, num32BitConstants = 4), DescriptorTable(SRV(t0)), UAV(u0)")]
[numthreads(1, 1, 1)] void CS() { Out[0] = Color.Load(0) * Tint; }
"""
KINDS = """
Texture2DArray<float4> Layers : register(t0);
TextureCube<float4> Sky[3] : register(t1);
RWTexture3D<float> Volume : register(u0);
SamplerState Linear : register(s0);
struct Push { float gain; };
[[vk::push_constant]] ConstantBuffer<Push> Draw;
[[vk::constant_id(7)]] const int Taps = 5;
[numthreads(8, 4, 2)] void CS(uint3 id : SV_DispatchThreadID)
{ Volume[id] = Layers.Load(0).x + Sky[1].SampleLevel(Linear, 1, 0).x * Draw.gain * Taps; }
"""


def test_members_after_a_bone_array_with_their_types_offsets_and_a_legend(project, at_project):
    project.add(SKIN)
    reader = at_project().click("Skin")
    members = {name: (offset, kind) for offset, _, name, kind, _ in reader.rows(".buffer")}
    assert members["Bones"] == ("16", "float3x4[256]")
    assert (members["Sun.kind"], members["Last"]) == (("16,412", "uint"), ("16,416", "float2"))
    assert reader.texts(".registers .unused") == ["Scale", "Sun.kind"]
    assert reader.text(".registers").endswith("16,416 Last")
    assert reader.count('[title="padding: 12 bytes at 4"]') == 1
    assert "not used by this stage" in reader.text(".legend")


def test_kinds_constants_the_workgroup_and_the_bundle(project, at_project):
    project.add(KINDS)
    reader = at_project()
    kinds = {name: kind for *_, name, kind in reader.rows("[data-stage]")}
    assert kinds == {
        "Layers": "Texture2DArray of float",
        "Sky[3]": "TextureCube of float",
        "Volume": "RWTexture3D of float",
        "Linear": "sampler",
    }
    for fact in ("workgroup size: 8 × 4 × 2", "constant Taps: int, id 7, default 5", "Draw push constants"):  # noqa: RUF001
        assert fact in reader.text("[data-stage]")
    assert reader.text("#facts").startswith("main.bundle · 1 permutation · 1 distinct module ·")


def test_a_stage_that_writes_only_depth_and_no_empty_table(project, at_project):
    project.add("float PS() : SV_Depth { return 0.5; }")
    reader = at_project()
    assert "outputs: FragDepth" in reader.text()
    assert reader.count("table") == reader.click("Axis costs").count("table") == 0


def test_shared_sets_and_specialized_axes(at_samples):
    reader = at_samples("shader=bindless")
    assert "Set 0 shared set" in reader.text(".pipeline")
    assert "Frame" in reader.column(".pipeline", 1)
    reader.go("shader=lit&.EMISSIVE=1")
    assert "EMISSIVE specialized" in reader.text("#picker")
    assert [(row[0], row[-1]) for row in reader.rows(".pipeline")] == [("QUALITY", "HIGH"), ("EMISSIVE", "1")]


def test_hit_groups(project, at_project):
    need_plugin("dxc")
    project.settings |= {"compiler": "dxc", "vulkan": "1.2"}
    project.add(RAYS, **GROUPS)
    reader = at_project()
    assert ["foliage", "closesthit, anyhit"] in [row[2:4] for row in reader.rows(".pipeline")]
    assert "Record shader record" in reader.text("[data-stage=closesthit]")


def test_every_value_has_its_effect(project, at_project):
    source = "float4 PS(float4 x : X) : SV_Target { [unroll] for (int i = 0; i < N; i++) x = sin(x); return x; }"
    project.add(source, permutations={"N": list(range(12))})
    effects = at_project("shader=main&view=costs").rows("#effects")
    assert [(row[0], row[2]) for row in effects] == [(f"N={n}", f"+{n}") for n in range(1, 12)]


@pytest.mark.parametrize(
    ("permutations", "changes", "warning"),
    [
        ({"A": [0, 1], "B": [1]}, {"A": "pixel", "B": "(one value)"}, None),
        ({"A": [0, 1], "B": [1], "C": [0, 1]}, {"C": "nothing"}, "C changes nothing"),
        ([{"A": 0, "B": 1}, {"A": 1, "B": 2}], {"A": "pixel", "B": "pixel"}, "A varies only together with other axes"),
        ([{"A": 0, "B": 1}, {"A": 1, "B": 0}], {"A": "(unclear)"}, "A varies only together with other axes"),
    ],
)
def test_the_page_and_the_command_say_what_an_axis_changes(project, at_project, permutations, changes, warning):
    project.add("float4 PS() : SV_Target { return A + B; }", permutations=permutations)
    reader = at_project("shader=main&view=costs")
    assert changes.items() <= {row[0]: row[1] for row in reader.rows("#costs")}.items()
    for text in reader.text(), project.cli("inspect", "out", "main", "--costs").stdout:
        assert ("(one value)" in text) == ("B" in permutations)
        assert warning in text if warning else "changes nothing" not in text


def test_from_the_overview_to_the_costliest_permutation_on_a_gpu(project, at_project, radv):
    add_hungry(project, "WIDE", "DEEP", "HUGE")
    reader = at_project("", gpu=radv)
    assert "1 shader with spills" in reader.text(".totals") and "256" in reader.rows("#shaders")[0]
    assert radv.description in reader.text("footer")
    reader.click("main").click("Go to the costliest")
    assert reader.choices() == {"WIDE": "1", "DEEP": "1", "HUGE": "1"}
    assert "256 VGPRs" in reader.text("[data-stage]") and reader.count(".tile.bad") >= 2
    reader.click("Axis costs")
    assert reader.texts("#cliffs li") == ["WIDE=1 DEEP=1", "HUGE=1", "HUGE=1"]
    assert reader.click("WIDE=1 DEEP=1").choices() == {"WIDE": "1", "DEEP": "1", "HUGE": "0"}


def test_scratch_and_what_could_not_be_measured(project, at_project, radv):
    project.add(INDEXED, permutations={"LOCAL": [2, 256], "SHARED": [1, 32768]})
    project.settings["limits"] = {"maxComputeSharedMemorySize": 1 << 20}
    reader = at_project("", gpu=radv)
    assert "1 shader with scratch 1 shader not measured" in reader.text(".totals")
    assert reader.click("main").click("Go to the costliest").choices() == {"LOCAL": "256", "SHARED": "1"}
    assert "No GPU cost: it needs maxComputeSharedMemorySize" in reader.choose(SHARED=32768).text()


def test_the_declared_vertex_with_what_is_not_read(project, at_project):
    project.add("float4 VS(float3 normal : NORMAL, float4 position : POSITION) : SV_Position { return position; }")
    text = at_project().click("Locations and formats").text("[data-stage]")
    for fact in ("vertex stride: 28 bytes", "NORMAL0 (unused), POSITION0", "offset 0, unused", "offset 12, used"):
        assert fact in text


def test_the_register_map_of_long_arrays(project, at_project):
    project.add("""
        cbuffer Arrays { float Weights[16]; float After; float4 Grid[3][4]; };
        float4 PS(uint i : I) : SV_Target { return Weights[i] + After + Grid[i][i]; }""")
    reader = at_project().click("Arrays")
    assert reader.run("all('.registers [title]').map((each) => [each.className, each.title])") == [
        ["used", "Weights[0]: 4 bytes at 0"],
        ["padding", "padding: 12 bytes at 4"],
        ["repeated", "Weights[1] to Weights[14]: 224 bytes at 16"],
        ["used", "Weights[15]: 4 bytes at 240"],
        ["used", "After: 4 bytes at 244"],
        ["padding", "padding: 8 bytes at 248"],
        ["used", "Grid[0][0]: 16 bytes at 256"],
        ["used", "Grid[0][1] to Grid[2][2]: 160 bytes at 272"],
        ["used", "Grid[2][3]: 16 bytes at 432"],
    ]
    assert "each laid out like the first element" in reader.text(".legend")


@pytest.mark.parametrize("shader", ["traced_shadow", "wireframe"])
def test_a_stage_that_is_alone_in_its_row_fills_the_window(at_samples, shader):
    *_, last, whole = at_samples(f"shader={shader}").run(
        "[...all('[data-stage]'), ...all('#stages')].map((each) => each.offsetWidth)"
    )
    assert last == whole > 1100


def test_spirv_has_colours_and_line_numbers_which_a_diff_shares(at_samples, samples):
    reader = at_samples("shader=lit&pin=lit&.FOG=1&toggled=pixel+code")
    text = cooker.Bundle(samples)["lit"].permutation({"FOG": 1}).stage("pixel").disassemble()
    numbered = "all(arguments[0]).map((each) => [Number(each.dataset.line), each.textContent])"
    listing = dict(reader.run(numbered, "pre:not(.diff) .line"))
    assert listing == {at: line.strip() for at, line in enumerate(text.splitlines(), 1)}
    added = reader.run(numbered, "ins")
    assert added and all(line == f"+ {listing[at]}" for at, line in added)
    assert reader.run("getComputedStyle(all('.line')[0], '::before').content") != "none"
    colours = "arguments[0].map((selector) => getComputedStyle(all(selector)[0]).color)"
    assert len(set(reader.run(colours, ["pre", ".opcode", ".id", ".string", ".literal"]))) == 5


def test_a_mesh_pipeline(at_samples):
    reader = at_samples("shader=meshlets&pin=meshlets&.CULL=0")
    assert reader.texts("[data-stage] h2") == ["amplification ASMain", "mesh MSMain", "pixel PSMain"]
    for fact in ("workgroup size:", "output vertices:", "output primitives:", "meshShader"):
        assert fact in reader.text("[data-stage=mesh]")
    assert reader.count("[data-stage=amplification] del") > 0
    assert "OpSetMeshOutputsEXT" in reader.click("SPIR-V", "[data-stage=mesh]").lines(".opcode")


def test_a_root_signature(project, at_project):
    project.add(SIGNED, layout="root_signature")
    reader = at_project().click("Set 0").click("Set 1")
    rows = reader.rows(".pipeline")
    assert [row[1:3] for row in rows[-3:]] == [["constants", "b0"], ["table", ""], ["descriptor", "u0"]]
    assert "push constants: 16 bytes" in reader.text(".pipeline")
    assert ["Color", "root parameter 1"] in [[row[1], row[-1]] for row in rows]
    assert reader.press("/Tint\n").texts("mark") == ["Tint"]
