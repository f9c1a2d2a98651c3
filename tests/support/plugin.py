"""Someone else's plugin, installed as pip would leave it."""

import os


def install_plugin(site, source, **kinds):
    """`kinds` maps each plugin's name to its class. Returns the environment in which they are found."""
    metadata = site / "outside-1.0.dist-info"
    metadata.mkdir(parents=True)
    (site / "outside.py").write_text(source)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: outside\nVersion: 1.0\n")
    groups = (
        f"[cooker.{kind}]\n" + "".join(f"{name} = outside:{target}\n" for name, target in plugins.items())
        for kind, plugins in kinds.items()
    )
    (metadata / "entry_points.txt").write_text("".join(groups))
    return {"PYTHONPATH": os.fspath(site)}
