"""The two errors that users meet."""

import difflib
from collections.abc import Iterable


class BoardError(ValueError):
    """Bad input. The message names the place and the cause, in words for a student."""


class Diverged(ArithmeticError):
    """`component` would stop being finite. `sample` is the last one at which it still is."""

    def __init__(self, component: str, sample: int, advice: str = "") -> None:
        super().__init__(component, sample, advice)
        self.component = component
        self.sample = sample
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.component} overflows after sample {self.sample:,}. {self.advice}".strip()


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them."""
    by_lower_case = {name.lower(): name for name in known}
    near = difflib.get_close_matches(word.lower()[:100], by_lower_case, n=1)
    if near:
        return f"Did you mean '{by_lower_case[near[0]]}'?"
    names = list(by_lower_case.values())
    if not names:
        return "There are none."
    return f"Choose from: {', '.join(names[:20])}{', ...' if len(names) > 20 else '.'}"
