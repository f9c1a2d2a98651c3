"""What a profile guarantees, and the errors for a file that is no profile."""

import json
import random

import pytest

import cooker
from cooker.project.discovery import read_project
from support.profiles import block, profile, subgroups, write_profile, write_profiles
from support.project import place

HALVES = {"shaderFloat16": True}


def devices(project, *entries):
    return read_project(project.config(devices=list(entries))).devices


def device(project, **parts):
    [only] = devices(project, write_profile(project, **parts))
    return only


def refusal(project, *entries):
    with pytest.raises(cooker.ProjectError) as caught:
        devices(project, *entries)
    return caught.value.diagnostic


@pytest.mark.parametrize("structure", ["Vulkan12Features", "ShaderFloat16Int8Features", "Float16Int8FeaturesKHR"])
def test_a_feature_counts_in_any_of_its_structures(project, structure):
    assert "shaderFloat16" in device(project, vulkan="1.2", features={f"VkPhysicalDevice{structure}": HALVES}).offers
    assert "shaderFloat16" not in device(project, vulkan="1.2").offers


def test_structures_that_wrap_older_ones(project):
    features = {"VkPhysicalDeviceFeatures2KHR": {"features": {"shaderInt64": True}}}
    properties = {"VkPhysicalDeviceProperties2": {"properties": {"limits": {"maxColorAttachments": 6}}}}
    lists = {"formatProperties": {"optimalTilingFeatures": ["VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT"]}}
    formats = {"VK_FORMAT_R8_UNORM": {"VkFormatProperties2": lists}}
    formats["VK_FORMAT_R8_UINT"] = {
        "VkFormatProperties3": {"bufferFeatures": ["VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT"]}
    }
    read = device(project, features=features, properties=properties, formats=formats)
    assert {"shaderInt64", "R8_UNORM as a storage image", "R8_UINT as a storage texel buffer"} <= read.offers
    assert read.limits["maxColorAttachments"] == 6


@pytest.mark.parametrize(
    ("name", "without", "with_it"),
    [
        ("multiview", {"vulkan": "1.0"}, {"vulkan": "1.1"}),
        ("maintenance4", {"vulkan": "1.2"}, {"vulkan": "1.3"}),
        ("scalarBlockLayout", {"vulkan": "1.3"}, {"vulkan": "1.4"}),
        ("scalarBlockLayout", {}, {"extensions": ["VK_EXT_scalar_block_layout"]}),
        (
            "shaderFloat16",
            {"extensions": ["VK_KHR_shader_float16_int8"]},
            {"extensions": ["VK_AMD_gpu_shader_half_float"]},
        ),
        ("VK_KHR_shader_non_semantic_info", {"vulkan": "1.2"}, {"vulkan": "1.3"}),
        ("runtimeDescriptorArray", {"vulkan": "1.3"}, {"vulkan": "1.2", "features": ["descriptorIndexing"]}),
        (
            "VK_EXT_shader_viewport_index_layer",
            {"vulkan": "1.2", "features": ["shaderOutputLayer"]},
            {"vulkan": "1.2", "features": ["shaderOutputLayer", "shaderOutputViewportIndex"]},
        ),
        (
            "meshShader",
            {
                "extensions": ["VK_NV_mesh_shader"],
                "features": {"VkPhysicalDeviceMeshShaderFeaturesNV": {"meshShader": True}},
            },
            {"extensions": ["VK_EXT_mesh_shader"]},
        ),
        ("R8_UNORM as a storage image", {"vulkan": "1.3"}, {"vulkan": "1.4"}),
        ("R8_UNORM as a storage image", {}, {"features": ["shaderStorageImageExtendedFormats"]}),
        ("subgroup operations in compute", {"vulkan": "1.0"}, {"vulkan": "1.1"}),
    ],
)
def test_what_follows_from_a_version_or_an_extension(project, name, without, with_it):
    assert name not in device(project, **without).offers
    assert name in device(project, **with_it).offers


def test_a_device_that_denies_a_mandatory_feature_is_believed(project):
    features = {"VkPhysicalDeviceVulkan13Features": {"maintenance4": False}}
    assert "maintenance4" not in device(project, vulkan="1.3", features=features).offers


