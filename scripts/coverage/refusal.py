"""How the scripts stop, and how they speak."""

import sys


class Refusal(Exception):
    """The report cannot be made. The message names the cause."""


def printable(text: str) -> str:
    """Control characters, and bytes that are not UTF-8, become escapes."""
    return text if text.isprintable() else "".join(map(escaped, text))


def escaped(letter: str) -> str:
    if "\udc80" <= letter <= "\udcff":
        return f"\\x{ord(letter) - 0xDC00:02x}"
    is_plain = letter.isprintable() or letter == "\t"
    return letter if is_plain else letter.encode("unicode_escape").decode()


def say(message: str) -> None:
    print("coverage:", printable(message), file=sys.stderr, flush=True)
