"""The ghost: the future that the latest edit in the past replaced."""

from hebbench.engine.bins import MOST_BINS, Envelope
from hebbench.engine.feeds import Call, Ghost, History
from hebbench.engine.simulation import Simulation

from .session import Session


def _last_sample(simulation: Simulation) -> int:
    return simulation.ghost.reached if simulation.ghost else 0


GHOST_END = Call(_last_sample)


def ghost_until(expression: str, first: int, last: float) -> Ghost[Envelope]:
    """Not much more of it than is needed, since its detail is spread over what is asked for.
    The end moves by doublings, so that it is seldom replayed.
    """
    return Ghost(History(expression, first, max(MOST_BINS, 1 << int(last).bit_length())))


def dismiss_ghost(session: Session) -> None:
    if session.frame.has_ghost:
        session.call(lambda simulation: setattr(simulation, "ghost", None))
    else:
        session.told.emit("There is no ghost: an edit in the past leaves one.")
