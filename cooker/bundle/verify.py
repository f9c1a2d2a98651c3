"""The full check of a bundle."""

from cooker.base.errors import BundleError
from cooker.base.notes import ShaderFault
from cooker.bundle.reader import Bundle, Stage
from cooker.model.axes import spell
from cooker.spirv.tools import validate


def verify(bundle: Bundle) -> int:
    """Checks every byte, decodes all records, and validates every module. Returns the number of modules."""
    for layer in bundle._stack.layers:
        layer.check_every_byte()
    for _ in bundle._stack.uses():
        pass
    checked: set[tuple[int, int]] = set()
    pipelines = {}
    for shader in bundle.values():
        for permutation in shader:
            if permutation._pipeline not in pipelines:
                pipelines[permutation._pipeline] = permutation.pipeline
            for name, stage in permutation.stages.items():
                if (stage._module, stage._header) not in checked and (fault := _fault_of(stage)):
                    raise BundleError(
                        f"{name} stage of '{shader.name}' {spell(permutation.defines)}: {fault}", bundle.path
                    )
                checked.add((stage._module, stage._header))
    if bundle.incomplete:
        message = "the bundle is incomplete: it was written in spite of errors, so some permutations are old or missing"
        raise BundleError(message, bundle.path)
    return len({module for module, _ in checked})


def _fault_of(stage: Stage) -> str | None:
    header = stage.header
    try:
        requirement = validate(stage.spirv, int(header.vulkan.partition(".")[2]))
    except (ShaderFault, ValueError) as fault:
        return str(fault)
    return f"its header does not require {requirement}" if requirement and requirement not in header.requires else None
