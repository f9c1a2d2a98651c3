"""Finds the file that an `#include` means, and gives its text as a preprocessor should see it."""

import os
import re
from functools import lru_cache

from msgspec import Struct

from cooker.base.digests import digest
from cooker.base.errors import Diagnostic
from cooker.base.files import Fingerprints, Found, Probe, SourceFiles
from cooker.base.paths import relative
from cooker.base.text import NUL_MESSAGE, decode

DEFINES_LABEL = "#defines"  # This label stands for the manifest and the config.
MAX_DEPTH = 128
MAX_INCLUDES = 100_000  # This is the limit for one permutation.

_SLASHES = re.compile(r"[\\/]+")
_PRAGMA_ONCE = re.compile(r"^(?:[ \t]|/\*(?>.*?\*/))*+#[ \t]*+pragma[ \t]++once\b", re.MULTILINE)
_GLSL = re.compile(r"(?:\s|//[^\n]*+|/\*(?>.*?\*/))*+#[ \t]*+version[ \t]++\d", re.DOTALL)
# In Shift-JIS, GBK and Big5, the second byte of a character can be that of a backslash.
_FALSE_CONTINUATION = re.compile(r"^(?>.*?//).*\ufffd\\\n", re.MULTILINE)


class SearchPath(Struct, frozen=True):
    folders: tuple[str, ...] = ()
    aliases: dict[str, str] = {}
    """An include that starts with one of these prefixes is sought in its folder, and nowhere else."""
    in_memory: dict[str, str] = {}
    """Texts by their paths, which take the place of the files on disk."""


class Includer:
    """Serves a preprocessor, and records each place that it looked.

    Files reach the preprocessor under labels (`#0`, `#1`, ...), so that no path needs quoting in a `#line`.
    """

    def __init__(self, files: SourceFiles, search: SearchPath) -> None:
        self.probes: Fingerprints = {}
        self.opened: dict[str, Found] = {}
        """The files that have been opened, by their labels."""
        self.diagnostics: list[Diagnostic] = []
        self._files = files
        self._search = search
        self._labels: dict[str, str] = {}
        self._stack: list[Found] = []
        self._includes = 0

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self.diagnostics)

    def open_source(self, probe: Probe, manifest: str, line: int) -> Found | None:
        """Finds the source file, and starts a run of the preprocessor.

        Another run may follow with the same includer.
        """
        self.diagnostics, self._includes = [], 0
        source = self._look(probe)
        if not source or source.fault:
            message = source.fault if source and source.fault else f"cannot find the source '{probe.name}'"
            self.diagnostics.append(Diagnostic("error", manifest, line, message))
            return None
        if source.miscased:
            self.diagnostics.append(Diagnostic("warning", manifest, line, _miscased(probe, source)))
        self._stack = [source]
        return source

    def include(self, name: str, angled: bool, depth: int, *, only_asks: bool = False) -> tuple[str, str] | None:
        """Returns the label and the text of an include. One that the source file itself asks for has depth 1."""
        if self.failed:
            return None
        del self._stack[depth:]
        self._includes += 1
        if depth > MAX_DEPTH or self._includes > MAX_INCLUDES:
            self._report(True, name, self._why_too_many(depth))
            return None
        for probe in self._probes_for(_SLASHES.sub("/", name), angled):
            if file := self._look(probe):
                if file.fault or file.miscased:
                    self._report(bool(file.fault), name, file.fault or _miscased(probe, file))
                self._stack.append(file)
                return self.contents(file)
        if not only_asks:
            cause = ": its name is in a legacy code page, so save the file as UTF-8" if "\ufffd" in name else ""
            self._report(True, name, f"cannot find the include '{name}'{cause}")
        return None

    def include_if_there(
        self, name: str, angled: bool, depth: int, *, only_asks: bool = True
    ) -> tuple[str, str] | None:
        return self.include(name, angled, depth, only_asks=True)

    def contents(self, file: Found) -> tuple[str, str]:
        label = self._labels.setdefault(file.path, f"#{len(self._labels)}")
        self.opened[label] = file
        text, fault = _prepare(file)
        if fault:
            self.diagnostics.append(fault)
        return label, text

    def _why_too_many(self, depth: int) -> str:
        remedy = "add '#pragma once' or an include guard"
        files = dict.fromkeys(file.real_path for file in self._stack)
        if len(files) < len(self._stack):
            return f"the includes never end ({' -> '.join(map(os.path.basename, files))}): {remedy}"
        if depth > MAX_DEPTH:
            return f"the includes are nested more than {MAX_DEPTH} deep"
        return f"one permutation has more than {MAX_INCLUDES:,} includes: {remedy}"

    def _probes_for(self, name: str, angled: bool) -> list[Probe]:
        for prefix, folder in self._search.aliases.items():
            if name.casefold().startswith(f"{prefix}/".casefold()):
                return [Probe(folder, name[len(prefix) + 1 :])]
        # As in MSVC and DXC. The source's folder comes last for <...>, since FXC looks there too.
        beside = [_folder_of(file.path) for file in reversed(self._stack)]
        folders = [*self._search.folders, *beside] if angled else [*beside, *self._search.folders]
        return [Probe(folder, name) for folder in dict.fromkeys(folders)]

    def _look(self, probe: Probe) -> Found | None:
        path = os.path.normpath(os.path.join(probe.folder, probe.name)).casefold() if self._search.in_memory else ""
        for name, text in self._search.in_memory.items():
            if name.casefold() == path:
                return Found(name, text.encode(errors="replace"), b"", name)
        self.probes[probe] = self._files.fingerprint(probe)
        return self._files.find(probe)

    def _report(self, error: bool, name: str, message: str) -> None:
        includer = self._stack[-1]
        line = _line_of_include(includer, name)
        self.diagnostics.append(Diagnostic("error" if error else "warning", includer.path, line, message))


