"""Reads the text of a Direct3D 12 root signature."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Literal, NoReturn, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.errors import suggest
from cooker.base.notes import ShaderFault
from cooker.model.facts import ROOT_SIGNATURE, Register
from cooker.model.pipeline import ADDRESS_MODES, COMPARE_OPS, StaticSampler

MAX_WORDS, MAX_SAMPLERS = 64, 64  # the limit on words is Direct3D's

Value = TypeVar("Value")

_TOKEN = re.compile(r"[-+]?[\d.]++(?:E[-+]?\d++)?F?(?!\w)|\w++|\S")
_CLASSES = {"CBV": "b", "SRV": "t", "UAV": "u", "SAMPLER": "s"}
_STAGES = {name.upper(): name for name in ("vertex", "hull", "domain", "geometry", "pixel", "amplification", "mesh")}
_VISIBILITIES = {f"SHADER_VISIBILITY_{name}": _STAGES.get(name) for name in ("ALL", *_STAGES)}
_ADDRESSES = dict(zip(("WRAP", "MIRROR", "CLAMP", "BORDER", "MIRROR_ONCE"), ADDRESS_MODES, strict=True))
_COMPARISONS = {f"COMPARISON_{op.replace('_or_', '_').upper()}": op for op in COMPARE_OPS}
_BORDERS = {
    f"STATIC_BORDER_COLOR_{color.upper()}{suffix}": f"{kind}_{color}"
    for color in ("transparent_black", "opaque_black", "opaque_white")
    for kind, suffix in (("float", ""), ("int", "_UINT"))
}
# The letters give the filters for minification, magnification and mipmaps: point, linear or anisotropic.
_FILTERS = {
    **{"MIN_MAG_MIP_POINT": "PPP", "MIN_MAG_POINT_MIP_LINEAR": "PPL", "MIN_POINT_MAG_LINEAR_MIP_POINT": "PLP"},
    **{"MIN_POINT_MAG_MIP_LINEAR": "PLL", "MIN_LINEAR_MAG_MIP_POINT": "LPP", "MIN_LINEAR_MAG_POINT_MIP_LINEAR": "LPL"},
    **{"MIN_MAG_LINEAR_MIP_POINT": "LLP", "MIN_MAG_MIP_LINEAR": "LLL"},
    **{"MIN_MAG_ANISOTROPIC_MIP_POINT": "AAP", "ANISOTROPIC": "AAL"},
}
_REDUCED_FILTERS = {
    f"FILTER_{prefix}{name}": (prefix, letters)
    for prefix in ("", "COMPARISON_", "MINIMUM_", "MAXIMUM_")
    for name, letters in _FILTERS.items()
}
_SAMPLER_KEYS = (
    *("FILTER", "ADDRESSU", "ADDRESSV", "ADDRESSW", "MIPLODBIAS", "MAXANISOTROPY", "COMPARISONFUNC"),
    *("BORDERCOLOR", "MINLOD", "MAXLOD", "SPACE", "VISIBILITY"),
)
_ROOT_FLAGS = (
    *(f"DENY_{name}_SHADER_ROOT_ACCESS" for name in _STAGES),
    *("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", "ALLOW_STREAM_OUTPUT"),
    *("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", "SAMPLER_HEAP_DIRECTLY_INDEXED"),
)
_MAX_BIAS = 16
_NO_CLAMP = 1000.0  # VK_LOD_CLAMP_NONE


class Range(Struct, frozen=True):
    first: Register
    space: int
    count: int = 1
    """The number of descriptors in the range, or 0 if it is unbounded."""
    offset: int = 0
    """The index of the range's first descriptor in its table."""


class Parameter(Struct, frozen=True):
    """A root parameter, or a static sampler."""

    kind: Literal["constants", "descriptor", "table"]
    visibility: str | None
    """The one stage that can see the parameter, or None if all can."""
    ranges: tuple[Range, ...]
    words: int = 0
    sampler: StaticSampler | None = None


class RootSignature(Struct, frozen=True):
    parameters: tuple[Parameter, ...]
    samplers: tuple[Parameter, ...]
    denied: frozenset[str]


