"""The two errors that users meet."""


class BoardError(ValueError):
    """Bad input. The message names the place and the cause, in words for a student."""


class Diverged(ArithmeticError):
    """Playing sample number `sample` would leave `component` with numbers that are not finite."""

    def __init__(self, component: str, sample: int, advice: str = "") -> None:
        super().__init__(component, sample, advice)
        self.component = component
        self.sample = sample
        self.advice = advice

    def __str__(self) -> str:
        return f"{self.component} overflowed at sample {self.sample:,}. {self.advice}".strip()