def test_the_lists_of_a_report_are_complete(project):
    parts = {"features": ["rayQuery"], "formats": {"VK_FORMAT_R32_UINT": {"VkFormatProperties": {}}}}
    names = {"rayQuery", "R32_UINT as a storage image with atomics"}
    assert names <= device(project, **parts).offers
    assert not names & device(project, properties={"VkPhysicalDeviceProperties": {"apiVersion": 1}}, **parts).offers


def test_a_group_of_stages_yields_to_the_stages_beside_it(project):
    """gpuinfo.org lists VK_SHADER_STAGE_ALL for a device that has only the compute stage."""
    name = "subgroup operations in vertex"
    assert name in device(project, properties=subgroups("ALL", "BASIC")).offers
    assert name in device(project, properties=subgroups("ALL_GRAPHICS COMPUTE_BIT", "BASIC")).offers
    assert name not in device(project, properties=subgroups("FRAGMENT_BIT ALL_GRAPHICS ALL", "BASIC")).offers


def test_limits_are_as_stated_or_else_the_least_of_the_version(project):
    older = {"VkPhysicalDeviceMeshShaderPropertiesNV": {"maxMeshOutputVertices": 999}}
    stated = {"maxComputeWorkGroupSize": [512, 256, 32], "maxDescriptorSetSamplers": 40}
    limits = device(project, limits=stated, properties=older).limits
    assert [limits[f"maxComputeWorkGroupSize{axis}"] for axis in "XYZ"] == [512, 256, 32]
    assert (limits["maxDescriptorSetSamplers"], limits["maxMeshOutputVertices"]) == (40, 256)
    assert (limits["maxPushConstantsSize"], device(project, vulkan="1.4").limits["maxPushConstantsSize"]) == (128, 256)
    assert (limits["maxPerStageResources"], limits["maxDescriptorSetSampledImages"]) == (44, 48)
    all_stages = device(project, features=["geometryShader", "tessellationShader"])
    assert all_stages.limits["maxDescriptorSetSampledImages"] == 96


def test_only_what_all_alternatives_give_is_guaranteed(project):
    blocks = {
        "base": block(features=["shaderInt16"]),
        "a": block(
            ["VK_EXT_scalar_block_layout"], ["shaderInt64"], {"maxColorAttachments": 8, "maxBoundDescriptorSets": 8}
        ),
        "b": block([], ["scalarBlockLayout", "shaderFloat64"], {"maxColorAttachments": 6}),
        "extra": block(features=["geometryShader"]),
    }
    profiles = {"VP_TEST_x": profile("1.2", "base", ["a", "b"]) | {"optionals": ["extra"]}}
    [read] = devices(project, write_profiles(project, "x.json", blocks, profiles))
    assert {"shaderInt16", "scalarBlockLayout"} <= read.offers
    assert not {"shaderInt64", "shaderFloat64", "geometryShader"} & read.offers
    assert (read.limits["maxColorAttachments"], read.limits["maxBoundDescriptorSets"]) == (6, 4)


def test_a_file_stands_for_all_its_profiles_unless_one_is_named(project):
    profiles = {"VP_old": profile("1.1", "none"), "VP_new (PCIe/SSE2)": profile("1.3", "none")}
    file = write_profiles(project, "two.json", {"none": {}}, profiles)
    assert [each.name for each in devices(project, file)] == ["VP_old (two.json)", "VP_new (PCIe/SSE2) (two.json)"]
    assert [each.vulkan for each in devices(project, "two.json#VP_new (PCIe/SSE2)")] == ["1.3"]
    assert "did you mean 'VP_old'" in refusal(project, "two.json#VP_olt").message


