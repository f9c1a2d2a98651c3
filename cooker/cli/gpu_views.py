"""What `--gpu` shows to people."""

from collections.abc import Mapping, Sequence

from cooker import AxisCost, Cliff, GpuCost
from cooker.cli.output import count, printable
from cooker.cli.tables import print_line, print_table

_COLUMNS = {"vgprs": "VGPRs", "waves": "waves", "spills": "spills", "instructions": "instr."}
_IF_ANY = {"scratch": "scratch", "lds": "LDS"}  # these columns show only if some stage has a value
_OTHERS = {"sgprs": "SGPRs", "lds": "bytes of LDS", "scratch": "bytes of scratch", "code_size": "bytes of code"}
_MAX_COMBINATIONS = 4

ASSUMPTIONS = "assumes 1 sample, RGBA16F targets, no blending, a depth test, no robust access"
CHANGED_FIGURES = _COLUMNS | {"instructions": "machine instructions"} | _IF_ANY | {"code_size": "code bytes"}
"""The titles of the figures in a diff."""
SETBACKS = {"waves": "fewer waves", "spills": "more spills", "scratch": "more scratch", "error": "no figures"}
"""The setbacks that `--fail-on occupancy` fails on, in words."""


def weight(cost: GpuCost) -> tuple[int, ...]:
    """Returns a key to sort by cost: by scratch, then spills, fewer waves, VGPRs, instructions and bytes of code."""
    figures = cost.scratch, cost.spills, cost.waves and -cost.waves, cost.vgprs, cost.instructions, cost.code_size
    return (not cost.error, *(each or 0 for each in figures))


def print_heading(description: str) -> None:
    print_line(f"GPU: {description}")
    print_line(ASSUMPTIONS)
    print()


def print_ranking(heads: Sequence[str], rows: Sequence[tuple[Sequence[object], GpuCost]]) -> None:
    """Prints a table with a column for each figure that this driver reports."""
    titles = _columns([cost for _, cost in rows])
    titles |= {"code_size": "code bytes"} if titles and "instructions" not in titles else {}
    cells = ((*first, *(_or_dash(getattr(cost, name)) for name in titles)) for first, cost in rows)
    print_table((*heads, *titles.values()), cells)


def print_stage(cost: GpuCost) -> None:
    if cost.error:
        return print_line(f"no GPU cost: {cost.error}", indent=2)
    titles = _COLUMNS | {"waves": "waves a SIMD", "instructions": "machine instructions"} | _OTHERS
    figures = [f"{getattr(cost, name):,} {title}" for name, title in titles.items() if getattr(cost, name) is not None]
    print_line(f"GPU: {', '.join(figures + ([f'wave size {cost.wave_size}'] if cost.wave_size else []))}", indent=2)
    if cost.merged:
        print_line(f"these figures are of one program, which the driver made of {' + '.join(cost.merged)}", indent=2)
    print_line(
        f"as the driver says: {', '.join(f'{name} {value}' for name, value in cost.statistics.items())}", indent=2
    )


def print_machine_code(code: Mapping[str, str]) -> None:
    for name, text in code.items():
        print(
            f"\n; {name} stage", *map(printable, (text or "; the driver shows no machine code").splitlines()), sep="\n"
        )


def print_effects(costs: Sequence[AxisCost]) -> None:
    rows = [(f"{cost.axis}={each.value or '(undefined)'}", each) for cost in costs for each in cost.effects if each.gpu]
    known = _columns([each.gpu for _, each in rows])
    cells = ((value, each.stage, *(_signed(getattr(each.gpu, name)) for name in known)) for value, each in rows)
    if rows:
        print()
    print_table(("on the GPU, on average", "stage", *known.values()), cells)


def print_cliffs(cliffs: Sequence[Cliff], has_waves: bool, uncut: bool) -> None:
    print()
    for cliff in cliffs:
        print_line(f"{cliff.stage} {_deed(cliff)} in {count(cliff.permutations, 'permutation')}. It begins at:")
        shown = cliff.combinations if uncut else cliff.combinations[:_MAX_COMBINATIONS]
        for each in shown:
            values = " ".join(f"{name}={value or '(undefined)'}" for name, value in each.items())
            print_line(values or "(the defaults)", indent=2)
        if more := len(cliff.combinations) - len(shown):
            print_line(f"and {more:,} more: --all lists them", indent=2)
    if not cliffs:
        print_line("no combination lowers the occupancy or spills" if has_waves else "no occupancy was measured")


def _columns(records: Sequence[object]) -> dict[str, str]:
    titles = {name: title for name, title in _COLUMNS.items() if any(getattr(at, name) is not None for at in records)}
    return titles | {name: title for name, title in _IF_ANY.items() if any(getattr(at, name) for at in records)}


def _deed(cliff: Cliff) -> str:
    if cliff.kind == "spills":
        return f"spills up to {count(cliff.value, 'register')}"
    if cliff.kind == "scratch":
        return f"needs up to {count(cliff.value, 'byte')} of scratch"
    causes = [f"{most:,} {what}" for most, what in ((cliff.vgprs, "VGPRs"), (cliff.lds, "bytes of LDS")) if most]
    return f"drops to {count(cliff.value, 'wave')}" + (f" (up to {' and '.join(causes)})" if causes else "")


def _or_dash(value: int | None) -> int | str:
    return "-" if value is None else value


def _signed(value: float | None) -> str:
    return "-" if value is None else f"{value:+g}"
