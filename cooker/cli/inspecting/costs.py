"""`inspect --costs` shows what each axis costs."""

import argparse

from cooker import Gpu, ProjectError, Shader, axis_costs, gpu_cliffs
from cooker.cli import gpu as gpu_flags
from cooker.cli import gpu_views
from cooker.cli.inspecting import views
from cooker.cli.inspecting.common import about
from cooker.cli.output import count, print_json
from cooker.cli.tables import print_line


def show_costs(shaders: list[Shader], gpu: Gpu | None, options: argparse.Namespace) -> None:
    if options.choices or options.stage or options.resource or options.one:
        raise ProjectError("--costs is about whole shaders: leave out -p, --stage, --resource and --one")
    if gpu:
        gpu_flags.measure(gpu, ((shader.name, shader) for shader in shaders))
    if options.json:
        cliffs = {"cliffs": {shader.name: gpu_cliffs(shader, gpu) for shader in shaders}} if gpu else {}
        return print_json(about(gpu) | {"costs": {shader.name: axis_costs(shader, gpu) for shader in shaders}} | cliffs)
    if gpu:
        gpu_views.print_heading(gpu.description)
    for index, shader in enumerate(shader for shader in shaders if shader.axes or options.shader):
        if index:
            print()
        print_line(f"{shader.name}: {count(len(shader), 'permutation')}")
        views.print_costs(axis_costs(shader, gpu))
        if gpu:
            has_waves = any(cost.waves for stages in gpu.measure(shader) for cost in stages.values())
            gpu_views.print_cliffs(gpu_cliffs(shader, gpu), has_waves, options.all)
