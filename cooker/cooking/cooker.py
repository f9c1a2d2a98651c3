"""The `Cooker` class, for a program that cooks more than once."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from threading import Lock
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from cooker.base.errors import ProjectError
from cooker.base.paths import shown
from cooker.cooking.cook import cook_with
from cooker.cooking.recheck import recheck
from cooker.cooking.result import CookResult, Progress, joined
from cooker.cooking.summary import Outcome
from cooker.cooking.workers.workers import Workers
from cooker.cooking.workspace import Workspace
from cooker.project.config import Config, checked
from cooker.project.discovery import read_project

if TYPE_CHECKING:
    from cooker.cooking.from_memory import SourceResult


class Cooker:
    """Keeps its workers, and its config's cache, from call to call. Threads may share it: they take turns."""

    def __init__(self, config: Config | None = None) -> None:
        self.config = checked(config or Config())
        self._workers = Workers()
        self._turn = Lock()
        self._last: list[Outcome] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._workers.close()

    def cook(self, *configs: Config, dry_run: bool = False, progress: Progress | None = None) -> CookResult:
        """Brings the bundles of these configs up to date, or else those of its own."""
        own = self.config
        to_cook = [checked(replace(each, cache=own.cache, jobs=own.jobs)) for each in configs] or [own]
        if len(to_cook) > 1:
            _refuse_rivals(to_cook)
        with self._turn:
            self._last, outcomes = [], []
            for each in to_cook:
                outcomes.append(cook_with(self._workers, each, dry_run, progress))
                outcomes[-1].result_or_raise()
            self._last = outcomes
            return joined([each.result for each in outcomes])

    def recheck(self) -> CookResult | None:
        """Returns the last cook's result if its sources are unchanged, with any folders that have come to matter."""
        with self._turn:
            results = [result for each in self._last if (result := recheck(each))]
            return joined(results) if results and len(results) == len(self._last) else None

    def cook_source(
        self, source: str, *, name: str = "shader", includes: Mapping[str, str] | None = None, **keys: object
    ) -> "SourceResult":
        """Cooks one shader from a text, and returns its bundle in memory.

        `keys` are those of a shader in a manifest, such as `stages`. `includes` has more texts, by file name.
        """
        from cooker.cooking.from_memory import cook_source  # a cook with nothing to do does not load it

        with self._turn, closing(Workspace(self.config, self._workers)) as workspace:
            return cook_source(workspace, name, source, includes or {}, keys)


def _refuse_rivals(configs: Sequence[Config]) -> None:
    """Raises ProjectError if the cook of one config would replace or remove the bundles of another."""
    owners: dict[tuple[object, object], int] = {}
    bases = {base.resolve().parent: base for config in configs for base in config.base}
    for number, project in enumerate(map(read_project, configs)):
        out = project.out.resolve()
        if not project.base and (base := next((bases[each] for each in bases if each.is_relative_to(out)), None)):
            why = f"this config cooks to the folder of {shown(base)}, which another config has as its base"
            raise ProjectError(f"{why}: keep what you shipped in a folder of its own", project.config.file)
        for claim in (each for target in project.targets for each in (target.name.casefold(), *target.manifests)):
            if (first := owners.setdefault((out, claim), number)) != number:
                rival = shown(configs[first].file or "another config")
                raise ProjectError(
                    f"this config and {rival} both cook to {shown(out)}: give each an 'out'", project.config.file
                )
