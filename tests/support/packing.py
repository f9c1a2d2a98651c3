"""Random nested structs, with offsets worked out apart from the cooker, scalar by scalar, by Direct3D's rules."""

from typing import NamedTuple


class Member(NamedTuple):
    name: str
    shape: tuple  # (columns,), (rows, columns, row_major), or (a struct's name, its members)
    lengths: tuple


class RandomBuffer:
    """`leaves` maps the HLSL of each float in the buffer to its offset."""

    def __init__(self, random, kind):
        self._random, self._kind, self._structs, self._count = random, kind, [], 0
        self._in_registers = kind != "StructuredBuffer"
        self._members = self._make_members(depth=2)
        self.leaves, self._cursor = {}, 0
        prefixes = {"cbuffer": [""], "ConstantBuffer": ["Data."], "StructuredBuffer": ["Data[0].", "Data[1]."]}[kind]
        for prefix in prefixes:
            self._place_members(self._members, prefix)
        self.leaves = dict(random.sample(sorted(self.leaves.items()), min(len(self.leaves), 80)))

    def source(self):
        body = self._declare(self._members)
        register = "b0" if self._in_registers else "t0"
        buffer = f"struct Whole {{ {body} }}; {self._kind}<Whole> Data : register({register});"
        reads = "".join(f"Out[{index}] = {leaf};\n" for index, leaf in enumerate(self.leaves))
        return "\n".join(
            [
                *self._structs,
                f"cbuffer Data : register(b0) {{ {body} }};" if self._kind == "cbuffer" else buffer,
                "RWStructuredBuffer<float> Out : register(u0);",
                f"[numthreads(1, 1, 1)] void CS() {{ {reads} }}",
            ]
        )

    def _make_members(self, depth):
        return [self._make_member(depth) for _ in range(self._random.randint(1, 3 + depth))]

    def _make_member(self, depth):
        random, choice = self._random, self._random.random()
        if choice < 0.25 and depth:
            members = self._make_members(depth - 1)
            shape = (f"S{len(self._structs)}", members)
            self._structs.append(f"struct {shape[0]} {{ {self._declare(members)} }};")
        elif choice < 0.45:
            shape = (random.randint(2, 4), random.randint(2, 4), random.random() < 0.5)
        else:
            shape = (random.randint(1, 4),)
        self._count += 1
        return Member(f"m{self._count}", shape, random.choice([(), (), (), (1,), (2,), (3,), (2, 2)]))

    def _declare(self, members):
        def spell(shape):
            if len(shape) == 3:
                return f"{'row_major ' * shape[2]}float{shape[0]}x{shape[1]}"
            return shape[0] if len(shape) == 2 else f"float{shape[0]}".removesuffix("1")

        return " ".join(f"{spell(m.shape)} {m.name}{''.join(f'[{n}]' for n in m.lengths)};" for m in members)

    def _place_members(self, members, prefix):
        for member in members:
            self._place(prefix + member.name, member.shape, member.lengths)

    def _place(self, path, shape, lengths):
        if lengths or len(shape) > 1:
            self._start_register()
        if lengths:
            for index in range(lengths[0]):
                self._start_register()
                self._place(f"{path}[{index}]", shape, lengths[1:])
        elif len(shape) == 2:
            self._place_members(shape[1], f"{path}.")
        elif len(shape) == 3:
            rows, columns, row_major = shape
            for outer in range(rows if row_major else columns):
                self._start_register()
                pairs = [(outer, at) if row_major else (at, outer) for at in range(columns if row_major else rows)]
                self._place_vector([f"{path}[{row}][{column}]" for row, column in pairs])
        else:
            self._place_vector([f"{path}.{'xyzw'[at]}" for at in range(shape[0])])

    def _place_vector(self, scalars):
        if self._cursor % 16 + 4 * len(scalars) > 16:
            self._start_register()
        for scalar in scalars:
            self.leaves[scalar] = self._cursor
            self._cursor += 4

    def _start_register(self):
        self._cursor += -self._cursor % 16 if self._in_registers else 0
