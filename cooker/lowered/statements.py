"""Statements. The `at` of each is a position in the user's code."""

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
    """It may have fewer components than the image. `cooker.spirv.meaning` adds the rest, for every compiler."""


class Invoke(Action):
    call: Call


class Atomic(Action):
    operation: AtomicOperation
    target: Expression | Texel
    value: Expression
    original: Local
    """It gets the value that the target had before."""
    compared: Expression | None = None


class Barrier(Action):
    """It orders accesses to the memory that it names. One that names none orders a hull stage's outputs."""

    waits: bool
    """Whether it also waits for all threads of the group or the patch."""
    shared: bool = False
    device: bool = False


class Discard(Action):
    """The pixel goes on running, for the derivatives of its neighbours, but writes nothing from here on."""


class EmitVertex(Action):
    stream: int | None = None
    """It is given only in a stage that has several."""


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
    """That of the hit in a box."""
    has_candidate: Local | None = None
    """It gets the result of proceeding."""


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
    """It ends the invocation. A `Return` must follow it, which is never reached."""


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
    """Its body runs on into the next case, unless it ends in a jump."""

    value: int | None
    """None for the default."""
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