def forget_files() -> None:
    """Drops the texts of all files.

    Without this between passes, a watcher's workers would keep every version of every file.
    """
    _prepare.cache_clear()
    _line_of_include.cache_clear()


_folder_of = lru_cache(maxsize=1024)(os.path.dirname)


def _miscased(probe: Probe, file: Found) -> str:
    return f"'{probe.name}' is spelt '{relative(file.path, probe.folder)}' on disk"


@lru_cache(maxsize=1024)
def _line_of_include(includer: Found, name: str) -> int:
    text = decode(includer.data)
    match = re.search(rf'^[ \t]*#[ \t]*include[ \t]*["<]{re.escape(name)}[">]', text, re.MULTILINE)
    return text.count("\n", 0, match.start() if match else max(text.find(name), 0)) + 1


@lru_cache(maxsize=1024)
def _prepare(file: Found) -> tuple[str, Diagnostic | None]:
    text = decode(file.data).removesuffix("\x1a") + "\n"
    if "\0" in text:
        return "", Diagnostic("error", file.path, 1, NUL_MESSAGE)
    if match := _GLSL.match(text):
        message = (
            "this is GLSL, and the cooker reads HLSL and Slang: compile it with glslc, and name the .spv as the source"
        )
        return "", Diagnostic("error", file.path, text.count("\n", 0, match.end()) + 1, message)
    if "\ufffd\\\n" in text and (match := _FALSE_CONTINUATION.search(text)):
        message = (
            "this comment ends in a character of a legacy code page whose last byte reads as a backslash, "
            "which would swallow the next line. Save the file as UTF-8"
        )
        return "", Diagnostic("error", file.path, text.count("\n", 0, match.start()) + 1, message)
    return _guard_once(text, file.real_path), None


def without_guard(text: str) -> str:
    """Returns the text without the guard that `_guard_once` added, so that each line has its original number."""
    match = re.match(r"#ifndef COOKER_ONCE_\w+\n#line 1\n", text)
    return text[match.end() :].removesuffix("\n").removesuffix("\n#endif") if match else text


def _guard_once(text: str, real_path: str) -> str:
    """Turns `#pragma once` into an include guard, which holds however the file's name is spelt."""
    guard = f"COOKER_ONCE_{digest(os.fsencode(real_path)).hex()}"
    text, pragmas = _PRAGMA_ONCE.subn(f"#define {guard}", text)
    return f"#ifndef {guard}\n#line 1\n{text}\n#endif\n" if pragmas else text
