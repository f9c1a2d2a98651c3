"""The statements of the lowered form. The `at` of each is a position in the user's code."""

from msgspec import Struct as Record

from cooker.lowered.expressions import Call, Expression, Global, Local, Texel, Use
from cooker.lowered.operations import AtomicOperation, Hint, QueryStep
from cooker.lowered.resources import RayQuery, Scene


class Statement(Record, eq=False, gc=False):
    at: int


class Declare(Statement):
    variable: Local
    value: Expression | None = None


class Action(Statement):
    """A statement that neither declares a name nor changes the flow of control."""


class Store(Action):
    target: Expression
    value: Expression


class StoreTexel(Action):
    texel: Texel
    value: Expression
    """The texel's value, which may have fewer components than the image.

    `cooker.spirv.meaning` adds the missing ones, for every compiler.
    """


class Invoke(Action):
    call: Call


class Atomic(Action):
    operation: AtomicOperation
    target: Expression | Texel
    value: Expression
    original: Local
    """The variable that receives the value that the target had before."""
    compared: Expression | None = None


class Barrier(Action):
    """Orders accesses to the kinds of memory that are set. If none is set, it orders a hull stage's outputs."""

    waits: bool
    """Whether the barrier also waits for all threads of the group or the patch."""
    shared: bool = False
    device: bool = False


class Discard(Action):
    """Discards the pixel.

    It goes on running, for the derivatives of its neighbours, but writes nothing from here on.
    """


class EmitVertex(Action):
    stream: int | None = None
    """The number of the output stream. It is given only in a stage that has several streams."""


class EndStrip(Action):
    stream: int | None = None


class Ray(Record, eq=False):
    scene: Use[Scene]
    flags: Expression
    mask: Expression
    origin: Expression
    least_distance: Expression
    direction: Expression
    most_distance: Expression


class StartQuery(Action):
    query: Use[RayQuery]
    ray: Ray


class StepQuery(Action):
    query: Use[RayQuery]
    step: QueryStep
    distance: Expression | None = None
    """The distance of the hit, for COMMIT_BOX."""
    has_candidate: Local | None = None
    """The variable that receives the result of PROCEED."""


class TraceRay(Action):
    ray: Ray
    record_offset: Expression
    record_stride: Expression
    miss_index: Expression
    payload: Global


class CallShader(Action):
    index: Expression
    data: Global


class ReportHit(Action):
    distance: Expression
    kind: Expression
    is_accepted: Local


class SetMeshCounts(Action):
    vertices: Expression
    primitives: Expression


class Ending(Action):
    """An action that ends the invocation. A `Return` must follow it, though that is never reached."""


class EndHit(Ending):
    accepts: bool


class DispatchMesh(Ending):
    groups: list[Expression]
    payload: Global | None


class Print(Action):
    format: str
    """A string literal, with its quotes."""
    arguments: list[Expression]


class If(Statement):
    condition: Expression
    then: list[Statement]
    otherwise: list[Statement]
    hint: Hint = Hint.NONE


class Loop(Statement):
    condition: Expression
    step: list[Action]
    body: list[Statement]
    tests_first: bool = True
    hint: Hint = Hint.NONE


class Case(Record, eq=False):
    """One case of a switch. Its body runs on into the next case, unless it ends in a jump."""

    value: int | None
    """The value of the case's label, or None for `default`."""
    body: list[Statement]


class Switch(Statement):
    selector: Expression
    cases: list[Case]
    hint: Hint = Hint.NONE


class Jump(Statement):
    pass


class Break(Jump):
    pass


class Continue(Jump):
    pass


class Return(Jump):
    value: Expression | None = None
