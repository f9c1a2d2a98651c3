"""Writes small files in the format of Vulkan Profiles."""

import json


def block(extensions=(), features=(), limits=None, properties=None, formats=None):
    """`features` and `properties` are by structure. A list of features names those that are true."""
    if not isinstance(features, dict):
        features = {"VkPhysicalDeviceFeatures": dict.fromkeys(features, True)}
    properties = {"VkPhysicalDeviceProperties": {"limits": limits or {}}} | (properties or {})
    parts = {"extensions": dict.fromkeys(extensions, 1), "features": features, "properties": properties}
    return parts | {"formats": formats or {}}


def profile(vulkan, *capabilities, requires=()):
    return {"version": 1, "api-version": f"{vulkan}.100", "profiles": [*requires], "capabilities": [*capabilities]}


def write_profiles(project, file, blocks, profiles):
    """Returns the file's name, as `devices` takes it."""
    path = project.root / file
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"capabilities": blocks, "profiles": profiles}, indent=1))
    return file


def write_profile(project, file="phone.json", vulkan="1.1", **parts):
    """The file has the one profile VP_TEST_phone."""
    return write_profiles(project, file, {"all": block(**parts)}, {"VP_TEST_phone": profile(vulkan, "all")})


def subgroups(stages, operations, **more):
    flags = {
        "supportedStages": [f"VK_SHADER_STAGE_{each}" for each in stages.split()],
        "supportedOperations": [f"VK_SUBGROUP_FEATURE_{each}_BIT" for each in operations.split()],
    }
    return {"VkPhysicalDeviceSubgroupProperties": flags | more}
