"""Code that is long enough to take another way through the compiler."""

import pytest

from cooker.glslang.compile import compile_unit
from cooker.hlsl import chunks, memory
from cooker.hlsl.check import pieces
from cooker.model.compiler import Unit
from support import values

SETTINGS = [{}, {"optimize": "none", "debug_info": True}]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_long_tables(project, modern_gpu, settings):
    declarations = f"""
        static const float Reals[] = {{ {", ".join(f"{at - 700}.25" for at in range(1500))} }};
        static const int2 Pairs[2][400] = {{ {", ".join(str(7 - at) for at in range(1600))} }};
        static const int2 Twins[2][400] = {{ {", ".join(str(at % 9) for at in range(1600))} }};
    """
    body = "Found[0] = asuint(Reals[word0]); Found[1] = asuint(Reals[word1 + 1100]);"
    body += "Found[2] = Pairs[word0][word1].y; Found[3] = Twins[word0][word1].x;"
    found = values.results(project, modern_gpu, values.source_of(declarations, body, 2), [1, 399], 4, **settings)
    assert found == [values.bits_of(-699.25), values.bits_of(799.25), (7 - 1599) % 2**32, 1598 % 9]


@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_a_long_chain_of_else_if(project, gpu, settings):
    """Each condition counts its turn, and each later one would hold too."""
    links = "".join(
        f"if (++tests > n) {{ if (n == 70) continue; if (n == 71) break; r = {at}; }} else " for at in range(199)
    )
    body = f"for (uint at = 0; at < 9; at++) {{ uint n = Given[at], tests = 0, r = 0; {links} r = 1000;"
    body += " Found[at] = r * 1000 + tests; }"
    words = [0, 31, 32, 64, 198, 199, 70, 71, 5]
    found = values.results(project, gpu, values.source_of("", body, 1), words, 9, **settings)
    assert found == [1, 31032, 32033, 64065, 198199, 1000199, 0, 0, 0]


def test_a_worker_that_forgets_between_stages_makes_the_same_modules(monkeypatch):
    sources = [f"float4 Two() {{ return 2; }} float4 PS() : SV_Target {{ return Two() + {at}; }}" for at in range(4)]
    units = [Unit("\n".join(chunks.tokens_of(each)), "pixel", "PS", False, 1, "d3d", False) for each in sources]
    expected = [compile_unit(unit) for unit in units]
    monkeypatch.setattr(memory, "MAX_TOKENS", 0)
    assert [compile_unit(unit) for unit in units] == expected
    assert pieces._parsed.cache_info().currsize == 2
