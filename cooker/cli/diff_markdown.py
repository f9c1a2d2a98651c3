"""What `cooker diff --markdown` prints: a comment for a pull request, in GitHub's flavour of Markdown.

Every name from a bundle goes through `_code`. Inside a code span, it cannot become markup, a link or an @mention.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cooker import ChangeSummary, GpuOutcome
from cooker.cli.gpu_views import ASSUMPTIONS, CHANGED_FIGURES
from cooker.cli.inspecting.requirements import ByShader, spelled
from cooker.cli.output import count, printable

_MAX_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters, and a workflow may add a few lines
_FRAME_BYTES = 3_000  # room for the opening lines, and for each section's heading and its note of what was left out
_MAX_NAME = 300
_OPEN_ITEMS = 8  # the rest of a longer list is folded
_MAX_ITEMS = 60
_KINDS = {"layout": "changed in layout", "code": "changed in code only", "added": "added", "removed": "removed"}
_SETBACKS = {"vgprs": "more VGPRs", "waves": "fewer waves", "spills": "more spills", "scratch": "more scratch"}


class _Section(NamedTuple):
    heading: str
    """The title, and the head of the table if the entries are its rows."""
    entries: list[str]
    noun: str
    """What one entry is called."""


def markdown(summary: ChangeSummary, needs: ByShader, gpu: str | None, uncut: bool) -> str:
    """`gpu` describes the GPU that was measured. Unless it is `uncut`, the text fits into one comment."""
    if not summary.outcomes:
        return "## Shader changes\n\nNo permutation changed.\n"
    every = [_gpu_section(summary.gpu), _needs_section(needs), _layout_section(summary, uncut), _outcomes(summary)]
    sections = [section for section in every if section.entries]
    parts = ["## Shader changes", _totals(summary)]
    if gpu:
        parts.append(_gpu_verdict(summary))
    fitting = [section.entries for section in sections] if uncut else _fitting(sections)
    for section, entries in zip(sections, fitting, strict=True):
        parts.append("\n".join([section.heading, *entries]).rstrip())
        if left_out := len(section.entries) - len(entries):
            parts.append(f"This comment has no room for {count(left_out, f'more {section.noun}')}. `--all` lists them.")
    if gpu:
        parts.append(f"<sub>The GPU is {_code(gpu)}. The measurement {ASSUMPTIONS}.</sub>")
    return "\n\n".join(parts) + "\n"


def _fitting(sections: Sequence[_Section]) -> list[list[str]]:
    """Returns the entries of each section that fit. Sections get equal room, and a short one passes on what is left."""
    sizes = [[len(entry.encode(errors="replace")) + 1 for entry in section.entries] for section in sections]
    kept: list[list[str]] = [[] for _ in sections]
    room = _MAX_BYTES - _FRAME_BYTES
    for done, index in enumerate(sorted(range(len(sections)), key=lambda at: sum(sizes[at]))):
        share = room // (len(sections) - done)
        for entry, size in zip(sections[index].entries, sizes[index], strict=True):
            if size <= share:
                kept[index].append(entry)
                share, room = share - size, room - size
    return kept


def _totals(summary: ChangeSummary) -> str:
    amounts: Counter[str] = Counter()
    for outcome in summary.outcomes:
        amounts[outcome.kind] += len(outcome.scope.permutations)
    shaders = count(len({outcome.scope.shader for outcome in summary.outcomes}), "shader")
    kinds = ", ".join(f"{amounts[kind]:,} {words}" for kind, words in _KINDS.items() if amounts[kind])
    return f"This touches **{count(amounts.total(), 'permutation')}** of {shaders}: {kinds}."


def _gpu_verdict(summary: ChangeSummary) -> str:
    outcomes = summary.gpu

    def permutations_with(setback: str) -> int:
        scopes = (outcome.scope for outcome in outcomes if setback in outcome.setbacks)
        return len({(scope.shader, *defines.items()) for scope in scopes for defines in scope.permutations})

    amounts = {words: permutations_with(setback) for setback, words in _SETBACKS.items()}
    if worse := [f"{words} in {count(amount, 'permutation')}" for words, amount in amounts.items() if amount]:
        verdict = f"**Worse on the GPU:** {', '.join(worse)}."
    else:
        verdict = "No figure for registers, occupancy or scratch got worse on the GPU."
    if unmeasured := permutations_with("error"):
        verdict += f" **{count(unmeasured, 'permutation')} could not be measured.**"
    if any(outcome.kind == "added" for outcome in summary.outcomes):
        verdict += " Added permutations have no old figures, and are not measured."
    return verdict


def _gpu_section(outcomes: Sequence[GpuOutcome]) -> _Section:
    figures = [name for name in CHANGED_FIGURES if any(name in (*each.steps, *each.new_figures) for each in outcomes)]

    def row(outcome: GpuOutcome) -> str:
        scope, stage = outcome.scope, _code(", ".join(outcome.scope.stages))
        if "error" in outcome.setbacks:
            stage += " **cannot be measured**"
        elif outcome.new_figures:
            stage += " (new)"
        cells = (_figure(outcome, name) for name in figures)
        return _row(_code(scope.shader), _which(len(scope.permutations), scope.condition), stage, *cells)

    head = _table_head(["shader", "permutations", "stage"], [CHANGED_FIGURES[name] for name in figures])
    return _Section(f"### On the GPU\n\n{head}", [row(outcome) for outcome in outcomes], "row")


def _figure(outcome: GpuOutcome, name: str) -> str:
    """A figure that got worse is bold."""
    if name in outcome.new_figures:
        text = f"{outcome.new_figures[name]:,}"
    else:
        text = str(outcome.steps.get(name, "")).replace("->", "→")
    return f"**{text}**" if text and name in outcome.setbacks else text


def _needs_section(needs: ByShader) -> _Section:
    rows = [
        _row(_code(spelled(need, need.amount)), _code(name), _which(need.permutations, need.condition))
        for name, requirements in needs.items()
        for need in requirements
    ]
    head = _table_head(["a device must now have", "shader", "permutations"], [])
    return _Section(f"### New requirements\n\n{head}", sorted(rows), "requirement")


def _layout_section(summary: ChangeSummary, uncut: bool) -> _Section:
    entries = []
    for layout in summary.layouts:
        shaders = [
            f"{_code(scope.shader)}: {_which(len(scope.permutations), scope.condition)}" for scope in layout.scopes
        ]
        lines = _list([_code(line) for line in layout.lines], "line", uncut)
        title = f"#### In {count(len(shaders), 'shader')}"
        entries.append("\n".join([title, "", *lines, "", "Permutations:", "", *_list(shaders, "shader", uncut), ""]))
    return _Section("### Changes of layout\n", entries, "layout change")


def _outcomes(summary: ChangeSummary) -> _Section:
    rows = []
    for outcome in sorted(summary.outcomes, key=lambda each: list(_KINDS).index(each.kind)):
        scope = outcome.scope
        cells = [outcome.kind, _code(scope.shader), _which(len(scope.permutations), scope.condition)]
        growth = [_code(", ".join(scope.stages)), str(outcome.instructions)] if scope.stages else ["", ""]
        rows.append(_row(*cells, *growth))
    head = _table_head(["change", "shader", "permutations", "stages"], ["SPIR-V instructions"])
    return _Section(f"### Permutations\n\n{head}", rows, "row")


def _list(items: Sequence[str], noun: str, uncut: bool) -> Iterator[str]:
    shown = items if uncut else items[:_MAX_ITEMS]
    yield from (f"- {item}" for item in shown[:_OPEN_ITEMS])
    if len(items) > _OPEN_ITEMS:
        yield f"\n<details><summary>{count(len(items) - _OPEN_ITEMS, f'more {noun}')}</summary>\n"
        yield from (f"- {item}" for item in shown[_OPEN_ITEMS:])
        if len(shown) < len(items):
            yield f"- and {len(items) - len(shown):,} more: `--all` lists them"
        yield "\n</details>"


def _which(permutations: int, condition: str) -> str:
    return f"{permutations:,} with {_code(condition)}" if condition else f"{permutations:,} (all)"


def _table_head(texts: Sequence[str], numbers: Sequence[str]) -> str:
    return _row(*texts, *numbers) + "\n|" + "---|" * len(texts) + "--:|" * len(numbers)


def _row(*cells: str) -> str:
    """A pipe ends a cell even inside a code span, so it is escaped.

    Parsers disagree on a backslash before an escaped pipe. A zero-width space keeps the two apart.
    """
    escaped = (cell.replace("\\|", "\\\N{ZERO WIDTH SPACE}|").replace("|", "\\|") for cell in cells)
    return f"| {' | '.join(escaped)} |"


def _code(text: str) -> str:
    """Returns a code span, whose fence is longer than any run of backticks in the text."""
    text = printable(text if len(text) <= _MAX_NAME else text[:_MAX_NAME] + "…")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text or not text else ""
    return f"{fence}{padding}{text}{padding}{fence}"
