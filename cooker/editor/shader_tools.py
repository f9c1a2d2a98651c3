"""Updates shadertoolsconfig.json, which HLSL Tools and HLSL-LSP read.

The file lists what the cooker wrote a second time, under a key that those two ignore. An entry that differs from this
record is the user's, and stays. All others are replaced or removed as the project changes.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cooker.base.errors import Diagnostic
from cooker.base.paths import relative, shown
from cooker.editor.jsonc import Document
from cooker.editor.view import View

_DEFINES = "hlsl.preprocessorDefinitions"
_INCLUDES = "hlsl.additionalIncludeDirectories"
_ALIASES = "hlsl.virtualDirectoryMappings"
_RECORD = "cooker.written"


def update(document: Document, view: View) -> list[Diagnostic]:
    """Brings the document up to date, and returns warnings."""
    folder, messages = document.path.parent, list(_limits(view, document.path.parent))
    # HLSL-LSP rejects the whole file if a folder is missing.
    include_dirs = [relative(each, folder) for each in view.include_dirs if os.path.isdir(each)]
    # HLSL Tools takes the first alias that an include starts with, so /Engine must come after /EngineTools.
    prefixes = sorted(view.aliases, key=len, reverse=True)
    aliases = {each: relative(view.aliases[each], folder) for each in prefixes if os.path.isdir(view.aliases[each])}
    if aliases and "." not in include_dirs:
        include_dirs.append(".")  # HLSL Tools seeks the relative target of an alias in the include folders

    written = {
        _DEFINES: _update_object(document, _DEFINES, view.defines, messages),
        _INCLUDES: _update_list(document, _INCLUDES, include_dirs),
        _ALIASES: _update_object(document, _ALIASES, aliases, messages),
    }
    if document.section(_RECORD, {}) != written:
        document.replace(None, _RECORD, written)
    return [Diagnostic("warning", str(document.path), None, message) for message in messages]


def _limits(view: View, folder: Path) -> Iterator[str]:
    """Yields a message for each thing that an editor will not understand."""
    for prefix in view.aliases:
        if not prefix.startswith("/"):
            yield f"the alias '{prefix}' does not start with '/': HLSL Tools follows it, but HLSL-LSP rejects the file"
    if outside := [source for source in view.sources if not Path(source).is_relative_to(folder)]:
        yield f"editors apply this file only inside its folder, and {shown(outside[0])} is outside: use -o FOLDER"


def _recorded(document: Document, key: str, kind: type) -> Any:
    """Returns what the last run wrote into a section. A record that someone has damaged counts as empty."""
    record = document.value.get(_RECORD)
    entries = record.get(key) if isinstance(record, dict) else None
    return entries if isinstance(entries, kind) else kind()


def _update_object(document: Document, key: str, wanted: dict[str, str], messages: list[str]) -> dict[str, str]:
    """Returns the entries that are the cooker's afterwards."""
    current, recorded = document.section(key, {}), _recorded(document, key, dict)
    users = {name: value for name, value in current.items() if name not in recorded or recorded[name] != value}
    for name, value in current.items():
        if name in users:
            if name in wanted and str(value) != wanted[name]:
                messages.append(f"kept your value of {name}, {value}. Delete that entry to get {wanted[name]}")
        elif name not in wanted:
            document.remove(key, name)
        elif value != wanted[name]:
            document.replace(key, name, wanted[name])
    document.append(key, {name: value for name, value in wanted.items() if name not in current})
    return {name: value for name, value in wanted.items() if name not in users}


def _update_list(document: Document, key: str, wanted: list[str]) -> list[str]:
    """Returns the elements that are the cooker's afterwards. Their order counts, so they are replaced as a whole."""
    current, recorded = document.section(key, []), _recorded(document, key, list)
    ours = [each for each in wanted if each in recorded or each not in current]
    if [each for each in current if each in recorded] != ours:
        for index in reversed(range(len(current))):
            if current[index] in recorded:
                document.remove(key, index)
        document.append(key, ours)
    return ours
