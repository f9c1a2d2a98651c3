"""Holds each pipeline against the config's devices. A permutation that one of them cannot run fails."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from cooker.base.errors import Diagnostic
from cooker.base.notes import Note
from cooker.cooking.steps.pipelines import Assembled
from cooker.cooking.steps.stage import Done
from cooker.devices.needs import Need, pipeline_needs, stage_needs
from cooker.devices.origins import find_origin
from cooker.devices.verdicts import Verdicts
from cooker.model.device import Device
from cooker.model.header import Header
from cooker.project.config import Config, place_in


class Judge:
    """Judges one window of permutations. It looks once at each distinct stage and each distinct pipeline."""

    def __init__(self, devices: Sequence[Device], config: Config) -> None:
        self._verdicts, self._config = Verdicts(devices), config
        self._of_stages: dict[Done, list[Diagnostic]] = {}
        self._of_pipelines: dict[Assembled, list[tuple[int, Need, Note]]] = {}
        self._located: dict[tuple[Done, Need], Diagnostic] = {}
        self._version_place: tuple[str | None, int | None] | None = None

    def errors(self, stages: tuple[Done, ...], assembled: Assembled) -> Iterator[tuple[int, Diagnostic]]:
        """Yields the errors of a pipeline, each as the index of its stage and the diagnostic."""
        for stage, header in zip(stages, assembled.headers.values(), strict=True):
            if stage not in self._of_stages:
                self._of_stages[stage] = list(self._judge_stage(stage, header))
            yield from ((stage.built.stage.index, each) for each in self._of_stages[stage])
        if assembled not in self._of_pipelines:
            needs = pipeline_needs(assembled.headers, assembled.pipeline)
            errors = self._verdicts.errors(needs, stages[0].built.stage.plan.name)
            self._of_pipelines[assembled] = [(_position(need, assembled.headers), need, note) for need, note in errors]
        for at, need, note in self._of_pipelines[assembled]:
            yield at, self._locate(stages[at], assembled.headers[stages[at].built.label], need, note)

    def _judge_stage(self, stage: Done, header: Header) -> Iterable[Diagnostic]:
        needs = stage_needs(stage.built.label, header, lambda: stage.finished.spirv)
        for need, note in self._verdicts.errors(needs, stage.built.stage.plan.name):
            yield self._at_version(stage, note) if need.kind == "version" else self._locate(stage, header, need, note)

    def _locate(self, stage: Done, header: Header, need: Need, note: Note) -> Diagnostic:
        if (stage, need) not in self._located:
            built, unit = stage.built, stage.built.stage.prepared.unit
            subject, token = find_origin(need, header, built.optimized.spirv, unit.code if unit else "")
            self._located[stage, need] = built.locate(replace(note, subject=subject, token=token))
        return self._located[stage, need]

    def _at_version(self, stage: Done, note: Note) -> Diagnostic:
        """Returns an error about the Vulkan version.

        Shaders that have the config's version share one, at the config.
        """
        plan, config = stage.built.stage.plan, self._config
        if plan.recipe.options.vulkan != config.options.vulkan:
            return Diagnostic("error", plan.recipe.manifest, plan.line, note.message)
        if not self._version_place:
            place = place_in(config, "vulkan")
            self._version_place = place if place[0] else place_in(config, "devices")
        return Diagnostic("error", *self._version_place, note.message)


def _position(need: Need, headers: Mapping[str, Header]) -> int:
    """Returns the index of the stage in which to report a need.

    For a need of the layout, that is the first stage that uses its resource, or else the first of all.
    """
    if need.stage:
        return list(headers).index(need.stage)
    users = (at for at, each in enumerate(headers.values()) if any(d.name == need.subject for d in each.descriptors))
    return next(users, 0)
