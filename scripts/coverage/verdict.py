"""What a run comes to. The exit status and every file say the same."""

from dataclasses import dataclass
from enum import IntEnum


class Verdict(IntEnum):
    """Each is its exit status, and the greater one wins."""

    PASSED = 0
    FAILED = 1
    INCOMPLETE = 2

    @property
    def word(self) -> str:
        return self.name.capitalize()


@dataclass(frozen=True)
class Cases:
    """What `understudy report` made of the results."""

    verdict: Verdict
    heading: str  # of its Markdown, as "Passed: 12 passed"
    markdown: str  # below that heading
    gap: str = ""  # why they are incomplete
