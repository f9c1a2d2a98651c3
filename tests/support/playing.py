"""Usage logs: those that the C runtime writes, and those that a test spells from the format's description."""

import zlib

from cooker.project.used_log import LogReader
from support.tools import run

HEADER = b"@cooker-usage 1\n"


def play(runtime, bundle, log, script, *options):
    """Each lookup is a list of cooker-play's fields, or a string of them with a key of `-` for none."""
    rows = [
        each.replace(" - ", "  ").removesuffix("-").split(" ") if isinstance(each, str) else each for each in script
    ]
    file = log.with_suffix(".script")
    file.write_bytes("".join("\t".join(row) + "\n" for row in rows).encode(errors="surrogateescape"))
    return run(runtime / "cooker-play", bundle, file, log, *options).stdout.splitlines()


def log_of(*lines):
    """Returns the bytes of one run, for lines such as `hit lit - FOG=1`."""
    encoded = (each.encode(errors="surrogateescape") for each in lines)
    return HEADER + b"".join(b"%b\t%08x\n" % (each, zlib.crc32(each)) for each in encoded)


def lookups_in(data):
    """Returns the lines of all runs, as the cooker reads them."""
    reader = LogReader(skips_damage=False)
    lookups = [reader.lookups[index] for each in reader.runs(data, "play.log") for index in each]
    return [(each.kind, each.shader, each.key, each.defines) for each in lookups]
