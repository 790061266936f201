"""The lines that continue a call. A compiler counts a macro's arguments on its first line."""

import re
from collections.abc import Container

TOKEN = re.compile(
    rb"""(?P<comment>//[^\n]*|/\*.*?(?:\*/|\Z))|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\w+|\S|\n""",
    re.DOTALL,
)


def continued_calls(source: bytes, counted: Container[int]) -> dict[int, int]:
    """From each line with code inside parentheses, to the counted line that opened them."""
    opened: list[tuple[bytes, int | None]] = []
    found: dict[int, int] = {}
    line = 1
    for token in TOKEN.finditer(source):
        text = token[0]
        inner, start = opened[-1] if opened else (b"{", None)
        if start is not None and text != b"\n" and not token["comment"]:
            found.setdefault(line, start)
        if text == b"(":
            opened.append((text, line if line in counted else start))
        elif text == b"{":
            opened.append((text, None))
        elif text == b")" and inner == b"(":
            opened.pop()
        elif text == b"}":
            # The branches of an #if can leave a parenthesis open.
            while opened and opened.pop()[0] != b"{":
                pass
        line += text.count(b"\n")
    return found
