"""Keeps two runs from writing to one place."""

import fcntl
from pathlib import Path
from typing import BinaryIO

from refusal import Refusal


def open_locked(file: Path, place: Path) -> BinaryIO:
    """Creates the file, and does not empty it. The lock goes with the process, however it ends."""
    file.parent.mkdir(parents=True, exist_ok=True)
    opened = file.open("ab")
    try:
        fcntl.flock(opened, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        opened.close()
        raise Refusal(f"another run is writing to {place}; wait for it, or name another") from None
    except OSError:
        pass  # some clusters' file systems have no locks
    return opened
