"""Whatever can change a result changes its key."""

import shutil
import sys
from hashlib import sha256
from pathlib import Path

import pytest
from msgspec.structs import replace

import cooker
from cooker.cooking.freshness import NOT_IN_A_BUNDLE
from support.plugin import install_plugin
from support.profiles import write_profile
from support.project import REPOSITORY, TINT, bundles_in
from support.tools import need_linux, need_plugin, run
from support.watching import watching

SOURCE = """
#include <tint.hlsli>
#include "@lib/scale.hlsli"
cbuffer Object : register(b0) { float2 Pad; float3 Offset; float Last[2]; float2x3 Turn; };
float4 VS(float4 position : POSITION, uint id : SV_VertexID) : SV_Position
{
    return position + Offset.x * (MOVED + SCALE) + Last[1] + 9 / id;
}
Texture2D Many[];
float4 PS() : SV_Target
{
    half mark = __SHADER_TARGET_MINOR + Last[0], calls = 0;
    bool both = Offset.x > 0 && (calls += Last[1]) > 0;
    return Tint() * (Last[0] + Offset.x) * (Last[0] + Offset.x) + Many[0].Load(0) + mark + calls + both;
}
"""
CHANGES = {
    "vulkan": "1.2",
    "optimize": "none",
    "debug_info": True,
    "strip": True,
    "layout": "per_stage",
    "packing": "vulkan",
    "invert_y": False,
    "dynamic_uniform_buffers": True,
    "shifts": {"b": 3},
    "remap": {"push_constants": "Object"},
    "include_dirs": "src/b",
    "include_aliases": {"@lib": "src/b"},
    "defines": {"Offset": "Shift"},
    "compiler": "dxc",
    "pack": "all",
    "base": str(REPOSITORY / "tests/bundle/stored/v1-fast.bundle"),
    "compression": "none",
    "used": "used.yaml",
    "limits": {"maxUniformBufferRange": 16},
    "devices": "phone.json",
    "shared_cache": "shared",
    "shared_cache_read_only": True,
    "warnings_as_errors": True,
    "budget": {"permutations": 1},
    "shared_sets": {1: "src/frame.hlsli"},
    "heaps": {"samplers": {"set": 1, "binding": 0}},
    "bindless": ["partially_bound"],
    "root_signature": "CBV(b0), DescriptorTable(SRV(t0, numDescriptors=9))",
    "shader_model": "6.2",
    "compiler_args": "-DOffset=Shift",
    "short_circuit": True,
    "auto_bindings": "dxc",
    "row_major": True,
    "debug_variables": False,
    "draw_ids": "vulkan",
    "arithmetic": "native",
    "hlsl_version": 2021,
    "native_16bit": True,
    "axes": {"TIER": [5]},
    "narrow": {"MOVED": 1},
}
# What those need in order to count.
BESIDE = {"shader_model": {"compiler": "dxc"}, "compiler_args": {"compiler": "dxc"}}
BESIDE["debug_variables"] = {"debug_info": True}
BESIDE["root_signature"] = {"layout": "root_signature", "root_signature": "CBV(b0), DescriptorTable(SRV(t0))"}
OF_THE_CACHE = ("shared_cache", "shared_cache_read_only", "warnings_as_errors")
SETTINGS = {*cooker.Config.__struct_fields__, *cooker.Options.__struct_fields__} - {
    "options",
    "orders",
}  # those are in `axes`


def without_output_folder(diagnostics):
    return [replace(each, file=Path(each.file).name) if each.file.endswith(".bundle") else each for each in diagnostics]


@pytest.mark.parametrize("name", sorted((SETTINGS - NOT_IN_A_BUNDLE) | CHANGES.keys()))
def test_every_setting_in_turn(project, name):
    """A new setting fails here until it has a row above, or is declared to be in no bundle."""
    need_plugin("dxc" if name in ("compiler", "shader_model", "compiler_args") else "glslang")
    for folder, value in {"a": "1", "b": "2"}.items():
        project.write(f"{folder}/tint.hlsli", TINT.replace("0.25", value))
        project.write(f"{folder}/scale.hlsli", f"#define SCALE {value}")
    project.add(SOURCE, permutations={"MOVED": [0, 1]}, axes="TIER")
    project.settings["axes"] = {"TIER": [4]}
    (project.root / "used.yaml").write_text("used: {main: [{MOVED: 1}]}")
    project.settings |= {"layout": "per_space", "include_dirs": "src/a", "include_aliases": {"@lib": "src/a"}}
    project.settings["hlsl_version"] = 2018
    project.settings |= BESIDE.get(name, {})
    write_profile(project, "phone.json")
    project.write("frame.hlsli", "SamplerState Linear;")
    before = project.cook().diagnostics, bundles_in(project.out)

    project.settings[name] = CHANGES[name]
    result, (clean, afresh) = project.attempt(), project.cook_afresh()
    assert without_output_folder(result.diagnostics) == without_output_folder(afresh.diagnostics)
    kept = before[1] if name == "base" else {}  # the cook of a patch removes no bundle
    assert bundles_in(project.out) == kept | clean or not result.ok
    assert (result.diagnostics, clean) != before or name in OF_THE_CACHE


