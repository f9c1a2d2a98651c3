"""Each operator and intrinsic, for each type and shape, with constant and with run-time inputs, on the driver.

The right values are worked out here in Python, from Direct3D's definitions.
"""

import math
import operator
import random
import struct
from itertools import permutations, product
from pathlib import Path

import pytest

from cooker.hlsl.check.intrinsics import INTRINSICS
from support import values

VECTORS = [(), (1,), (2,), (3,), (4,)]
MATRICES = list(product(range(1, 5), repeat=2))
REALS, INTEGERS = ("float", "half", "min16float"), ("int", "uint", "min16int", "min16uint")
WIDE = ("int64_t", "uint64_t")
NUMBERS = (*REALS, "double", *INTEGERS, *WIDE)
KINDS = ("bool", "int", "uint", "float", "double", "int64_t", "uint64_t")
KIND_OF = {"half": "float", "min16float": "float", "min16int": "int", "min16uint": "uint"}
WRONG_TYPE = 0x7FC0BAD0

ANY = (-7.5, -3, -2.5, -1, -0.75, 0, 0.25, 1, 1.5, 2, 5, 11.25)
POSITIVE, UNIT, NONZERO = (0.25, 1, 1.5, 2, 5, 11.25), (-0.75, -0.5, 0, 0.25, 0.5), (-3, -2.5, 1, 2, 5)
BITS = (0, 1, 2, 6, 40, 255, 4096, -1, -2, -77, 2**30, -(2**31))
SHIFTS = (0, 1, 5, 31, 33, 70)
# Apart, since lavapipe finds no infinity in a constant vector that also holds a NaN, whichever compiler made it.
WITH_NAN, WITH_INFINITY = (0, 1.5, math.nan), (0, 1.5, math.inf, -math.inf)
SPELLINGS = {"nan": "0.0 / 0.0", "inf": "1.0 / 0.0", "-inf": "-1.0 / 0.0", str(2**64 - 2**31): "-2147483648"}


def kind(scalar):
    return KIND_OF.get(scalar, scalar)


