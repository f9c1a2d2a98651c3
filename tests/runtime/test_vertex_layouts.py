"""One interleaved buffer serves every permutation that declares its vertex, whatever each of them reads."""

import struct

import pytest

import cooker
from cooker.analysis.layouts import layout_differences
from support.gpu import FULL_SCREEN, floats
from support.plugin import install_plugin
from support.project import REPOSITORY
from support.tools import need, need_plugin, run

STORED = REPOSITORY / "tests/bundle/stored"
MESH = "float3 position : POSITION; float3 normal : NORMAL; float2 uv : TEXCOORD0; float4 color : COLOR;"
MESH_READS = {"0": (0, 0, 0, 0), "v.normal.xyzz": (1, 2, 3, 3), "v.uv.xyxy": (4, 5, 4, 5), "v.color": (6, 7, 8, 9)}
MESH_DATA = floats(*range(1, 10))


def add(project, members, reads, before="", **keys):
    """Permutation n shows the nth expression of `reads`. The vertex's first member is its position."""
    choices = "".join(f"#if READ == {number}\nshown = {text};\n#endif\n" for number, text in enumerate(reads))
    source = f"""{before}
        struct Vertex {{ {members} }};
        float4 VS(Vertex v, out nointerpolation float4 shown : SHOWN) : SV_Position
        {{\n{choices} return float4(v.position, 1); }}
        float4 PS(nointerpolation float4 shown : SHOWN) : SV_Target {{ return shown; }}"""
    project.add(source, permutations={"READ": list(range(len(reads)))}, **keys)


def buffer_of(data):
    return b"".join(floats(*corner[:3]) + data for corner in FULL_SCREEN)


def vertex_headers(project):
    return [each.stages["vertex"].header for each in cooker.Bundle(project.bundle, in_memory=True)["main"]]


def check(project, gpu, reads, data, **settings):
    """Draws each permutation from a buffer that has `data` after each position. Returns their common attributes."""
    project.cook(**settings)
    headers = vertex_headers(project)
    for header in headers:
        assert header.vertex_stride == 12 + len(data)
        used = sorted((each.location, each.semantic) for each in header.vertex_attributes if each.used)
        assert used == [(each.location, each.semantic) for each in header.inputs]
    [layout] = {tuple((each.semantic, each.location, each.format) for each in at.vertex_attributes) for at in headers}
    if gpu:
        pixels = [gpu.draw_interleaved(project.bundle, buffer_of(data), {"READ": at}) for at in range(len(reads))]
        assert pixels == list(reads.values())
    return layout


@pytest.mark.parametrize("optimize", ["performance", "none"])
def test_permutations_that_read_different_inputs(project, gpu, any_compiler, optimize):
    add(project, MESH, MESH_READS)
    check(project, gpu, MESH_READS, MESH_DATA, optimize=optimize)
    header = vertex_headers(project)[2]
    assert [(each.semantic, each.offset, each.used) for each in header.vertex_attributes] == [
        ("POSITION0", 0, True),
        ("NORMAL0", 12, False),
        ("TEXCOORD0", 24, True),
        ("COLOR0", 32, False),
    ]


def test_matrices_and_arrays(project, modern_gpu, any_compiler):
    members = """float3 position : POSITION; float2x3 columns : COLUMNS; row_major float2x3 rows : ROWS;
        float2 pairs[3] : TEXCOORD1; float last : LAST;"""
    reads = {
        "v.last": (19, 19, 19, 19),
        "v.columns[1].xyzz": (2, 4, 6, 6),
        "v.rows[1].xyzz": (10, 11, 12, 12),
        "v.pairs[2].xyxy": (17, 18, 17, 18),
    }
    add(project, members, reads)
    layout = check(project, modern_gpu, reads, floats(*range(1, 20)))
    assert [semantic for semantic, _, _ in layout[3:9]] == [
        "COLUMNS2",
        "ROWS0",
        "ROWS1",
        "TEXCOORD1",
        "TEXCOORD2",
        "TEXCOORD3",
    ]


