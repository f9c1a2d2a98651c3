"""Shows a person one permutation's stage: its preprocessed source, or what the default compiler makes of that."""

import os
import re
from contextlib import closing
from threading import Event
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.disk import Disk
from cooker.base.errors import CookerError, Diagnostic, NotFoundError, suggest
from cooker.base.files import Probe, SourceFiles
from cooker.base.notes import ShaderFault
from cooker.base.paths import shown
from cooker.cooking.steps.compilers import load_compiler
from cooker.cooking.steps.expand import Expander
from cooker.cooking.steps.messages import locate
from cooker.cooking.steps.shader_plan import plan_shader
from cooker.cooking.steps.template import make_template
from cooker.cooking.workers.job import Crash
from cooker.cooking.workers.pool import Pool
from cooker.model.axes import Choices, choose_row, defines_of
from cooker.project.catalog import Catalog
from cooker.project.config import Config, checked, record_files_of
from cooker.project.stage_keys import StageSource

Step = Literal["source", "lowered", "glsl"]


class _ExpandJob(Struct, frozen=True):
    expander: Expander
    stage: StageSource
    step: Step

    def run(self) -> tuple[str | Diagnostic, list[Probe]]:
        """Returns the text or the error, and the places that were searched for files."""
        text = self._source() if self.step == "source" else self._compiled(self.step)
        return text, list(self.expander.expand(self.stage).includer.probes)

    def _compiled(self, step: Literal["lowered", "glsl"]) -> str | Diagnostic:
        from cooker.glslang.compile import show_step  # slow to load

        recipe = replace(self.expander.recipe, stages=(self.stage,))
        [prepared] = make_template(replace(self.expander, recipe=recipe)).stages
        if not prepared.unit:
            return next(each for each in prepared.diagnostics if each.severity == "error")
        try:
            return show_step(prepared.unit, step, recipe.options.for_compiler)
        except ShaderFault as fault:
            return locate(fault.note, prepared, {}, recipe, self.stage.line)

    def _source(self) -> str | Diagnostic:
        expanded = self.expander.expand(self.stage)
        if expanded.failed:
            return next(each for each in expanded.result.diagnostics if each.severity == "error")
        names = {label: _quotable(shown(file.path)) for label, file in expanded.includer.opened.items()}
        return re.sub(r'"(#\d+)"', lambda label: f'"{names.get(label[1], label[1])}"', expanded.result.text)


def preprocess(
    config: Config, shader: str, choices: Choices | None = None, stage: str | None = None, step: Step = "source"
) -> str:
    return preprocess_through(Disk(), config, shader, choices, stage, step)


def preprocess_through(
    disk: Disk, config: Config, shader: str, choices: Choices | None, stage: str | None, step: Step
) -> str:
    """Does what `preprocess` does. Afterwards, the disk's record has the files that the text was made from."""
    if step not in get_args(Step):
        raise NotFoundError(f"there is no step '{step}'; {suggest(step, get_args(Step))}")
    config = checked(config)
    record_files_of(config, disk)
    source = Catalog(config, disk).find(shader)
    row = choose_row(shader, source.permutations.axes, choices or {}, source.permutations.__contains__)
    plan = plan_shader(source, config, [row])
    stages = {each.label: each for each in plan.recipe.stages}
    name = stage or (next(iter(stages)) if len(stages) == 1 else "")
    if name not in stages:
        raise NotFoundError(f"name a stage of '{shader}'; {suggest(name, stages)}")
    if stages[name].is_ready_made:
        raise NotFoundError(f"the {name} stage of '{shader}' is ready-made SPIR-V, which has no source")
    if step != "source" and not load_compiler(plan.recipe.compiler, plan.recipe.options.for_compiler).has_our_front_end:
        raise NotFoundError(f"only the default compiler has the step '{step}', and '{shader}' uses another")
    with closing(Pool(1, config.timeout)) as pool:
        job = _ExpandJob(Expander(plan.recipe, defines_of(plan.axes, row), b""), stages[name], step)
        [(_, outcome)] = pool.run([job], Event())
    if isinstance(outcome, Crash):
        raise CookerError(outcome.message, source.manifest, source.line)
    (result, probes), files = outcome, SourceFiles(disk)
    for probe in (*probes, *(Probe(os.path.dirname(source.manifest), each.source) for each in stages.values())):
        files.find(probe)
    if isinstance(result, Diagnostic):
        error = CookerError(result.message)
        error.diagnostic = result
        raise error
    return f"// {name} stage, entry point {stages[name].entry}\n{result}"


def _quotable(path: str) -> str:
    return re.sub(r'["\x00-\x1f\ud800-\udfff]', "_", path.replace("\\", "/"))
