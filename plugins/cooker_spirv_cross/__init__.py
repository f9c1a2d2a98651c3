"""Exports HLSL, MSL and GLSL through SPIRV-Cross, and compiles that HLSL to Direct3D's bytecode."""

from functools import cached_property

from cooker.sdk import (
    CLASSIC_STAGES,
    Exporter,
    ExportOptions,
    PluginError,
    ShaderFault,
    StageToExport,
    Translation,
)
from cooker_dxc.library import Library as Dxc
from cooker_spirv_cross.backends import BACKENDS
from cooker_spirv_cross.dxbc import D3DCompiler
from cooker_spirv_cross.dxil import to_dxil
from cooker_spirv_cross.library import Library, Option
from cooker_spirv_cross.prepare import has_16_bit_types, prepare, shader_model, source_language
from cooker_spirv_cross.signatures import lay_out_varyings


class SpirvCross(Exporter):
    languages = (*BACKENDS, "dxil", "dxbc")

    @cached_property
    def _library(self) -> Library:
        return Library()

    @cached_property
    def _dxc(self) -> Dxc:
        return Dxc()

    @cached_property
    def _d3dcompiler(self) -> D3DCompiler:
        return D3DCompiler()

    def version(self) -> str:
        return self._library.version

    def check_options(self, options: ExportOptions) -> None:
        if options.language == "dxil":
            Dxc()
        elif options.language == "dxbc":
            if options.shader_model >= "6":
                raise PluginError(f"DXBC ends at Shader Model 5.1: for {options.shader_model}, export to dxil")
            D3DCompiler()

    def translate(self, stage: StageToExport, options: ExportOptions) -> Translation:
        language, model = source_language(options), shader_model(options)
        expressible = CLASSIC_STAGES if language == "glsl" else ("vertex", "pixel", "compute")
        if stage.stage not in expressible:
            raise ShaderFault(f"SPIRV-Cross writes {language.upper()} only for {', '.join(expressible)} stages")
        module, resources = prepare(stage, options)
        has_16_bits = language == "hlsl" and has_16_bit_types(module, model)
        with self._library.compiler(module, language) as compiler:
            if has_16_bits:
                compiler.set(Option.HLSL_ENABLE_16BIT_TYPES, 1)
            bindings = tuple(BACKENDS[language](compiler, resources, stage, options))
            code = lay_out_varyings(compiler.compile(), stage) if language == "hlsl" else compiler.compile()
        source = Translation(code, "main0" if language == "msl" else "main", bindings)
        if options.language == "dxil":
            return to_dxil(self._dxc, source, stage, model, has_16_bits)
        return self._d3dcompiler.to_dxbc(source, stage, model) if options.language == "dxbc" else source