class _Clause(Struct):
    """One clause of the text, which has the form `Name(word, key = value, Inner(...))`. All parts are in upper case."""

    name: str
    words: list[str] = []
    values: dict[str, str] = {}
    inner: list["_Clause"] = []

    def fail(self, message: str) -> NoReturn:
        raise ShaderFault(
            f"in the root signature{f', at {self.name}' if self.name else ''}: {message}", subject=ROOT_SIGNATURE
        )

    def allow(self, keys: Collection[str]) -> None:
        for key in self.values.keys() - set(keys):
            self.fail(f"unknown parameter '{key}'; {suggest(key, keys)}")

    def number(self, key: str, default: int) -> int:
        if not re.fullmatch(r"\+?[0-9]{1,10}", text := self.values.get(key, str(default))) or int(text) >> 32:
            self.fail(f"{key} must be a whole number, not '{text}'")
        return int(text)

    def real(self, key: str, default: float) -> float:
        try:
            return max(min(float(self.values.get(key, str(default)).removesuffix("F")), _NO_CLAMP), -_NO_CLAMP)
        except ValueError:
            self.fail(f"{key} must be a number, not '{self.values[key]}'")

    def choice(self, key: str, choices: Mapping[str, Value], default: str) -> Value:
        if (text := self.values.get(key, default)) not in choices:
            self.fail(f"'{text}' is not a valid {key}; {suggest(text, choices)}")
        return choices[text]

    def flags(self, text: str, known: Collection[str]) -> set[str]:
        flags = set(text.split("|")) - {"", "0"}
        for flag in sorted(flags.difference(known)):
            self.fail(f"'{flag}' is not a valid flag here; {suggest(flag, known)}")
        return flags

    def range(self, kind: str, count: int = 1, offset: int = 0) -> Range:
        if len(self.words) != 1 or self.inner or not re.fullmatch(kind.upper() + "[0-9]{1,10}", self.words[0]):
            self.fail(f"it needs one {kind} register, such as {kind}0")
        if int(self.words[0][1:]) >= 2**32:
            self.fail(f"the number of a register has 32 bits, so {self.words[0].lower()} is too high")
        return Range(Register(kind, int(self.words[0][1:])), self.number("SPACE", 0), count, offset)

    @property
    def visibility(self) -> str | None:
        return self.choice("VISIBILITY", _VISIBILITIES, "SHADER_VISIBILITY_ALL")


@lru_cache(maxsize=256)
def parse(text: str) -> RootSignature:
    whole = _read(_Clause(""), iter([*_TOKEN.findall(text.upper()), ""]), "", depth=0)
    if whole.words or whole.values:
        whole.fail(f"'{[*whole.words, *whole.values][0]}' stands outside a clause")
    parameters, samplers, denied = [], [], set[str]()
    for clause in whole.inner:
        if clause.name == "ROOTFLAGS":
            flags = clause.flags("|".join(clause.words), _ROOT_FLAGS)
            denied |= {stage for name, stage in _STAGES.items() if f"DENY_{name}_SHADER_ROOT_ACCESS" in flags}
        elif clause.name == "STATICSAMPLER":
            samplers.append(_static_sampler(clause))
        else:
            parameters.append(_parameter(clause))
    if (words := sum(each.words for each in parameters)) > MAX_WORDS:
        whole.fail(f"its parameters take {words} words, and Direct3D allows {MAX_WORDS}")
    if len(samplers) > MAX_SAMPLERS:
        whole.fail(f"it has more than {MAX_SAMPLERS} static samplers")
    return RootSignature(tuple(parameters), tuple(samplers), frozenset(denied))


def _read(clause: _Clause, tokens: Iterator[str], end: str, depth: int) -> _Clause:
    token = next(tokens, "")
    while token != end:
        if not token[:1].isalnum():
            clause.fail(f"expected a name, not {f'{token!r}' if token else 'the end'}")
        word, token = token, next(tokens, "")
        if token == "(" and depth < 2:
            clause.inner.append(_read(_Clause(word), tokens, ")", depth + 1))
            token = next(tokens, "")
        else:
            key = ""
            if token == "=":
                key, word, token = word, next(tokens, ""), next(tokens, "")
            while token == "|":
                word, token = f"{word}|{next(tokens, '')}", next(tokens, "")
            if key in clause.values:
                clause.fail(f"{key} is given twice")
            if key:
                clause.values[key] = word
            else:
                clause.words.append(word)
        if token not in (",", end):
            clause.fail(f"expected a comma after '{word}'")
        token = next(tokens, "") if token == "," else token
    return clause


