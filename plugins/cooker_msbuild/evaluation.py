"""Evaluates a project in MSBuild's order: properties and imports, then item definitions, then items."""

import os
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from cooker.sdk import Diagnostic, ProjectError
from cooker_msbuild.batch import mentions_compiler
from cooker_msbuild.expressions import UNKNOWN, Condition, Unsure, as_path, escaped, expand, without_unknown_metadata
from cooker_msbuild.files import matching, well_known_metadata
from cooker_msbuild.xml import Element, read_xml

MAX_FILES = 200

_KINDS = ("fxcompile", "custombuild", "projectreference")
_BUILD_STEPS = ("prebuildevent", "prelinkevent", "postbuildevent", "custombuildstep")
# In the conditions of these elements, a relative path starts at the element's own file. In all other conditions, it
# starts at the project.
_RELATIVE_TO_THEIR_FILE = ("propertygroup", "import", "importgroup")
_NOT_METADATA = ("include", "exclude", "update", "remove", "condition", "label")
# Visual Studio's own files are not read. Each of these two would import the nearest file with the name on its right.
_BRINGS_IN = {
    "microsoft.cpp.default.props": "Directory.Build.props",
    "microsoft.cpp.targets": "Directory.Build.targets",
}
_OF_VISUAL_STUDIO = ("$(vctargetspath)", "$(userrootdir)", "$(msbuildextensionspath")


class Item(Struct):
    path: Path
    metadata: dict[str, str]
    """The item's metadata, by names in lower case."""
    element: Element

    @property
    def place(self) -> tuple[str, int]:
        return str(self.element.file), self.element.line


