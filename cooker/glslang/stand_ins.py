"""Replaces the calls that stand in for what glslang cannot emit. Some change the instruction that follows them."""

from cooker.glslang.printer.names import STAND_IN
from cooker.model.compiler import Unit
from cooker.model.facts import ResourceFacts
from cooker.spirv.blocks import read_field
from cooker.spirv.enums import BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass
from cooker.spirv.module import WHOLE, Instruction, Module
from cooker.spirv.packing import Field, Rules, pack
from cooker.spirv.streams import emit_to
from cooker.spirv.types import without_arrays

_MIN_LOD = 0x80  # of the image operands
_EXCLUSIVE_SCAN = 2  # of the group operations
_SPARSE: dict[int, Op] = {
    Op.ImageSampleImplicitLod: Op.ImageSparseSampleImplicitLod,
    Op.ImageSampleExplicitLod: Op.ImageSparseSampleExplicitLod,
    Op.ImageSampleDrefImplicitLod: Op.ImageSparseSampleDrefImplicitLod,
    Op.ImageSampleDrefExplicitLod: Op.ImageSparseSampleDrefExplicitLod,
    Op.ImageFetch: Op.ImageSparseFetch,
    Op.ImageGather: Op.ImageSparseGather,
    Op.ImageDrefGather: Op.ImageSparseDrefGather,
    Op.ImageRead: Op.ImageSparseRead,
}
_SIGNED: dict[int, Op] = {Op.AtomicUMin: Op.AtomicSMin, Op.AtomicUMax: Op.AtomicSMax}
_SCANS = range(Op.GroupNonUniformIAdd, Op.GroupNonUniformFMul + 1)
_BUILT_INS = {
    BuiltIn.ViewIndex: (Capability.MultiView, "SPV_KHR_multiview"),
    BuiltIn.ShadingRateKHR: (Capability.FragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate"),
    BuiltIn.PrimitiveShadingRateKHR: (Capability.FragmentShadingRateKHR, "SPV_KHR_fragment_shading_rate"),
    BuiltIn.FragStencilRefEXT: (Capability.StencilExportEXT, "SPV_EXT_shader_stencil_export"),
    BuiltIn.FullyCoveredEXT: (Capability.FragmentFullyCoveredEXT, "SPV_EXT_fragment_fully_covered"),
    BuiltIn.BaryCoordKHR: (Capability.FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"),
    BuiltIn.BaryCoordNoPerspKHR: (Capability.FragmentBarycentricKHR, "SPV_KHR_fragment_shader_barycentric"),
}


class StandIns:
    def __init__(
        self,
        module: Module,
        printed: dict[tuple[int, int], str],
        arrays: dict[int, int],
        resources: dict[str, ResourceFacts],
        streams: list[str],
        unit: Unit,
    ) -> None:
        """`printed` has the names as glslang saw them, and `arrays` what `_make_arrays_of_buffers` returned.

        `streams` has the printed type of each output stream's vertices.
        """
        self._streams, self._stream = streams, 0
        self._module, self._printed, self._arrays, self._resources, self._unit = (
            module,
            printed,
            arrays,
            resources,
            unit,
        )
        self._body: list[Instruction] = []
        self._waiting: dict[str, list[int]] = {}  # each with its arguments
        self._picked = self._residency = 0
        self._built_ins: dict[BuiltIn, int] = {}

    def replace(self) -> None:
        named = self._printed.items()
        stand_ins = {
            each: name[len(STAND_IN) :].rpartition("__")[0] for (each, _), name in named if name.startswith(STAND_IN)
        }
        for each in self._module.body:
            if each.op == Op.FunctionCall and each.operands[2] in stand_ins:
                self._call(stand_ins[each.operands[2]], each.operands[0], each.operands[1], each.operands[3:])
                continue
            if each.op in (Op.AccessChain, Op.ArrayLength) and each.operands[2] in self._arrays:
                self._index_buffer(each)
            if each.op == Op.EmitVertex and len(self._streams) > 1:
                emit_to(self._module, each, self._stream)
            self._body.append(each)
            if self._waiting:
                self._change(each)
        self._module.body[:] = self._body

    def _emit(self, op: Op, *operands: int) -> None:
        self._body.append(Instruction(op, list(operands)))

    def _call(self, name: str, type_id: int, result: int, arguments: list[int]) -> None:
        what, _, detail = name.partition("_")
        if what == "op":
            self._emit(Op[detail], type_id, result, *arguments)
        elif what == "resident":
            self._emit(Op.ImageSparseTexelsResident, type_id, result, self._residency)
        elif what == "stream":
            self._stream = self._streams.index(detail)
        elif what == "pick":
            [self._picked] = arguments
        elif what == "stride":
            self._emit(Op.CopyObject, type_id, result, self._module.intern(Op.Constant, type_id, self._stride(detail)))
        elif what == "read":
            self._emit(Op.Load, type_id, result, self._built_in(BuiltIn[detail], StorageClass.Input, type_id))
        elif what == "write":
            uint = self._module.intern(Op.TypeInt, 32, 0)
            self._emit(Op.Store, self._built_in(BuiltIn[detail], StorageClass.Output, uint), *arguments)
        else:
            self._waiting[what] = arguments

    def _change(self, instruction: Instruction) -> None:
        op, operands, waiting = instruction.op, instruction.operands, self._waiting
        if op in _SIGNED and "signed" in waiting:
            instruction.op = _SIGNED[op]
        elif op in _SCANS and "exclusive" in waiting:
            # Each argument is evaluated before the stand-in, so this is the scan that it was meant for.
            operands[3] = _EXCLUSIVE_SCAN
        elif op in _SPARSE:
            if "clamp" in waiting:
                mask = 5 if op == Op.ImageSampleDrefImplicitLod else 4
                operands[mask : mask + 1] = [_MIN_LOD | sum(operands[mask : mask + 1])]
                operands += waiting["clamp"]
                self._module.require(Capability.MinLod)
            if "unbiased" in waiting:  # without an offset, glslang gives a gather its reference as a bias too
                del operands[5:]
                self._module.forgo(Capability.ImageGatherBiasLodAMD, "SPV_AMD_texture_gather_bias_lod")
            if "sparse" in waiting:
                self._make_sparse(instruction)
        else:
            return
        waiting.clear()

    def _make_sparse(self, read: Instruction) -> None:
        module, (texel, result) = self._module, read.operands[:2]
        code, pair, self._residency = module.intern(Op.TypeInt, 32, 0), module.new_id(), module.new_id()
        read.op, read.operands[:2] = _SPARSE[read.op], (module.add(Op.TypeStruct, code, texel), pair)
        self._emit(Op.CompositeExtract, code, self._residency, pair, 0)
        self._emit(Op.CompositeExtract, texel, result, pair, 1)
        module.require(Capability.SparseResidency)

    def _index_buffer(self, use: Instruction) -> None:
        variable = use.operands[2]
        if use.op == Op.AccessChain:
            use.operands.insert(3, self._picked)
        else:
            use.operands[2] = self._module.new_id()
            self._emit(Op.AccessChain, self._arrays[variable], use.operands[2], variable, self._picked)

    def _stride(self, buffer: str) -> int:
        """As the cooker will lay it out."""
        module = self._module
        variable = next(each for each in module.variables(*StorageClass) if self._printed.get((each, WHOLE)) == buffer)
        block = without_arrays(module, module.pointee(variable))[0]
        array = read_field(
            module, module[block].operands[1], self._resources[module.name(variable)].contents, (block, 0)
        )
        rules = Rules(in_registers=False, d3d=self._unit.packing == "d3d", relaxed=self._unit.vulkan_minor > 0)
        return pack(Field(members=(array,)), rules).members[0].stride

    def _built_in(self, builtin: BuiltIn, storage: StorageClass, type_id: int) -> int:
        module = self._module
        if builtin not in self._built_ins:
            variable = self._built_ins[builtin] = module.add(
                Op.Variable, module.intern(Op.TypePointer, storage, type_id), storage
            )
            module.decorated(variable)[Decoration.BuiltIn] = [builtin]
            if self._unit.stage == "pixel" and storage == StorageClass.Input and module[type_id].op == Op.TypeInt:
                module.decorated(variable)[Decoration.Flat] = []
            if builtin == BuiltIn.FragStencilRefEXT:
                module.modes.append(
                    Instruction(Op.ExecutionMode, [module.entry.function, ExecutionMode.StencilRefReplacingEXT])
                )
            module.entry.interface.append(variable)
            module.require(*_BUILT_INS[builtin])
        return self._built_ins[builtin]