def held(scalar, value):
    """As a variable of this type holds it."""
    if (name := kind(scalar)) in ("bool", "float", "double"):
        return bool(value) if name == "bool" else float(value)
    size = 2 ** (64 if name in WIDE else 32)
    return int(value) % size if name[0] == "u" else (int(value) + size // 2) % size - size // 2


def quotient(a, b):
    return a / b if isinstance(a, float) else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def remainder(a, b):
    return math.fmod(a, b) if isinstance(a, float) else a - b * quotient(a, b)


def smoothstep(low, high, x):
    t = min(max((x - low) / (high - low), 0), 1)
    return t * t * (3 - 2 * t)


def dot(a, b):
    return sum(map(operator.mul, a, b))


def refract(i, n, eta):
    k = 1 - eta * eta * (1 - dot(n, i) ** 2)
    return [0 if k < 0 else eta * x - (eta * dot(n, i) + math.sqrt(k)) * y for x, y in zip(i, n, strict=True)]


def same(scalar):
    return scalar


def promoted(scalar):
    return "int" if scalar == "bool" else scalar


def always(result):
    return lambda scalar: result


def real(scalar):
    return scalar if scalar in REALS else "float"


# An expression, the scalars that it is tried with, its result's scalar, its meaning, and each operand's values.
BY_COMPONENT = [
    *((f"a {s} b", (*NUMBERS, "bool"), promoted, f, ANY, ANY) for s, f in (("+", operator.add), ("-", operator.sub))),
    ("a * b", (*NUMBERS, "bool"), promoted, operator.mul, ANY, ANY),
    ("a / b", (*NUMBERS, "bool"), promoted, quotient, ANY, NONZERO),
    ("a % b", (*NUMBERS, "bool"), promoted, remainder, ANY, NONZERO),
    *(
        (f"a {s} b", (*INTEGERS, *WIDE, "bool"), promoted, f, BITS, BITS)
        for s, f in (("&", operator.and_), ("|", operator.or_), ("^", operator.xor))
    ),
    ("a << b", INTEGERS, same, lambda a, b: a << b % 32, BITS, SHIFTS),
    ("a >> b", INTEGERS, same, lambda a, b: a >> b % 32, BITS, SHIFTS),
    ("a << b >> 3", WIDE, same, lambda a, b: (a << b % 64) >> 3, (0, 1, 6, 255), (0, 5, 33, 70)),
    *(
        (f"a {s} b", (*NUMBERS, "bool"), always("bool"), getattr(operator, f), ANY, ANY[3:8])
        for s, f in (("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge"), ("==", "eq"), ("!=", "ne"))
    ),
    *((e, (*NUMBERS, "bool"), always("bool"), lambda a, b: a and b, (0, 2), (0, 1)) for e in ("a && b", "and(a, b)")),
    *((e, (*NUMBERS, "bool"), always("bool"), lambda a, b: a or b, (0, 2), (0, 1)) for e in ("a || b", "or(a, b)")),
    *(
        (e, (*NUMBERS, "bool"), same, lambda a, b, c: b if a else c, (0, 2), ANY, ANY)
        for e in ("a ? b : c", "select(a, b, c)")
    ),
    ("-a", (*NUMBERS, "bool"), promoted, operator.neg, ANY),
    ("+a", (*NUMBERS, "bool"), promoted, operator.pos, ANY),
    ("~a", (*INTEGERS, *WIDE, "bool"), promoted, lambda a: -a - 1, BITS),
    ("!a", (*NUMBERS, "bool"), always("bool"), operator.not_, (0, 2, -1)),
    ("(v = a, v *= b, v++, --v, ++v)", NUMBERS, same, lambda a, b: a * b + 1, ANY, ANY),
    ("(v = a, v *= 1.5)", NUMBERS, same, lambda a: a * 1.5, POSITIVE),
    *(
        (
            f"({result}SHAPE)a",
            (*NUMBERS, "bool"),
            always(result),
            same,
            POSITIVE if result[0] == "u" else (0, *POSITIVE),
        )
        for result in ("bool", "int", "uint", "float", "double")
    ),
    *(
        (f"{name}(a)", (*REALS, "int"), real, getattr(math, name), domain)
        for names, domain in (
            ("sin cos tan sinh cosh tanh atan exp exp2 degrees radians ceil floor trunc", ANY[1:-1]),
            ("log log2 log10 sqrt", POSITIVE[1:]),
            ("asin acos", UNIT),
        )
        for name in names.split()
    ),
    ("round(a)", REALS, same, round, ANY),
    ("frac(a)", REALS, same, lambda a: a % 1, ANY),
    ("rsqrt(a)", REALS, same, lambda a: a**-0.5, POSITIVE),
    ("rcp(a)", (*REALS, "double"), same, lambda a: 1 / a, NONZERO),
    ("saturate(a)", (*REALS, "double"), same, lambda a: min(max(a, 0), 1), ANY),
    ("atan2(a, b)", REALS, same, math.atan2, NONZERO, NONZERO),
    ("fmod(a, b)", REALS, same, math.fmod, ANY, NONZERO),
    ("ldexp(a, b)", REALS, same, lambda a, b: a * 2**b, ANY, UNIT),
    ("pow(a, b)", (*REALS, "uint"), real, math.pow, POSITIVE[1:], POSITIVE[:4]),
    ("pow(a, 2)", REALS, same, lambda a: a * a, ANY),
    ("step(a, b)", (*REALS, "int"), real, lambda a, b: b >= a, ANY, ANY),
    ("lerp(a, b, c)", REALS, same, lambda a, b, c: a + c * (b - a), ANY, ANY, ANY),
    ("smoothstep(a, b, c)", REALS, same, smoothstep, ANY[:5], POSITIVE, ANY),
    ("(sincos(a, v, w), v + 2 * w)", REALS, same, lambda a: math.sin(a) + 2 * math.cos(a), ANY),
    ("(w = modf(a, v), w + 2 * v)", REALS, same, lambda a: math.modf(a)[0] + 2 * math.modf(a)[1], ANY),
    ("(w = frexp(a, v), w + 2 * v)", REALS, same, lambda a: math.frexp(abs(a))[0] + 2 * math.frexp(a)[1], ANY),
    ("isnan(a)", REALS, always("bool"), math.isnan, WITH_NAN),
    ("isinf(a)", REALS, always("bool"), math.isinf, WITH_INFINITY),
    ("isfinite(a)", REALS, always("bool"), math.isfinite, WITH_INFINITY),
    ("!isfinite(a)", REALS, always("bool"), math.isnan, WITH_NAN),
    ("abs(a)", NUMBERS, same, abs, ANY),
    ("sign(a)", NUMBERS, always("int"), lambda a: (a > 0) - (a < 0), ANY),
    ("min(a, b)", NUMBERS, same, min, ANY, ANY),
    ("max(a, b)", NUMBERS, same, max, ANY, ANY),
    ("clamp(a, b, c)", NUMBERS, same, lambda a, b, c: min(max(a, b), c), ANY, (0, 1), (2, 5)),
    ("mad(a, b, c)", NUMBERS, same, lambda a, b, c: a * b + c, ANY, ANY, ANY),
    ("fma(a, b, c)", ("double",), same, lambda a, b, c: a * b + c, ANY, ANY, ANY),
    ("countbits(a)", INTEGERS, always("uint"), lambda a: bin(a % 2**32).count("1"), BITS),
    ("reversebits(a)", INTEGERS, kind, lambda a: sum((a >> n & 1) << 31 - n for n in range(32)), BITS),
    ("firstbitlow(a)", INTEGERS, always("uint"), lambda a: next((n for n in range(32) if a >> n & 1), -1), BITS),
    (
        "firstbithigh(a)",
        INTEGERS,
        always("uint"),
        lambda a: next((n for n in reversed(range(32)) if a >> n & 1 != (a < 0)), -1),
        BITS,
    ),
    (
        "asuint(a)",
        ("float", "int", "uint"),
        always("uint"),
        lambda a: values.bits_of(a) if isinstance(a, float) else a,
        ANY,
    ),
    (
        "asint(a)",
        ("float", "int", "uint"),
        always("int"),
        lambda a: values.bits_of(a) if isinstance(a, float) else a,
        ANY,
    ),
    (
        "asfloat(a)",
        ("int", "uint"),
        always("float"),
        lambda a: values.float_of(a % 2**32),
        (2**30, -(2**30), 0x3FC00000),
    ),
    (
        "asdouble(a, b)",
        ("uint",),
        always("double"),
        lambda a, b: {0x3FF80000: 1.5, 0xC0000000: -2}[b],
        (0,),
        (0x3FF80000, 0xC0000000),
    ),
    (
        "(asuint(a, x, y), x + y)",
        ("double",),
        always("uint"),
        lambda a: sum(struct.unpack("<2I", struct.pack("<d", a))),
        ANY,
    ),
    ("f32tof16(a)", REALS, always("uint"), lambda a: struct.unpack("<H", struct.pack("<e", a))[0], ANY),
    (
        "f16tof32(a)",
        ("uint",),
        always("float"),
        lambda a: struct.unpack("<e", struct.pack("<H", a))[0],
        (0, 0x3C00, 0xC500),
    ),
    ("NonUniformResourceIndex(a)", INTEGERS, same, same, POSITIVE),
]
# The same for functions of whole vectors. The result has a shape of its own, or else the operands'.
OF_VECTORS = [
    ("dot(a, b)", NUMBERS, VECTORS, (), lambda a, b: [dot(a, b)], ANY, ANY),
    ("length(a)", REALS, VECTORS, (), lambda a: [math.hypot(*a)], ANY),
    ("distance(a, b)", REALS, VECTORS, (), lambda a, b: [math.dist(a, b)], ANY, ANY),
    ("normalize(a)", REALS, VECTORS, None, lambda a: [x / math.hypot(*a) for x in a], NONZERO),
    (
        "reflect(a, b)",
        REALS,
        VECTORS,
        None,
        lambda a, b: [x - 2 * dot(a, b) * y for x, y in zip(a, b, strict=True)],
        ANY,
        UNIT,
    ),
    ("refract(a, b, 0.5)", REALS, VECTORS, None, lambda a, b: refract(a, b, 0.5), UNIT, UNIT),
    (
        "faceforward(a, b, c)",
        REALS,
        VECTORS,
        None,
        lambda a, b, c: [x if dot(b, c) < 0 else -x for x in a],
        ANY,
        ANY,
        ANY,
    ),
    (
        "cross(a, b)",
        REALS,
        [(3,)],
        None,
        lambda a, b: [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]],
        ANY,
        ANY,
    ),
    ("dst(a, b)", NUMBERS, [(4,)], None, lambda a, b: [1, a[1] * b[1], a[2], b[3]], ANY, ANY),
]
# These need other stages, lanes or memory, and have tests of their own.
ELSEWHERE = ("ddx", "ddy", "fwidth", "clip", "Evaluate", "Wave", "Quad", "CheckAccess", "Barrier", "AtVertex")


