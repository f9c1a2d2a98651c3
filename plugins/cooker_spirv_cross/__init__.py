"""HLSL, MSL and GLSL through SPIRV-Cross."""

from functools import cached_property

from cooker.sdk import (
    CLASSIC_STAGES,
    Exporter,
    ExportOptions,
    ShaderFault,
    StageToExport,
    Translation,
)
from cooker_spirv_cross.backends import BACKENDS
from cooker_spirv_cross.library import Library
from cooker_spirv_cross.prepare import prepare


class SpirvCross(Exporter):
    languages = tuple(BACKENDS)

    @cached_property
    def _library(self) -> Library:
        return Library()

    def version(self) -> str:
        return self._library.version

    def translate(self, stage: StageToExport, options: ExportOptions) -> Translation:
        expressible = CLASSIC_STAGES if options.language == "glsl" else ("vertex", "pixel", "compute")
        if stage.stage not in expressible:
            raise ShaderFault(f"SPIRV-Cross writes {options.language.upper()} only for {', '.join(expressible)} stages")
        module, resources = prepare(stage, options)
        with self._library.compiler(module, options.language) as compiler:
            bindings = tuple(BACKENDS[options.language](compiler, resources, stage, options))
            return Translation(compiler.compile(), "main0" if options.language == "msl" else "main", bindings)
