"""The `cooker` command. It imports very little until it knows that there is work to do: see cooker/quick."""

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
    """Runs the command in `sys.argv` and ends the process. This is the entry point of the `cooker` program.

    The garbage collector is set to run rarely: the cooker makes few reference cycles, and looking for them would take a
    tenth of a short run.
    """
    gc.set_threshold(100_000)
    streams.guard()
    try:
        status = _cook() if sys.argv[1:2] == ["cook"] else main()
    except SystemExit as request:  # argparse raises this after --help or a wrong argument
        status = int(request.code or 0)
    except KeyboardInterrupt:
        status = INTERRUPTED
    if fault := streams.lost_output():
        print(f"cooker: error: cannot write to standard output: {fault.strerror}", file=sys.stderr)
        status = status or 1
    gc.freeze()  # otherwise the interpreter would search for cycles once more as it exits
    sys.exit(status)


def _cook() -> int:
    from cooker.quick.start import cook_unless_done

    return cook_unless_done(sys.argv[1:], main)