class Table:
    """One shader with many cases."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.words, self.statements, self.expected = [], [], []

    def operand(self, scalar, shape, domain):
        """Its type, its values, and how they are written as constants and as inputs."""
        chosen = [self.random.choice(domain) for _ in range(math.prod(shape))]
        chosen = [
            held(scalar, abs(each) if scalar[0] == "u" and not isinstance(each, int) else each) for each in chosen
        ]
        constants = [SPELLINGS.get(str(each), str(each).lower()) for each in chosen]
        return type_name(scalar, shape), chosen, constants, [self._input(scalar, each) for each in chosen]

    def _input(self, scalar, value):
        word = values.bits_of(value) if isinstance(value, float) else value % 2**32
        if word not in self.words:
            self.words.append(word)
        reader = "asfloat" if isinstance(value, float) else "asuint" if kind(scalar) == "uint" else "asint"
        return f"{reader}(word{self.words.index(word)})"

    def add(self, expression, operands, result, shape, right):
        """Its components are summed, each with a weight of its own: the driver takes long to compile a store."""
        cells = ["r" + "".join(f"[{each}]" for each in cell) for cell in product(*map(range, shape))]
        terms = [(2 * at + 3) * held(result, value) for at, value in enumerate(right)]
        total = " + ".join(f"{2 * at + 3} * {cell}" for at, cell in enumerate(cells))
        if isinstance(terms[0], float):
            total, sum_of_terms = (
                f"asuint((float)({total}))",
                pytest.approx(sum(terms), abs=1e-3 * sum(map(abs, [1, *terms]))),
            )
        elif result in WIDE:
            total, sum_of_terms = f"({total}) ^ ({total}) >> 32", (sum(terms) ^ sum(terms) >> 32) % 2**32
        else:
            sum_of_terms = sum(terms) % 2**32
        is_of_its_type = f"Kind(({expression}){'[0]' * len(shape)}) == {KINDS.index(kind(result))}"
        for variant, qualifier in ((2, "const "), (3, "")):
            named = zip("abc", operands, strict=False)
            lines = [f"{qualifier}{each[0]} {name} = {{{', '.join(each[variant])}}};" for name, each in named]
            lines += [
                f"{operands[0][0]} v, w; {type_name('uint', shape)} x, y;",
                f"{type_name(result, shape)} r = {expression};",
            ]
            lines.append(f"Found[{len(self.expected)}] = {is_of_its_type} ? (uint)({total}) : {WRONG_TYPE}u;")
            self.statements.append(f"{{ {' '.join(lines)} }}")
            case = f"{expression} of {qualifier}{', '.join(f'{each[0]} {each[1]}' for each in operands)}"
            self.expected.append((case, sum_of_terms))

    def check(self, project, gpu):
        kinds = "".join(f"uint Kind({name} x) {{ return {KINDS.index(kind(name))}; }}\n" for name in (*KINDS, *KIND_OF))
        source = values.source_of(kinds, "\n".join(self.statements), len(self.words))
        found = values.results(project, gpu, source, self.words, len(self.expected))
        wrong = [
            (case, "has another type" if word == WRONG_TYPE else got, right)
            for word, (case, right) in zip(found, self.expected, strict=True)
            if (got := word if isinstance(right, int) else values.float_of(word)) != right
        ]
        assert not wrong[:5]


def type_name(scalar, shape):
    return scalar + "x".join(map(str, shape))


def shapes_of(scalar, shapes, table):
    """64-bit integers exist only as scalars. A type that is another's alias gets a sample of the shapes."""
    if scalar in WIDE:
        return [shape for shape in shapes if not shape]
    return table.random.sample(shapes, min(len(shapes), 3)) if scalar in KIND_OF else shapes


