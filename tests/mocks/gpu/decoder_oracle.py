"""Holds our decoder to LLVM's.

usage: decoder_oracle.py GPU_ASSEMBLY TARGET FILE...

LLVM assembles what we make of each instruction. That must give the instruction's own bytes, or
bytes that LLVM's disassembler reads the same, as a small number can be written in two ways.
"""

import itertools
import re
import subprocess
import sys
from collections.abc import Iterable

BATCH = 200_000


def llvm(processor: str, mode: str, lines: Iterable[str]) -> list[str]:
    """A line of output for each of input; empty for one that is refused."""
    lines = list(lines)
    done = subprocess.run(
        ["llvm-mc-19", "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", mode],
        input="".join(f"{line}\n" for line in lines),
        capture_output=True,
        text=True,
        check=False,
    )
    refusals = re.findall(r"^<stdin>:(\d+):\d+: (?:error|warning: invalid)", done.stderr, re.M)
    refused = {int(number) - 1 for number in refusals}
    answers = (line.strip() for line in done.stdout.splitlines() if not line.startswith("\t."))
    return ["" if index in refused else next(answers, "") for index in range(len(lines))]


def disagreements(processor: str, lines: list[str]) -> list[str]:
    sizes, words, texts = zip(*(line.split(" ", 2) for line in lines), strict=True)
    originals = [
        "[" + ",".join(f"{byte:#04x}" for byte in int(word, 16).to_bytes(int(size), "little")) + "]"
        for size, word in zip(sizes, words, strict=True)
    ]
    ours = [line.partition("encoding: ")[2] for line in llvm(processor, "-show-encoding", texts)]
    differing = [each for each in zip(originals, ours, texts, strict=True) if each[0] != each[1]]
    theirs = llvm(processor, "-disassemble", (original for original, _, _ in differing))
    again = llvm(processor, "-disassemble", (own or "[0xff]" for _, own, _ in differing))
    return [
        f"{original}: LLVM reads '{their}', and we '{text}'"
        for (original, own, text), their, ours_again in zip(differing, theirs, again, strict=True)
        if not own or their != ours_again
    ]


def main() -> int:
    program, target, *files = sys.argv[1:]
    wrong: list[str] = []
    distinct = 0
    counts = ["0", "0"]
    with subprocess.Popen([program, target, *files], stdout=subprocess.PIPE, text=True) as ours:
        assert ours.stdout is not None
        while batch := [line.rstrip() for line in itertools.islice(ours.stdout, BATCH)]:
            if batch[-1].count(" ") == 1:
                counts = batch.pop().split()
            distinct += len(batch)
            wrong += disagreements(target.partition(":")[0], batch) if batch else []
    for line in list({each.split("'")[1].partition(" ")[0]: each for each in wrong}.values())[:60]:
        print(line)
    print(
        f"{distinct - len(wrong)} of {distinct} distinct instructions agree, "
        f"among {counts[1]} in {counts[0]} code objects"
    )
    return 0 if distinct and not wrong and ours.returncode == 0 else 1


if __name__ == "__main__":
    sys.exit(main())
