"""Writes random, well-typed HLSL whose results are exact and defined.

Every float is a multiple of a power of two, and an expression carries a bound on the bits that it needs. One that
might round is clamped first. A statement has one side effect that its other operands can see, at most.
Names are written `@12`, and `spelt` gives them letters.
"""

import math
import random
import re
from typing import NamedTuple

from support import texels

INPUTS = 8
SCALARS = ("bool", "int", "uint", "float")
SHAPES = [(), (), (), (2,), (3,), (4,), (2, 2), (2, 3), (3, 2), (3, 3)]
EXACT = 22  # bits of a float, with room for a sum

# Legal names that mean something to HLSL, glslang or the cooker.
AWKWARD = """
    lit noise dst frexp ldexp sincos fmod texture2 main gl_Position cooker_main l0_ m0_x g0_table layout Load Store
    Sample Append length2 input output buffer vec4 mat3 float5 uint0 select_ word given this_ x xyzw rgba Found_
    _m00 p0 result partitioning cooker_library SV_Position TEXCOORD0 register_ log10 tanh rcp msad4 reflect
"""


class Numeric(NamedTuple):
    scalar: str
    shape: tuple = ()

    def __str__(self):
        return self.scalar + "x".join(map(str, self.shape))

    @property
    def size(self):
        return math.prod(self.shape)


class Array(NamedTuple):
    element: object
    length: int
    name: str

    def __str__(self):
        return self.name


class Struct(NamedTuple):
    name: str
    fields: tuple

    def __str__(self):
        return self.name


class Value(NamedTuple):
    text: str
    whole: int = 0
    """Of a float: the bits before its point, and those after it."""
    fraction: int = 0


class Function(NamedTuple):
    name: str
    result: Numeric
    parameters: list
    optional: int
    owner: Struct | None


def spelt(text, rng=None):
    """With `rng`, the names are awkward ones, in a random order."""
    numbers = list(dict.fromkeys(re.findall(r"@(\d+)", text)))
    names = [f"n{number}" for number in numbers]
    if rng:
        names = [
            *rng.sample(awkward := AWKWARD.split(), len(awkward)),
            *(f"z{rng.randrange(10**9)}_{each}" for each in names),
        ][: len(names)]
        rng.shuffle(names)
    table = dict(zip(numbers, names, strict=True))
    return re.sub(r"@(\d+)", lambda match: table[match[1]], text)


def leaves(type, text):
    """Each number, vector and matrix in a variable."""
    if isinstance(type, Numeric):
        return [(type, text)]
    if isinstance(type, Array):
        return [leaf for index in range(type.length) for leaf in leaves(type.element, f"{text}[{index}]")]
    return [leaf for name, field in type.fields for leaf in leaves(field, f"{text}.{name}")]


