"""Writes shadertoolsconfig.json and .vscode/tasks.json for a project."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from cooker.base.errors import Diagnostic
from cooker.base.paths import relative
from cooker.base.writing import write_whole
from cooker.editor import shader_tools, tasks
from cooker.editor.jsonc import Document
from cooker.editor.view import view_of
from cooker.model.axes import Choices
from cooker.project.config import Config, checked


class EditorSetup(Struct, frozen=True):
    """What `set_up_editor` did."""

    written: list[Path]
    """The files that changed."""
    warnings: list[Diagnostic]


def set_up_editor(
    config: Config,
    folder: str | os.PathLike[str],
    shader: str | None = None,
    choices: Choices | None = None,
    stage: str | None = None,
    *,
    watch_arguments: Sequence[str] = (),
) -> EditorSetup:
    """Updates the settings in `folder`, which is the folder that the user opens in the editor.

    The defines are those of the shader's chosen permutation or, without a shader, those of all shaders together. The
    task passes `watch_arguments` to the watcher. Neither file is written unless both can be read.
    """
    config, root = checked(config), Path(os.path.abspath(folder))
    view = view_of(config, shader, choices or {}, stage)
    settings, task_list = Document(root / "shadertoolsconfig.json"), Document(root / ".vscode" / "tasks.json")
    config_argument = [f"--config={relative(config.file, root)}"] if config.file else []
    warnings = [*view.warnings, *shader_tools.update(settings, view)]
    warnings += tasks.update(task_list, [*config_argument, *watch_arguments])
    changed = [document for document in (settings, task_list) if document.encode() != document.original]
    for document in changed:
        write_whole(document.path, document.encode())
    return EditorSetup([document.path for document in changed], warnings)
