"""Packs that lie over each other."""

import yaml

import cooker


def contents(*paths):
    """All that a reader can tell of a stack."""
    with cooker.Bundle(paths) as bundle:
        shaders = {
            name: (shader.stages, shader.axes, [_permutation(each) for each in shader])
            for name, shader in bundle.items()
        }
        return shaders, [(use.shader, use.permutation.defines, use.key) for use in bundle.uses]


def _permutation(each):
    stages = [(stage.spirv, stage.header) for stage in each.stages.values()]
    return each.defines, stages, each.pipeline, each.constants


def stored_digests(path):
    """The digests of the blobs that the file itself holds."""
    from cooker.bundle.layer import Layer

    layer = Layer(path)
    return {layer.blob(index).digest for index in range(layer.blob_count)}


def list_uses(project, *uses):
    """Has the project cook a used list with these (shader, defines, key), in this order."""
    used = {}
    for shader, defines, _ in uses:
        used.setdefault(shader, []).append(dict(defines))
    order = [{"shader": shader, "defines": dict(defines), "key": key.hex()} for shader, defines, key in uses]
    (project.root / "used.yaml").write_text(yaml.safe_dump({"used": used, "order": order}))
    project.settings["used"] = "used.yaml"


def cook_pack(project, name, *base, **settings):
    """Cooks the project into a folder of that name, as a patch if there is a base. Returns the file."""
    if base:
        settings["base"] = list(map(str, base))
    return project.cook(out=name, pack=name, **settings).bundles[0]
