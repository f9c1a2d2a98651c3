"""Writes what a cook read as a depfile that Make, Ninja and CMake all read alike.

They have no common way to write many characters, such as `&`, `;` or `%`. So such a path is given by another name:
from the working folder, or through a link. Without one, the rule depends on a file that never exists, and always runs.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cooker.base import toolchain
from cooker.base.digests import digest
from cooker.base.errors import CookerError
from cooker.base.paths import AnyPath, relative
from cooker.cooking.result import CookResult
from cooker.project.config import Config, checked

# To Make, a final `)` ends the name of an archive's member, and a leading `~` is a home folder.
_PLAIN = re.compile(r"(?:[A-Za-z]:(?=/))?(?!~)[A-Za-z0-9+,/_.~(){}@!#$ \x80-\U0010ffff-]*+(?<![) ])")
_NEVER_THERE = ".cooker-always"


def depfile(
    config: Config | Sequence[Config], result: CookResult, targets: Iterable[AnyPath], links: AnyPath | None = None
) -> bytes:
    """Returns a depfile that makes the targets depend on all that the cook read.

    Spell the targets as your rule does. `links` is a folder for this depfile alone, which is made only if a path needs
    a link.
    """
    targets = list[AnyPath]([targets] if isinstance(targets, str) else targets)
    configs = [checked(each) for each in ([config] if isinstance(config, Config) else config)]
    names = [next(filter(_PLAIN.fullmatch, _names(path, links))) for path in _inputs(configs, result, targets)]
    inputs = [_escape(name) for name in dict.fromkeys(names)]
    rule = " \\\n  ".join([f"{' '.join(map(_target, targets))}:", *inputs])
    # With a rule of its own, a file that is renamed makes the cook run, where Make would stop.
    return os.fsencode("\n".join([rule, "", *(f"{each}:" for each in inputs), ""]))


def _inputs(configs: list[Config], result: CookResult, targets: list[AnyPath]) -> list[Path]:
    """Returns the files and folders that the targets depend on.

    A depfile cannot name a file that may yet appear, so its folder stands in, which changes when the file is made.
    """
    # A build folder among the manifests changes with every build, and so do the cook's own folders.
    built_in = {Path(os.path.abspath(each)).parent for each in targets}
    built_in |= {Path(os.path.abspath(each)) for config in configs for each in (config.out, config.cache) if each}
    built_in -= {folder for path in result.inputs for folder in path.parents}
    searched = {each for each in result.folders if built_in.isdisjoint((each, *each.parents))}
    absent = result.absent | {Path(os.path.realpath(path)) for path in result.absent}  # a broken link has two ends
    sought_in = {next(filter(Path.is_dir, path.parents), path) for path in absent}  # these count even in a build folder
    return sorted(result.inputs | searched | sought_in | set(map(Path, toolchain.files_of_plugins())))


def _names(path: Path, links: AnyPath | None) -> Iterator[str]:
    yield from _spellings(path)
    if links:
        link = Path(os.path.abspath(links), digest(os.fsencode(path)).hex())
        with suppress(OSError):  # on Windows, links take a privilege
            if not link.is_symlink():
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(path, target_is_directory=path.is_dir())
            yield from _spellings(link)
    yield _NEVER_THERE


def _spellings(path: Path) -> Iterator[str]:
    yield path.as_posix()
    if os.path.realpath(short := relative(path, os.curdir)) == os.path.realpath(path):
        yield short


def _target(path: AnyPath) -> str:
    """Returns a target, escaped.

    It cannot be given another name, since a build tool finds its rule by this very text.
    """
    text = Path(path).as_posix()
    if re.search(r"[\x00-\x1f\\]", text):
        raise CookerError("a depfile's target cannot hold a control character or a backslash", path)
    drive, rest = os.path.splitdrive(_escape(text))
    return drive + rest.replace(":", "\\:")


def _escape(text: str) -> str:
    return re.sub(r"[ #]", r"\\\g<0>", text).replace("$", "$$")
