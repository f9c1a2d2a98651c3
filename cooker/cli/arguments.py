"""Arguments that several commands take."""

import argparse
import os
from pathlib import Path

from msgspec.structs import replace

from cooker import Config, ProjectError, load_config
from cooker.sdk import check_define

DEFAULT_CONFIG = Path("cooker.yaml")


def path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(text.replace("\\", "/"))


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-c", "--config", type=path, help=f"default: {DEFAULT_CONFIG}, where no manifest is named")
    parser.add_argument("--cache", type=path, metavar="DIR", help="the cache folder")


def add_sources(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("-I", dest="include_dirs", type=path, action="append", metavar="DIR", help="an include folder")
    parser.add_argument("-D", dest="defines", action="append", metavar="NAME=VALUE", help="a define for every shader")
    parser.add_argument("--compiler", metavar="NAME", help="for the shaders that name none")


def add_cook(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("manifests", nargs="*", type=path, metavar="MANIFEST|FOLDER", help="in place of the config's")
    add_sources(parser)
    parser.add_argument("-o", "--out", type=path, help="the output folder")
    parser.add_argument("-j", "--jobs", type=positive, metavar="N", help="worker processes; default: one a core")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write a cache")
    parser.add_argument("--shared-cache", metavar="URL|DIR", help="a cache behind the local one")
    parser.add_argument("--shared-cache-read-only", action="store_true")
    parser.add_argument("--warnings-as-errors", action="store_true")
    parser.add_argument("--msvc", action="store_true", help="print places as file(line), for Visual Studio")
    parser.add_argument("--json", action="store_true", help="print JSON on standard output")


def add_bundles(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bundles", type=path, metavar="OUT|BUNDLE")


def add_choices(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("-p", dest="choices", action="append", default=[], metavar="NAME=VALUE", help=meaning)


def choices_of(options: argparse.Namespace) -> dict[str, str]:
    choices: dict[str, str] = {}
    for text in options.choices:
        name, equals, value = text.partition("=")
        if not equals or choices.setdefault(name, value) != value:
            raise ProjectError(f"-p {text}: give each axis once, as NAME=VALUE")
    return choices


def config_file(options: argparse.Namespace) -> Path | None:
    by_default = not getattr(options, "manifests", None) and DEFAULT_CONFIG.is_file()
    return Path(os.path.abspath(options.config or DEFAULT_CONFIG)) if options.config or by_default else None


def config_of(options: argparse.Namespace) -> Config:
    """The config, with the flags laid over it."""
    file = config_file(options)
    config = load_config(file) if file else Config()
    flags = {name: value for name, value in vars(options).items() if value and name in Config.__struct_fields__}
    flags = {name: tuple(value) if isinstance(value, list) else value for name, value in flags.items()}
    flags["include_dirs"] = (*flags.get("include_dirs", ()), *config.include_dirs)
    flags["defines"] = config.defines | dict(map(define, flags.get("defines", ())))
    if getattr(options, "no_cache", False):
        flags |= {"cache": None, "shared_cache": None}
    return replace(config, **flags)


def define(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if fault := check_define(name, value):
        raise ProjectError(f"-D: {fault}")
    return name, value if equals else "1"
