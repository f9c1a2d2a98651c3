"""Declarations that meet on one register, binding, id or word, and offsets that the source gives."""

import pytest

import cooker
from support.gpu import FULL_SCREEN, NEAREST, Texels, floats, unpack
from support.project import by_name
from support.tools import need_plugin

COMPUTE = (
    "RWStructuredBuffer<float> Out : register(u0); {} [numthreads(1, 1, 1)] void CS(uint i : SV_GroupIndex) {{ {} }}"
)


def pipeline(project):
    return cooker.Bundle(project.bundle, in_memory=True)["main"].permutation().pipeline


@pytest.mark.parametrize(
    ("members", "offsets"),
    [
        ("float a; [[vk::offset(16)]] float b; float c;", [0, 16, 20]),
        ("[[vk::offset(32)]] float a; float b; [[vk::offset(0)]] float c;", [32, 36, 0]),
    ],
)
def test_vk_offset_moves_only_what_follows_it(project, members, offsets):
    declarations = f"struct S {{ {members} }}; StructuredBuffer<S> In;"
    header = project.header(COMPUTE.format(declarations, "Out[0] = In[0].a + In[0].b + In[0].c;"))
    assert [each.offset for each in by_name(header.descriptors)["In"].members] == offsets


@pytest.mark.parametrize("optimize", ["performance", "size", "none"])
def test_an_unused_member_keeps_its_place(project, any_compiler, optimize):
    header = project.header("cbuffer C { float4 a, b; }; float4 PS() : SV_Target { return b; }", optimize=optimize)
    assert [(each.name, each.offset) for each in header.descriptors[0].members] == [("a", 0), ("b", 16)]


def test_dxc_packs_push_constants_like_a_storage_buffer(project):
    declarations = (
        "struct P { float x, y; }; struct B { float w[2]; P p; float last; }; [[vk::push_constant]] B Pushed;"
    )
    header = project.header(COMPUTE.format(declarations, "Out[0] = Pushed.w[i] + Pushed.last;"), packing="dxc")
    assert [each.offset for each in header.push_constants.members] == [0, 8, 16]


@pytest.mark.parametrize(
    "members",
    [
        "static const int N = 2; float4 skipped[N]; float read;",
        "float4 skipped[2]; static const float scale = 1; float read; static float twice = read * scale;",
        "static const float table[] = {1, 2}; float4 skipped[2]; float read;",
        "enum E { P, Q, R }; typedef uint U; static const U N = R; float4 skipped[N]; float read;",
        "float4 skipped[2]; float read; float Get() { return read; } static float twice = Get();",
    ],
)
@pytest.mark.parametrize("compiler", ["glslang", "dxc"])
def test_a_static_in_a_cbuffer_takes_no_place(project, gpu, compiler, members):
    need_plugin(compiler)
    project.stages(COMPUTE.format(f"cbuffer C : register(b0) {{ {members} }};", "Out[0] = read;"), compiler=compiler)
    assert unpack("f", gpu.dispatch(project.bundle, {"b0": floats(*range(12)), "u0": bytes(4)})["u0"]) == [8]


def test_two_constants_with_one_id(project, gpu):
    declarations = "[[vk::constant_id(70000)]] const int A = 1; [[vk::constant_id(70000)]] const {} B = 2;"
    header = project.header(COMPUTE.format(declarations.format("int"), "Out[0] = A * 10 + B;"))
    assert [(each.name, each.id) for each in header.specialization_constants] == [("A", 70000), ("B", 70000)]
    assert unpack("f", gpu.dispatch(project.bundle, {"u0": bytes(4)})["u0"]) == [12]
    assert "differ in size" in project.error(COMPUTE.format(declarations.format("double"), "Out[0] = A + B;")).message


def test_a_space_may_have_ten_digits(project, any_compiler):
    source = COMPUTE.format("RWByteAddressBuffer Magic : register(u0, space2147420894);", "Out[0] = Magic.Load(0);")
    assert by_name(project.header(source).descriptors)["Magic"].space == 2147420894


def test_a_space_or_a_binding_past_32_bits_is_an_error(project):
    source = COMPUTE.format("Buffer<float> In : register({});", "Out[0] = In[0];")
    assert "up to 4294967295" in project.error(source.replace("{}", "t0, space4294967296")).message
    assert "more than 32 bits" in project.error(source.replace("{}", "t4294967295"), layout="per_space").message


