"""Imports the shaders of a Visual C++ project, and of those that it refers to: a manifest for each project."""

from argparse import Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from cooker.sdk import (
    Diagnostic,
    ImportedProject,
    ImportedShader,
    Importer,
    ImporterArguments,
    ProjectError,
    read_text,
    suggest,
)
from cooker_msbuild.evaluation import Evaluation, Item
from cooker_msbuild.expressions import escaped
from cooker_msbuild.items import custom_build_calls, fx_compile_calls, is_excluded, is_hlsl
from cooker_msbuild.shaders import shaders_of
from cooker_msbuild.xml import read_xml


class MsBuild(Importer):
    def read(self, path: Path, defines: Mapping[str, str]) -> ImportedProject:
        return self.read_with(path, defines, ())

    def read_with(self, path: Path, defines: Mapping[str, str], arguments: Sequence[str]) -> ImportedProject:
        parser = ImporterArguments("msbuild")
        parser.add_argument("--configuration", default="", metavar="NAME[|PLATFORM]")
        parser.add_argument("--property", action="append", default=[], metavar="NAME=VALUE")
        parser.add_argument("--layout", choices=("per_stage", "per_space", "root_signature"))
        parser.add_argument("--with-excluded", action="store_true")
        options = parser.parse_args(arguments)
        if path.suffix.lower() in (".sln", ".slnx"):
            raise ProjectError(
                "this is a solution: name a .vcxproj, and the projects that it refers to are imported too", path
            )
        properties = {
            "solutiondir": escaped(f"{_solution_folder(path)}/"),
            **_configuration(path, options.configuration),
        }
        properties |= {name.lower(): value for name, _, value in (each.partition("=") for each in options.property)}

        project = ImportedProject(
            config={key: value for key, value in (("layout", options.layout), ("defines", dict(defines))) if value}
        )
        waiting, excluded = [path], list[Item]()
        for each in waiting:
            shaders, references = _read_project(Evaluation(each, properties, project.warnings), options, excluded)
            project.manifests.setdefault(each.stem, []).extend(shaders)
            waiting += (reference for reference in dict.fromkeys(references) if reference not in waiting)
        if excluded and not any(project.manifests.values()):
            message = f"{excluded[0].path.name} is excluded from the build. To import it anyway, add --with-excluded"
            project.warnings.append(Diagnostic("warning", *excluded[0].place, message))
        _tell_namesakes_apart(project.manifests)
        sources = (shader.source for shaders in project.manifests.values() for shader in shaders)
        if not options.layout and any("[RootSignature" in read_text(each) for each in sources):
            message = "these shaders have root signatures. To use them as the layout, add --layout root_signature"
            project.warnings.append(Diagnostic("warning", str(path), None, message))
        project.warnings = list(dict.fromkeys(project.warnings))
        return project


def _read_project(
    evaluation: Evaluation, options: Namespace, excluded: list[Item]
) -> tuple[list[ImportedShader], list[Path]]:
    """Returns a project's shaders, and the C++ projects that it refers to. It adds skipped shaders to `excluded`."""
    shaders, references = list[ImportedShader](), []
    for kind, calls_of in (("fxcompile", fx_compile_calls), ("custombuild", custom_build_calls)):
        for item in evaluation.items[kind]:
            if is_excluded(item) and not options.with_excluded:
                if kind == "fxcompile" or is_hlsl(item):
                    excluded.append(item)
                continue
            for call in calls_of(item, evaluation.folder, partial(evaluation.warn, item.element)):
                shaders += (each for each in shaders_of(call, has_layout=bool(options.layout)) if each not in shaders)
    for item in (each for each in evaluation.items["projectreference"] if each.path.suffix.lower() == ".vcxproj"):
        if item.path.is_file():
            references.append(item.path)
        else:
            evaluation.warn(item.element, f"cannot find {item.path.name}, so its shaders are left out")
    return shaders, references


def _configuration(path: Path, wanted: str) -> dict[str, str]:
    """Returns the Configuration and Platform properties. Of those that fit `wanted`, it prefers Release and x64."""
    elements = (each for each in read_xml(path).descendants() if each.tag == "projectconfiguration")
    known = [each.attributes.get("include", "") for each in elements] or [wanted or "Release|x64"]
    fitting = [each for each in known if wanted.lower() in ("", each.lower(), each.lower().partition("|")[0])]
    if not fitting:
        raise ProjectError(f"there is no configuration '{wanted}'; {suggest(wanted, known)}", path)
    name, _, platform = min(
        fitting, key=lambda each: (not each.startswith("Release"), not each.endswith("|x64"))
    ).partition("|")
    return {"configuration": name, "platform": platform or "x64"}


def _solution_folder(project: Path) -> Path:
    return next((each for each in project.parents if any(each.glob("*.sln*"))), project.parent)


def _tell_namesakes_apart(manifests: dict[str, list[ImportedShader]]) -> None:
    """Renames the shaders that share a name, by adding their project, then their entry point, and then a number."""
    shaders = [(project, shader) for project, of_project in manifests.items() for shader in of_project]
    for rename in ("{project}/{name}", "{name}.{entry}", "{name}.{number}"):
        counts, seen = Counter(shader.name for _, shader in shaders), Counter[str]()
        for project, shader in (each for each in shaders if counts[each[1].name] > 1):
            seen[shader.name] += 1
            shader.name = rename.format(project=project, name=shader.name, entry=shader.entry, number=seen[shader.name])
