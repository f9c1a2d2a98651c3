"""`hlsl_version`, `native_16bit` and `shader_model` with DXC and Slang."""

import pytest

from support.gpu import floats, unpack
from support.project import place
from support.tools import need_plugin

SOURCE = """
    RWStructuredBuffer<float> Out : register(u0); cbuffer C : register(b0) { half a; min16uint b; float zero; };
    [numthreads(1, 1, 1)] void CS()
    {
        int calls = 0;
        bool both = zero > 0 && ++calls > 0;
        Out[0] = __HLSL_VERSION; Out[1] = calls; Out[2] = half(half(2048 + zero) + 1.0h);
    #ifdef __HLSL_ENABLE_16_BIT
        Out[3] = 1;
    #endif
    #ifdef __hlsl_dx_compiler
        Out[4] = 1;
    #endif
    }
"""


@pytest.mark.parametrize(
    ("compiler", "settings", "expected"),
    [
        ("dxc", {}, [2021, 0, 2049, 0, 1]),
        ("dxc", {"hlsl_version": 2018}, [2018, 1, 2049, 0, 1]),
        ("dxc", {"hlsl_version": 2021, "native_16bit": True, "short_circuit": True}, [2021, 0, 2048, 1, 1]),
        ("dxc-2018", {}, [2018, 1, 2049, 0, 1]),
        ("dxc-2018", {"hlsl_version": 2018, "native_16bit": True}, [2018, 1, 2048, 1, 1]),
        ("dxc-16bit", {}, [2021, 0, 2048, 1, 1]),
        ("dxc-16bit", {"hlsl_version": 2018}, [2018, 1, 2048, 1, 1]),
        ("slang", {}, [2021, 0, 2049, 0, 0]),
        ("slang", {"hlsl_version": 2021, "native_16bit": True}, [2021, 0, 2048, 1, 1]),
    ],
)
def test_the_settings_choose_rules_types_and_macros(project, modern_gpu, compiler, settings, expected):
    need_plugin(compiler)
    header = project.header(SOURCE, compiler=compiler, **settings)
    assert [each.offset for each in header.descriptors[0].members] == ([0, 2, 4] if expected[3] else [0, 16, 32])
    assert unpack("f", modern_gpu.dispatch(project.bundle, {"b0": floats([0] * 12), "u0": bytes(20)})["u0"]) == expected


@pytest.mark.parametrize("in_config", [False, True], ids=["manifest", "config"])
@pytest.mark.parametrize(
    ("settings", "key", "message"),
    [
        ({"compiler": "dxc", "shader_model": "6.42"}, "shader_model", "has no Shader Model 6.42"),
        ({"compiler": "dxc", "shader_model": "5.1"}, "shader_model", "starts at Shader Model 6.0"),
        ({"compiler": "dxc", "shader_model": "6.1", "native_16bit": True}, "shader_model", "6.2 or later"),
        ({"compiler": "dxc-2018", "hlsl_version": 2021}, "hlsl_version", "'dxc-2018' contradicts"),
        ({"compiler": "dxc", "hlsl_version": 2021, "compiler_args": "-HV 2018"}, "hlsl_version", "'-HV 2018'"),
        ({"compiler": "dxc", "hlsl_version": 2018, "short_circuit": True}, "short_circuit", "needs HLSL 2021"),
        ({"compiler": "slang", "hlsl_version": 2018}, "hlsl_version", "only the rules of HLSL 2021"),
    ],
)
def test_what_cannot_be_honoured_is_named_at_its_key(project, settings, key, message, in_config):
    need_plugin(settings["compiler"])
    project.add(SOURCE, **({} if in_config else settings))
    error = project.error(**(settings if in_config else {}))
    assert (place(error)[0], message in error.message) == ("cooker.yaml" if in_config else "main.yaml", True)
    assert error.source_line().strip().startswith(f"{key}:")


def test_invalid_spirv_names_the_default_compiler(project):
    need_plugin("dxc")
    source = "RWBuffer<float> B; [numthreads(1, 1, 1)] void CS() { B[0] = sign((int64_t)B[1]); }"
    result = project.add(source) or project.attempt(compiler="dxc")
    assert result.ok or "set 'compiler: glslang'" in result.diagnostics[-1].message  # a later DXC may take it