@pytest.mark.parametrize("row", BY_COMPONENT, ids=lambda row: row[0])
def test_by_components(project, gpu, row):
    expression, scalars, result, meaning, *domains = row
    table = Table(expression)
    for scalar in scalars:
        for shape in shapes_of(scalar, VECTORS + MATRICES, table):
            operands = [table.operand(scalar, shape, domain) for domain in domains]
            numbers = [[int(value) if scalar == "bool" else value for value in each[1]] for each in operands]
            text = expression.replace("SHAPE", type_name("", shape))
            table.add(text, operands, result(scalar), shape, list(map(meaning, *numbers)))
    table.check(project, gpu)


@pytest.mark.parametrize("row", OF_VECTORS, ids=lambda row: row[0])
def test_of_vectors(project, gpu, row):
    expression, scalars, shapes, result, meaning, *domains = row
    table = Table(expression)
    for scalar in scalars:
        for shape in shapes_of(scalar, shapes, table):
            operands = [table.operand(scalar, shape, domain) for domain in domains]
            table.add(
                expression,
                operands,
                scalar,
                shape if result is None else result,
                meaning(*(each[1] for each in operands)),
            )
    table.check(project, gpu)


@pytest.mark.parametrize("name", ["any", "all"])
def test_any_and_all(project, gpu, name):
    table = Table(name)
    for scalar in (*NUMBERS, "bool"):
        for shape in shapes_of(scalar, VECTORS + MATRICES, table):
            operand = table.operand(scalar, shape, (0, 0, 0, 0, 256) if name == "any" else (0, 1, 2, 256, -1))
            table.add(f"{name}(a)", [operand], "bool", (), [{"any": any, "all": all}[name](operand[1])])
    table.check(project, gpu)


