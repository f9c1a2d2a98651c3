"""Defines the settings that shape a module. Every setting here is part of the cache keys."""

from typing import Literal

from msgspec import Struct

Optimize = Literal["performance", "size", "none"]
Layout = Literal["per_stage", "per_space", "root_signature"]
BindingFlag = Literal["partially_bound", "variable_count", "update_after_bind"]
HeapKey = Literal["resources", "samplers"]
Packing = Literal["d3d", "vulkan", "dxc"]
DrawIds = Literal["d3d", "vulkan"]
Arithmetic = Literal["d3d", "native"]
HlslVersion = Literal[2018, 2021]
AutoBindings = Literal["registers", "dxc"]
Compression = Literal["fast", "max", "none"]
VulkanVersion = Literal["1.0", "1.1", "1.2", "1.3", "1.4"]

# Every device with VK_EXT_mutable_descriptor_type allows these descriptor types on one binding.
HEAP_TYPES = (
    *("sampled_image", "storage_image", "uniform_texel_buffer"),
    *("storage_texel_buffer", "uniform_buffer", "storage_buffer"),
)
HEAP_NAMES: dict[HeapKey, str] = {"resources": "ResourceDescriptorHeap", "samplers": "SamplerDescriptorHeap"}


class Slot(Struct, frozen=True, order=True):
    """The descriptor set and the binding at which a descriptor is bound."""

    set: int
    binding: int


class Shifts(Struct, frozen=True):
    """The amounts that the `per_space` layout adds to a register's number to get its binding.

    The binding of a hidden counter is the number of its buffer's u register plus `counter`.
    """

    b: int = 0
    t: int = 128
    s: int = 256
    u: int = 384
    counter: int = 512
    spaces: int | None = None
    """If this is set, only the registers in spaces below this number are shifted."""


class Remap(Struct, frozen=True):
    """The config's exceptions to the layout. A register is written `t3` or `t3, space1`."""

    registers: dict[str, Slot] = {}
    push_constants: tuple[str, ...] = ()
    vertex_inputs: dict[str, int] = {}
    plugin: str | None = None


class Heap(Struct, frozen=True):
    set: int
    binding: int
    count: int = 0
    """The number of descriptors in the heap. With 0, the engine chooses it."""
    types: tuple[str, ...] = ()
    """The descriptor types that the heap holds. If it is empty, the heap holds the usual ones."""


class Heaps(Struct, frozen=True):
    """The bindings of `ResourceDescriptorHeap` and `SamplerDescriptorHeap`."""

    resources: Heap | None = None
    samplers: Heap | None = None


class CompilerSettings(Struct, frozen=True):
    """The settings of a shader that its compiler must honour or refuse. `arguments` holds its `compiler_args`."""

    shader_model: str | None = None
    arguments: tuple[str, ...] = ()
    short_circuit: bool = False
    hlsl_version: HlslVersion | None = None
    """The version of HLSL that the project asks for. If it is None, the compiler reads its own default version."""
    native_16bit: bool = False


class Options(Struct, frozen=True, kw_only=True):
    vulkan: VulkanVersion = "1.1"
    optimize: Optimize = "performance"
    debug_info: bool = False
    strip: bool = False
    layout: Layout = "per_stage"
    packing: Packing = "d3d"
    invert_y: bool = True
    dynamic_uniform_buffers: bool = False
    shifts: Shifts = Shifts()
    remap: Remap = Remap()
    heaps: Heaps = Heaps()
    bindless: tuple[BindingFlag, ...] | None = None
    root_signature: str | None = None
    shader_model: str | None = None
    compiler_args: tuple[str, ...] = ()
    short_circuit: bool = False
    auto_bindings: AutoBindings = "registers"
    row_major: bool = False
    debug_variables: bool = True
    draw_ids: DrawIds = "d3d"
    arithmetic: Arithmetic = "d3d"
    hlsl_version: HlslVersion | None = None
    native_16bit: bool = False

    @property
    def for_compiler(self) -> CompilerSettings:
        return CompilerSettings(
            self.shader_model, self.compiler_args, self.short_circuit, self.hlsl_version, self.native_16bit
        )

    @property
    def may_combine(self) -> bool:
        """Whether these settings can put a texture and a sampler on one binding."""
        slots = self.remap.registers.values()
        shifts_can_meet = self.shifts.t == self.shifts.s or self.shifts.spaces is not None
        return len(set(slots)) < len(slots) or (self.layout == "per_space" and shifts_can_meet)

    @property
    def vulkan_minor(self) -> int:
        return int(self.vulkan.partition(".")[2])
