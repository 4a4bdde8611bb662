"""What all probes' pictures have in common. A view is no widget, so it can draw anywhere."""

import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from hebbench.engine.feeds import Call, Request, now
from hebbench.engine.painting import Painting, painted_value
from hebbench.engine.simulation import Simulation
from hebbench.model.analysis import Analysis
from hebbench_components.core import BoardError, Diverged, Floats, Probe
from hebbench_components.core.expressions import parse
from hebbench_components.probes.base import named

from ..session import Session
from ..tasks import Task
from .plotting import Level
from .sheet import LEFT, Colour, Sheet
from .subject import Subject, weights_of
from .tiling import Wish

P = TypeVar("P", bound=Probe)
T = TypeVar("T")

NOT_PLAYED = "Press Run or Step to play the first sample."


class Waiting(Exception):
    """The engine has yet to answer."""


class Switch(NamedTuple):
    """A setting that the tile's menu turns on and off."""

    title: str
    setting: str
    on: object = True
    off: object = False
    group: int = 0


class Numbers(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]


class Easel(QObject):
    """The picture that the user has painted over. It lasts until the run moves or is edited."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._painting: Painting | None = None
        self._when = (0, 0)
        session.frame_changed.connect(self._expire)

    @classmethod
    def of(cls, session: Session) -> "Easel":
        return session.findChild(cls) or cls(session)

    @property
    def painting(self) -> Painting | None:
        return self._painting

    def show(self, painting: Painting | None) -> None:
        frame = self._session.frame
        self._painting, self._when = painting, (frame.sample, frame.revision)
        self.changed.emit()

    def _expire(self) -> None:
        frame = self._session.frame
        if self._painting and (frame.sample, frame.revision) != self._when:
            self.show(None)


class _Job(NamedTuple):
    token: Hashable
    task: Task


class View(QObject, Generic[P]):
    """A subclass asks for what it needs in `gather`, which runs at each frame, and draws only
    what that left in `draw`. What it stops asking for is no longer worked out.
    """

    changed = Signal()
    reshaped = Signal()  # its wish has changed

    switches: ClassVar[tuple[Switch, ...]] = ()
    hint: ClassVar[str] = ""  # what the mouse and keys do here
    adjustments: ClassVar[tuple[str, ...]] = ()  # attributes that an export must take over
    aspect = 1.5  # the width over the height that suits it
    appetite = 1.0  # how much it gains from more room
    plots = False  # it has axes, and fills a box of any shape

    subject: Subject
    probe: P

    def __init__(self, session: Session, key: str, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.key, self.easel = session, key, Easel.of(session)
        # As last gathered. `draw` reads these and not the session, which may have moved on.
        self.frame, self.painting = session.frame, self.easel.painting
        self.message = " "  # in place of the picture
        self.note = ""  # beneath it
        self.complete = False
        self._asked: set[Request[Any]] = set()
        self._shapes: dict[str, tuple[int, ...]] = {}
        self._jobs: dict[str, _Job] = {}
        self._results: dict[str, Any] = {}
        watcher = self._watcher = object()
        self.destroyed.connect(lambda: session.watch(watcher, ()))
        self.follow_board()

    def _look_at(self, analysis: Analysis) -> None:
        self.subject = Subject(self.session.board, self.key, analysis)
        self.probe = self.subject.probe  # type: ignore[assignment]
        self.reshape()

    # For subclasses

    def reshape(self) -> None:
        """Work out what depends only on the subject, such as `aspect` and `appetite`."""

    def gather(self) -> None:
        raise NotImplementedError

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        raise NotImplementedError

    def numbers(self) -> Numbers:
        """What it shows, as a table. Like `draw`, it may run on an export's thread."""
        raise NotImplementedError

    def press(self, event: QMouseEvent) -> None: ...

    def drag(self, event: QMouseEvent) -> None: ...

    def release(self, event: QMouseEvent) -> None: ...

    def hover(self, at: QPointF | None) -> Qt.CursorShape:
        return Qt.CursorShape.ArrowCursor

    def double_click(self, event: QMouseEvent) -> bool:
        """This and the next two return whether they used the event."""
        return False

    def wheel(self, event: QWheelEvent) -> bool:
        return False

    def key_press(self, event: QKeyEvent) -> bool:
        return False

    def describe(self, at: QPointF) -> str:
        """The tooltip."""
        return ""

    def offers(self) -> dict[str, Callable[[], object]]:
        """More entries for the tile's menu."""
        return {}

    # Asking

    def ask(self, *requests: Request[Any]) -> list[Any]:
        """The answers. Raises Waiting, or the engine's BoardError."""
        self._asked.update(requests)
        try:
            found = [self.frame.answers[request] for request in requests]
        except KeyError:
            raise Waiting from None
        for answer in found:
            if isinstance(answer, BoardError):
                raise BoardError(str(answer))
        return found

    def ask_also(self, request: Request[T]) -> T | None:
        """For what the picture can do without: None for now, or if refused, with a note."""
        try:
            answer: T = self.ask(request)[0]
        except Waiting:
            self.complete = False
        except BoardError as error:
            self.note = self.note or str(error)
        else:
            return answer
        return None

    def values(self, *expressions: str) -> list[Floats]:
        """As they are now, or as they would be with the picture that has been painted."""
        painting = self.painting
        requests = [Call(painted_value, (e, painting)) if painting else now(e) for e in expressions]
        values = [np.asarray(value, dtype=float) for value in self.ask(*requests)]
        shapes = {
            e: (1, 1, *value.shape)[-2:] for e, value in zip(expressions, values, strict=True)
        }
        if not shapes.items() <= self._shapes.items():
            wish = self.wish
            self._shapes.update(shapes)
            self.reshape()
            if self.wish != wish:
                self.reshaped.emit()
        return values

    def levels(self, texts: Iterable[str]) -> list[Level]:
        levels = []
        for name, expression in map(named, texts):
            value = self.ask_also(now(expression))
            entries = np.ravel([] if value is None else value)[:16]
            name = name if parse(expression).names or name != expression else ""
            levels += [Level(float(entry), "" if k else name) for k, entry in enumerate(entries)]
        return levels

    def later(self, name: str, token: Hashable, work: Callable[[Simulation, Task], T]) -> T | None:
        """The latest result of slow work on a copy of the run. It is done again when the token
        changes; a refusal becomes the note.
        """
        job = self._jobs.get(name)
        if job is None or (job.token != token and not job.task.active):
            fork = self.session.call(Simulation.fork)

            def on_fork(task: Task) -> object:
                simulation = task.result_of(fork)
                try:
                    return work(simulation, task) if simulation else None
                except (BoardError, Diverged) as refusal:
                    return BoardError(str(refusal))

            job = self._jobs[name] = _Job(token, Task(self, on_fork))
            job.task.done.connect(functools.partial(self._finish, name))
            job.task.start()
        self.complete &= not job.task.active
        result: T | BoardError | None = self._results.get(name)
        if isinstance(result, BoardError):
            self.note = self.note or str(result)
            return None
        return result

    def _finish(self, name: str, result: object) -> None:
        self._results[name] = result
        if self._asked:
            self.refresh()

    @property
    def has_played(self) -> bool:
        return bool(self.frame.sample or self.painting)

    # For the tile

    @property
    def wish(self) -> Wish:
        return Wish(type(self), self.probe.span, self.aspect, self.appetite, self.plots)

    def look_as(self, other: "View[P]") -> None:
        for name in self.adjustments:
            setattr(self, name, getattr(other, name))

    def follow_board(self) -> None:
        self._look_at(self.session.board.analysis())

    def refresh(self) -> None:
        session, moment = self.session, self.session.frame.moment
        if type(session.board.components.get(self.key)) is not type(self.probe):
            return  # its probe has gone, and it is about to
        analysis = moment.program.analysis if moment else session.board.analysis()
        if self.subject.board is not session.board or self.subject.analysis is not analysis:
            self._look_at(analysis)
        self.frame, self.painting = session.frame, self.easel.painting
        earlier, self._asked = self._asked, set()
        note, self.note, self.complete = self.note, "", True
        is_news = True
        try:
            self._require_run()
            with np.errstate(all="ignore"):
                self.gather()
            self.message = ""
        except Waiting:
            self._asked |= earlier
            self.note, self.complete, is_news = note, False, False
        except BoardError as error:
            self.message, self.note = str(error), ""
        session.watch(self._watcher, self._asked)
        if is_news:
            self.changed.emit()

    def _require_run(self) -> None:
        board, moment = self.session.board, self.session.frame.moment
        if not self.subject.signals and self.probe.needs_wire:
            raise BoardError("Wire a signal into this probe: drag from any block's port to it.")
        if moment is None and (problems := board.analysis().blocking):
            raise BoardError(f"Finish {board.label(problems[0].key)} first. {problems[0].text}")
        if moment is None and not board.analysis().order:
            raise BoardError("There is nothing to show yet. Add a source and a network.")
        if moment is None:
            raise Waiting
        if not self.session.up_to_date and board.analysis().sizes != self.subject.analysis.sizes:
            raise Waiting

    def rest(self) -> None:
        """It is out of sight."""
        self._asked, self.complete = set(), False
        self.session.watch(self._watcher, ())
        for job in self._jobs.values():
            job.task.cancel()
        self._jobs.clear()

    def paint(self, sheet: Sheet, box: QRectF) -> None:
        if self.message:
            sheet.paragraph(box, self.message)
            return
        if self.note:
            box = sheet.footnote(box, self.note, "muted" if self.note == NOT_PLAYED else "warning")
        if box.width() > 40 and box.height() > 24:
            with np.errstate(all="ignore"):
                self.draw(sheet, box)

    def write_title(self, sheet: Sheet, box: QRectF, colour: Colour) -> None:
        title = self.subject.title
        size = 12 if sheet.width(title, 12, True) <= box.width() else 11
        sheet.write(box, title, colour, LEFT, size, bold=True)
        rest = box.adjusted(sheet.width(title, size, True) + 8, 0, 0, 0)
        if rest.width() > 30:
            sheet.write(rest, self.subject.subtitle, align=LEFT)

    def change(self, changes: dict[str, Any], *, playful: bool = True) -> None:
        try:
            self.session.update(changes, playful=playful)
        except BoardError as error:
            self.session.told.emit(str(error))

    def size_of(self, expression: str) -> tuple[int, int]:
        """Rows and columns: a wire's from the board, and an expression's as last seen."""
        key, _, port = expression.partition(".")
        analysis = self.session.board.analysis()
        if weights_of(expression):
            return analysis.size(key, "output") or 1, analysis.size(key, "input") or 1
        if size := analysis.size(key, port):
            return 1, size
        rows, columns = self._shapes.get(expression, (1, 1))
        return rows, columns
