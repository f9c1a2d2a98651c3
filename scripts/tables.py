"""Writes the tables that come from SPIRV-Headers and from Vulkan's registry.

    python -m scripts.tables PREFIX [--check]

PREFIX has include/spirv and share/vulkan/registry, as the Vulkan SDK has. .ci/run names the versions in use.
"""

import argparse
import sys
from pathlib import Path

from scripts import device_tables, spirv_enums, vulkan_binding, vulkan_tables
from scripts.registry import Registry

REPOSITORY = Path(__file__).parents[1]

_NAME_FEATURES = ("spirv/features.py", "spirv/finish.py", "spirv/tools.py", "layout/requirements.py")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a table is out of date")
    options = parser.parse_args()

    grammars = options.prefix / "include/spirv/unified1"
    registry = Registry(options.prefix / "share/vulkan/registry/vk.xml")
    code = "".join((REPOSITORY / "cooker" / name).read_text() for name in _NAME_FEATURES)
    features = registry.features_named_by(code)
    in_gpu = (file for file in (REPOSITORY / "cooker/gpu").glob("*.py") if file.name != "registry.py")
    gpu_code = "".join(file.read_text() for file in in_gpu)
    tables = {
        "cooker/gpu/registry.py": vulkan_binding.python(
            registry, registry.features_named_by(code + gpu_code), gpu_code
        ),
        "cooker/devices/registry.py": device_tables.python(registry, features),
        "cooker/spirv/enums.py": spirv_enums.python(grammars, registry.capabilities),
        "cooker/spirv/registry.py": vulkan_tables.python(registry, features, spirv_enums.capability_numbers(grammars)),
        "runtime/cooker_vulkan_registry.h": vulkan_tables.c(registry, features),
    }
    outdated = [name for name, text in tables.items() if not _holds(REPOSITORY / name, text)]
    for name in outdated:
        print(f"{name} is out of date" if options.check else f"wrote {name}")
        if not options.check:
            (REPOSITORY / name).write_text(tables[name], newline="\n")
    return int(options.check and bool(outdated))


def _holds(file: Path, text: str) -> bool:
    return file.exists() and file.read_text() == text


if __name__ == "__main__":
    sys.exit(main())
