"""Writes random HLSL in which an optimizer finds much to do: constants, swizzles, dead values and unrolled loops."""

import random

from support import values

INPUTS = 6
_VECTORS = ("a", "b", "known", "unread")
_VARIABLES = "uint4 b = a.wzyx + 1, known = uint4(0, 1, 2, 3), unread = a; uint list[3] = {1, a.x, 2}; bool on = false;"


class _Writer:
    """Variables that start as constants seldom get another value, so many branches and loops are decided."""

    def __init__(self, seed):
        self.random, self.functions, self.counters = random.Random(seed), [], []

    def function(self, name):
        body = f"{self.block(3, ())} {self.block(2, ())} return {self.vector(4)} + a + b;"
        self.functions.append(name)
        return f"uint4 {name}(uint4 a, uint n) {{ {_VARIABLES} {body} }}"

    def block(self, depth, jumps):
        statements = [self.statement(depth, jumps) for _ in range(self.random.randint(1, 3))]
        if self.random.random() < 0.25:
            jump = self.random.choice([f"return {self.vector(4)}", *jumps, *jumps])
            statements.append(f"if ({self.test()}) {jump};" if depth > 1 or self.random.random() < 0.6 else f"{jump};")
        return " ".join(statements)

    def statement(self, depth, jumps):
        if depth and self.random.random() < 0.45:
            return self.control(depth - 1, jumps)
        size = self.random.randint(1, 4)
        target = f"{self.random.choice(['a', 'a', 'b', 'b', 'unread'])}.{''.join(self.random.sample('xyzw', size))}"
        if self.functions and self.random.random() < 0.06:
            call = f"{self.random.choice(self.functions)}({self.vector(4)}, {self.scalar()})"
            return f"{target} += {call}.{self.swizzle(size)};"
        return self.random.choice(
            [
                f"{target} = {self.vector(size)};",
                f"{target} {self.random.choice('+^*')}= {self.vector(size)};",
                f"{target} = {self.test()} ? {self.vector(size)} : {self.vector(size)};",
                f"known.{self.swizzle(1)} = {self.constant()};",
                f"list[{self.constant()} % 3] = {self.scalar()};",
                f"on = {self.test()};",
                f"Found[{INPUTS}] = Found[{INPUTS}] * 3 + {self.scalar()};",
                "{ uint4 swapped = a; a = b; b = swapped; }",
            ]
        )

    def control(self, depth, jumps):
        at, turns = f"i{len(self.counters)}", self.random.randint(0, 3)
        kind = self.random.randrange(10)
        if kind < 3:
            otherwise = f"else {{ {self.block(depth, jumps)} }}" if kind else ""
            return f"if ({self.test()}) {{ {self.block(depth, jumps)} }} {otherwise}"
        if kind == 3:
            first, second, third = (self.block(depth, (*jumps, "break")) for _ in range(3))
            cases = f"case 0: {{ {first} }} case 1: {{ {second} }} break; default: {{ {third} }}"
            return f"switch ({self.scalar()} & 3) {{ {cases} }}"
        self.counters.append(at)
        body = self.block(depth, ("break", "continue"))
        self.counters.pop()
        return [
            f"[unroll] for (uint {at} = 0; {at} < {turns}; {at}++) {{ {body} }}",
            f"[unroll] for (int {at} = {turns}; {at} >= 1; {at} -= 2) {{ {body} }}",
            f"{{ uint {at} = 0; [unroll] do {{ {body} }} while (++{at} < {turns}); b.x += {at}; }}",
            f"{{ uint {at} = 0; do {{ {body} }} while (false); }}",
            f"[unroll] for (uint {at} = 0, end{at} = {self.scalar()} & 3; {at} < end{at}; {at}++) {{ {body} }}",
            f"for (uint {at} = 0; {at} < 2 && {self.test()}; {at}++) {{ {body} }}",
        ][kind - 4]

    def test(self):
        compared = f"{self.constant()} {self.random.choice(['<', '==', '!=', '>='])} {self.constant()}"
        return self.random.choice(["on", "!on", compared, *(f"({self.scalar()} & {bit}) == 0" for bit in (1, 2, 4))])

    def constant(self):
        counters = [f"uint({each})" for each in self.counters]
        return self.random.choice([f"known.{self.swizzle(1)}", f"{self.random.randrange(4)}u", "n", *counters])

    def scalar(self):
        if self.random.random() < 0.35:
            return self.random.choice([self.constant(), f"list[{self.constant()} % 3]"])
        return f"{self.random.choice(_VECTORS[:2])}.{self.swizzle(1)}"

    def swizzle(self, size):
        return "".join(self.random.choices("xyzw", k=size))

    def vector(self, size):
        if size == 1:
            return self.scalar()
        if self.random.random() < 0.4:
            first = self.random.randint(1, size - 1)
            return f"uint{size}({self.vector(first)}, {self.vector(size - first)})"
        return f"{self.random.choice(_VECTORS[:3])}.{self.swizzle(size)}"


def source_of(seed):
    """The shader writes one word for each input, from only some components of a vector, and one word more."""
    writer = _Writer(seed)
    functions = "\n".join(writer.function(f"f{index}") for index in range(2))
    result = f"f1(Given[at] * uint4(1, 3, 5, 7) >> uint4(0, 1, 2, 3), {seed % 4}).{writer.swizzle(2)}"
    body = f"for (uint at = 0; at < {INPUTS}; at++) Found[at] = dot({result}, uint2(1, 1009));"
    return values.source_of(functions, body, 1)
