"""Records what printed code needs around it: declarations in the GLSL, and what `complete` adds to the SPIR-V."""

from msgspec import Struct

from cooker.lowered.expressions import Constant, Port, Specialization
from cooker.lowered.resources import Resource
from cooker.spirv.enums import Capability


class Needs(Struct):
    """What some printed code needs. The keys of each dictionary are printed names."""

    declarations: dict[str, str] = {}
    """The text of each declaration. Each comes after those that it uses."""
    ports: dict[str, Port] = {}
    specializations: dict[str, Specialization] = {}
    tables: dict[str, Constant] = {}
    """The long tables, which are declared without their values."""
    attachments: dict[str, int] = {}
    """The index of each subpass input, which may be larger than GLSL allows."""
    capabilities: set[Capability] = set()
    """The capabilities that the intrinsics need, which glslang does not know."""
    extensions: set[str] = set()
    """The GLSL extensions that only a few stages need, without the `GL_EXT_` of their names."""
    retyped: dict[str, Resource] = {}
    """The resources that are printed as another kind, which GLSL has. retyping.py gives them their true types."""
    has_sized_types: bool = False
    """Whether there are 16-bit numbers or 64-bit integers."""
    has_relaxed_images: bool = False
    has_precise: bool = False
    reevaluates: bool = False

    def add(self, other: "Needs") -> None:
        self.declarations |= other.declarations
        self.ports |= other.ports
        self.specializations |= other.specializations
        self.tables |= other.tables
        self.attachments |= other.attachments
        self.capabilities |= other.capabilities
        self.extensions |= other.extensions
        self.retyped |= other.retyped
        self.has_sized_types |= other.has_sized_types
        self.has_relaxed_images |= other.has_relaxed_images
        self.has_precise |= other.has_precise
        self.reevaluates |= other.reevaluates
