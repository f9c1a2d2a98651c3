"""The settings that shape a module. Whatever is here is part of the cache's keys."""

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

# What every device with VK_EXT_mutable_descriptor_type allows on one binding.
HEAP_TYPES = (
    *("sampled_image", "storage_image", "uniform_texel_buffer"),
    *("storage_texel_buffer", "uniform_buffer", "storage_buffer"),
)
HEAP_NAMES: dict[HeapKey, str] = {"resources": "ResourceDescriptorHeap", "samplers": "SamplerDescriptorHeap"}


class Slot(Struct, frozen=True, order=True):
    """Where a descriptor is bound."""

    set: int
    binding: int


class Shifts(Struct, frozen=True):
    """What the `per_space` layout adds to a register's slot. A hidden counter follows its buffer's u slot."""

    b: int = 0
    t: int = 128
    s: int = 256
    u: int = 384
    counter: int = 512
    spaces: int | None = None
    """Only the spaces below it are shifted."""


class Remap(Struct, frozen=True):
    """Exceptions to the layout. A register is written `t3` or `t3, space1`."""

    registers: dict[str, Slot] = {}
    push_constants: tuple[str, ...] = ()
    vertex_inputs: dict[str, int] = {}
    plugin: str | None = None


class Heap(Struct, frozen=True):
    set: int
    binding: int
    count: int = 0
    """0 leaves it to the engine."""
    types: tuple[str, ...] = ()
    """The descriptor types that it holds. None stands for the usual ones."""


class Heaps(Struct, frozen=True):
    """Where `ResourceDescriptorHeap` and `SamplerDescriptorHeap` lie."""

    resources: Heap | None = None
    samplers: Heap | None = None


class CompilerSettings(Struct, frozen=True):
    shader_model: str | None = None
    arguments: tuple[str, ...] = ()
    short_circuit: bool = False
    hlsl_version: HlslVersion | None = None
    """None where the project names no version. The compiler then reads its own."""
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
        are_level = self.shifts.t == self.shifts.s or self.shifts.spaces is not None
        return len(set(slots)) < len(slots) or (self.layout == "per_space" and are_level)

    @property
    def vulkan_minor(self) -> int:
        return int(self.vulkan.partition(".")[2])