@pytest.mark.parametrize("order", ["column_major", "row_major"])
@pytest.mark.parametrize(("type", "part"), [("float1x3", "[0][1]"), ("float3x1", "[1][0]")])
@pytest.mark.parametrize("compiler", ["glslang", "dxc"])  # Slang refuses them
def test_a_matrix_with_one_row_or_column(project, gpu, compiler, order, type, part):
    need_plugin(compiler)
    reads = {"v.last": (4, 4, 4, 4), f"v.m{part}": (2, 2, 2, 2)}
    add(project, f"float3 position : POSITION; {order} {type} m : M; float last : LAST;", reads)
    check(project, gpu, reads, floats(1, 2, 3, 4), compiler=compiler)


@pytest.mark.parametrize("compiler", ["glslang", "slang"])  # DXC refuses it
def test_an_array_of_structs(project, gpu, compiler):
    need_plugin(compiler)
    reads = {"v.bones[0].weight": (3, 3, 3, 3), "v.bones[1].at.xyxy": (4, 5, 4, 5)}
    add(project, "float3 position : P; Bone bones[2];", reads, "struct Bone { float2 at : AT; float weight : W; };")
    check(project, gpu, reads, floats(*range(1, 7)), compiler=compiler)


def test_a_nested_struct_from_a_template(project, gpu, any_compiler):
    before = "template <typename T> struct Pair { T a : A; T b : B; };"
    if any_compiler == "slang":
        before = "struct Two { float2 a : A; float2 b : B; };"
    else:
        before += "typedef Pair<float2> Two;"
        project.settings["hlsl_version"] = 2021
    reads = {"v.last": (5, 5, 5, 5), "v.two.b.xyxy": (3, 4, 3, 4)}
    add(project, "float3 position : POSITION; Two two; float last : LAST;", reads, before)
    check(project, gpu, reads, floats(*range(1, 6)))


def test_system_values_take_no_room(project, gpu, any_compiler):
    members = """float3 position : POSITION; uint id : SV_VertexID; bool flag : FLAG; uint instance : SV_InstanceID;
        int2 cell : CELL;"""
    reads = {"v.id + v.instance + 7": (7, 7, 7, 7), "v.flag ? 1 : 2": (1, 1, 1, 1), "v.cell.xyxy": (-3, 4, -3, 4)}
    add(project, members, reads)
    check(project, gpu, reads, struct.pack("<3i", 1, -3, 4), draw_ids="vulkan")


def test_16_bit_attributes_take_16_bits(project, modern_gpu, any_compiler):
    members = "float3 position : POSITION; half4 tint : TINT; int16_t code : CODE; min16uint2 cell : CELL;"
    reads = {"v.tint": (0.5, 1, 2, -3), "v.code": (-7, -7, -7, -7), "v.cell.xyxy": (8, 60000, 8, 60000)}
    add(project, members, reads)
    data = struct.pack("<4ehxx2H", 0.5, 1, 2, -3, -7, 8, 60000)
    driver = modern_gpu if any_compiler == "glslang" else None  # lavapipe lacks the 16-bit inputs of DXC and Slang
    layout = check(project, driver, reads, data, native_16bit=True, vulkan="1.2")
    assert [format for _, _, format in layout[1:]] == ["R16G16B16A16_SFLOAT", "R16_SINT", "R16G16_UINT"]


def test_without_native_16bit_a_half_takes_32_bits(project, gpu, any_compiler):
    reads = {"v.tint.xyxy": (1, 2, 1, 2), "v.fade": (3, 3, 3, 3)}
    add(project, "float3 position : POSITION; half2 tint : TINT; min16float fade : FADE;", reads)
    check(project, gpu, reads, floats(1, 2, 3))


def test_given_locations_leave_the_offsets_in_declared_order(project, gpu, any_compiler):
    members = zip((5, 0, 9, 2), MESH.split(";"), strict=False)
    add(project, "".join(f"[[vk::location({at})]] {member};" for at, member in members), MESH_READS)
    assert [location for _, location, _ in check(project, gpu, MESH_READS, MESH_DATA)] == [5, 0, 9, 2]


