"""The expressions of the lowered form. None has a side effect, so a printer may evaluate them in any order."""

from enum import Enum, auto
from typing import TYPE_CHECKING, Generic, TypeVar

from msgspec import Struct as Record

from cooker.lowered.operations import Derivative, Function, Operator, Position, Query, RayProperty, UnaryOperator, Wave
from cooker.lowered.resources import Buffer, Image, RayQuery, Resource, Sampler
from cooker.lowered.types import Path, Type
from cooker.spirv.enums import BuiltIn, Decoration

if TYPE_CHECKING:
    from cooker.lowered.program import Signature

Number = bool | int | float
AnyResource = TypeVar("AnyResource", bound=Resource, covariant=True)


class Expression(Record, eq=False, gc=False):
    """The base of all expressions. The lowered form has no cycles, so the garbage collector need not track them."""

    type: Type


class Use(Record, Generic[AnyResource], eq=False):
    """A reference to one descriptor."""

    resource: AnyResource
    index: Expression | None = None
    """The index into an array of resources. It is None exactly if the resource is not an array."""


class Constant(Expression):
    values: tuple[Number, ...]
    """The constant's scalars, in order. A constant never holds a NaN."""


# Variables. A statement can store to these, and to their members, elements and components.


class Local(Expression):
    """A variable or a parameter of one routine. All uses of a variable share one object."""

    name: str = ""
    """The variable's name, which is empty for a temporary.

    The lowering gives a temporary its final value before anything else can have a side effect.
    """
    is_precise: bool = False
    """Whether a driver must compute the value exactly as written.

    Each stored value passes through a precise temporary.
    """


class Space(Enum):
    PRIVATE = auto()
    """Each invocation has its own variable, which starts at zero."""
    SHARED = auto()
    """A group of threads shares the variable."""
    TASK_PAYLOAD = auto()
    """An amplification stage hands the variable to its mesh stages."""
    RAY_PAYLOAD = auto()
    INCOMING_RAY_PAYLOAD = auto()
    CALLABLE_DATA = auto()
    INCOMING_CALLABLE_DATA = auto()
    HIT_ATTRIBUTES = auto()


class Global(Expression):
    name: str
    path: Path
    space: Space
    is_precise: bool = False


class Location(Record, frozen=True):
    """Where an ordinary input or output lies, until the stages are linked."""

    semantic: str
    number: int
    blend_index: int = 0


class Port(Expression):
    """An input or an output of the stage. One that exists for each vertex of a primitive or a patch is an array."""

    binding: Location | BuiltIn
    is_output: bool
    decorations: tuple[Decoration, ...] = ()
    """The decorations that say how the port is interpolated, and whether it is per patch or invariant."""
    stream: int | None = None
    """The output stream of the port. It is given only in a geometry stage that has several streams."""


class Contents(Expression):
    """The memory of a buffer. Only its members can be read or written, not the whole."""

    buffer: Use[Buffer]


class AtAddress(Expression):
    """A scalar or a vector in the memory of a buffer. The address has 64 bits, and is a multiple of the alignment."""

    address: Expression
    alignment: int


# Parts of values


class Member(Expression):
    base: Expression
    index: int


class Index(Expression):
    """An element of an array, a row of a matrix, or a component of a vector."""

    base: Expression
    index: Expression


class Swizzle(Expression):
    base: Expression
    components: tuple[int, ...]


# Computed values


class Specialization(Expression):
    """A constant that the engine may set when it makes a pipeline."""

    name: str
    path: Path
    id: int
    default: Number


class Convert(Expression):
    """Gives a scalar or a vector another kind of scalar, or spreads a scalar over a vector."""

    operand: Expression


class Bitcast(Expression):
    operand: Expression


class Construct(Expression):
    """Builds a vector from scalars and vectors, or a value of any other type from exactly its parts."""

    parts: list[Expression]


class Unary(Expression):
    operator: UnaryOperator
    operand: Expression


class Binary(Expression):
    operator: Operator
    left: Expression
    right: Expression


class Select(Expression):
    """Chooses between scalars or vectors by components. It evaluates both sides."""

    condition: Expression
    first: Expression
    second: Expression


class Apply(Expression):
    function: Function
    arguments: list[Expression]


class Call(Expression):
    """A call of a routine. If the routine has side effects, the call must be the whole value of a statement."""

    routine: "Signature"
    arguments: list[Expression]


class Derive(Expression):
    derivative: Derivative
    operand: Expression


class AcrossLanes(Expression):
    operation: Wave
    arguments: list[Expression]


class IsHelper(Expression):
    """Whether the pixel runs only for the derivatives of its neighbours."""


class QueryValue(Expression):
    query: Use[RayQuery]
    property: RayProperty
    is_committed: bool | None = None
    """True for the committed hit, False for the candidate, and None for a property of the ray itself."""


class Reevaluate(Expression):
    """An input of a pixel stage, evaluated at another position.

    The input may have passed through variables and calls.
    """

    input: Expression
    position: Position
    argument: Expression | None = None
    """The number of the sample or the vertex, or the offset in pixels."""


# Reading images and buffers


class Texel(Record, eq=False):
    image: Use[Image]
    coordinates: Expression
    sample: Expression | None = None
    """The index of the sample. It is given exactly if the image is multisampled."""


class Bias(Record, eq=False):
    bias: Expression


class Level(Record, eq=False):
    level: Expression


class Gradients(Record, eq=False):
    x: Expression
    y: Expression


class ImageRead(Expression):
    """A read of an image, which gives four components, or one float for a comparison.

    If its type is a struct, the struct holds a code for `Function.IS_RESIDENT`, and then those components.
    """

    texel: Texel


class Fetch(ImageRead):
    level: Expression | None = None


class Sample(ImageRead):
    sampler: Use[Sampler] | None
    detail: Bias | Level | Gradients | None = None
    """How the mip level is chosen. If this is None or a bias, the level comes from derivatives."""
    reference: Expression | None = None
    offset: Expression | None = None
    least_level: Expression | None = None


class Gather(ImageRead):
    sampler: Use[Sampler] | None
    component: int = 0
    reference: Expression | None = None
    offset: Expression | None = None


class LevelOfDetail(Expression):
    """Gives the level that a sample would use, with and without the sampler's limits."""

    texel: Texel
    sampler: Use[Sampler] | None


class ImageQuery(Expression):
    image: Use[Image]
    query: Query
    level: Expression | None = None


class Length(Expression):
    """The number of elements in the array that fills a buffer."""

    buffer: Use[Buffer]
