"""Holds the decisions that are made for a whole pipeline before any of its stages is laid out."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from cooker.base.notes import Note, ShaderFault
from cooker.layout import root_signature
from cooker.layout.root_layout import RootLayout
from cooker.layout.shared_sets import SharedSets
from cooker.model.facts import COUNTER_SUFFIX, ROOT_SIGNATURE, Facts, ResourceFacts
from cooker.model.options import Options


class Scheme(Struct, frozen=True):
    shared: SharedSets = SharedSets()
    root_signature: str | None = None
    together: tuple[str, ...] | None = None
    """The `identity` of the resource on each binding, if the `per_stage` layout puts all stages in one set."""
    handles: tuple[str, ...] = ()
    """The textures and samplers that some stage uses. It is filled only if the options may combine the two."""

    def taken_sets(self, options: Options) -> set[int]:
        heaps = options.heaps.resources, options.heaps.samplers
        return {*self.shared.files, *(heap.set for heap in heaps if heap)}

    def root_layout(self, options: Options) -> RootLayout:
        return RootLayout(root_signature.parse(self.root_signature or ""), self.taken_sets(options), options)


def identity(name: str, facts: ResourceFacts) -> str:
    """Returns a key for a resource. In the `per_stage` layout, resources with the same key share a binding."""
    is_alias = facts.count != 1 and facts.register
    return f"{facts.register} {facts.space}" if is_alias else name


def settle(
    scheme: Scheme, stages: Mapping[str, Facts], options: Options, has_groups: bool
) -> tuple[Scheme, list[tuple[str, Note]]]:
    """Completes the scheme for these stages. It also returns the errors, each paired with the stage to report it in."""
    if options.layout == "root_signature":
        text, errors = _one_root_signature(stages)
        return replace(scheme, root_signature=options.root_signature if text is None else text), errors
    if options.layout == "per_stage" and has_groups:
        shared = scheme.shared.resources
        declared = [item for facts in stages.values() for item in facts.resources.items() if item[0] not in shared]
        declared.sort(key=lambda item: (*order_in_a_set(item[1]), item[0]))
        counters = [name + COUNTER_SUFFIX for name, each in declared if each.kind == "structured_buffer"]
        together = dict.fromkeys([*(identity(*item) for item in declared), *counters])
        return replace(scheme, together=tuple(together)), []
    return scheme, []


def order_in_a_set(facts: ResourceFacts) -> tuple[int, int, bool, int]:
    return (
        "btsu".index(facts.register_kind),
        facts.space,
        not facts.register,
        facts.register.slot if facts.register else 0,
    )


def _one_root_signature(stages: Mapping[str, Facts]) -> tuple[str | None, list[tuple[str, Note]]]:
    """Returns the text of the pipeline's root signature, and any error. It is enough that one stage declares it."""
    declared = [(label, facts.root_signature) for label, facts in stages.items() if facts.root_signature is not None]
    for label, text in declared:
        try:
            if root_signature.parse(text) != root_signature.parse(declared[0][1]):
                message = f"the {label} stage has a different root signature from the {declared[0][0]} stage"
                raise ShaderFault(message, subject=ROOT_SIGNATURE)
        except ShaderFault as fault:
            return None, [(label, fault.note)]
    return declared[0][1] if declared else None, []
