"""Modules that no compiler would write."""

from array import array

from cooker.spirv.enums import MAGIC, Op


def random_module(random):
    """Instructions of any opcode, known or not, whose operands are near ids, far ids and extremes."""

    def word(near):
        return random.choice(
            [near, near + 1, near - random.randrange(9), random.randrange(600), random.getrandbits(32), -1]
        )

    words, near = [MAGIC, 0x10300, random.getrandbits(32), 100, 0], 1
    for _ in range(random.randrange(400)):
        op = random.choice([Op.Function, Op.Load, Op.Constant, Op.Name, random.randrange(400), random.getrandbits(16)])
        operands = [word(near) % 2**32 for _ in range(random.choice([0, 1, 2, 3, 4, 9, 40]))]
        words += [len(operands) + 1 << 16 | op, *operands]
        near += random.randrange(2)
    return array("I", words).tobytes()
