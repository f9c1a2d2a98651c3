"""Imports Flax Engine's `.shader` files: a manifest for each file, and a shader for each entry point."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from cooker.sdk import ImportedProject, Importer, ProjectError, read_yaml
from cooker_flax.meta import FEATURE_LEVEL, read_entry_points

_SHADERS = Path("Source", "Shaders")


class Flax(Importer):
    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        """Reads the shaders at `path`, which is a project's folder, a folder of shaders or one file."""
        if not path.exists():
            raise ProjectError("no such file or folder", path)
        folder = path if path.is_dir() else path.parent
        folder = folder / _SHADERS if (folder / _SHADERS).is_dir() else folder
        platform = {} if any(name.startswith("PLATFORM_") for name in defines) else {"PLATFORM_LINUX": "1"}
        defines = {"FEATURE_LEVEL": str(FEATURE_LEVEL), **platform, **defines}

        project = ImportedProject(
            config={
                "include_aliases": dict(_aliases(folder)),
                "defines": defines,
                "vulkan": "1.0",
                "hlsl_version": "2018",
                "draw_ids": "vulkan",
                "dynamic_uniform_buffers": "true",
            }
        )
        for file in [path] if _is_shader(path) else sorted(filter(_is_shader, folder.rglob("*"))):
            name = file.relative_to(folder).with_suffix("").as_posix()
            project.manifests[name] = read_entry_points(file, name, defines, project.warnings)
        return project


def _is_shader(path: Path) -> bool:
    return path.suffix.lower() == ".shader" and path.is_file()


def _aliases(shaders: Path) -> Iterator[tuple[str, Path]]:
    """Yields the include aliases. In Flax, `./Name/x` means `x` in the Source/Shaders of the project `Name`."""
    above = (shaders, *shaders.parents)
    root = next((each for each in above if each.parts[-2:] == _SHADERS.parts), None)
    files = sorted(root.parents[1].glob("*.flaxproj")) if root else []
    projects = dict(_projects(files[0], set())) if files else {}
    if not projects:  # the shaders were copied without their project
        projects["Flax"] = root or shaders
        if root:
            projects.setdefault(root.parents[1].name, root)
    yield from ((f"./{name}", folder) for name, folder in projects.items())
    if "Flax" not in projects:
        return
    for name in ("Platforms", "ThirdParty"):
        if (folder := projects["Flax"].parent / name).is_dir():
            yield f"./Flax{name}", folder


def _projects(file: Path, seen: set[Path]) -> Iterator[tuple[str, Path]]:
    """Yields the name and the shader folder of a project, and of each project that it refers to."""
    if file.resolve() in seen or not file.is_file():
        return
    seen.add(file.resolve())
    # Flax's own project file has trailing commas, which JSON forbids and YAML allows.
    project = read_yaml(file).mapping("a Flax project")
    yield project["Name"].name("Name") if "Name" in project else file.stem, file.parent / _SHADERS
    for reference in project["References"].items("References") if "References" in project else ():
        if name := reference.mapping("a reference").get("Name"):
            yield from _projects(file.parent / name.path("Name").removeprefix("$(ProjectPath)/"), seen)