def test_required_profiles_are_found_in_the_file_and_beside_it(project):
    first = {"b": block(features=["shaderInt16"], limits={"maxColorAttachments": 6, "maxPushConstantsSize": 128})}
    write_profiles(project, "p/other name.json", first, {"VP_first": profile("1.1", "b")})
    (project.root / "p/broken.json").write_text("{")
    blocks = {"second": block(features=["shaderInt64"]), "third": block(features=["shaderFloat64"])}
    profiles = {
        "VP_second": profile("1.2", "second", requires=["VP_first"]),
        "VP_third": profile("1.4", "third", requires=["VP_second"]),
    }
    second, third = devices(project, write_profiles(project, "p/later.json", blocks, profiles))
    assert {"shaderInt16", "shaderInt64"} <= second.offers and "shaderFloat64" not in second.offers
    assert {"shaderInt64", "shaderFloat64"} <= third.offers
    assert (second.limits["maxColorAttachments"], third.limits["maxPushConstantsSize"]) == (6, 256)

    (project.root / "p/other name.json").rename(project.root / "far.json")
    assert "cannot find the required profile 'VP_first'" in refusal(project, "p/later.json").message
    assert len(devices(project, "p/later.json", "far.json")) == 3


def test_profiles_that_require_each_other(project):
    profiles = {"A": profile("1.1", requires=["B"]), "B": profile("1.1", requires=["A"])}
    assert "A -> B -> A" in refusal(project, write_profiles(project, "x.json", {}, profiles)).message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(project, encoding):
    path = project.root / write_profile(project, features=["shaderInt64"])
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert "shaderInt64" in devices(project, path.name)[0].offers


GOOD = """{
"capabilities": {"all": {
  "features": {"VkPhysicalDeviceFeatures": {"shaderInt64": true}},
  "properties": {"VkPhysicalDeviceProperties": {"limits": {
    "maxColorAttachments": 8,
    "maxComputeWorkGroupSize": [128, 128, 64]}}}}},
"profiles": {"VP_x": {
  "api-version": "1.1.0",
  "capabilities": ["all",
    ["all", "all"]]}}
}"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("true}", "true,}", 3, "a comma stands before this '}'"),
        ("true", '"yes"', 3, "'shaderInt64' must be true or false"),
        (": 8", ": -8", 5, "'maxColorAttachments' must be a number"),
        (": 8", ": NaN", 5, "'maxColorAttachments' must be a number"),
        ("maxColorAttachments", "maxColorAttachment", 5, "did you mean 'maxColorAttachments'"),
        (", 64", "", 6, "three numbers"),
        ("1.1.0", "one", 8, "'api-version' must be a version"),
        ('"api-version"', '"version"', 7, "'VP_x' has no 'api-version'"),
        ('"all"]]', '"al"]]', 10, "no block 'al'; did you mean 'all'"),
        ('["all", "all"]', "[]", 10, "alternatives is empty"),
        ("}}\n}", "", 10, "the file ends too early"),
        ('"profiles"', '"other"', 1, "not a Vulkan Profiles file"),
        ("true", "[" * 100_000, None, "nested too deeply"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_damaged_profile_is_refused_with_its_line(project, old, new, line, words):
    (project.root / "x.json").write_text(GOOD.replace(old, new))
    error = refusal(project, "x.json")
    assert place(error) == ("x.json", line) and words in error.message


def test_a_missing_file_is_wrong_usage(project):
    project.add_small().settings["devices"] = "gone.json"
    assert "gone.json: error: cannot read the file" in project.cli("cook", ok=2).stderr


def test_no_wrong_value_raises_anything_else(project):
    formats = {
        "VK_FORMAT_R8_UNORM": {"VkFormatProperties": {"bufferFeatures": ["VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT"]}}
    }
    rich = block(
        ["VK_KHR_ray_query"], ["shaderInt64"], {"maxComputeWorkGroupSize": [1, 2, 3]}, subgroups("ALL", "QUAD"), formats
    )
    profiles = {"A": profile("1.1", "b", ["b", "b"]), "B": profile("1.2", requires=["A"])}
    text, chance, refused = json.dumps({"capabilities": {"b": rich}, "profiles": profiles}), random.Random(1), 0
    for _ in range(300):
        parent = document = json.loads(text)
        while True:
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (parent[key] and isinstance(parent[key], dict | list)) or chance.random() < 0.2:
                break
            parent = parent[key]
        parent[key] = chance.choice([None, True, -1, 1e999, "", "\ud800", [], [[]], [[[1]]], {}, {"a": []}])
        (project.root / "x.json").write_text(json.dumps(document))
        try:
            devices(project, "x.json")
        except cooker.ProjectError as error:
            assert error.diagnostic.line == 1
            refused += 1
    assert 100 < refused < 300