def test_a_link_replaced_by_a_copy_is_another_file_to_pragma_once(project):
    need_linux("symbolic links")
    header = project.write("a.hlsli", "#pragma once\n+ 1\n")
    (project.src / "b.hlsli").symlink_to(header)
    project.add('[numthreads(1\n#include "a.hlsli"\n#include "b.hlsli"\n, 1, 1)] void CS() {}')
    assert project.header().workgroup_size == (2, 1, 1)
    (project.src / "b.hlsli").unlink()
    shutil.copy(header, project.src / "b.hlsli")
    assert project.header().workgroup_size == (3, 1, 1)


def test_no_clock_reaches_a_shader(project, any_compiler):
    project.add("#ifdef __TIME__\n__TIME__ __DATE__ __TIMESTAMP__\n#endif\n[numthreads(1, 1, 1)] void CS() {}")
    text = cooker.preprocess(project.config(), "main", {}, "compute")
    assert "numthreads" in text
    assert not [line for line in text.splitlines() if line.count(":") > 1 and "??:??" not in line and "#" not in line]


def test_has_include_asks_for_a_file_that_may_appear(project):
    need_plugin("dxc")
    project.settings["compiler"] = "dxc"
    project.add('[numthreads(1\n#if __has_include("extra.hlsli")\n+ 1\n#endif\n, 1, 1)] void CS() {}')
    assert project.header().workgroup_size == (1, 1, 1)
    project.write("extra.hlsli", "")
    assert project.header().workgroup_size == (2, 1, 1)


REMAPPER = """
import helper
from cooker.sdk import Remapper, Slot

class Mine(Remapper):
    def slot(self, stage, name, register, space):
        return Slot(0, helper.binding())
"""


def test_an_edit_to_a_package_that_a_plugin_imports(project, tmp_path):
    site = install_plugin(tmp_path / "site", REMAPPER, remappers={"mine": "Mine"})
    (helper := tmp_path / "site/helper").mkdir()
    code = "import pathlib\ndef binding(): return int(pathlib.Path(__file__).with_name('table.txt').read_text())"
    project.add_small().settings["remap"] = {"plugin": "mine"}
    for extra, table, binding in (("", "3", 3), ("", "4", 4), (" + 10", "4", 14)):
        (helper / "__init__.py").write_text(code + extra)
        (helper / "table.txt").write_text(table)
        project.cli("cook", env=site)
        with cooker.Bundle(project.bundle) as bundle:
            assert bundle["main"].permutation().stages["vertex"].header.descriptors[0].binding == binding


def test_a_plugin_that_is_edited_under_a_watcher_poisons_no_cache(project, tmp_path):
    source = REMAPPER.replace("import helper", "").replace("helper.binding()", "7")
    site, file = install_plugin(tmp_path / "site", source, remappers={"mine": "Mine"}), tmp_path / "site/outside.py"
    project.add_small().settings["remap"] = {"plugin": "mine"}
    project.cli("cook", "--depfile", "d", env=site)
    assert "outside.py" in (project.root / "d").read_text()
    with watching(project, env=site) as watcher:
        watcher.event(ok=True)
        file.write_text(source.replace("7", "888"))
        project.edit("main.hlsl", "MOVED + 1", "MOVED + 2")
        assert "start it again" in watcher.event(ok=False)["diagnostics"][0]["message"]
    file.write_text(source)
    assert project.json("cook", env=site)["compiled"] == 2


def test_a_plugins_exception_names_its_line(project, tmp_path):
    source = REMAPPER.replace("import helper", "")
    project.add_small().settings["remap"] = {"plugin": "mine"}
    site = install_plugin(tmp_path / "site", source, remappers={"mine": "Mine"})
    assert "outside.py:7" in project.cli("cook", env=site, ok=1).stderr


def test_the_extension_is_part_of_the_toolchain(project):
    """It carries a digest of native/, which the build takes as this does."""
    digest = ""
    for source in sorted((REPOSITORY / "native").rglob("*"), key=str):
        if source.suffix in (".cpp", ".h", ".map") or source.name == "CMakeLists.txt":
            digest = sha256((digest + source.read_text()).encode()).hexdigest()
    assert cooker._native.source_digest() == digest, "install again: the extension is older than native/"

    project.add_small().cook()
    script = "import cooker._native as n, cooker.cli; n.source_digest = str; cooker.cli.main(['cook', '--dry-run'])"
    assert "the cooker or glslang changed" in run(sys.executable, "-P", "-c", script, cwd=project.root).stderr


@pytest.mark.parametrize(("setting", "message"), [({"manifests": "sh"}, "a list of paths"), ({"jobs": -1}, "'jobs'")])
def test_a_slip_in_python_is_named(project, setting, message):
    with pytest.raises(cooker.ProjectError, match=message):
        cooker.cook(replace(project.add_small().config(), **setting))
