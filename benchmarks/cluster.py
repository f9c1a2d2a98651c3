"""A large cook through Dask on loopback, against local workers on the same cores. Linux only."""

import argparse
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import add_axis, cold_cook, copy_of, largest_shader, seconds, show
from cooker.base.processes import available_cores


def cpu_of_commands() -> float:
    """Returns the CPU time of the child processes that have ended, with that of their workers."""
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", type=Path, help="a folder of manifests and sources")
    parser.add_argument("header", help="in it: one that every pixel shader depends on")
    parser.add_argument("literal", help="a number in that header's live code, which a new axis is added to")
    parser.add_argument("--values", type=int, default=60, help="of that axis")
    options = parser.parse_args()
    with copy_of(options.workload.absolute()), ExitStack() as stack:
        header = Path("src", options.header)
        header.write_text(header.read_text().replace(options.literal, f"({options.literal} + VARIANT)"))
        add_axis(largest_shader(), "VARIANT", options.values)
        results = []
        start = cpu_of_commands()
        local = seconds(lambda: results.append(cold_cook("--timings")))
        all_work = cpu_of_commands() - start
        expected = [path.read_bytes() for path in sorted(Path("out").glob("*.bundle"))]

        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        address = f"tcp://127.0.0.1:{port}"
        workers = [["worker", address, "--nthreads", "1", "--no-nanny"]] * available_cores()
        for arguments in (["scheduler", "--port", str(port)], *workers):
            command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
            process = subprocess.Popen([*command, "--dashboard-address", "127.0.0.1:0"], stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
        time.sleep(8)
        start = cpu_of_commands()
        remote = seconds(lambda: results.append(cold_cook("--timings", "--cluster", address)))
        kept = cpu_of_commands() - start
        assert expected == [path.read_bytes() for path in sorted(Path("out").glob("*.bundle"))]

        show("work", f"{results[0]['permutations']:,} permutations, {results[0]['compiled']:,} compiles")
        show("overhead of the cluster", f"{remote / local - 1:+.0%} ({remote:.0f} s and {local:.0f} s)")
        sent = sum(results[0]["timings"][phase] for phase in ("compile", "optimize", "reflect and validate"))
        show("steps that stay on the coordinator", f"{1 - sent / local:.1%} of a local cook's time")
        show("the coordinator's CPU time", f"{kept / all_work:.1%} of a local cook's ({kept:.1f} s)")


if __name__ == "__main__":
    main()