def test_two_stages_read_different_bit_fields_of_push_constants(project):
    stages = project.stages("""
        struct Draw { uint mesh : 20; uint flags : 12; }; [[vk::push_constant]] Draw draw;
        float4 VS() : SV_Position { return draw.mesh; } float4 PS() : SV_Target { return draw.flags; }""")
    assert {stage.header.push_constants.size for stage in stages.values()} == {4}


def two_files(project, vertex, pixel):
    project.write("v.hlsl", f"{vertex} float4 VS(float4 p : POSITION) : SV_Position {{ return p * Read(); }}")
    project.write("p.hlsl", f"{pixel} float4 PS() : SV_Target {{ return Read() + 1; }}")
    stages = {"vertex": {"source": "v.hlsl", "entry": "VS"}, "pixel": {"source": "p.hlsl", "entry": "PS"}}
    project.manifest(main={"stages": stages})
    project.settings["layout"] = "per_space"


@pytest.mark.parametrize(
    ("declaration", "register"),
    [
        ("StructuredBuffer<float> NAME : register(t0); float Read() { return NAME[0]; }", "t0"),
        ("cbuffer NAME : register(b0) { float NAME_x; }; float Read() { return NAME_x; }", "b0"),
    ],
)
def test_two_stages_give_one_register_two_names(project, gpu, declaration, register):
    two_files(project, declaration.replace("NAME", "One"), declaration.replace("NAME", "Other"))
    project.cook()
    assert gpu.draw(project.bundle, {"POSITION0": FULL_SCREEN}, {register: floats(2, 0, 0, 0)})[0][0][0] == (3,) * 4


def test_but_not_two_layouts(project):
    declaration = "cbuffer {} : register(b0) {{ {} x; }}; float Read() {{ return x; }}"
    two_files(project, declaration.format("One", "float"), declaration.format("Other", "int"))
    assert "is 'One' in the vertex stage" in project.error().message


def test_an_array_of_textures_on_one_binding_with_a_single_sampler(project, modern_gpu):
    declarations = "Texture2D<float> Maps[2] : register(t1); SamplerState S : register(s1);"
    source = COMPUTE.format(declarations, "Out[0] = Maps[i + 1].SampleLevel(S, 0, 0);")
    maps = by_name(project.header(source, layout="per_space", shifts={"t": 0, "s": 0}).descriptors)["Maps"]
    assert (maps.descriptor_type, maps.count, maps.sampler) == ("combined_image_sampler", 2, "S")
    bind = {f"Maps[{at}]": Texels(floats(at + 4), 1, 1, "R32_SFLOAT") for at in range(2)}
    assert unpack("f", modern_gpu.dispatch(project.bundle, bind | {"S": NEAREST, "u0": bytes(4)})["u0"]) == [5]


def test_a_non_uniform_index_into_a_mutable_heap_requires_each_types_feature(project):
    heaps = {"resources": {"set": 1, "binding": 0, "types": ["sampled_image", "storage_buffer"]}}
    code = "ByteAddressBuffer b = ResourceDescriptorHeap[{}]; Out[0] = b.Load(0);"
    for index, is_required in (("i", False), ("NonUniformResourceIndex(i)", True)):
        project.stages(COMPUTE.format("", code.format(index)), heaps=heaps)
        assert ("shaderSampledImageArrayNonUniformIndexing" in pipeline(project).requires) == is_required


def test_update_after_bind_exempts_its_whole_set_from_the_ordinary_limits(project):
    declarations = "Buffer<float> Many[100] : register(t0, space{}); Buffer<float> Rest[] : register(t100, space1);"
    for space, is_exempt in ((1, True), (0, False)):
        project.add(COMPUTE.format(declarations.format(space), "Out[0] = Many[i][0] + Rest[i][0];"))
        assert (project.cook(layout="per_space", bindless=["update_after_bind"]).diagnostics == []) == is_exempt


@pytest.mark.parametrize("vulkan", ["1.1", "1.2"])
def test_16_bits_in_both_kinds_of_buffer_require_both_features(project, vulkan):
    need_plugin("dxc")
    source = COMPUTE.format("cbuffer C { half scale; }; RWStructuredBuffer<half> Halves;", "Halves[i] = scale;")
    header = project.header(source, compiler="dxc-16bit", vulkan=vulkan)
    assert {"storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess"} <= set(header.requires)
