"""Warns where a source has `vk::binding` or a root signature, and the default layout ignores it."""

from cooker.base.notes import Note
from cooker.layout.shared_sets import SharedSets
from cooker.model.facts import ROOT_SIGNATURE, Facts
from cooker.model.options import Options

_MESSAGE = (
    "no 'layout' is set, and the default one uses neither vk::binding nor a root signature. "
    "Set 'layout: per_space' to keep vk::binding, 'layout: root_signature' to follow the root signature, "
    "or 'layout: per_stage' to keep the bindings that the cooker gives"
)


def unused_hint(facts: Facts, options: Options, shared: SharedSets) -> Note | None:
    """Returns a warning at the stage's root signature or its first `vk::binding`, or None if nothing is ignored.

    The bindings of shared sets and heaps are kept in every layout, so they get no warning.
    """
    if options.layout != "per_stage" or not facts.from_source:
        return None
    if facts.root_signature is not None or options.root_signature is not None:
        return Note("warning", _MESSAGE, subject=ROOT_SIGNATURE)
    for name, resource in facts.resources.items():
        if resource.binding and not resource.heap and name not in shared.resources:
            return Note("warning", _MESSAGE, subject=name)
    return None
