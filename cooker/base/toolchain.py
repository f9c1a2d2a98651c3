"""Keys that change with any code that could change a result. A version would miss a checkout that is being worked on.

They hold no path and no time, so that teammates and a cluster's workers agree on them.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec

from cooker import _native
from cooker.base.digests import digest
from cooker.base.errors import PluginError
from cooker.base.hashing import key_of
from cooker.base.plugins import Plugin

_COVERED = sys.stdlib_module_names | {"cooker", "msgspec"}
_LIBRARY = 200  # the imports of a package with more files are not followed, since they lead to much that it never runs
_IMPORT = re.compile(rb"^[ \t]*+(?:from[ \t]++(\w++)[\w.]*+[ \t]++import\b|import[ \t]++([\w., \t]++))", re.MULTILINE)

_in_use: set[Plugin] = set()
_seen: dict[str, tuple[int, bytes]] = {}  # each file that a key covers, with its time and digest


@cache
def of_plugin(plugin: Plugin) -> bytes:
    """Returns a key that covers the cooker, the plugin's package, what that imports, and the tool that it drives."""
    _in_use.add(plugin)
    version = plugin.version()
    digests: dict[str, bytes] = {}
    waiting = {plugin.target.partition(":")[0].partition(".")[0]}
    while waiting := waiting - _COVERED - digests.keys():
        package = waiting.pop()
        digests[package], imported = _read_package(package)
        waiting |= imported
    return key_of(of_cooker(), version, sorted(digests.items()))


@cache
def of_cooker() -> bytes:
    files = _files_under(os.path.dirname(os.path.dirname(__file__)))
    code = sorted(_remember(file)[1] for file in files if file.endswith((".py", ".hlsl")))
    return key_of(code, _native.source_digest(), _native.glslang_version(), _native.spirv_tools_version())


def plugins_in_use() -> set[Plugin]:
    """Returns the plugins for which this process has made a key."""
    return set(_in_use)


def files_in_keys() -> list[str]:
    return list(_seen)


def files_of_plugins() -> list[str]:
    """Returns the files of the plugins in use. This module's file stands in for those that are part of the cooker."""
    own = os.path.dirname(os.path.dirname(__file__)) + os.sep
    return [__file__, *(file for file in _seen if not file.startswith(own))]


def check_unchanged() -> None:
    """Raises PluginError if a file that a key covers has been edited.

    A worker may load the code at any time, so its results must not go under the old keys after an edit.
    """
    for file, (time, contents) in list(_seen.items()):
        with suppress(OSError):
            if os.stat(file).st_mtime_ns == time or digest(_read(file)) == contents:
                continue
        raise PluginError("this code changed while the cooker was running: start it again", file)


def _remember(file: str) -> tuple[bytes, bytes]:
    time, data = os.stat(file).st_mtime_ns, _read(file)
    _seen[file] = time, digest(data)
    return data, _seen[file][1]


@cache
def _read_package(name: str) -> tuple[bytes, frozenset[str]]:
    """Returns the digest of a package's files, both code and data, and the packages that it imports."""
    spec = find_spec(name)
    folders = spec.submodule_search_locations if spec else None
    files = [file for folder in folders or () for file in _files_under(folder)]
    if spec and spec.has_location and spec.origin and not folders:
        files.append(spec.origin)
    digests, imported = [], set[str]()
    for file in files:
        data, contents = _remember(file)
        digests.append((os.fsencode(os.path.basename(file)), contents))
        if file.endswith(".py") and len(files) <= _LIBRARY:
            imported.update(_imports(data))
    return key_of(sorted(digests)), frozenset(imported)


def _imports(code: bytes) -> Iterator[str]:
    for package, modules in _IMPORT.findall(code):
        for module in (package or modules).decode().split(","):
            yield from re.findall(r"^\s*+(\w++)", module)


def _files_under(folder: str) -> Iterator[str]:
    for inside, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if not name.startswith((".", "__pycache__")))
        yield from (os.path.join(inside, name) for name in names if not name.startswith("."))


def _read(file: str) -> bytes:
    """Returns a file's bytes without carriage returns, so that a checkout with Windows line ends gets the same keys."""
    with open(file, "rb", buffering=0) as opened:
        return opened.read().replace(b"\r", b"")