@pytest.mark.parametrize("scalar", ["float", "double", "int", "uint"])
def test_mul(project, gpu, scalar):
    table = Table(scalar)
    for rows, inner, columns in product((None, 1, 2, 3, 4), range(1, 5), (None, 1, 2, 3, 4)):
        a = table.operand(scalar, (rows, inner) if rows else (inner,), ANY)
        b = table.operand(scalar, (inner, columns) if columns else (inner,), ANY)
        step = columns or 1
        right = [
            dot(a[1][row * inner :][:inner], b[1][column::step]) for row in range(rows or 1) for column in range(step)
        ]
        table.add("mul(a, b)", [a, b], scalar, tuple(filter(None, (rows, columns))), right)
    for shape in VECTORS + MATRICES:
        a, b = table.operand(scalar, shape, ANY), table.operand(scalar, (), ANY)
        for expression in ("mul(a, b)", "mul(b, a)", "b * a"):
            table.add(expression, [a, b], scalar, shape, [each * b[1][0] for each in a[1]])
    table.check(project, gpu)


def test_transpose_and_determinant(project, gpu):
    table = Table(0)
    for scalar, (rows, columns) in product(("float", "double", "int", "bool"), MATRICES):
        a = table.operand(scalar, (rows, columns), ANY)
        table.add("transpose(a)", [a], scalar, (columns, rows), [x for at in range(columns) for x in a[1][at::columns]])
        if scalar == "float" and rows == columns:
            signs = {
                each: (-1) ** sum(x > y for at, x in enumerate(each) for y in each[at:])
                for each in permutations(range(rows))
            }
            terms = (
                sign * math.prod(a[1][row * rows + at] for row, at in enumerate(each)) for each, sign in signs.items()
            )
            table.add("determinant(a)", [a], scalar, (), [sum(terms)])
    table.check(project, gpu)


def test_the_tables_leave_no_intrinsic_out():
    tried = " ".join(row[0] for row in BY_COMPONENT + OF_VECTORS) + " any( all( mul( transpose( determinant("
    others = ("meshes", "rays", "shader_model_6", "sized_types")
    tried += "".join(Path(__file__).with_name(f"test_{each}.py").read_text() for each in others)
    assert [
        name for name in INTRINSICS if f"{name}(" not in tried and not any(part in name for part in ELSEWHERE)
    ] == []
