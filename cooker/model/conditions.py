"""Says in a few words which permutations something holds for."""

from collections.abc import Collection, Sequence

from cooker.model.axes import Axis, Row

MAX_TERMS = 3

_Term = dict[int, set[int]]  # the values allowed, for each axis that matters


def describe(axes: Sequence[Axis], chosen: Collection[Row], every: Collection[Row]) -> str:
    """Such as `FOG=1, SHADOWS=2|3`. It is exact unless it starts with "for example", and empty for all rows."""
    if len(chosen) == len(every):
        return ""
    others = list(set(every).difference(chosen))
    left = sorted(chosen)
    terms: list[_Term] = []
    while left and len(terms) < MAX_TERMS:
        terms.append(_term_around(left, others))
        left = [row for row in left if not _matches(terms[-1], row)]
    if left:
        return f"for example {_spell(axes, terms[0])}"
    return " or ".join(_spell(axes, term) for term in terms)


def _matches(term: _Term, row: Row) -> bool:
    return all(row[axis] in values for axis, values in term.items())


def _term_around(rows: list[Row], others: list[Row]) -> _Term:
    """Start from the first row alone, and widen each axis for as long as no other row gets in."""
    term = {axis: {value} for axis, value in enumerate(rows[0])}
    # For each other row, the number of axes that keep it out.
    barriers = [sum(mine != theirs for mine, theirs in zip(rows[0], other, strict=True)) for other in others]
    for axis, (first,) in [(axis, tuple(values)) for axis, values in term.items()]:
        barred = {other[axis] for other, count in zip(others, barriers, strict=True) if count == 1} - {first}
        if barred:
            term[axis] = {row[axis] for row in rows} - barred
        else:
            del term[axis]
        for index, other in enumerate(others):
            if other[axis] != first and (not barred or other[axis] in term[axis]):
                barriers[index] -= 1
    return term


def _spell(axes: Sequence[Axis], term: _Term) -> str:
    def values(axis: Axis, indices: set[int]) -> str:
        shown = [axis.values[index] for index in sorted(indices)]
        return "|".join("(undefined)" if value is None else value for value in shown)

    return ", ".join(f"{axes[axis].name}={values(axes[axis], indices)}" for axis, indices in term.items())
