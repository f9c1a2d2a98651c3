"""Where a worker, or the template that workers are forked from, starts.

It loads little at first, so that the template can start to build glslang's tables while the rest loads.
"""

import gc
import os
import sys

from cooker.cooking.workers.warm_up import load_steps, warm_up

_COLLECT_AFTER = 500_000  # the garbage collector runs after this many new objects


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER)
    if not sys.stderr:  # standard error is closed, and the next file would take its number
        os.open(os.devnull, os.O_WRONLY)
    if sys.platform == "linux" and "--template" in sys.argv:
        os.dup2(2, 1)
        warm_up()
        from cooker.cooking.workers.forks import serve
        from cooker.cooking.workers.serving import serve_jobs

        gc.freeze()  # a collection in a worker would write to every object, and so copy every page
        serve(serve_jobs)
        os._exit(0)
    _be_a_worker()


def _be_a_worker() -> None:
    requests, results = os.dup(0), os.dup(1)
    # A library that loads on Windows looks at standard input, and would wait for as long as a thread reads it.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # whatever a compiler prints must not get among the results
    load_steps()  # load them now, while the parent is still planning
    from cooker.cooking.workers.serving import serve_jobs

    serve_jobs(requests, results)


if __name__ == "__main__":
    main()
