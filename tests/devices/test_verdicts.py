"""A cook fails on what a device lacks, and says where and for which permutations."""

import pytest

import cooker
from support.profiles import block, profile, subgroups, write_profile, write_profiles
from support.project import place
from support.watching import watching

PRECISE = """\
RWStructuredBuffer<float> Out;
[numthreads(1, 1, 1)] void CS()
{
#if PRECISE && LEVEL > 0
    double wide = Out[0];
    Out[1] = wide * wide * wide;
#endif
    Out[2] = LEVEL;
}
"""
AXES = {"PRECISE": [0, 1], "LEVEL": [0, 1, 2]}


def compute(declarations, code, threads="1, 1, 1", attributes=""):
    """The declarations are on line 2, the attributes on line 3, and the code on line 6."""
    return (
        f"RWStructuredBuffer<float> Out;\n{declarations}\n{attributes} [numthreads({threads})]\n"
        f" void CS(uint i : SV_GroupIndex) {{\nOut[9] = i;\n{code}\n}}"
    )


def errors(project, **settings):
    return [each for each in project.attempt(**settings).diagnostics if each.severity == "error"]


def test_the_error_names_the_device_the_permutations_and_the_line(project, any_compiler):
    project.add(PRECISE, permutations=AXES)
    [error] = errors(
        project, devices=[write_profile(project), write_profile(project, "pc.json", features=["shaderFloat64"])]
    )
    assert error.message == "the compute stage needs the feature shaderFloat64, which VP_TEST_phone (phone.json) lacks"
    assert error.conditions == ("main (CS) in 2 of 6 permutations: PRECISE=1, LEVEL=1|2",)
    assert place(error) == ("main.hlsl", 5)
    assert not project.bundle.exists()


