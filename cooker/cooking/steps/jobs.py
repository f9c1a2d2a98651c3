"""The steps after the first. Each is a pure function of its job, so the job's hash is the key of its result."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from msgspec import Struct, msgpack
from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.base.plugins import Plugin
from cooker.bundle.format import MAX_HEADER_SIZE
from cooker.cooking.steps.compilers import load_compiler
from cooker.cooking.steps.recipe import DebugSources
from cooker.cooking.steps.specialize import Specialization, refuse_in_declarations, refuse_in_sizes
from cooker.model.compiler import Compiled, Compiler, Unit
from cooker.model.facts import Facts
from cooker.model.options import CompilerSettings, Optimize
from cooker.model.remap import Remapper, TableRemapper
from cooker.spirv import tools
from cooker.spirv.debug import attach_sources
from cooker.spirv.enums import StorageClass
from cooker.spirv.finish import Surroundings, finish
from cooker.spirv.module import Module
from cooker.spirv.ready_made import adopt
from cooker.spirv.varyings import Interface, read_interface
from cooker.spirv.vertex import checked_inputs

AnyJob = TypeVar("AnyJob")
Result = TypeVar("Result")


class Optimized(Struct, frozen=True):
    spirv: bytes = b""
    interface: Interface | None = None
    handles: tuple[str, ...] = ()
    """The names of the textures and samplers that the optimized module still has."""
    notes: tuple[Note, ...] = ()


class Finished(Struct, frozen=True):
    spirv: bytes = b""
    header: bytes = b""
    notes: tuple[Note, ...] = ()


def _faults_become(result: Callable[..., Result]) -> Callable[[Callable[[AnyJob], Result]], Callable[[AnyJob], Result]]:
    def decorate(run: Callable[[AnyJob], Result]) -> Callable[[AnyJob], Result]:
        @wraps(run)
        def guarded(job: AnyJob) -> Result:
            try:
                return run(job)
            except ShaderFault as fault:
                return result(notes=(fault.note,))

        return guarded

    return decorate


class CompileJob(Struct, frozen=True, tag=True):
    compiler: Plugin
    settings: CompilerSettings
    unit: Unit
    debug: DebugSources | None
    specialized: tuple[Specialization, ...] = ()

    @_faults_become(Compiled)
    def run(self) -> Compiled:
        refuse_in_declarations(self.unit.code, self.specialized)
        compiled = self._with_heaps()
        if self.specialized and compiled.spirv:
            refuse_in_sizes(Module(compiled.spirv), self.unit.code, self.specialized)
        return self._with_vertex(compiled) if self.unit.stage == "vertex" and compiled.spirv else compiled

    def _with_vertex(self, compiled: Compiled) -> Compiled:
        """Takes the vertex inputs from the module, if its compiler did not describe them all.

        Only the module as it is before the optimizer can tell them.
        """
        if load_compiler(self.compiler, self.settings).has_our_front_end:
            return compiled
        vertex = checked_inputs(Module(compiled.spirv), compiled.facts.vertex)
        return replace(compiled, facts=replace(compiled.facts, vertex=vertex))

    def _with_heaps(self) -> Compiled:
        if "DescriptorHeap" not in self.unit.code or load_compiler(self.compiler, self.settings).has_our_front_end:
            return self._compile()
        from cooker.hlsl.heaps import declare_heaps  # it loads the whole front end

        if not (heaps := declare_heaps(self.unit.code)):
            return self._compile()
        debug = self.debug and replace(self.debug, origins=tuple(self.debug.origins[at] for at in heaps.origins))
        return heaps.taken_back(replace(self, unit=replace(self.unit, code=heaps.code), debug=debug)._compile())

    @_faults_become(Compiled)
    def _compile(self) -> Compiled:
        compiled = load_compiler(self.compiler, self.settings).compile(self.unit)
        if not (self.debug and compiled.spirv):
            return compiled
        module = Module(compiled.spirv)
        attach_sources(module, self.debug.origins, self.debug.texts)
        return replace(compiled, spirv=module.to_bytes())


class AdoptJob(Struct, frozen=True, tag=True):
    """Takes in ready-made SPIR-V, in place of a compile."""

    spirv: bytes
    stage: str
    entry: str
    vulkan_minor: int

    @_faults_become(Compiled)
    def run(self) -> Compiled:
        spirv, facts = adopt(self.spirv, self.stage, self.entry, self.vulkan_minor)
        return Compiled(spirv, facts=facts)


class OptimizeJob(Struct, frozen=True, tag=True):
    spirv: bytes
    stage: str
    level: Optimize
    vulkan_minor: int
    meaning: tools.Meaning | None
    """The rules that the source's arithmetic must follow. It is None for ready-made SPIR-V."""

    @_faults_become(Optimized)
    def run(self) -> Optimized:
        spirv, module = tools.optimize(self.spirv, self.level, self.vulkan_minor, self.meaning)
        handles = tuple(map(module.name, module.variables(StorageClass.UniformConstant)))
        return Optimized(spirv, read_interface(module, self.stage), handles)


class FinishJob(Struct, frozen=True, tag=True):
    spirv: bytes
    stage: str
    facts: Facts
    around: Surroundings
    remapper: Plugin | None

    @_faults_become(Finished)
    def run(self) -> Finished:
        remapper = TableRemapper(self.around.options.remap, self.remapper.load() if self.remapper else Remapper())
        spirv, header, notes = finish(self.spirv, self.stage, self.facts, self.around, remapper)
        if len(encoded := msgpack.encode(header)) > MAX_HEADER_SIZE:
            raise ShaderFault(
                f"the stage's buffers have too many members: a header takes {MAX_HEADER_SIZE >> 20} MB at most"
            )
        return Finished(spirv, encoded, tuple(notes))


class WarmUpJob(Struct, frozen=True):
    """Compiles a tiny shader, since a compiler's first run takes many times as long as a later one."""

    compiler: Plugin

    def run(self) -> None:
        compiler: Compiler = self.compiler.load()
        compiler.preprocess("", "pixel", 1, lambda *include, only_asks=False: None)
        code = "float4 main ( ) : SV_Target { return 0 ; }".replace(" ", "\n")
        compiler.compile(Unit(code, "pixel", "main", False, 1, "d3d", False))
