"""Rewrites a unit's code so that DXC gives Direct3D's result. Each token keeps its line, unless it has to move."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cooker.sdk.hlsl import without_annotations, without_attributes

_DRAW_OFFSET = re.compile(r"(?mi)^:\nSV_Start(Vertex|Instance)Location0?$")
_ENDS_A_NAME = (";", ",", "[", ":", "=", "{")


def prepared(code: str) -> str:
    code = without_annotations(code, "packoffset")  # DXC refuses packoffsets that descend
    code = without_attributes(code, "vk::combinedImageSampler")
    # DXC knows these semantics only from Shader Model 6.8 on, and version 1.8 does not know them for Vulkan.
    code = _DRAW_OFFSET.sub(lambda match: f'[[vk::builtin("Base{match[1].title()}")]] :\nCOOKER_BASE_{match[1]}', code)
    return _with_statics_outside_buffers(code) if "\nstatic\n" in code else code


def _with_statics_outside_buffers(code: str) -> str:
    """Moves everything but the members out of each cbuffer or tbuffer that has a static.

    DXC gives such a static no place, but counts it when it reads the members after it. Each static, type and function
    goes in front of the buffer, or after it if it needs something that is not in front.
    """
    tokens = code.split("\n")
    result = list(tokens)
    for keyword in (at for at, token in enumerate(tokens) if token in ("cbuffer", "tbuffer")):
        *spans, end = _declarations(tokens, keyword)
        if not any("static" in tokens[span.start : span.stop][:4] for span in spans):
            continue
        later, before, after = set[str](), list[str](), list[str]()
        for span in spans:
            words = tokens[span.start : span.stop]
            is_member, needs_later = _is_member(words), not later.isdisjoint(words)
            if not is_member:
                (after if needs_later else before).extend(words)
                result[span.start : span.stop] = [""] * len(span)
            if is_member or needs_later:
                later.update(_declared_names(words))
        start = keyword
        while start and tokens[start - 1] not in (";", "{", "}") and not tokens[start - 1].startswith("#"):
            start -= 1
        result[start] = " ".join([*before, result[start]])
        result[end.start] = " ".join([result[end.start], *after])
    return "\n".join(result)


def _is_member(words: list[str]) -> bool:
    is_other = words[0] in ("typedef", "using", "template") or "static" in words[:4]
    return not (is_other or words[-1] == "}" or words[-2:] == ["}", ";"])


def _declarations(tokens: list[str], keyword: int) -> Iterator[range]:
    """Yields the tokens of each declaration in a buffer, and then the brace that closes it."""
    start, depth, is_body = keyword, 0, False
    for at in range(keyword, len(tokens)):
        depth += (tokens[at] == "{") - (tokens[at] == "}")
        if tokens[at] == "}" and depth < 1:
            yield range(at, at + 1)
            return
        if tokens[at] == "{" and depth < 3:
            start, is_body = at + 1 if depth == 1 else start, tokens[at - 1] == ")"
        elif depth == 1 and (tokens[at] == ";" or (tokens[at] == "}" and is_body)):
            yield range(start, at + 1)
            start = at + 1
    yield range(keyword, keyword + 1)


def _declared_names(words: list[str]) -> Iterator[str]:
    if words[-1] == "}":  # the declaration is a function
        return iter(words[: words.index("(")][-1:])
    own = words[: words.index("=") + 1] if "=" in words else words
    return (name for name, following in pairwise(own) if name.isidentifier() and following in _ENDS_A_NAME)