def test_remapped_locations_are_the_same_in_every_permutation(project, gpu, any_compiler):
    add(project, MESH, MESH_READS)
    layout = check(project, gpu, MESH_READS, MESH_DATA, remap={"vertex_inputs": {"COLOR": 0, "NORMAL": 7}})
    assert [location for _, location, _ in layout] == [1, 7, 2, 0]
    error = project.error(remap={"vertex_inputs": {"COLOR": 3, "NORMAL": 3}})
    assert "NORMAL0 and COLOR0 both have location 3" in error.message


@pytest.mark.parametrize("compiler", ["dxc", "slang"])  # the default compiler refuses them
def test_a_double4_takes_two_locations(project, compiler):
    need_plugin(compiler)
    add(project, "float3 position : POSITION; double4 far : FAR; float last : LAST;", ["v.last", "v.far.w + v.last"])
    project.cook(compiler=compiler)
    for header in vertex_headers(project):
        places = [(each.location, each.offset) for each in header.vertex_attributes]
        assert (places, header.vertex_stride) == ([(0, 0), (1, 16), (2, 32), (3, 48)], 56)
        assert header.inputs[-1].location == 3


def test_ready_made_spirv_keeps_the_inputs_that_it_declares(project, gpu):
    glsl = """#version 450
        layout(location = 5) in vec2 last;
        layout(location = 0) in vec3 position;
        layout(location = 1) in mat2 unread;
        layout(location = 4, component = 2) in float third;
        layout(location = 4) in float first;
        layout(location = 0) flat out vec4 shown;
        void main() { shown = vec4(last, first, third); gl_Position = vec4(position, 1); }"""
    run(need("glslc"), project.write("mesh.vert", glsl), "-o", project.src / "mesh.spv")
    pixel = "float4 PS([[vk::location(0)]] nointerpolation float4 shown : SHOWN) : SV_Target { return shown; }"
    project.add(pixel, stages={"vertex": {"source": "mesh.spv", "entry": "main"}, "pixel": "PS"})
    header = project.stages()["vertex"].header
    places = [(each.location, each.offset, each.used) for each in header.vertex_attributes]
    assert places == [(0, 0, True), (1, 12, False), (2, 20, False), (4, 28, True), (5, 40, True)]
    assert gpu.draw_interleaved(project.bundle, buffer_of(MESH_DATA)) == (8, 9, 5, 7)


WITHOUT_FACTS = """
from msgspec.structs import replace
from cooker_glslang import Glslang

class Silent(Glslang):
    has_our_front_end = False

    def compile(self, unit):
        compiled = super().compile(unit)
        return replace(compiled, facts=replace(compiled.facts, vertex=()))
"""


def test_a_compiler_that_does_not_describe_the_vertex(project, tmp_path):
    add(project, MESH, MESH_READS, compiler="silent")
    project.cli("cook", env=install_plugin(tmp_path / "site", WITHOUT_FACTS, compilers={"silent": "Silent"}))
    assert [header.vertex_stride for header in vertex_headers(project)] == [48] * 4


def test_a_bundle_of_an_earlier_release_has_its_inputs_for_a_vertex(project, gpu):
    old = cooker.Bundle(STORED / "v1-fast.bundle", in_memory=True)["main"].permutation().stages["vertex"].header
    assert not old.vertex_attributes
    assert layout_differences({"vertex": old}, {"vertex": project.add_small().stages()["vertex"].header}) == []
    picture = gpu.draw(STORED / "v1-fast.bundle", {"POSITION0": FULL_SCREEN}, {"b0": bytes(16)}, size=1)
    assert picture == [[[(0.25, 0.5, 0.75, 1)]]]


def test_inspect_shows_the_vertex_and_diff_a_change_to_an_unread_attribute(project):
    add(project, MESH, ["v.color"])
    project.cook(out="old")
    lines = [" ".join(line.split()) for line in project.cli("inspect", "old", "main", "--one").stdout.splitlines()]
    assert {"in 1 NORMAL0 R32G32B32_SFLOAT 12 unused", "vertex stride: 48 bytes"} <= set(lines)

    project.edit("main.hlsl", "float2 uv", "float4 uv")
    project.cook(out="new")
    shown = project.cli("diff", "old", "new", "--fail-on", "layout", ok=1).stdout
    assert "input COLOR0: offset 32 -> 40" in shown and "stride 48 -> 56" in shown