def _parameter(clause: _Clause) -> Parameter:
    if clause.name == "ROOTCONSTANTS":
        clause.allow(("NUM32BITCONSTANTS", "SPACE", "VISIBILITY"))
        words = clause.number("NUM32BITCONSTANTS", 0) or clause.fail("it needs num32BitConstants")
        return Parameter("constants", clause.visibility, (clause.range("b"),), words)
    if clause.name in ("CBV", "SRV", "UAV"):
        clause.allow(("SPACE", "VISIBILITY", "FLAGS"))
        return Parameter("descriptor", clause.visibility, (clause.range(_CLASSES[clause.name]),), words=2)
    if clause.name != "DESCRIPTORTABLE":
        known = ("ROOTFLAGS", "ROOTCONSTANTS", "CBV", "SRV", "UAV", "DESCRIPTORTABLE", "STATICSAMPLER")
        clause.fail(f"there is no such clause; {suggest(clause.name, known)}")
    clause.allow(("VISIBILITY",))
    if clause.words or not clause.inner:
        clause.fail("it needs ranges, such as SRV(t0)")
    ranges = _joined(_ranges(clause))
    if len({each.first.kind == "s" for each in ranges}) > 1:
        clause.fail("samplers need a table of their own")
    return Parameter("table", clause.visibility, ranges, words=1)


def _joined(ranges: Iterator[Range]) -> tuple[Range, ...]:
    """Joins each range to the previous one if it continues that range, so that an array can span both."""
    joined = [next(ranges)]
    for each in ranges:
        last = joined[-1]
        following = Register(last.first.kind, last.first.slot + last.count), last.space, last.offset + last.count
        if last.count and each.count and (each.first, each.space, each.offset) == following:
            joined[-1] = replace(last, count=last.count + each.count)
        else:
            joined.append(each)
    return tuple(joined)


def _ranges(table: _Clause) -> Iterator[Range]:
    following: int | None = 0
    for clause in table.inner:
        clause.allow(("NUMDESCRIPTORS", "SPACE", "OFFSET", "FLAGS"))
        kind = _CLASSES.get(clause.name) or clause.fail("a table holds CBV, SRV, UAV and Sampler ranges")
        is_unbounded = clause.values.get("NUMDESCRIPTORS") in ("UNBOUNDED", str(2**32 - 1))
        count = 0 if is_unbounded else clause.number("NUMDESCRIPTORS", 1) or clause.fail("it has no descriptors")
        if clause.values.get("OFFSET", "DESCRIPTOR_RANGE_OFFSET_APPEND") != "DESCRIPTOR_RANGE_OFFSET_APPEND":
            following = clause.number("OFFSET", 0)
        if following is None:
            clause.fail("it follows an unbounded range, so it needs an offset")
        if following + count >> 31:
            clause.fail("it ends past the last binding that Vulkan has")
        yield clause.range(kind, count, following)
        following = following + count if count else None


def _static_sampler(clause: _Clause) -> Parameter:
    clause.allow(_SAMPLER_KEYS)
    reduction, letters = clause.choice("FILTER", _REDUCED_FILTERS, "FILTER_ANISOTROPIC")
    minify, magnify, mipmap = ("nearest" if letter == "P" else "linear" for letter in letters)
    modes = {f"TEXTURE_ADDRESS_{name}": mode for name, mode in _ADDRESSES.items()}
    u, v, w = (clause.choice(f"ADDRESS{axis}", modes, "TEXTURE_ADDRESS_WRAP") for axis in "UVW")
    anisotropy = min(max(clause.number("MAXANISOTROPY", 16), 1), 16)
    sampler = StaticSampler(
        mag_filter=magnify,
        min_filter=minify,
        mipmap_mode=mipmap,
        address_modes=(u, v, w),
        mip_lod_bias=clause.real("MIPLODBIAS", 0),
        max_anisotropy=float(anisotropy if "A" in letters else 0),
        compares=reduction == "COMPARISON_",
        compare_op=clause.choice("COMPARISONFUNC", _COMPARISONS, "COMPARISON_LESS_EQUAL"),
        min_lod=clause.real("MINLOD", 0),
        max_lod=clause.real("MAXLOD", _NO_CLAMP),
        border_color=clause.choice("BORDERCOLOR", _BORDERS, "STATIC_BORDER_COLOR_OPAQUE_WHITE"),
        reduction={"MINIMUM_": "min", "MAXIMUM_": "max"}.get(reduction, "weighted_average"),
    )
    if sampler.min_lod > sampler.max_lod or abs(sampler.mip_lod_bias) > _MAX_BIAS:
        clause.fail(f"minLOD must not be above maxLOD, nor mipLODBias further than {_MAX_BIAS} from 0")
    return Parameter("descriptor", clause.visibility, (clause.range("s"),), sampler=sampler)
