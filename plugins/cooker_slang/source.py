"""Rewrites a unit's code so that Slang gives Direct3D's result, and refuses the code for which that cannot be done."""

import re

from cooker.sdk import ShaderFault
from cooker.sdk.hlsl import without_annotations, without_attributes

_UNFOLLOWED = re.compile(r"(?:\A|[;{}]\n)(?:__exported\n|public\n)?(import|__import|__include)\n(?!cooker_)[\w\"]")
_TEXTURE_BUFFER = re.compile(r"(?m)^(tbuffer|TextureBuffer)$")
_NARROW = re.compile(r"(?m)^(?:half|min1[06]float|min1[26](int)|min16(uint))((?:[1-4](?:x[1-4])?)?)$")
_HALF_LITERAL = re.compile(r"(?m)^([0-9.][0-9.eE+-]*+)[hH]$")
# Slang would take a shader record with one of these spellings for an ordinary cbuffer.
_RECORD = re.compile(r"(?m)^shader_record_(ext|nv)$")
# The cooker reads this attribute itself.
_ROOT_SIGNATURE = re.compile(r'(?mi)^\[\nRootSignature\n\(\n(?:".*\n)*+\)\n\]$')
_STREAM = r"(?:Point|Line|Triangle)Stream\n<"
_SECOND_STREAM = re.compile(rf"\n{_STREAM}(?>[^(){{}};]*?\n({_STREAM}))")
_DEMOTE = (
    'spirv_asm { OpExtension "SPV_EXT_demote_to_helper_invocation"; '
    "OpCapability DemoteToHelperInvocation; OpDemoteToHelperInvocation; }"
)
# This matches `clip` only where a call can stand.
_CLIP = re.compile(r"(?m)^((?:[;{}):?,(]|else|do|return)\n)clip(?=\n\()")
_OWN_CLIP = re.compile(r"(?m)^void\nclip\n\(")
_CLIPPED = [("", "T"), (", let N : int", "vector<T, N>"), (", let N : int, let M : int", "matrix<T, N, M>")]
_ZERO = re.compile(r"0*\.?0*[fFuU]?|false")


def prepared(code: str, native_16bit: bool) -> str:
    """Returns the code to give Slang, in which each token keeps its line."""
    if match := _UNFOLLOWED.search(code):
        message = f"the cooker cannot follow this '{match[1]}': write it on one line, outside any braces"
        raise ShaderFault(message, code.count("\n", 0, match.start(1)))
    if match := _TEXTURE_BUFFER.search(code):
        message = f"Slang cannot compile a {match[1]} for Vulkan: use a cbuffer, or 'compiler: glslang' or 'dxc'"
        raise ShaderFault(message, code.count("\n", 0, match.start()))
    if match := _SECOND_STREAM.search(code):
        message = "Slang crashes on a second output stream: set 'compiler: glslang' or 'dxc'"
        raise ShaderFault(message, code.count("\n", 0, match.start(1)))
    _refuse_spreading_casts(code.split("\n"))
    real, integer = ("half", "16_t") if native_16bit else ("float", "")  # `float16_t` always has 16 bits
    code = _NARROW.sub(lambda name: (f"{name[1] or name[2]}{integer}" if name[1] or name[2] else real) + name[3], code)
    if not native_16bit:
        code = _HALF_LITERAL.sub(r"\1f", code)
    code = _RECORD.sub("shader_record", without_attributes(code, "vk::combinedImageSampler"))
    code = _ROOT_SIGNATURE.sub(lambda match: "\n" * match[0].count("\n"), code)
    # Slang crashes on the register of an append buffer.
    return without_annotations(code, "register", "packoffset")


def with_demotions(code: str, module: str) -> str:
    """Makes `discard` and `clip` in one module's code demote the pixel, so that it runs on as in Direct3D.

    Below Vulkan 1.3, Slang would end the pixel at once. A module that defines its own `void clip` keeps its calls.
    """
    code, own = re.sub(r"(?m)^discard$", _DEMOTE, code), f"{module}_clip"
    if _OWN_CLIP.search(code) or not _CLIP.search(code):
        return code
    test = f"{{ if (any(x < T(0))) {_DEMOTE}; }}"
    overloads = (f"void {own}<T : __BuiltinArithmeticType{sizes}>({type} x) {test}" for sizes, type in _CLIPPED)
    return f"{_CLIP.sub(lambda call: call[1] + own, code)} {' '.join(overloads)}"


def _refuse_spreading_casts(tokens: list[str]) -> None:
    """Refuses a cast such as `(S)2`, which sets only the first member in Slang. A cast of 0 or of a struct is fine."""
    structs: set[str] = set()
    values = {"this"}  # the names that are declared with a struct's type
    for at in range(1, len(tokens) - 2):
        before, token, after = tokens[at - 1 : at + 2]
        if before in ("struct", "class") or (before in structs and tokens[at - 2] == "typedef"):
            structs.add(token)
        elif before in structs:
            values.add(token)
        elif token in structs and before == "(" and after == ")" and tokens[at - 2] != "sizeof":
            operand = _last_name(tokens, at + 2)
            if operand not in values and operand not in (";", "{", ",", ")") and not _ZERO.fullmatch(operand):
                message = f"Slang would set only the first member of '{token}' here: set each member, or cast 0"
                raise ShaderFault(message, at)


def _last_name(tokens: list[str], at: int) -> str:
    """Returns the last name in the operand that starts at token `at`, such as `b` in `a.b`."""
    while tokens[at + 1 : at + 2] in (["."], ["::"]) and at + 2 < len(tokens):
        at += 2
    return tokens[at]
