"""Reads a config file and the files that it extends, as one mapping."""

from collections.abc import Collection
from pathlib import Path

from cooker.base import documents
from cooker.base.disk import Disk
from cooker.base.documents import Node
from cooker.base.paths import shown
from cooker.project.option_keys import read_path

MAX_DEPTH = 64


def read_config_files(file: Path, known: Collection[str], disk: Disk) -> tuple[dict[str, Node], list[Path]]:
    """Returns the keys, and the files that it extends. Each file counts once, before all that extend it."""
    roots: dict[str, Node] = {}

    def visit(path: Path, chain: dict[str, Path]) -> None:
        root, real = documents.parse(documents.read_bytes(path, disk), path), disk.real(str(path))
        chain, keys = chain | {real: path}, root.mapping("a config", known)
        extended = keys["extends"].items("extends") if "extends" in keys else []
        for item in extended:
            base = read_path(item, "extends")
            if disk.real(str(base)) in chain:
                item.fail(f"the configs extend each other: {' -> '.join(map(shown, (*chain.values(), base)))}")
            if len(chain) >= MAX_DEPTH:
                item.fail(f"the chain of 'extends' is too long: it may have at most {MAX_DEPTH} configs")
            if disk.kind(str(base)) != "file":
                item.fail(f"cannot find the config {shown(base)}")
            if disk.real(str(base)) not in roots:
                visit(base, chain)
        roots[real] = root

    visit(file, {})
    keys: dict[str, Node] = {}
    for key, node in (item for root in roots.values() for item in root.mapping("a config").items()):
        keys[key] = documents.merged(under, node) if (under := keys.get(key)) else node
        if under and keys[key].value == "":  # a key without a value undoes the inherited one
            del keys[key]
    return keys, [root.file for root in roots.values()][:-1]
