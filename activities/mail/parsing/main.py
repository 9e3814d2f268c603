"""Runs in the sandbox: turns one mail into the JSON of a `Letter`.

Usage: main.py IN OUT OPTIONS.   OPTIONS is the JSON of `message.Options`.
"""

import json
import logging
import os
import sys
import warnings
from dataclasses import asdict
from pathlib import Path


def main(source: str, target: str, options: str) -> None:
    os.nice(5)  # a reminder or a reply comes first
    logging.disable()
    warnings.simplefilter("ignore")
    sys.path.insert(0, str(Path(__file__).parents[3]))  # an isolated Python does not look beside its script
    from activities.mail.parsing import message

    letter = message.read(Path(source).read_bytes(), message.Options(**json.loads(options)))
    Path(target).write_text(json.dumps(asdict(letter)))


if __name__ == "__main__":
    main(*sys.argv[1:])
