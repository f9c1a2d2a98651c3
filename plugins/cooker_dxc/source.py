"""The code as DXC must see it to give Direct3D's result. Each token keeps its line, unless it has to move."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cooker.sdk import Facts
from cooker.sdk.hlsl import without_annotations, without_attributes

OWN_ARRAY = "cooker_array_"

_DRAW_OFFSET = re.compile(r"(?mi)^:\nSV_Start(Vertex|Instance)Location0?$")
_ENDS_A_NAME = (";", ",", "[", ":", "=")


def prepared(code: str) -> str:
    code = without_annotations(code, "packoffset")  # it refuses those that descend
    code = without_attributes(code, "vk::combinedImageSampler")
    # It knows these semantics only from Shader Model 6.8 on, and in version 1.8 not for Vulkan.
    code = _DRAW_OFFSET.sub(lambda found: f'[[vk::builtin("Base{found[1].title()}")]] :\nCOOKER_BASE_{found[1]}', code)
    return _with_statics_outside_buffers(code) if "\nstatic\n" in code else code


def with_own_arrays(code: str, facts: Facts) -> str:
    """Gives each array of resources in a global struct a global of its own, into which DXC can compute an index.

    `repairs.name_own_arrays` gives those the members' names.
    """
    for number, (name, array) in enumerate(facts.resources.items()):
        steps = re.findall(r"\w+|\S", name)
        declarations = list(re.finditer(rf"(?m)^(?!return$)(?:\w+|>)\n{steps[0]}$[^;]*;", code))
        if "." in name and array.count > 1 and len(declarations) == 1:  # so no other variable hides the struct
            own, end = f"{OWN_ARRAY}{number}", declarations[0].end()
            use = re.compile(rf"(?m)(?<!\.\n)^{re.escape(chr(10).join(steps))}(?=\n\[)")
            rest = use.sub(own + "\n" * (len(steps) - 1), code[end:])
            code = f"{code[:end]} {array.type} {own}[{array.count}];{rest}"
    return code


def _with_statics_outside_buffers(code: str) -> str:
    """DXC gives a static in a cbuffer no place, but counts it when it reads the members after it.

    A static goes in front of its buffer, or after it if it needs one of the members.
    """
    tokens = code.split("\n")
    for keyword in (at for at, token in enumerate(tokens) if token in ("cbuffer", "tbuffer")):
        start = keyword
        while start and tokens[start - 1] not in (";", "{", "}") and not tokens[start - 1].startswith("#"):
            start -= 1
        members, before, after = set[str](), list[str](), list[str]()
        *declarations, end = _declarations(tokens, keyword)
        for span in declarations:
            words = tokens[span.start : span.stop]
            is_static, needs_members = "static" in words[:4] and words[-1] == ";", not members.isdisjoint(words)
            if is_static:
                (after if needs_members else before).extend(words)
                tokens[span.start : span.stop] = [""] * len(span)
            if needs_members or not is_static:
                members.update(_declared_names(words))
        tokens[start] = " ".join([*before, tokens[start]])
        tokens[end.start] = " ".join([tokens[end.start], *after])
    return "\n".join(tokens)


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
    own = words[: words.index("=") + 1] if "=" in words else words
    return (name for name, following in pairwise(own) if name.isidentifier() and following in _ENDS_A_NAME)
