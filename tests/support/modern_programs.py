"""Random programs in HLSL 2021, with templates, operators, and numbers of 16 and 64 bits."""

import re

from support.programs import Numeric, Program, Value

SIZED_INTEGERS = ("int16_t", "uint16_t", "int64_t", "uint64_t")


class ModernProgram(Program):
    def _function(self, owner=None):
        """Half of the free functions become templates over the type of their result, wherever they name it."""
        text = super()._function(owner)
        function = self.functions[-1]
        if owner or "::" in function.name or function.optional or self._chance(0.5):
            return text
        parameter = self._name()
        general = re.sub(rf"\b{function.result}\b", parameter, text)
        self.declarations[-1] = f"template<typename {parameter}> {general}"
        self.functions[-1] = function._replace(name=f"{function.name}<{function.result}>")
        return text

    def _choice(self, type, depth):
        if len(type.shape) != 1 or self._chance(0.5):
            form, shape = "({} ? {} : {})", ()
        else:
            form, shape = "select({}, {}, {})", type.shape
        parts = self._typed(Numeric("bool", shape), depth), self._exactly(type, depth), self._exactly(type, depth)
        return _stored(form.format(*parts), type)

    def _of_bools(self, type, depth):
        a, b = (self._exactly(type, depth) for _ in range(2))
        forms = [f"and({a}, {b})", f"or({a}, {b})", f"({a} != {b})", f"(!{a})"]
        forms += [] if type.shape else [f"({a} && {b})", f"({a} || {b})"]
        sized = Numeric(self.random.choice(SIZED_INTEGERS), type.shape)
        x, y = (self._sized(sized, depth) for _ in range(2))
        return Value(self.random.choice(forms + [f"({x} {symbol} {y})" for symbol in ("<", ">=", "==")]))

    def _value(self, type, depth):
        if not depth or len(type.shape) > 1 or type.scalar == "bool" or self._chance(0.7):
            return super()._value(type, depth)
        makers = [self._through_halves if type.scalar == "float" else self._through_sized] * 2
        makers += [self._through_a_function, self._through_a_struct]
        text = self.random.choice(makers)(type, depth - 1)
        return Value(text, 8, 3) if type.scalar == "float" else Value(text)

    def _exactly(self, type, depth):
        """With a cast, since deduction minds that `sign` gives an int and that a literal has no type yet."""
        return f"(({type}){self._typed(type, depth)})"

    # Numbers of 16 and 64 bits

    def _through_halves(self, type, depth):
        """The operands have 8 bits, and no result has more than the 11 of a half."""
        half = Numeric("half", type.shape)
        a, b = (f"(({half}){self._typed(type, depth)})" for _ in range(2))
        forms = [f"({a} + {b})", f"({a} - {b})", f"({a} * 1.5h)", f"min({a}, {b})", f"floor({a})", f"abs({a})"]
        return f"(({type}){self.random.choice([*forms, f'mad({a}, 2.0h, {b})', f'saturate({a})'])})"

    def _through_sized(self, type, depth):
        sized = Numeric(self.random.choice(SIZED_INTEGERS), type.shape)
        value = self._sized(sized, depth + 1)
        return f"(({type})({value} >> 29))" if "64" in sized.scalar and self._chance(0.5) else f"(({type}){value})"

    def _sized(self, type, depth):
        if not depth:
            narrow = self._typed(Numeric(self.random.choice(("int", "uint")), type.shape), 0)
            return f"(({type}){narrow} * ({type.scalar}){self.random.choice(('1', '2731', '0x12345679'))})"
        a, b = self._sized(type, depth - 1), self._sized(type, 0)
        forms = [f"({a} {symbol} {b})" for symbol in "+-*&|^"] + [f"(~{a})", f"min({a}, {b})", f"max({a}, {b})"]
        forms += [f"({a} {symbol} {b})" for symbol in ("<<", ">>")]
        forms += [f"({a} {symbol} ({type})(({b} & 7) + 1))" for symbol in "/%"]
        return f"(({type}){self.random.choice(forms)})"

    # Templates

    def _through_a_function(self, type, depth):
        name, (a, b), count = self._name(), (self._exactly(type, depth) for _ in range(2)), self.random.randint(0, 2)
        if type.shape and self._chance(0.5):
            self.declarations.append(
                f"template<typename S, int N> vector<S, N> {name}(vector<S, N> a, S b)"
                "{ vector<S, N> r = b; for (int i = 1; i < N; i++) r[i] = a[N - 1 - i]; return r; }"
            )
            return f"{name}({a}, {b}.y)"
        self.declarations.append(
            f"template<int N, typename T> T {name}(T a, T b = 1) {{ return N ? a * N - b : b; }}"
            f"template<> float2 {name}<1, float2>(float2 a, float2 b) {{ return a.yx; }}"
            f"template<> uint {name}<2, uint>(uint a, uint b) {{ return a ^ b; }}"
        )
        return self.random.choice([f"{name}<{count}>({a}, {b})", f"{name}<{count}, {type}>({a}, {b})"])

    def _through_a_struct(self, type, depth):
        box, make = self._name(), self._name()
        self.declarations.append(f"""
            template<typename T, int N = 2> struct {box}
            {{
                T parts[N];
                {box}<T, N> operator-({box}<T, N> other)
                {{ {box}<T, N> r; for (int i = 0; i < N; i++) r.parts[i] = parts[i] - other.parts[0]; return r; }}
                T operator[](uint i) {{ return parts[i % N]; }}
                T operator()(T more) {{ return parts[N - 1] + more; }}
            }};
            template<typename T> {box}<T> {make}(T a, T b)
            {{ {box}<T> r; r.parts[0] = a; r.parts[1] = b; return r; }}""")
        a, b, c = (self._exactly(type, depth) for _ in range(3))
        made = f"{make}({a}, {b})"
        return self.random.choice([f"{made}[word1]", f"{made}({c})", f"({made} - {make}({c}, {c}))[word2]"])


def _stored(text, type):
    return Value(text, *((6, 2) if type.scalar == "float" else ()))
