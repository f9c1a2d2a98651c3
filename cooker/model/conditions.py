"""Describes a subset of a shader's permutations as a short condition on its axes."""

from collections.abc import Collection, Sequence

from cooker.model.axes import Axis, Row

MAX_TERMS = 3

_Term = dict[int, set[int]]  # a term has the allowed values of each axis that matters


def describe(axes: Sequence[Axis], chosen: Collection[Row], every: Collection[Row]) -> str:
    """Returns a condition that selects the `chosen` rows among `every` row, such as `FOG=1, SHADOWS=2|3`.

    The condition is exact unless it starts with "for example". It is empty if all rows are chosen.
    """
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
    """Returns a term that matches the first of `rows` and none of `others`.

    It starts from that row alone, and widens each axis as far as it can without matching one of `others`.
    """
    term = {axis: {value} for axis, value in enumerate(rows[0])}
    # For each of the other rows, this counts the axes that keep it from matching the term.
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