class Program:
    """`declarations` define the function `entry`, which returns a hash of all that it computed."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self._names = iter(range(seed * 1000, seed * 1000 + 1000))
        self.aggregates, self.functions, self.declarations = [], [], []
        self.variables = []  # each with its type, and whether it may be written
        self.handles = [(kind, name) for kind, _, name in texels.RESOURCES]  # each way to name a resource
        self._hash = self._name()
        self.declarations.append(f"static uint {self._hash} = {seed}u;")
        for _ in range(self.random.randint(1, 3)):
            self._aggregate()
        for _ in range(self.random.randint(0, 2)):
            self.declarations.append("static " + self._declaration(constant=self._chance(0.6)))
        for _ in range(self.random.randint(1, 3)):
            self._function()
        self.entry = self._name()
        statements = [self._handle() for _ in range(self.random.randint(0, 3))]
        statements += [self._declaration() for _ in range(3)] + [self._statement(2) for _ in range(5)]
        statements += [self._observe(*leaf) for name, type, _ in self.variables for leaf in leaves(type, name)]
        self.declarations.append(f"uint {self.entry}()\n{{\n" + "\n".join(statements) + f"\nreturn {self._hash};\n}}")

    def _name(self):
        return f"@{next(self._names)}"

    def _chance(self, probability):
        return self.random.random() < probability

    def _numeric(self):
        shape = self.random.choice(SHAPES)
        return Numeric(self.random.choice(SCALARS if len(shape) < 2 else ("float", "float", "int")), shape)

    def _type(self):
        return self.random.choice(self.aggregates) if self.aggregates and self._chance(0.3) else self._numeric()

    def _aggregate(self):
        name = self._name()
        if self._chance(0.35):
            element = self._type()
            self.aggregates.append(Array(element, self.random.randint(1, 3), name))
            self.declarations.append(f"typedef {element} {name}[{self.aggregates[-1].length}];")
            return
        fields = tuple((self._name(), self._type()) for _ in range(self.random.randint(1, 3)))
        struct, outer = Struct(name, fields), self.variables
        self.variables = [(field, type, True) for field, type in fields]
        method = self._function(struct) if self._chance(0.6) else ""
        self.variables = outer
        self.aggregates.append(struct)
        self.declarations.append(
            f"struct {name} {{ {' '.join(f'{type} {field};' for field, type in fields)}\n{method} }};"
        )

    def _function(self, owner=None):
        """Only its outputs and its own object may change."""
        name, result, outer = self._name(), self._numeric(), self.variables
        modes = [self.random.choice(("", "", "", "inout ", "out ")) for _ in range(self.random.randint(1, 3))]
        parameters = [(mode, self._type() if not mode else self._numeric(), self._name()) for mode in modes]
        optional = int(not modes[-1] and isinstance(parameters[-1][1], Numeric) and self._chance(0.4))
        default = f" = {self._constant(parameters[-1][1])}" if optional else ""
        changes_object = owner and self._chance(0.5)
        self.variables = [(each, type, bool(changes_object)) for each, type, _ in outer]
        self.variables += [(each, type, True) for mode, type, each in parameters if mode != "out "]
        statements = [f"{each} = {self._stored(type)};" for mode, type, each in parameters if mode == "out "]
        statements += [self._statement(1, observes=False) for _ in range(self.random.randint(0, 2))]
        if self._chance(0.3):
            statements.append(f"if ({self._value(Numeric('bool'), 1).text}) return {self._stored(result)};")
        statements.append(f"return {self._stored(result)};")
        listed = ", ".join(f"{mode}{type} {each}" for mode, type, each in parameters) + default
        text = f"{result} {name}({listed})\n{{\n" + "\n".join(statements) + "\n}"
        self.variables = outer
        if not owner and self._chance(0.3):
            space = self._name()
            text, name = f"namespace {space} {{ {text} }}", f"{space}::{name}"
        self.functions.append(Function(name, result, parameters, optional, owner))
        self.declarations += [] if owner else [text]
        return text

    # Resources

    def _handle(self):
        """Keeps resources in a local or in a struct, perhaps after it has held others."""
        kind, name = self.random.choice(texels.KINDS), self._name()
        first, second, third = (self._resource(kind) for _ in range(3))
        if self._chance(0.4):
            self.handles += [(kind, name)] * 3
            return f"{kind.name} {name} = {first}; " + f"{name} = {second};" * self._chance(0.5)
        struct, one, other, copy = (self._name() for _ in range(4))
        self.declarations.append(f"struct {struct} {{ {kind.name} {one}; int between; {kind.name} {other}; }};")
        self.handles += [(kind, f"{whole}.{member}") for whole in (name, copy) for member in (one, other)] * 2
        filled = f"{struct} {name}; {name}.{one} = {first}; {name}.between = 1; {name}.{other} = {second};"
        return f"{filled} {struct} {copy} = {name}; {name}.{one} = {third};"

    def _resource(self, kind):
        return self.random.choice([text for each, text in self.handles if each == kind])

    def _texel(self, type):
        """Reads an element, and swizzles it."""
        kinds = [kind for kind in texels.KINDS if kind.scalar == type.scalar]
        if not kinds or len(type.shape) > 1:
            return None
        kind, at = self.random.choice(kinds), f"word{self.random.randrange(INPUTS)} % {texels.LENGTH}"
        first, second = self._resource(kind), self._resource(kind)
        read = f"PICK(word{self.random.randrange(INPUTS)} & 1, {first}, {second}, {at})"
        if self._chance(0.3):
            self.declarations.append(
                f"{kind.element} {(name := self._name())}({kind.name} t, uint i) {{ return t[i]; }}"
            )
            read = f"{name}({first}, {at})"
        elif self._chance(0.7):
            read = f"{first}[{at}]"
        return f"{read}.{''.join(self.random.choices('xyzw'[: kind.size], k=type.size))}"

    # Statements

    def _declaration(self, constant=False):
        name, type = self._name(), self._type()
        parts = [leaf for leaf, _ in leaves(type, "")]
        if constant or not isinstance(type, Numeric) or self._chance(0.2):
            if len({part.scalar for part in parts}) == 1 and self._chance(0.5):  # another grouping of the same scalars
                left, scalar, parts = sum(part.size for part in parts), parts[0].scalar, []
                while left:
                    size = self.random.randint(1, min(left, 4))
                    parts.append(Numeric(scalar, (size,) if size > 1 else ()))
                    left -= size
            value = f"{{ {', '.join(self._constant(part) if constant else self._typed(part, 1) for part in parts)} }}"
        else:
            value = self._stored(type)
        self.variables.append((name, type, not constant))
        return f"{'const ' * constant}{type} {name} = {value};"

    def _statement(self, depth, observes=True):
        makers = [self._declaration, self._assignment, self._assignment, self._update, self._call_statement]
        if observes:
            makers.append(lambda: self._observe(type := self._numeric(), self._typed(type, 3)))
        if depth and self._chance(0.4):
            makers = [lambda: self._control(depth - 1, observes)]
        return self.random.choice(makers)() or self._declaration()

    def _block(self, depth, observes, *more):
        outer, self.variables = self.variables, [*self.variables, *more]
        statements = [self._statement(depth, observes) for _ in range(self.random.randint(1, 2))]
        self.variables = outer
        return "\n".join(statements)

    def _control(self, depth, observes):
        condition, counter = self._value(Numeric(self.random.choice(SCALARS)), 2).text, self._name()
        first, second = self._block(depth, observes), self._block(depth, observes)
        body = self._block(depth, observes, (counter, Numeric("int"), False))
        jump = f"if ({condition}) {self.random.choice(('break', 'continue'))};"
        selector = f"{self._typed(Numeric('int'), 2)} & 3"
        return self.random.choice(
            [
                f"if ({condition}) {{ {first} }}",
                f"if ({condition}) {{ {first} }} else {{ {second} }}",
                f"for (int {counter} = 0; {counter} < 3; {counter}++) {{ {{ {first} }} {jump} {body} }}",
                f"{{ int {counter} = 3; while ({counter}-- > 0) {{ {jump} {body} }} }}",
                f"{{ int {counter} = 0; do {{ {{ {body} }} {jump} {first} }} while (++{counter} < 2); }}",
                f"switch ({selector}) {{ case 0: {{ {first} }} case 1 + 1: {{ {second} }} break; default: break; }}",
            ]
        )

    def _assignment(self):
        wholes = [
            (name, type) for name, type, is_writable in self.variables if is_writable and not isinstance(type, Numeric)
        ]
        if wholes and self._chance(0.2):
            name, type = self.random.choice(wholes)
            return f"{name} = {self._whole(type)};"
        type = self._numeric()
        place = self._place(type, writable=True)
        return place and f"{place} = {self._stored(type)};"

    def _update(self):
        type = Numeric(self.random.choice(SCALARS), self.random.choice(SHAPES[:6]))
        if not (place := self._place(type, writable=True, is_steady=True)):
            return None
        if type.scalar == "bool":
            return f"{place} {self.random.choice('&|^')}= {self._typed(type, 2)};"
        if type.scalar == "float":
            return f"{place} {self.random.choice('+-*')}= {self._stored(type)}; {place} = {_fitted(place)};"
        symbol = self.random.choice(["+", "-", "*", "&", "|", "^", "<<", ">>"])
        operand = self._typed(Numeric(self.random.choice(SCALARS[:3]), self.random.choice([type.shape, ()])), 2)
        forms = [f"{place} {symbol}= {operand};", f"{place} &= 255; {place} *= 1.5f;"]
        is_swizzle = re.search(r"\.[a-z_]\w+$", place)  # DXC cannot step one
        return self.random.choice(forms if is_swizzle else [*forms, f"{place}++;", f"--{place};"])

    def _call_statement(self):
        function = self.random.choice(self.functions) if self.functions else None
        if not function or not (call := self._call(function, 1)):
            return None
        self.variables.append((name := self._name(), function.result, True))
        return f"{function.result} {name} = {call};"

    def _call(self, function, depth):
        arguments, written = [], set()
        given = function.parameters[: len(function.parameters) - function.optional * self._chance(0.5)]
        objects = [name for name, type, is_writable in self.variables if type == function.owner and is_writable]
        receiver = self.random.choice(objects) if objects else ""
        if function.owner and not receiver:
            return None
        for mode, type, _ in given:
            place = self._place(type, writable=True, is_steady=True) if mode else None
            if mode and (not place or (root := re.match(r"@\d+", place)[0]) in written or root == receiver):
                return None
            written.add(root if mode else None)
            arguments.append(place or (self._typed(type, depth) if isinstance(type, Numeric) else self._whole(type)))
        return f"{receiver}{'.' * bool(receiver)}{function.name}({', '.join(arguments)})"

    def _observe(self, type, text):
        name = self._name()
        cells = [
            name + "".join(f"[{index}]" for index in divmod(at, (1, *type.shape)[-1])[2 - len(type.shape) :])
            for at in range(type.size)
        ]
        terms = (f"(uint)(int)({cell} * 4)" if type.scalar == "float" else f"(uint){cell}" for cell in cells)
        updates = " ".join(f"{self._hash} = {self._hash} * 31u + {term};" for term in terms)
        return f"{{ {type} {name} = {text}; {updates} }}"

    # Expressions

    def _whole(self, type):
        others = [name for name, other, _ in self.variables if other == type]
        return self.random.choice([*others, *others, f"({type})0"])

    def _constant(self, type):
        scalars = {
            "bool": ("true", "false"),
            "int": ("0", "1", "3", "-2", "7", "-40"),
            "uint": ("0u", "1u", "5u", "0x80000001u"),
        }
        choices = scalars.get(type.scalar, ("0.0f", "1.0f", "0.5f", "-2.25f", "3.0f", "-7.5f"))
        return f"{type}({', '.join(self.random.choice(choices) for _ in range(type.size))})"

    def _place(self, type, writable=False, is_steady=False):
        """A part of a variable. One that `is_steady` has no index that could change."""
        found = [leaf for name, whole, can in self.variables if can or not writable for leaf in leaves(whole, name)]
        found = [(whole, text) for whole, text in found if whole.scalar == type.scalar]
        for whole, text in self.random.sample(found, len(found)):
            if whole == type:
                return text
            if len(type.shape) > 1 or not whole.shape or (writable and whole.size < type.size):
                continue
            if whole.shape[1:] == type.shape and self._chance(0.5):
                index = self.random.randrange(whole.shape[0])
                return f"{text}[{index if is_steady else f'(word{index} + {index}) % {whole.shape[0]}'}]"
            names = (
                "xyzw"[: whole.size]
                if len(whole.shape) == 1
                else [f"_m{r}{c}" for r in range(whole.shape[0]) for c in range(whole.shape[1])]
            )
            picked = self.random.sample(names, type.size) if writable else self.random.choices(names, k=type.size)
            return f"{text}.{''.join(picked)}"
        return None

    def _stored(self, type):
        """What may be kept in a variable of this type, perhaps by a conversion without a cast."""
        if type.scalar in ("int", "uint") and len(type.shape) < 2 and self._chance(0.3):
            return self._typed(Numeric(self.random.choice(SCALARS[:3]), self.random.choice([type.shape, ()])), 2)
        return self._typed(type, 2)

    def _typed(self, type, depth):
        value = self._value(type, depth)
        return _fitted(value.text) if value.whole > 6 or value.fraction > 2 else value.text

    def _value(self, type, depth):
        if not depth:
            return self._leaf(type)
        makers = [self._conversion, self._construction, self._choice, self._function_value]
        makers += [{"bool": self._of_bools, "float": self._of_floats}.get(type.scalar, self._of_integers)] * 4
        value = self.random.choice(makers)(type, depth - 1) or self._leaf(type)
        return value if value.whole + value.fraction <= EXACT // 2 else Value(_fitted(value.text), 6, 2)

    def _leaf(self, type):
        text = self._place(type) if self._chance(0.7) else None
        text = text or (self._texel(type) if self._chance(0.3) else None)
        if not text and self._chance(0.5):
            words = (f"word{self.random.randrange(INPUTS)}" for _ in range(type.size))
            form = {"bool": "{} & 1", "int": "(int){} - 20", "uint": "{}", "float": "{} * 0.25f - 4"}[type.scalar]
            text = f"{type}({', '.join(form.format(word) for word in words)})"
        return Value(text or self._constant(type), *((6, 2) if type.scalar == "float" else ()))

    def _conversion(self, type, depth):
        source = self.random.choice(SCALARS if len(type.shape) < 2 else ("int", "float"))
        larger = tuple(min(each + 1, 4) for each in type.shape) or (2,)
        shape = self.random.choice([type.shape, type.shape, (), larger])
        text = self._typed(Numeric(source, shape), depth)
        if source == "float" and type.scalar == "uint":
            text = f"abs({text})"
        elif source in ("int", "uint") and type.scalar == "float":
            return Value(_fitted(f"(({type}){text})"), 6, 2)
        return Value(f"(({type}){text})", *((6, 2) if type.scalar == "float" else ()))

    def _construction(self, type, depth):
        parts, left = [], type.size
        while left:
            size = self.random.randint(1, min(left, 3))
            parts.append(self._value(Numeric(type.scalar, (size,) if size > 1 else ()), depth))
            left -= size
        return _joined(f"{type}({', '.join(part.text for part in parts)})", parts)

    def _choice(self, type, depth):
        shape = self.random.choice([(), type.shape]) if len(type.shape) < 2 else ()
        condition, parts = self._value(Numeric("bool", shape), depth), [self._value(type, depth) for _ in range(2)]
        return _joined(f"({condition.text} ? {parts[0].text} : {parts[1].text})", parts)

    def _function_value(self, type, depth):
        pure = [
            each
            for each in self.functions
            if each.result == type and not each.owner and not any(p[0] for p in each.parameters)
        ]
        call = self._call(self.random.choice(pure), depth) if pure else None
        return call and Value(call, *((6, 2) if type.scalar == "float" else ()))

    def _of_bools(self, type, depth):
        a, b = (
            self._typed(Numeric(self.random.choice(SCALARS), shape), depth)
            for shape in (type.shape, self.random.choice([type.shape, ()]))
        )
        forms = [f"({a} {symbol} {b})" for symbol in ("==", "!=", "&&", "||")] + [f"(!{a})"]
        forms += [f"(+{a} {symbol} {b})" for symbol in ("<", "<=", ">", ">=")]  # DXC cannot order two bools
        if not type.shape:
            forms += [f"{name}({self._typed(self._numeric(), depth)})" for name in ("any", "all")]
        return Value(self.random.choice(forms))

    def _of_integers(self, type, depth):
        a = self._typed(type, depth)
        if len(type.shape) == 2:
            return Value(f"({a} {self.random.choice('+-*')} {self._typed(type, depth)})")
        scalar = self.random.choice(("bool", "int", type.scalar))
        b, c = (
            self._typed(Numeric(each, self.random.choice([type.shape, ()])), depth) for each in (scalar, type.scalar)
        )
        forms = [f"({a} {symbol} {b})" for symbol in ("+", "-", "*", "&", "|", "^", "<<", ">>")] + [f"({b} - {a})"]
        forms += [f"({a} {symbol} (({c} & 7) + 1))" for symbol in "/%"] + [f"(~{a})", f"(- {a})", f"({a} * 3 + 1)"]
        forms += [f"min({a}, {c})", f"max({c}, {a})", f"clamp({a}, 2, 9)", f"reversebits({a})", f"mad({a}, {c}, {c})"]
        forms += [f"abs({a})", f"sign({a})"] if type.scalar == "int" else [f"countbits({a})", f"firstbithigh({a})"]
        if not type.shape:
            vector = Numeric(type.scalar, (3,))
            forms.append(f"dot({self._typed(vector, depth)}, {self._typed(vector, depth)})")
        return Value(self.random.choice(forms))

    def _of_floats(self, type, depth):
        a, b = self._value(type, depth), self._value(Numeric("float", self.random.choice([type.shape, ()])), depth)
        if self._chance(0.2):
            return self._product(type, depth)
        forms = [_joined(f"({x.text} {symbol} {y.text})", [a, b], 1) for symbol in "+-" for x, y in ((a, b), (b, a))]
        forms += [Value(f"({a.text} * {b.text})", a.whole + b.whole, a.fraction + b.fraction)] * 2
        forms += [
            Value(f"({a.text} / 4)", a.whole, a.fraction + 2),
            _joined(f"(- {a.text})", [a]),
            _joined(f"({a.text} % 2)", [a]),
        ]
        forms += [
            _joined(f"{name}({a.text})", [a], 1)
            for name in ["abs", "floor", "ceil", "trunc", "round", "frac", "saturate"]
        ]
        forms += [_joined(f"{name}({a.text}, {b.text})", [a, b]) for name in ("min", "max", "step")]
        return self.random.choice(forms)

    def _product(self, type, depth):
        inner = self.random.randint(2, 3)
        shapes = (*type.shape[:1], inner), (inner, *type.shape[1:])
        if len(type.shape) == 1 and self._chance(0.5):
            shapes = (inner,), (inner, *type.shape)
        a, b = (self._value(Numeric("float", shape), depth) for shape in shapes)
        if len(type.shape) == 2 and self._chance(0.3):
            a = self._value(Numeric("float", type.shape[::-1]), depth)
            return _joined(f"transpose({a.text})", [a])
        return Value(f"mul({a.text}, {b.text})", a.whole + b.whole + 2, a.fraction + b.fraction)


def _joined(text, parts, carry=0):
    return Value(text, max(part.whole for part in parts) + carry, max(part.fraction for part in parts))


def _fitted(text):
    return f"(floor(clamp({text}, -60.0f, 60.0f) * 4.0f) / 4.0f)"
