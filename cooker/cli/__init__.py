"""The `cooker` command. It loads next to nothing until it knows that there is work: see cooker/quick."""

import gc
import sys
from collections.abc import Sequence

from cooker.cli import streams

WRONG_USAGE = 2
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    from cooker.cli.dispatch import dispatch

    return dispatch(list(sys.argv[1:] if argv is None else argv))


def run_and_exit() -> None:
    """As the `cooker` command. Little here makes cycles, and looking for them costs a tenth of a short run."""
    gc.set_threshold(100_000)
    streams.guard()
    try:
        status = _cook() if sys.argv[1:2] == ["cook"] else main()
    except SystemExit as request:  # from argparse
        status = int(request.code or 0)
    except KeyboardInterrupt:
        status = INTERRUPTED
    if fault := streams.lost_output():
        print(f"cooker: error: cannot write to standard output: {fault.strerror}", file=sys.stderr)
        status = status or 1
    gc.freeze()  # or the interpreter would look once more as it ends
    sys.exit(status)


def _cook() -> int:
    from cooker.quick.start import cook_unless_done

    return cook_unless_done(sys.argv[1:], main)
