"""The start of every converter's process: writes to `out` what `MODULE.convert` makes of `in`.

Usage: child.py MODULE ARGUMENTS.   A converter refuses with `sys.exit` and a sentence.
"""

import importlib
import logging
import sys
import warnings
from pathlib import Path


def main(module: str, *arguments: str) -> None:
    logging.disable()
    warnings.simplefilter("ignore")
    if (root := str(Path(__file__).parents[2])) not in sys.path:
        sys.path.insert(0, root)  # an isolated Python does not look beside its script
    result = importlib.import_module(module).convert(Path("in").read_bytes(), *arguments)
    Path("out").write_bytes(result if isinstance(result, bytes) else result.encode(errors="replace"))


if __name__ == "__main__":
    main(*sys.argv[1:])
