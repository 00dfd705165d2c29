"""Fails if a built command or wheel needs more of the system than docs/reference/platforms.md says.

python tests/check_linkage.py COMMAND_OR_WHEEL...
"""

import re
import sys
import zipfile
from pathlib import Path
from typing import Any

import lief

MANUAL = (Path(__file__).parents[1] / "docs/reference/platforms.md").read_text("utf-8")
# Windows itself has none of these.
RUNTIMES = re.compile(r"vcruntime|msvcp|vcomp|concrt|libgcc|libstdc|libwinpthread", re.IGNORECASE)


def stated(pattern: str) -> tuple[int, ...]:
    return version(re.findall(pattern, MANUAL)[0])


def version(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(".")))


def faults(binary: Any) -> list[str]:
    if isinstance(binary, lief.PE.Binary):
        return [name for name in binary.libraries if RUNTIMES.match(name)]
    if isinstance(binary, lief.ELF.Binary):
        # The loader is called after the processor.
        unnamed = [
            name for name in binary.libraries if f"`{name}`" not in MANUAL and not name.startswith("ld-linux")
        ]
        needs = (
            own.name
            for library in binary.symbols_version_requirement
            for own in library.get_auxiliary_symbols()
        )
        glibcs = (found[1] for name in needs if (found := re.fullmatch(r"GLIBC_([\d.]+)", name)))
        return unnamed + [
            f"glibc {own}" for own in glibcs if version(own) > stated(r"glibc ([\d.]+) or later")
        ]
    target = tuple(binary.build_version.minos[:2]) if binary.has_build_version else None
    foreign = [own.name for own in binary.libraries if own.command != own.TYPE.ID_DYLIB]
    foreign = [name for name in foreign if not name.startswith(("/usr/lib/", "/System/"))]
    return foreign + (
        [] if target == stated(r"macOS ([\d.]+) or later") else [f"the deployment target {target}"]
    )


def contents(path: Path) -> bytes:
    if path.suffix != ".whl":
        return path.read_bytes()
    with zipfile.ZipFile(path) as wheel:
        (name,) = (name for name in wheel.namelist() if name.endswith((".so", ".pyd")))
        return wheel.read(name)


if __name__ == "__main__":
    found = {path: faults(lief.parse(contents(Path(path)))) for path in sys.argv[1:]}
    lines = [f"{path} needs {', '.join(own)}" for path, own in found.items() if own]
    sys.exit("\n".join(lines) or (0 if found else __doc__))
