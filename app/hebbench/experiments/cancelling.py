"""Long work takes a `check`, which it calls often, and which raises to end it."""

from collections.abc import Callable

from hebbench.engine.simulation import Simulation

Check = Callable[[], object]


def carry_on() -> None:
    """The check of work that nobody will cancel."""


def play_ahead(simulation: Simulation, sample: int, check: Check) -> None:
    """Play up to this sample, so that going there is quick. The simulation stays where it is."""
    for _ in simulation.timeline.towards(sample):
        check()
