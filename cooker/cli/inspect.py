from msgspec import to_builtins

from cooker.bundle.reader import find_shader, open_bundles
from cooker.cli.output import print_json


def add_arguments(parser):
    parser.add_argument("bundles")
    parser.add_argument("shader")
    parser.add_argument("--json", action="store_true")


def run(o):
    s = find_shader(open_bundles(o.bundles), o.shader)
    print_json({"permutations": [{"stages": {n: to_builtins(x.header) for n, x in p.stages.items()}} for p in s]})
    return 0
