"""Writes random HLSL that is all control flow: returns from loops and switches, and variables that outlive them."""

import random

from support import values

INPUTS = 4
TYPES = """
struct Inner { uint2 pair; uint list[3]; };
struct State { uint first; Inner inner; uint3 triple; };
static uint trace = 1;
static State kept;
"""
_PLACES = ["x", "y", "s.first", "s.inner.pair.y", "s.inner.list[2]", "s.triple.z", "s.triple[0]", "kept.triple.y"]
_RARE_PLACES = ["s.inner.list[x % 3]", "s.triple[y % 3]", "kept.inner.list[1]"]


class _Writer:
    def __init__(self, seed):
        self.random, self.functions, self.counters = random.Random(seed), [], 0
        self.places = _PLACES + self.random.sample(_RARE_PLACES, self.random.choice([0, 0, 1]))

    def function(self, name):
        body = self.block(2, ()) + f" return {self.value()};"
        self.functions.append(name)
        return f"uint {name}(uint x, inout State s) {{ uint y = x * 3; {body} }}"

    def block(self, depth, jumps):
        statements = [self.statement(depth, jumps) for _ in range(self.random.randint(1, 3))]
        if self.random.random() < 0.3:
            statements.append(self.random.choice([f"return {self.value()};", *(f"{each};" for each in jumps)]))
        return " ".join(statements)

    def statement(self, depth, jumps):
        if depth and self.random.random() < 0.55:
            return self.control(depth - 1, jumps)
        place, value = self.random.choice(self.places), self.value()
        forms = [f"{place} = {value};", f"trace = trace * 31 + {value};", f"s.triple.zx = uint2({value}, y);"]
        forms += ["{ State t = s; t.first += y; s.inner = kept.inner; kept = t; }"]
        if self.functions and self.random.random() < 0.4:
            return f"y += {self.random.choice(self.functions)}({value}, s);"
        return self.random.choice(forms)

    def control(self, depth, jumps):
        self.counters += 1
        at, test, kind = f"i{self.counters}", f"({self.value()} & 2) == 0", self.random.randrange(10)
        first, second = self.block(depth, jumps), self.block(depth, jumps)
        body, case = self.block(depth, ("break", "continue")), self.block(depth, (*jumps, "break"))
        plain = self.statement(0, ())
        step = f"y += {self.random.choice(self.functions)}(x, s)" if self.functions else "y++"
        return [
            f"if ({test}) {{ {first} }}",
            f"if ({test}) {{ {first} }} else {{ {second} }}",
            f"{self.random.choice(['', '[unroll] '])}for (uint {at} = 0; {at} < 2; {at}++) {{ x += {at}; {body} }}",
            f"{{ uint {at}; [unroll] for ({at} = 0; {at} < 2; {at}++) {{ {plain} }} y += {at} < 2 ? 5 : {at}; }}",
            f"{{ uint {at} = 0; [unroll] do {{ {plain} }} while (++{at} < 3); {plain} y += {at} + 1; }}",
            f"{{ uint {at} = 0; [unroll] while (x += {at}, {at} < 2) {{ {plain} {at}++; }} y += x + {at}; }}",
            f"for (uint {at} = 0; {at} < 2; {at}++, {step}) {{ {body} }}",
            f"for (uint {at} = 0; ; {at}++) {{ if ({at} > 1) return y; {body} }}",
            f"{{ uint {at} = 0; do {{ {body} }} while (++{at} + 0 * ({step}) < 2); }}",
            f"switch (y & 3) {{ case 0: {{ {case} }} case 2: {{ {first} }} break; default: {{ {second} }} }}",
        ][kind]

    def value(self):
        left, right = self.random.choice(self.places), self.random.choice([*self.places, "trace", "5u"])
        return f"({left} {self.random.choice('+^-')} {right})"


def source_of(seed):
    """It writes one word for each input."""
    writer = _Writer(seed)
    functions = "\n".join(writer.function(f"f{index}") for index in range(3))
    finish = "trace * 7 + s.first + s.inner.pair.y * 3 + s.inner.list[2] * 5 + dot(s.triple + kept.triple, 11)"
    body = f"""State s = (State)word0;
        for (uint at = 0; at < {INPUTS}; at++) {{ uint r = f2(Given[at], s); Found[at] = r + {finish}; }}"""
    return values.source_of(TYPES + functions, body, 1)
