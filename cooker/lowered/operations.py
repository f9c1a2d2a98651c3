"""Everything that the lowered form can compute."""

from enum import Enum, auto


class _Operation(Enum):
    __hash__ = object.__hash__  # an enum's own hash is several times slower


class UnaryOperator(_Operation):
    NEGATE = "-"
    NOT = "!"
    COMPLEMENT = "~"


class Operator(_Operation):
    """The binary operators. Each works by components, on two scalars or vectors of one type."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    REMAINDER = "%"
    """The result has the sign of the dividend. Vulkan does not define it for signed integers."""
    SHIFT_LEFT = "<<"
    SHIFT_RIGHT = ">>"
    BIT_AND = "&"
    BIT_OR = "|"
    BIT_XOR = "^"
    AND = "&&"
    """AND and OR always evaluate both sides."""
    OR = "||"
    EQUAL = "=="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


COMPARISONS = frozenset(
    {Operator.EQUAL, Operator.UNEQUAL, Operator.LESS, Operator.AT_MOST, Operator.GREATER, Operator.AT_LEAST}
)


class Function(_Operation):
    """The built-in functions. Most mean the same as the instruction of that name in SPIR-V's GLSL.std.450."""

    ABS = auto()
    ACOS = auto()
    ALL = auto()
    ANY = auto()
    ASIN = auto()
    ATAN = auto()
    ATAN2 = auto()
    BIT_COUNT = auto()
    CEIL = auto()
    CLAMP = auto()
    COMPONENT = auto()
    """Returns the component of a vector at an index. An `Index` would do too, but keeps a variable in memory."""
    COS = auto()
    COSH = auto()
    CROSS = auto()
    DEGREES = auto()
    DETERMINANT = auto()
    DISTANCE = auto()
    DOT = auto()
    EXP = auto()
    EXP2 = auto()
    FACE_FORWARD = auto()
    FLOOR = auto()
    FMA = auto()
    FRACT = auto()
    FREXP = auto()
    """Gives a struct of the mantissa and the exponent."""
    HIGHEST_BIT = auto()
    INVERSE_SQRT = auto()
    IS_INFINITE = auto()
    IS_NAN = auto()
    IS_RESIDENT = auto()
    """Says whether a texel is resident, from the code that a read of an image gives beside the texel."""
    LENGTH = auto()
    LOG = auto()
    LOG2 = auto()
    LOWEST_BIT = auto()
    MAX = auto()
    MIN = auto()
    MIX = auto()
    NORMALIZE = auto()
    PACK_HALVES = auto()
    POW = auto()
    PRODUCT = auto()
    """The product of linear algebra. A vector is a row on the left, and a column on the right."""
    RADIANS = auto()
    REFLECT = auto()
    REFRACT = auto()
    REVERSE_BITS = auto()
    ROUND_EVEN = auto()
    SCALE = auto()
    """Multiplies a vector or a matrix of floats by a scalar."""
    SIGN = auto()
    SIN = auto()
    SINH = auto()
    SMOOTH_STEP = auto()
    SQRT = auto()
    STEP = auto()
    TAN = auto()
    TANH = auto()
    TRANSPOSE = auto()
    TRUNC = auto()
    UNPACK_HALVES = auto()


class Derivative(_Operation):
    X = auto()
    X_COARSE = auto()
    X_FINE = auto()
    Y = auto()
    Y_COARSE = auto()
    Y_FINE = auto()
    WIDTH = auto()


class Wave(_Operation):
    """An operation across the lanes of a wave, or of a quad."""

    IS_FIRST = auto()
    ALL = auto()
    ANY = auto()
    ALL_EQUAL = auto()
    BALLOT = auto()
    COUNT_BITS = auto()
    """COUNT_BITS and PREFIX_COUNT_BITS take a ballot as their argument."""
    PREFIX_COUNT_BITS = auto()
    READ_FIRST = auto()
    READ_AT = auto()
    SUM = auto()
    PRODUCT = auto()
    MIN = auto()
    MAX = auto()
    BIT_AND = auto()
    BIT_OR = auto()
    BIT_XOR = auto()
    PREFIX_SUM = auto()
    PREFIX_PRODUCT = auto()
    PREFIX_BIT_AND = auto()
    PREFIX_BIT_OR = auto()
    PREFIX_BIT_XOR = auto()
    QUAD_READ_AT = auto()
    QUAD_SWAP = auto()
    """Swaps a value within a quad. The second argument is a constant: 0 for x, 1 for y, and 2 for the diagonal."""


class Position(_Operation):
    """Where an input of a pixel stage is evaluated once more."""

    CENTROID = auto()
    SAMPLE = auto()
    OFFSET = auto()
    VERTEX = auto()


class Query(_Operation):
    SIZE = auto()
    LEVELS = auto()
    SAMPLES = auto()


class RayProperty(_Operation):
    """What a ray query can tell. Each value is the name of its instruction, without `OpRayQueryGet` and `KHR`."""

    FLAGS = "RayFlags"
    LEAST_DISTANCE = "RayTMin"
    ORIGIN = "WorldRayOrigin"
    DIRECTION = "WorldRayDirection"
    IS_OPAQUE_BOX = "IntersectionCandidateAABBOpaque"
    TYPE = "IntersectionType"
    DISTANCE = "IntersectionT"
    CUSTOM_INDEX = "IntersectionInstanceCustomIndex"
    INSTANCE = "IntersectionInstanceId"
    RECORD_OFFSET = "IntersectionInstanceShaderBindingTableRecordOffset"
    GEOMETRY = "IntersectionGeometryIndex"
    PRIMITIVE = "IntersectionPrimitiveIndex"
    BARYCENTRICS = "IntersectionBarycentrics"
    IS_FRONT_FACE = "IntersectionFrontFace"
    OBJECT_ORIGIN = "IntersectionObjectRayOrigin"
    OBJECT_DIRECTION = "IntersectionObjectRayDirection"
    OBJECT_TO_WORLD = "IntersectionObjectToWorld"
    WORLD_TO_OBJECT = "IntersectionWorldToObject"


class QueryStep(_Operation):
    PROCEED = auto()
    ABORT = auto()
    COMMIT_TRIANGLE = auto()
    COMMIT_BOX = auto()


class AtomicOperation(_Operation):
    """The atomic operations. MIN and MAX are signed if their operand is."""

    ADD = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    MIN = auto()
    MAX = auto()
    EXCHANGE = auto()
    COMPARE_EXCHANGE = auto()


class Hint(_Operation):
    NONE = auto()
    UNROLL = auto()
    DONT_UNROLL = auto()
    FLATTEN = auto()
    DONT_FLATTEN = auto()
