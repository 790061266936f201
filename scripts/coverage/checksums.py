"""sha256sum's format, in which a backslash starts a line whose name is escaped."""

import hashlib
import os
import re
from pathlib import Path


def digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def read_manifest(file: Path) -> dict[str, str]:
    digests = {}
    for line in re.finditer(rb"^(\\?)([0-9a-f]{64}) [ *](.+)$", file.read_bytes(), re.MULTILINE):
        name = line[3]
        if line[1]:
            name = b"\\".join(part.replace(b"\\n", b"\n") for part in name.split(b"\\\\"))
        digests[os.path.normpath(os.fsdecode(name))] = line[2].decode()
    return digests


def to_manifest(digests: dict[str, str]) -> bytes:
    lines = []
    for name, checksum in digests.items():
        escaped = name.replace("\\", "\\\\").replace("\n", "\\n")
        lines.append("\\" * (escaped != name) + f"{checksum}  {escaped}\n")
    return os.fsencode("".join(lines))
