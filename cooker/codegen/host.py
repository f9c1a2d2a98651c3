"""Generates source for an engine: the shaders' buffers as structs, and constants for axes, registers and ids."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import NotFoundError, suggest
from cooker.bundle.format import NO_BLOB
from cooker.bundle.reader import Shader, Stage
from cooker.codegen.c import CPrinter
from cooker.codegen.csharp import CSharpPrinter
from cooker.codegen.names import Scope
from cooker.codegen.printer import Printer
from cooker.codegen.rust import RustPrinter
from cooker.codegen.structs import StructWriter, shape_of
from cooker.model.axes import Row
from cooker.model.conditions import describe
from cooker.model.header import Header, Member, PushConstants
from cooker.model.pipeline import RootParameter

_PRINTERS: dict[str, type[Printer]] = {"c": CPrinter, "rust": RustPrinter, "csharp": CSharpPrinter}


class _Struct(Struct, frozen=True):
    hlsl_name: str
    members: tuple[Member, ...]
    size: int


_Numbers = tuple[tuple[str, int], ...]  # each pair is the suffix of a constant's name, and the constant's value
_Fact = _Struct | _Numbers


def host_header(
    shaders: Mapping[str, Shader], prefix: str = "", warn: Callable[[str], None] | None = None, *, language: str = "c"
) -> str:
    """Returns the source file in `language`, which is "c", "rust" or "csharp".

    A struct or a constant that differs between permutations is written once for each variant, under a numbered name.
    No variant gets the plain name, and `warn` is called with a message for each.
    """
    if language not in _PRINTERS:
        raise NotFoundError(f"there is no language '{language}'; {suggest(language, _PRINTERS)}")
    printer = _PRINTERS[language]()
    scope = Scope(printer.is_reserved)
    texts = {name: list(_texts(shader, prefix + shader.name, scope)) for name, shader in shaders.items()}
    if printer.texts_are_macros:
        scope = scope.under_these_macros()
    structs = StructWriter(scope, printer)
    for key, shader in shaders.items():
        stem = prefix + shader.name
        for name, value in texts[key]:
            printer.text(name, value)
        printer.lines.append("")
        all_rows = [each._row for each in shader]
        for (resource, what), variants in _facts(shader).items():
            for number, (fact, (rows, stages)) in enumerate(variants.items(), 1):
                name = f"{stem}_{resource.replace('$', '')}"
                if len(variants) > 1:
                    name += f"_variant{number}"
                    where = f"{', '.join(stages)} with {describe(shader.axes, rows, all_rows) or 'any values'}"
                    message = f"the {what} of {resource} in '{shader.name}' differs: variant {number} is for {where}"
                    printer.comment(message)
                    if warn:
                        warn(message)
                if isinstance(fact, _Struct):
                    structs.struct(name, fact.hlsl_name, fact.members, fact.size)
                else:
                    printer.numbers([(scope.claim(name, suffix), value) for suffix, value in fact])
    return printer.source()


def _texts(shader: Shader, stem: str, scope: Scope) -> Iterator[tuple[str, str]]:
    """Yields the name and value of a string constant for the shader's name, each of its axes, and their values."""
    yield scope.claim(stem, "NAME"), shader.name
    for axis in shader.axes:
        yield scope.claim(stem, "AXIS", axis.name), axis.name
        for value in axis.values:
            if value is not None:
                yield scope.claim(stem, "AXIS", axis.name, value), value


def _facts(shader: Shader) -> dict[tuple[str, str], dict[_Fact, tuple[set[Row], dict[str, None]]]]:
    """Collects each resource's struct and register, and each specialization constant's id, over all permutations.

    A key is a name with "struct", "register" or "id". Its value maps each variant to the rows and stages that have it.
    """

    @cache
    def of_header(index: int, root: tuple[RootParameter, ...]) -> list[tuple[tuple[str, str], _Fact]]:
        return list(_of_header(Stage(shader._stack, 0, index).header, root))

    users: dict[tuple[str, int, tuple[RootParameter, ...]], set[Row]] = defaultdict(set)
    for permutation in shader:
        root = () if permutation._pipeline == NO_BLOB else permutation.pipeline.root_parameters
        for name, stage in permutation.stages.items():
            users[name, stage._header, root].add(permutation._row)
    facts: dict[tuple[str, str], dict[_Fact, tuple[set[Row], dict[str, None]]]] = defaultdict(dict)
    for (name, header, root), rows in users.items():
        for subject, fact in of_header(header, root):
            known_rows, stages = facts[subject].setdefault(fact, (set(), {}))
            known_rows |= rows
            stages[name] = None
    return dict(sorted(facts.items()))


def _of_header(header: Header, root: tuple[RootParameter, ...]) -> Iterator[tuple[tuple[str, str], _Fact]]:
    for each in header.descriptors:
        if each.register:
            yield (each.name, "register"), (("REGISTER", int(each.register[1:])), ("SPACE", each.space))
        if size := each.members and (each.stride or each.size):
            yield (each.name, "struct"), _Struct(each.struct or each.name, shape_of(each.members), size)
    pushed = _by_parameter(header.push_constants, root) if header.push_constants and root else [header.push_constants]
    for block in filter(None, (*pushed, header.shader_record, *header.addressed_structs)):
        yield (block.name, "struct"), _Struct(block.name, shape_of(block.members), block.size)
    for constant in header.specialization_constants:
        yield (constant.name, "id"), (("ID", constant.id),)


def _by_parameter(pushed: PushConstants, root: tuple[RootParameter, ...]) -> Iterator[PushConstants]:
    """Splits the push constants into one block for each root parameter, with offsets that start at 0.

    An engine sets root constants one parameter at a time, so it needs a struct for each.
    """
    names = iter(pushed.name.split("+"))
    for start, size in ((each.offset or 0, each.size or 0) for each in root):
        inside = (each for each in pushed.members if 0 <= each.offset - start < size)
        if members := tuple(replace(each, offset=each.offset - start) for each in inside):
            yield PushConstants(name=next(names, pushed.name), size=size, members=members)