class Evaluation:
    def __init__(self, path: Path, global_properties: Mapping[str, str], warnings: list[Diagnostic]) -> None:
        """Evaluates the project. `global_properties` are by names in lower case, and no file can change them."""
        self.folder, self._global_properties, self._warnings = path.parent, global_properties, warnings
        self.properties = {name.lower(): value for name, value in os.environ.items()}
        self.properties |= {**_project_properties(path), **global_properties}
        self._files: set[str] = set()
        self._groups: list[Element] = []
        self._read(path)

        definitions: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
        for element in self._inside("itemdefinitiongroup"):
            if element.tag in _KINDS:
                self._set_metadata(element, definitions[element.tag])
            else:
                self.warn(element, "this build step compiles shaders, and the import reads only those of items")
        self.items: dict[str, list[Item]] = {kind: [] for kind in _KINDS}
        for element in self._inside("itemgroup"):
            self._change_items(element, self.items[element.tag], definitions[element.tag])

    def warn(self, element: Element, message: str) -> None:
        self._warnings.append(Diagnostic("warning", str(element.file), element.line, message))

    def _read(self, path: Path) -> None:
        if os.path.realpath(path) not in self._files:
            if len(self._files) == MAX_FILES:
                raise ProjectError(f"a project may import at most {MAX_FILES} files", path)
            self._files.add(os.path.realpath(path))
            self._walk(read_xml(path))

    def _walk(self, parent: Element) -> None:
        for element in parent.children:
            if element.tag in ("itemgroup", "itemdefinitiongroup"):
                self._groups.append(element)
            elif element.tag == "choose":
                if chosen := next(filter(self._holds, element.children), None):
                    self._walk(chosen)
            elif element.tag == "propertygroup":
                self._set_properties(element)
            elif element.tag == "importgroup" and self._holds(element):
                self._walk(element)
            elif element.tag == "import" and self._holds(element):
                self._import(element)
            elif element.tag == "target" and any(each.tag == "fxcompile" for each in element.descendants()):
                self.warn(element, "this target changes the shaders, and the import runs no target")
            elif element.tag == "target" and _calls_a_compiler(element):
                self.warn(element, "this target compiles shaders, and the import runs no target")

    def _set_properties(self, group: Element) -> None:
        in_group = self._truth(group, {})
        for element in (
            each for each in group.children if each.tag not in self._global_properties and in_group is not False
        ):
            if (truth := self._truth(element, {})) is not False:
                self.properties[element.tag] = (
                    self._expand(element.text.strip(), element, {}) if in_group and truth else UNKNOWN
                )

    def _import(self, element: Element) -> None:
        written = element.attributes.get("project", "")
        if written.lower().startswith(_OF_VISUAL_STUDIO):
            name = _BRINGS_IN.get(written.lower().replace("\\", "/").rpartition("/")[2].rpartition(")")[2])
            above = (as_path(name, each) for each in (self.folder, *self.folder.parents) if name)
            if nearest := next(filter(Path.is_file, above), None):
                self._read(nearest)
            return
        for path in self._paths(element, "project", element.file.parent):
            if path.is_file():
                self._read(path)
            else:
                self.warn(element, f"cannot find '{written}', so what it says of shaders is left out")

    def _inside(self, tag: str) -> Iterator[Element]:
        for group in (each for each in self._groups if each.tag == tag):
            steps = _BUILD_STEPS if tag == "itemdefinitiongroup" else ()
            wanted = [
                each for each in group.children if each.tag in _KINDS or (each.tag in steps and _calls_a_compiler(each))
            ]
            yield from filter(self._holds, wanted if wanted and self._holds(group) else ())

    def _change_items(self, element: Element, items: list[Item], definitions: dict[str, str]) -> None:
        excluded, updated, removed = (
            set(self._paths(element, key, self.folder)) for key in ("exclude", "update", "remove")
        )
        if removed:
            items[:] = (each for each in items if each.path not in removed)
        added = [
            Item(path, definitions | well_known_metadata(path, recursive_dir, self.folder, element.file), element)
            for path, recursive_dir in self._paths(element, "include", self.folder).items()
            if path not in excluded
        ]
        for item in (*added, *(each for each in (items if updated else ()) if each.path in updated)):
            self._set_metadata(element, item.metadata)
            item.metadata = {
                name: without_unknown_metadata(self._expand(value, element, item.metadata))
                for name, value in item.metadata.items()
            }
        items += added

    def _set_metadata(self, element: Element, metadata: dict[str, str]) -> None:
        def set_one(name: str, text: str, place: Element) -> None:
            metadata[name] = self._expand(text.strip(), place, {name: "", **metadata})

        for name, text in element.attributes.items():
            if name not in _NOT_METADATA:
                set_one(name, text, element)
        for child in element.children:
            if self._holds(child, metadata):
                set_one(child.tag, child.text, child)

    def _paths(self, element: Element, attribute: str, folder: Path) -> dict[Path, str]:
        """Returns the files that the attribute lists, each with its `%(RecursiveDir)`."""
        paths: dict[Path, str] = {}
        for text in filter(str.strip, self._expand(element.attributes.get(attribute, ""), element, {}).split(";")):
            if UNKNOWN in text:
                self.warn(element, f"only MSBuild can work out '{element.attributes[attribute]}', so it is left out")
            else:
                paths |= matching(text, folder)
        return paths

    def _expand(self, text: str, place: Element, metadata: Mapping[str, str]) -> str:
        self.properties |= _this_file_properties(place.file)
        return expand(text, self.properties, metadata)

    def _truth(self, element: Element, metadata: Mapping[str, str]) -> bool | None:
        folder = element.file.parent if element.tag in _RELATIVE_TO_THEIR_FILE else self.folder
        try:
            return Condition(
                element.attributes.get("condition", ""), lambda text: self._expand(text, element, metadata), folder
            ).holds()
        except Unsure:
            return None

    def _holds(self, element: Element, metadata: Mapping[str, str] | None = None) -> bool:
        if (truth := self._truth(element, metadata or {})) is None:
            self.warn(element, "only MSBuild can work out this condition, so it counts as false")
        return bool(truth)


def _calls_a_compiler(parent: Element) -> bool:
    return any(
        mentions_compiler(each.text if each.tag == "command" else each.attributes.get("command", ""))
        for each in parent.descendants()
    )


def _project_properties(path: Path) -> dict[str, str]:
    values = {"msbuildprojectdirectory": path.parent, "projectdir": f"{path.parent}/"}
    values |= {"msbuildprojectfullpath": path, "projectpath": path}
    values |= {"msbuildprojectfile": path.name, "projectfilename": path.name}
    values |= {"msbuildprojectname": path.stem, "projectname": path.stem}
    return {name: escaped(value) for name, value in values.items()}


@lru_cache(maxsize=MAX_FILES)
def _this_file_properties(path: Path) -> dict[str, str]:
    values = {"": path.name, "name": path.stem, "fullpath": path, "directory": f"{path.parent}/"}
    return {f"msbuildthisfile{name}": escaped(value) for name, value in values.items()}
