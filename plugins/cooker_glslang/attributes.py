"""The attributes that an entry point must have. glslang quietly makes up a value for most that are missing."""

from cooker.hlsl.syntax import Function, find_attribute
from cooker.notes import ShaderFault

_REQUIRED = {
    "compute": ("numthreads",),
    "geometry": ("maxvertexcount",),
    "hull": ("domain", "partitioning", "outputtopology", "outputcontrolpoints", "patchconstantfunc"),
    "domain": ("domain",),
}
_BEYOND_GLSLANG = ("wavesize",)


def check_attributes(entry: Function, stage: str) -> None:
    head = entry.head
    if missing := [f"[{name}(...)]" for name in _REQUIRED.get(stage, ()) if not argument(entry, name)]:
        raise ShaderFault(f"the {stage} entry point '{head.name}' needs {' and '.join(missing)}", head.at)
    if (threads := find_attribute(head, "numthreads")) and (stage != "compute" or len(threads.arguments) != 3):
        raise ShaderFault("[numthreads] takes three sizes, and belongs on a compute entry point", threads.span.start)
    for name in _BEYOND_GLSLANG:
        if attribute := find_attribute(head, name):
            raise ShaderFault(f"glslang lacks [{name}]: set 'compiler: dxc' or 'slang'", attribute.span.start)


def argument(entry: Function, name: str) -> str:
    """An attribute's first argument without quotes, or nothing."""
    attribute = find_attribute(entry.head, name)
    return " ".join(attribute.arguments[0]).strip('"') if attribute and attribute.arguments else ""
