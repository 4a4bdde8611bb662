"""What the command line writes: results on stdout, messages and progress on stderr."""

import json
import math
import re
import sys
from typing import Any

DONE, FAILED, BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 0, 1, 2, 130, 141
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _inert(text: object) -> str:
    """Words from a file must not act as commands to the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object = "") -> None:
    print(_inert(text))


def tell(message: object) -> None:
    print(f"hebbench: {_inert(message)}", file=sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(_jsonable(value), allow_nan=False))


def _jsonable(value: Any) -> Any:
    """JSON has no inf or NaN, so they become null."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _jsonable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def progress_bar(total: int, unit: str) -> Any:
    """It shows only once the work has taken a second, and writes seldom to a log."""
    from tqdm import tqdm

    on_terminal = sys.stderr.isatty()
    return tqdm(
        total=total,
        unit=f" {unit}",
        unit_scale=total >= 10_000,
        delay=1,
        leave=not on_terminal,
        mininterval=0.1 if on_terminal else 1,
        miniters=1,
    )