FORMAT = '[[vk::image_format("{}")]] '
STORED = {"VkFormatProperties": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT"]}}
IN_BUFFERS = ["VK_FORMAT_FEATURE_STORAGE_TEXEL_BUFFER_BIT", "VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT"]
SIZES = {"minSubgroupSize": 16, "maxSubgroupSize": 64, "requiredSubgroupSizeStages": ["VK_SHADER_STAGE_COMPUTE_BIT"]}
WAVES = "float4 PS(float4 c : C) : SV_Target {\nc += WaveIsFirstLane();\nreturn WaveActiveSum(c); }"
QUADS = "float4 VS(float4 c : C) : SV_Position {\nreturn QuadReadAcrossX(c); }"


def sizes(**changes):
    return {"features": ["subgroupSizeControl"], "properties": {"VkPhysicalDeviceVulkan13Properties": SIZES | changes}}


# Each has a source, the words and the line of its only error, a profile that lacks the need, and one that has it.
CASES = {
    "extension": (
        "float4 PS(\nout uint s : SV_StencilRef) : SV_Target { s = 1; return 1; }",
        *("the extension VK_EXT_shader_stencil_export", 2, {}, {"extensions": ["VK_EXT_shader_stencil_export"]}),
    ),
    "subgroup operation": (
        *(WAVES, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT, which VP_TEST_phone (phone.json) lacks", 3),
        {"properties": subgroups("FRAGMENT_BIT", "BASIC VOTE")},
        {"properties": subgroups("FRAGMENT_BIT", "BASIC ARITHMETIC")},
    ),
    "subgroup stage": (
        *("float4 PS() : SV_Target {\nreturn WaveIsFirstLane(); }", "lacks in that stage", 2, {}),
        {
            "properties": {
                "VkPhysicalDeviceVulkan11Properties": {"subgroupSupportedStages": ["VK_SHADER_STAGE_FRAGMENT_BIT"]}
            }
        },
    ),
    "quads in all stages": (
        *(QUADS, "VK_SUBGROUP_FEATURE_QUAD_BIT", 2, {"properties": subgroups("VERTEX_BIT", "BASIC QUAD")}),
        {"properties": subgroups("VERTEX_BIT", "BASIC QUAD", quadOperationsInAllStages=True)},
    ),
    "subgroup size": (
        *(compute("", "", "64, 1, 1", "[WaveSize(16)]"), "requiredSubgroupSize of 16", 3),
        *(sizes(minSubgroupSize=32), sizes()),
    ),
    "subgroups in a workgroup": (
        *(compute("", "", "64, 1, 1", "[WaveSize(16)]"), "maxComputeWorkgroupSubgroups to be 4", 3),
        *(sizes(maxComputeWorkgroupSubgroups=3), sizes(maxComputeWorkgroupSubgroups=4)),
    ),
    "storage image": (
        compute(FORMAT.format("rg16f") + "RWTexture2D<float2> T;", "T[i.xx] = 1;"),
        *("R16G16_SFLOAT as a storage image", 2, {}, {"formats": {"VK_FORMAT_R16G16_SFLOAT": STORED}}),
    ),
    "texel buffer": (
        *(compute(FORMAT.format("r8") + "RWBuffer<float> T;", "T[i] = 1;"), "R8_UNORM as a storage texel buffer", 2),
        {"formats": {"VK_FORMAT_R8_UNORM": STORED}},
        {"formats": {"VK_FORMAT_R8_UNORM": {"VkFormatProperties": {"bufferFeatures": IN_BUFFERS}}}},
    ),
    "texel atomics": (
        compute(
            FORMAT.format("r32ui") + "RWTexture2D<uint> Plain;\nRWTexture2D<uint> T;",
            "InterlockedAdd(T[i.xx], Plain[i.xx]);",
        ),
        *("R32_UINT as a storage image with atomics", 3),
        {"formats": {"VK_FORMAT_R32_UINT": STORED}, "properties": {"VkPhysicalDeviceProperties": {"apiVersion": 1}}},
        {},
    ),
    "vertex format": (
        "float4 VS(float4 p : P,\nfloat16_t3 n : N, float16_t3 unused : U) : SV_Position { return p * (float)n.x; }",
        *("R16G16B16_SFLOAT as a vertex attribute", 2, {"features": ["shaderFloat16"]}),
        {
            "features": ["shaderFloat16"],
            "formats": {"VK_FORMAT_R16G16B16_SFLOAT": {"VkFormatProperties": {"bufferFeatures": IN_BUFFERS}}},
        },
    ),
    "read without a format": (
        *(
            compute("RWTexture2D<float4> Written;\nRWTexture2D<float4> Read;", "Written[i.xx] = Read[i.xx];"),
            "ReadWithoutFormat",
            3,
        ),
        *({"features": ["shaderStorageImageWriteWithoutFormat"]}, {"vulkan": "1.3"}),
    ),
    "wide atomics": (
        compute(
            "RWStructuredBuffer<uint> A; RWStructuredBuffer<uint64_t> B;",
            "InterlockedAdd(A[0], i);\nInterlockedAdd(B[0], i);",
        ),
        *("shaderBufferInt64Atomics", 7, {"features": ["shaderInt64"]}),
        {"features": ["shaderInt64"], "extensions": ["VK_KHR_shader_atomic_int64"]},
    ),
    "computed index": (
        *(
            compute("Texture2D Fixed[2];\nTexture2D Any[2];", "Out[0] = Fixed[1].Load(0).x + Any[i].Load(0).x;"),
            "DynamicIndexing",
            3,
        ),
        *({}, {"features": ["shaderSampledImageArrayDynamicIndexing"]}),
    ),
    "scalar layout": (
        compute("cbuffer C { float a; float3 b;\nfloat c[2];\nfloat d; };", "Out[0] = d;"),
        *("scalarBlockLayout", 4, {}, {"extensions": ["VK_EXT_scalar_block_layout"]}),
    ),
    "tight stride": (
        compute("StructuredBuffer<float4> Wide;\nStructuredBuffer<float3> Tight;", "Out[0] = Wide[i].x + Tight[i].x;"),
        *("scalarBlockLayout", 3, {}, {"vulkan": "1.4"}),
    ),
    "threads": (
        *(
            compute("", "", "16, 16, 1"),
            "maxComputeWorkGroupInvocations to be 256, and VP_TEST_phone (phone.json) allows only 128",
            3,
        ),
        *({}, {"limits": {"maxComputeWorkGroupInvocations": 256}}),
    ),
    "a limit below the guarantee": (
        compute("groupshared float Tile[100];", "Tile[i] = Out[0]; Out[1] = Tile[Out[2]];"),
        *("maxComputeSharedMemorySize to be 400", 2, {"limits": {"maxComputeSharedMemorySize": 399}}, {}),
    ),
    "cbuffer": (
        compute("cbuffer Bones { float4 bones[2000]; };", "Out[0] = bones[i].x;"),
        *("maxUniformBufferRange to be 32000", 2, {"vulkan": "1.3"}, {"vulkan": "1.4"}),
    ),
    "push constants": (
        compute("struct P { float4 v[9]; }; [[vk::push_constant]] P Draw;", "Out[0] = Draw.v[8].x;"),
        *("maxPushConstantsSize to be 144", 2, {}, {"limits": {"maxPushConstantsSize": 144}}),
    ),
    "descriptors": (
        compute("Texture2D T[60];", "Out[0] = T[59].Load(0).x;"),
        *("maxPerStageDescriptorSampledImages to be 60", 4, {}, {"limits": {"maxPerStageDescriptorSampledImages": 60}}),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_kind_of_need(project, case):
    source, words, line, lacking, having = CASES[case]
    project.add(source)
    project.settings |= {"native_16bit": True, "warnings_as_errors": True}
    [error] = errors(project, devices=write_profile(project, **lacking))
    assert words in error.message and place(error) == ("main.hlsl", line)
    result = project.cook(devices=write_profile(project, **having))
    assert (result.diagnostics, result.compiled, result.optimized) == ([], 0, 0)


def test_a_version_is_reported_once_at_the_config(project):
    project.write("main.hlsl", "[numthreads(1, 1, 1)] void CS() {}")
    shader = {"source": "main.hlsl", "stages": {"compute": "CS"}}
    project.manifest(a=shader, b=shader, own=shader | {"vulkan": "1.3"}, old=shader | {"vulkan": "1.1"})
    shared, own = errors(project, devices=write_profile(project), vulkan="1.2")
    assert place(shared) == ("cooker.yaml", 3) and shared.conditions == ("a (CS)", "b (CS)")
    assert "Vulkan 1.2, and VP_TEST_phone (phone.json) has only 1.1: set 'vulkan: 1.1'" in shared.message
    assert place(own)[0] == "main.yaml" and own.conditions == ("own (CS)",)


def test_a_layout_has_needs_of_its_own(project):
    project.add(compute("", "Texture2D t = ResourceDescriptorHeap[0]; Out[0] = t.Load(0).x;"))
    project.settings |= {
        "heaps": {"resources": {"set": 1, "binding": 0, "count": 1000}},
        "bindless": ["partially_bound"],
    }
    indexing = {"vulkan": "1.2", "features": ["descriptorIndexing", "mutableDescriptorType"]}
    messages = " ".join(each.message for each in errors(project, devices=write_profile(project, vulkan="1.2")))
    assert "layout needs the feature mutableDescriptorType" in messages
    messages = " ".join(each.message for each in errors(project, devices=write_profile(project, **indexing)))
    assert "maxPerStageDescriptorSampledImages to be 1000" in messages and "feature" not in messages

    project.settings["heaps"]["resources"]["types"] = ["sampled_image"]
    project.settings["bindless"] = ["update_after_bind"]
    project.cook(devices=write_profile(project, **indexing))
    few = {"VkPhysicalDeviceVulkan12Properties": {"maxPerStageDescriptorUpdateAfterBindSampledImages": 999}}
    [error] = errors(project, devices=write_profile(project, properties=few, **indexing))
    assert "maxPerStageDescriptorUpdateAfterBindSampledImages to be 1000" in error.message


def test_shared_sets_keep_the_range_of_push_constants_that_the_config_gives(project):
    project.write("frame.hlsli", "SamplerState Linear;")
    project.add(compute("", ""))
    project.settings |= {"layout": "per_space", "shared_sets": {1: "src/frame.hlsli"}}
    project.cook()
    assert not project.cook(devices=write_profile(project, limits={"maxPushConstantsSize": 256})).written
    [error] = errors(project, devices=write_profile(project), limits={"maxPushConstantsSize": 256})
    assert "layout needs maxPushConstantsSize to be 256" in error.message


def test_a_static_sampler_is_reported_at_its_root_signature(project):
    signature = "DescriptorTable(UAV(u0)), StaticSampler(s0, mipLODBias=-2.5)"
    project.add(compute("", "", attributes=f'[RootSignature("{signature}")]'))
    project.settings["layout"] = "root_signature"
    bias, anisotropy = sorted(errors(project, devices=write_profile(project)), key=lambda each: each.message)
    assert "maxSamplerLodBias to be 2.5" in bias.message and "samplerAnisotropy" in anisotropy.message
    assert place(bias) == place(anisotropy) == ("main.hlsl", 3)
    project.cook(devices=write_profile(project, vulkan="1.4"))


def test_the_configs_limits_do_not_overrule_a_device(project):
    project.add(compute("", "", "16, N, 1"), permutations={"N": [8, 16, 32]})
    [error] = errors(project, devices=write_profile(project), limits={"maxComputeWorkGroupInvocations": 1024})
    assert "to be 512" in error.message and len(error.conditions) == 2
    roomy = write_profile(project, limits={"maxComputeWorkGroupInvocations": 1024})
    [warning] = project.cook(devices=roomy, limits={"maxComputeWorkGroupInvocations": 256}).diagnostics
    assert "the config's 'limits' allow only 256" in warning.message


def test_one_message_names_all_devices_that_lack_a_need(project):
    project.add(PRECISE, permutations=AXES)
    profiles = {f"VP_{number}": profile("1.1", "none") for number in range(7)}
    [error] = errors(project, devices=write_profiles(project, "all.json", {"none": {}}, profiles))
    assert error.message.endswith("VP_2 (all.json), VP_3 (all.json) and 3 more devices lack")


def test_a_bundle_that_is_up_to_date_is_judged_anew(project):
    project.add(PRECISE, permutations=AXES)
    project.cli("cook")
    good = project.bundle.read_bytes()
    base = {"VP_base": profile("1.1", "b")}
    write_profiles(project, "base.json", {"b": block(features=["shaderFloat64"])}, base)
    project.settings["devices"] = write_profiles(
        project, "top.json", {}, {"VP_top": profile("1.1", requires=["VP_base"])}
    )
    for _ in range(2):  # the second cook answers from a receipt
        result = project.json("cook", "--depfile", "deps.d")
        assert (result["compiled"], result["written"]) == (0, [])
    assert all(name in (project.root / "deps.d").read_text() for name in ("base.json", "top.json"))

    write_profiles(project, "base.json", {"b": block()}, base)
    for _ in range(2):
        result = project.json("cook", "--depfile", "deps.d", ok=1)
        assert result["compiled"] == 0 and "shaderFloat64" in result["diagnostics"][0]["message"]
    assert project.bundle.read_bytes() == good


def test_the_watcher_follows_a_profile(project):
    project.add(PRECISE, permutations=AXES)
    project.settings["devices"] = write_profile(project, features=["shaderFloat64"])
    with watching(project) as watcher:
        watcher.event(ok=True)
        write_profile(project)
        watcher.event(ok=False)
        write_profile(project, features=["shaderFloat64"])
        assert watcher.event(ok=True)["compiled"] == 0


def test_source_from_memory_is_judged(project):
    with cooker.Cooker(project.config(devices=write_profile(project))) as editor:
        made = editor.cook_source(PRECISE, stages={"compute": "CS"}, permutations=AXES)
    assert not made.ok and "shaderFloat64" in made.diagnostics[0].message
    assert project.root / "phone.json" in made.inputs


def test_no_output_replaces_a_profile(project):
    project.add_small().settings["devices"] = write_profile(project)
    project.cook()
    assert "overwrite" in project.cli("extract", "out", "main", "--stage", "pixel", "-o", "phone.json", ok=2).stderr
