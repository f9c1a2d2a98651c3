"""Gives probes and diagnostics relative paths, so that a record still holds when its checkout has moved."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from cooker.base.errors import Diagnostic
from cooker.base.files import Fingerprints, Probe
from cooker.base.paths import AnyPath, absolute, relative

Probes = tuple[tuple[bytes, str, bytes], ...]


def pack_probes(probes: Fingerprints, base: AnyPath) -> Probes:
    packed = {folder: os.fsencode(relative(folder, base)) for folder in {probe.folder for probe in probes}}
    return tuple((packed[probe.folder], probe.name, fingerprint) for probe, fingerprint in probes.items())


def unpack_probes(probes: Probes, base: AnyPath) -> Fingerprints:
    unpacked = {folder: absolute(os.fsdecode(folder), base) for folder in {folder for folder, _, _ in probes}}
    return {Probe(unpacked[folder], name): fingerprint for folder, name, fingerprint in probes}


def pack_diagnostics(diagnostics: Iterable[Diagnostic], base: AnyPath) -> tuple[Diagnostic, ...]:
    return tuple(
        replace(each, file=each.file and _packed(relative(each.file, base)), message=_packed(each.message))
        for each in diagnostics
    )


def unpack_diagnostics(diagnostics: Iterable[Diagnostic], base: AnyPath) -> list[Diagnostic]:
    return [
        replace(each, file=each.file and absolute(_unpacked(each.file), base), message=_unpacked(each.message))
        for each in diagnostics
    ]


def _packed(text: str) -> str:
    """Gives each byte a character of its own, since msgpack cannot hold a path that is not UTF-8."""
    return text.encode(errors="surrogatepass").decode("latin-1")


def _unpacked(text: str) -> str:
    return text.encode("latin-1").decode(errors="surrogatepass")
