"""Every small nesting of arrays and structs keeps its values. glslang misreads some lists that have one element."""

from itertools import product

import pytest

from support import values

LEAVES = ["float", "int2", "float3x2", "int2x2"]
# How to wrap the type T as N, and the steps to its parts.
WRAPPERS = {
    "typedef T N[1];": ["[word0]"],
    "typedef T N[2];": ["[word0]", "[word1]"],
    "struct N { T a; };": [".a"],
    "struct N { T a, b; };": [".a", ".b"],
}
WAYS = {
    "a table": ("static const {type} v{n} = {{ {numbers} }};", ""),
    "a static": ("static {type} v{n} = {{ {numbers} }};", ""),
    "a constant local": ("", "{type} v{n} = {{ {numbers} }};"),
    "a computed local": ("", "{type} v{n} = {{ word0 + {numbers} }};"),
    "a cast": ("", "float f{n}[] = {{ word0 + {numbers} }}; {type} v{n} = ({type})f{n};"),
}


def scalars_of(leaf):
    rows = [""] if leaf == "float" else [f"[{row}]" for row in range(int(leaf[-3] if "x" in leaf else 2))]
    return [f"{row}[{column}]" for row in rows for column in range(2)] if "x" in leaf else rows


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("leaf", LEAVES)
def test_each_scalar_is_where_its_initializer_put_it(project, modern_gpu, leaf, way):
    declarations, statements, expected = [], [], []
    nestings = [nesting for depth in (1, 2, 3) for nesting in product(WRAPPERS, repeat=depth)]
    for n, nesting in enumerate(each for each in nestings if sum(len(WRAPPERS[step]) for step in each) <= 4):
        type, paths = leaf, scalars_of(leaf)
        for level, wrapper in enumerate(nesting):
            declarations.append(wrapper.replace("T", type).replace("N", type := f"t{n}_{level}"))
            paths = [step + path for step in WRAPPERS[wrapper] for path in paths]
        numbers = range(1, len(paths) + 1)
        outside, inside = (each.format(type=type, n=n, numbers=", ".join(map(str, numbers))) for each in WAYS[way])
        declarations.append(outside)
        statements += [inside, *(f"Found[{len(expected) + at}] = v{n}{path};" for at, path in enumerate(paths))]
        expected += numbers
    source = values.source_of("\n".join(declarations), "\n".join(statements), 2)
    assert values.results(project, modern_gpu, source, [0, 1], len(expected)) == expected
