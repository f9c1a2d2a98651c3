"""Reads the files of a shader's shared sets."""

import os
from collections.abc import Sequence

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.files import Fingerprints
from cooker.base.hashing import key_of
from cooker.base.notes import ShaderFault
from cooker.cooking.steps.expand import Expander
from cooker.cooking.steps.shader_plan import ShaderPlan, SharedFiles
from cooker.cooking.workers.job import Crash
from cooker.cooking.workers.workers import Workers
from cooker.hlsl import places
from cooker.hlsl.check.dialect import FOREIGN
from cooker.hlsl.check.program import Program
from cooker.hlsl.live import Source
from cooker.hlsl.parse import syntax
from cooker.hlsl.parse.declarations import parse
from cooker.hlsl.resources import read_resources
from cooker.layout.shared_sets import SharedSets, with_set
from cooker.project.stage_keys import StageSource


class SharedResult(Struct):
    sets: SharedSets = SharedSets()
    probes: Fingerprints = {}
    errors: list[Diagnostic] = []


class SharedJob(Struct, frozen=True):
    files: SharedFiles
    reading: bytes

    def run(self) -> SharedResult:
        result = SharedResult(SharedSets(unlike=self.files.unlike))
        for number, source in sorted(self.files.sources.items()):
            if not result.errors:
                self._add(number, source, result)
        return result

    def _add(self, number: int, source: str, result: SharedResult) -> None:
        files = self.files
        stage = StageSource("pixel", source, "", files.defines, False, 1)
        expanded = Expander(files.recipe, {}, self.reading).expand(stage)
        result.probes |= expanded.includer.probes
        if expanded.failed:
            result.errors += (each for each in expanded.result.diagnostics if each.severity == "error")
            return
        whole = Source(expanded.result.text).whole_code()

        def place(token: int | None) -> tuple[str, int]:
            origin = places.locate(whole.spans, token or 0)
            file = expanded.includer.opened.get(origin.label)
            return file.path if file else origin.label, origin.line

        tokens: dict[str, int | None] = {}
        try:
            _refuse_what_is_unread(whole.code)
            program = Program(whole.code, FOREIGN)
            with program.reading():
                resources = read_resources(program)
            tokens = {name: program.token(resources.places[name]) for name in resources.facts}
            origins = {name: os.path.basename("{}:{}".format(*place(at))) for name, at in tokens.items()}
            file = os.path.basename(source)
            result.sets = with_set(result.sets, number, file, resources.facts, origins, files.recipe.options)
        except ShaderFault as fault:
            token = tokens.get(fault.note.subject or "", fault.note.token)
            result.errors.append(Diagnostic("error", *place(token), fault.note.message))


def read_shared(plans: Sequence[ShaderPlan], reading: bytes, workers: Workers) -> list[SharedResult]:
    """Returns the shared sets of each shader. Most shaders of a manifest have the same job, which runs once."""
    jobs = [SharedJob(each.shared, reading) for each in plans if each.shared]
    keys = [key_of(job) for job in jobs]
    distinct, results = list(dict(zip(keys, jobs, strict=True)).items()), {}
    for index, result in workers.run_here([job for _, job in distinct]):
        key, job = distinct[index]
        if isinstance(result, Crash):
            result = SharedResult(errors=[Diagnostic("error", job.files.recipe.manifest, 1, result.message)])
        results[key] = result
    return [results[key] for key in keys]


def _refuse_what_is_unread(code: str) -> None:
    """Raises ShaderFault for a declaration that the parser could not read, since it might declare a resource."""
    for each in parse(code.split("\n")):
        if isinstance(each.statement, syntax.Unread):
            raise ShaderFault(each.statement.message, each.statement.at)
