"""Makes a message fit for a file that others will read."""

import os
import re
from pathlib import Path

# A shorter value, such as "1" or "main", is also an ordinary word.
SHORTEST_PRIVATE_VALUE = 8


def without_private_text(message: str) -> str:
    """It has no home path and no value of a variable. The terminal gets the message whole."""
    message = re.sub(r"(?<![\w-])([A-Za-z_]\w*=)\S+", r"\1...", message)
    names = {
        value: f"${name}"
        for name, value in os.environ.items()
        if len(value) >= SHORTEST_PRIVATE_VALUE
    }
    home = os.path.expanduser("~")
    for folder, name in ((home, "~"), (os.path.realpath(home), "~"), (str(Path.cwd()), ".")):
        if folder != "/":
            names[folder] = name
    values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    message = re.sub(values, lambda found: names[found[0]], message) if names else message
    return re.sub(r"/home/[^/\s]+", "~", message)
