"""Arguments that several commands take."""

import argparse
import os
from pathlib import Path

from msgspec.structs import replace

import cooker
from cooker import Config, ProjectError
from cooker.base.disk import Disk
from cooker.cli.output import print_diagnostic
from cooker.project.config import read_config
from cooker.project.locate import DEFAULT_CONFIG, find_config
from cooker.sdk import check_define


def path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text.replace("\\", "/"))


def stack(place: Path) -> list[Path]:
    """Splits `base.bundle+patch.bundle` into its packs. A plus sign may also be part of a name that exists."""
    packs, rest = [], str(place).split("+")
    while rest:
        lengths = range(len(rest), 0, -1)
        length = next((each for each in lengths if os.path.exists("+".join(rest[:each]))), 1)
        packs.append("+".join(rest[:length]))
        rest = rest[length:]
    return list(map(Path, packs)) if all(packs) and os.path.exists(packs[0]) else [place]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_config(parser: argparse.ArgumentParser) -> None:
    meaning = f"the config file; default: the nearest {DEFAULT_CONFIG} in or above this folder. Only cook takes several"
    parser.add_argument("-c", "--config", dest="configs", type=path, action="append", metavar="CONFIG", help=meaning)
    parser.add_argument("--cache", type=path, metavar="DIR", help="the cache folder; default: the config's cache")


def add_sources(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument(
        "-I",
        dest="include_dirs",
        type=path,
        action="append",
        metavar="DIR",
        help="search it for includes, before the config's include_dirs",
    )
    parser.add_argument(
        "-D", dest="defines", action="append", metavar="NAME=VALUE", help="define a macro in every shader"
    )
    parser.add_argument(
        "--narrow", action="append", metavar="AXIS=VALUE,...", help="cook only these values of the axis"
    )
    parser.add_argument("--compiler", metavar="NAME", help="the compiler for shaders whose manifest names none")


def add_cook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "manifests",
        nargs="*",
        type=path,
        metavar="MANIFEST|FOLDER",
        help="cook only these manifests; default: all that the config lists",
    )
    add_sources(parser)
    parser.add_argument("-o", "--out", type=path, help="the output folder; default: the config's out")
    parser.add_argument(
        "-j", "--jobs", type=positive, metavar="N", help="the number of worker processes; default: one for each core"
    )
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write a cache")
    parser.add_argument(
        "--shared-cache", metavar="URL|DIR", help="a team's cache, which is asked for what the local one lacks"
    )
    parser.add_argument("--shared-cache-read-only", action="store_true", help="do not add to the shared cache")
    parser.add_argument("--warnings-as-errors", action="store_true", help="fail if there is a warning")
    parser.add_argument(
        "-k",
        "--keep-going",
        action="store_true",
        help="write bundles in spite of errors; a permutation that fails keeps its last good version",
    )
    parser.add_argument("--msvc", action="store_true", help="print locations as file(line), for Visual Studio")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def add_bundles(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "bundles",
        type=path,
        metavar="OUT|BUNDLE",
        help="a cook's output folder, one bundle, or a pack with its patches, as in BASE.bundle+PATCH.bundle",
    )


def open_library(path: Path) -> "cooker.Library":
    library = cooker.Library(stack(path))
    for bundle in library.bundles:
        warn_if_incomplete(bundle)
    return library


def warn_if_incomplete(bundle: "cooker.Bundle") -> None:
    if bundle.incomplete:
        message = "the bundle is incomplete: some permutations are old or missing"
        print_diagnostic(cooker.Diagnostic("warning", str(bundle.path), None, message))


def add_choices(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-p", dest="choices", action="append", default=[], metavar="NAME=VALUE", help=meaning)


def choices_of(options: argparse.Namespace) -> dict[str, str]:
    choices: dict[str, str] = {}
    for text in options.choices:
        name, equals, value = text.partition("=")
        if not equals or choices.setdefault(name, value) != value:
            raise ProjectError(f"-p {text}: give each axis once, as NAME=VALUE")
    return choices


def config_files(options: argparse.Namespace, disk: Disk | None = None) -> list[Path]:
    if options.configs:
        return list(dict.fromkeys(Path(os.path.abspath(each)) for each in options.configs))
    file = find_config(getattr(options, "manifests", ()), disk or Disk())
    return [file] if file else []


def configs_of(options: argparse.Namespace, disk: Disk | None = None) -> list[Config]:
    """Returns the configs to cook, with the flags applied. Each of several configs gets its own subfolder of `-o`."""
    disk = disk or Disk()
    files = config_files(options, disk)
    configs = [_with_flags(read_config(file, disk), options) for file in files]
    if len(files) > 1 and options.out:
        return [replace(each, out=options.out / file.stem) for each, file in zip(configs, files, strict=True)]
    return configs or [_with_flags(Config(), options)]


def config_of(options: argparse.Namespace) -> Config:
    """Returns the config with the flags applied. If `-c` was given several times, the last one counts."""
    files = config_files(options)
    return _with_flags(read_config(files[-1], Disk()) if files else Config(), options)


def _with_flags(config: Config, options: argparse.Namespace) -> Config:
    flags = {name: value for name, value in vars(options).items() if value and name in Config.__struct_fields__}
    flags = {name: tuple(value) if isinstance(value, list) else value for name, value in flags.items()}
    if "base" in flags:
        flags["base"] = tuple(pack for each in flags["base"] for pack in stack(each))
    flags["include_dirs"] = (*flags.get("include_dirs", ()), *config.include_dirs)
    flags["defines"] = config.defines | dict(map(define, flags.get("defines", ())))
    flags["narrow"] = config.narrow | dict(map(_narrowing, flags.get("narrow", ())))
    if getattr(options, "no_cache", False):
        flags |= {"cache": None, "shared_cache": None}
    return replace(config, **flags)


def define(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if fault := check_define(name, value):
        raise ProjectError(f"-D: {fault}")
    return name, value if equals else "1"


def _narrowing(text: str) -> tuple[str, tuple[str, ...]]:
    name, _, values = text.partition("=")
    if not values:
        raise ProjectError(f"--narrow {text}: give an axis and its values, as in QUALITY=LOW,MEDIUM")
    return name, tuple(value.strip() for value in values.split(","))
