"""Writes the bindings of one API, read from its real headers, into a folder of the build tree."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from generator import hip, nvidia, ur
from generator.model import GeneratorError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api", choices=["hip", "nvidia", "ur"])
    parser.add_argument(
        "--include",
        type=Path,
        action="append",
        required=True,
        help="the API's headers first, then the compiler's own",
    )
    parser.add_argument("--library", type=Path, help="AMD's libamdhip64, or UR's loader")
    parser.add_argument(
        "--nvidia-include", type=Path, action="append", help="HIP 5.7's headers, then CUDA's"
    )
    parser.add_argument("--nm", default="nm")
    parser.add_argument("--out", type=Path, required=True)
    return parser.parse_args()


def write_if_changed(path: Path, text: str) -> None:
    """An untouched file rebuilds nothing."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def main() -> int:
    arguments = parse_arguments()
    generators: dict[str, Callable[[list[Path], Path | None, str], dict[str, str]]] = {
        "hip": hip.generate,
        "nvidia": partial(nvidia.generate, nvidia_includes=arguments.nvidia_include),
        "ur": ur.generate,
    }
    generate = generators[arguments.api]
    try:
        files = generate(arguments.include, arguments.library, arguments.nm)
    except GeneratorError as error:
        print(f"cannot generate the {arguments.api} bindings: {error}", file=sys.stderr)
        return 2
    for name, text in files.items():
        write_if_changed(arguments.out / name, text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
