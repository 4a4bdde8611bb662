"""One open board: its undo history, its selection and its run. Every widget works through this."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack
from shiboken6 import isValid

from hebbench.engine.editing import is_state, matrix, parameters_in, stored_form
from hebbench.engine.following import Earlier, changes_between
from hebbench.engine.runner import Frame
from hebbench.model.board import Breadboard
from hebbench.model.examples import is_shipped
from hebbench.model.sections import Changes
from hebbench_components.core import BoardError, Component, Stage

from . import tasks
from .actions import Commands
from .fitting import Fitter
from .patches import Patch
from .pca_plan import claims_in_force, has_new_data, is_pca
from .playback import DEFAULT_PACE, Playback
from .reading import with_data_read
from .undo import Side, Step


class Weight(NamedTuple):
    key: str
    row: int
    column: int


class Spotlight(NamedTuple):
    """The place inside a finished sample that the debugger is showing."""

    key: str
    stage: Stage


class Session(Playback):
    """`board` is replaced at each edit and must never be changed in place: use `edit` or `set`."""

    opened = Signal()  # another board altogether; board_changed follows
    board_changed = Signal()
    selection_changed = Signal()
    picked_changed = Signal()
    explanation_wanted = Signal()  # of the picked weight's update
    started = Signal()  # the user has pressed Run, or chosen a variant
    spotlight_changed = Signal()
    saved = Signal()
    told = Signal(str)  # a passing message for the user
    reading = Signal(object)  # a Task that is about to read data files
    exporting = Signal(str, object)  # what an export is doing, and its Task

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.board = Breadboard()
        self.path: Path | None = None
        self.last_folder: Path | None = None  # in which the user saved or exported something
        self.openings = 0  # how many boards it has held
        self.held_back = ""  # why something typed has not reached the board, if it has not
        self.selection: tuple[str, ...] = ()
        self.picked: Weight | None = None
        self.spotlight: Spotlight | None = None
        self.undo_stack = QUndoStack(self)
        self.commands = Commands(self)
        self.fitter = Fitter()

    # The document

    def open(self, board: Breadboard, path: Path | None = None) -> None:
        """Show this board, from the run that is saved in it if there is one."""
        runner, given = self._runner, board.copy()
        self.board, self.path, self.frame = board.copy(), path, Frame()
        self.board.run = None
        if board.trying.set:
            self.board.claims = claims_in_force(self.board)
        self.last_folder = self.last_folder if self.is_lesson or not path else None
        self.openings, self.held_back = self.openings + 1, ""
        self.selection, self.picked, self.spotlight = (), None, None
        self.undo_stack.clear()
        self.fitter = Fitter()

        def order() -> None:
            runner.pause()
            runner.pause_at = given.pause_at
            runner.follower.forget_earlier_runs()
            runner.follower.open(given)
            self._pass_on_notices()

        self._submit_edit(order)
        self._opened_order = self._orders
        self.set_breakpoints(())
        self._keep_to(board.paces)
        for signal in (self.opened, self.board_changed, self.selection_changed, self.frame_changed):
            signal.emit()

    @property
    def name(self) -> str:
        """What the user calls the board: its file's name, or else its title."""
        if self.path and not self.is_lesson:
            return self.path.stem
        return self.board.title or "Untitled"

    @property
    def is_lesson(self) -> bool:
        """Whether the board came from a shipped lesson, which is never overwritten."""
        return self.path is not None and is_shipped(self.path)

    @property
    def has_unsaved_work(self) -> bool:
        stack = self.undo_stack
        if stack.isClean() or not self.is_lesson:
            return not stack.isClean()
        steps = (stack.command(index) for index in range(stack.index()))
        return any(not (isinstance(step, Step) and step.playful) for step in steps)

    def snapshot(self, *, in_passing: bool = False) -> "Future[Breadboard]":
        """The board with its run, as saving would write it. `in_passing` leaves a seek to go on."""
        board, runner = self.board.copy(), self._runner

        def order() -> Breadboard:
            if not in_passing:
                runner.arrive()
            board.run = runner.follower.saved_run()
            if board.trying.set and is_pca(board):  # a file's claims are judged as it was authored
                with contextlib.suppress(BoardError):
                    board.claims = claims_in_force(board.in_variant(""))
            return board

        return self._submit(order)

    def mark_saved(self, path: Path, *, whole: bool = True) -> None:
        """It is not `whole` if the board was edited while it was being written."""
        self.path = path
        self.undo_stack.setClean() if whole else self.undo_stack.resetClean()
        self.saved.emit()

    @contextlib.contextmanager
    def edit(self, title: str, *, gesture: str = "", playful: bool = False) -> Iterator[Breadboard]:
        """Change the yielded copy; it becomes the board as one undoable step. If the block
        raises, nothing changes. The run goes on wherever the change lets it.
        """
        board = self.board.copy()
        yield board
        if board == self.board:
            return
        if changes_between(self.board, board) != {}:
            untouched = {t: v for t, v in self._rewound().items() if self._same(board, t)}
            board.update(untouched)
            _drop_misfit_weights(board)
        self._push(title, Side(board), gesture=gesture, playful=playful)

    def _same(self, board: Breadboard, target: str) -> bool:
        key, _, name = target.partition(".")
        if key not in board or type(board[key]) is not type(self.board[key]):
            return False
        return name not in board[key].changed_from(self.board[key])

    def set(self, target: str, value: Any, *, playful: bool = False) -> None:
        """Set a parameter, or weights, from this sample on. Raises BoardError for a bad value.

        Lesson controls are `playful`: choosing a variant later takes their change back, and one
        that changes a size starts afresh, lest the weights that still fit get a head start.
        """
        self.update({target: value}, playful=playful)

    def update(
        self, changes: Mapping[str, Any], *, playful: bool = False, made: Breadboard | None = None
    ) -> None:
        """`made` is the board with these changes, if a task has prepared its data already."""
        moment = self.frame.moment if self.up_to_date or self.frame.reached else None
        live = moment is not None and (self.frame.reached > 0 or bool(self.frame.edits))
        on_board = {
            t: v
            for t, v in changes.items()
            if not is_state(t) or (not live and self.board.has_parameter(t))
        }
        board = made or self.board.updated(on_board)
        in_run = [t for t in changes if t.partition(".")[0] not in board.probes]
        if in_run:
            board.update({t: v for t, v in self._rewound().items() if t not in changes})
        _drop_misfit_weights(board, spare=on_board.keys())
        displaced = {t: v for t, v in board.trying.set.items() if t not in on_board}
        if playful:
            displaced = {t: self.board.get(t) for t in on_board} | board.trying.set
        board.trying = msgspec.structs.replace(board.trying, set=displaced)

        forced = parameters_in(
            {target: board.get(target) for target in in_run if target in on_board}
        )
        before = {target: self.value(target) for target in forced}
        for target in changes.keys() - on_board.keys():
            if moment is None:
                raise BoardError(f"{target} can be set once the board runs.")
            stored_form(moment.program, target, changes[target])
            forced[target], before[target] = matrix(target, changes[target]), moment.read(target)
            if isinstance(changes[target], Patch):
                forced[target] = changes[target]
        title = f"Set {', '.join(changes)}"
        stuck = self.up_to_date and self.frame.is_stuck
        afresh = stuck and bool(forced) and not any(map(is_state, forced))
        resized, was_running = playful and _sizes(board) != _sizes(self.board), self.frame.running
        after = Side(board, forced, afresh or resized)
        is_work = any(target.endswith(".rule") for target in changes)  # though typed in a lesson
        self._push(title, after, before, gesture=title, playful=playful and not is_work)
        if resized and was_running:
            self.run()
        if afresh:
            self.told.emit("No setting can save overflowed weights, so this starts from sample 0.")

    def value(self, target: str) -> Any:
        """A parameter as it is in force at the moment shown, phases and rewinding included."""
        moment, key = self.frame.moment, target.partition(".")[0]
        if moment and self.up_to_date and key in moment.program.analysis.sites:
            return moment.board.get(target)
        return self.board.get(target)

    def choose_variant(self, name: str) -> None:
        """Start the lesson as authored with that variant's overrides; "" for none."""
        self.try_out("Choose a variant", self.board.in_variant(name))
        self.started.emit()

    def try_out(self, title: str, board: Breadboard) -> None:
        """Start this version of the board from sample 0, as one undoable step."""
        _drop_misfit_weights(board)
        board.claims = claims_in_force(board)
        self._push(title, Side(board, reset=True), playful=True, fits=False)

    def _rewound(self) -> Changes:
        return self.frame.rewound if self.up_to_date else {}

    def _push(
        self,
        title: str,
        after: Side,
        forced_before: Changes | None = None,
        *,
        gesture: str = "",
        playful: bool = False,
        fits: bool = True,
    ) -> None:
        is_usual_pace = self.pace == (self.board.pace or DEFAULT_PACE)
        least_pace = DEFAULT_PACE if is_usual_pace else None
        if fitted := self.fitter.fit(self.board, after.board, least_pace) if fits else "":
            self.told.emit(fitted)
        was_running = self.frame.running
        if restarts := fits and self.frame.reached > 0 and has_new_data(self.board, after.board):
            after = replace(after, reset=True)
            self.told.emit(f"The data have changed, so this starts from sample 0. {fitted}".strip())
        loses = after.reset or self.board.analysis().sizes != after.board.analysis().sizes
        ends_run = self.frame.reached > 0 and changes_between(self.board, after.board) is None
        if ends_run and not (after.reset or fitted):
            start = "without the overflow" if self.frame.diverged else "from these weights"
            self.told.emit(f"A new timeline starts {start}. Undo brings back the old.")
        earlier: Earlier | None = Earlier(loses, after.reset or ends_run)
        later = Earlier(False, replaced=True) if after.reset or ends_run else None  # for Redo
        last = self.undo_stack.command(self.undo_stack.index() - 1)
        if not loses and isinstance(last, Step) and last.goes_on_in(gesture, playful):
            earlier = later = None
        before = Side(
            self.board, forced_before or {}, after.reset, sets_aside=later, takes_back=earlier
        )
        after = replace(after, sets_aside=earlier, takes_back=later)
        self.undo_stack.push(Step(title, before, after, self._install, gesture, playful))
        if restarts and was_running:
            self.run()

    def _install(self, side: Side) -> None:
        runner, board = self._runner, side.board
        affects_run = side.forced or changes_between(self.board, board) != {}
        if board.paces != self.board.paces or (side.reset and len(board.paces) > 1):
            self._keep_to(board.paces)
        self.board = board

        def order() -> None:
            runner.pause_at = board.pause_at
            if affects_run or side.reset or side.randomize:
                side.bring_about(runner)
                self._pass_on_notices()

        self._submit_edit(order)
        if self.picked and self.picked.key not in board:
            self.pick(None)
        kept = tuple(key for key in self.selection if key in board)
        lost, self.selection = kept != self.selection, kept
        self.board_changed.emit()
        if lost:
            self.selection_changed.emit()

    # What the user is pointing at

    def select(self, keys: Iterable[str]) -> None:
        if (selection := tuple(keys)) != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def pick(self, weight: Weight | None, *, explain: bool = True) -> None:
        """Choose the weight whose update the debugger works through."""
        self.picked = weight
        self.picked_changed.emit()
        if weight and explain:
            self.explanation_wanted.emit()

    def light(self, spotlight: Spotlight | None) -> None:
        if spotlight != self.spotlight:
            self.spotlight = spotlight
            self.spotlight_changed.emit()

    # The run

    def run(self) -> None:
        if self.can_run():
            self._submit(self._runner.play)
            self.started.emit()

    def can_run(self) -> bool:
        """If not, the user is told why and shown where."""
        try:
            self.board.require_runnable()
        except BoardError as error:
            self.select(problem.key for problem in self.board.analysis().blocking[:1])
            self.told.emit(str(error).removeprefix(f"{self.board.origin}: "))
            return False
        return True

    def step(self, samples: int = 1) -> None:
        """Pause, and move by this many samples: back, if negative."""
        if self.can_run():
            self._submit(lambda: self._runner.step(samples))

    def step_epoch(self) -> None:
        if self.can_run():
            self._submit(self._runner.step_epoch)

    def reset(self, *, preloaded: Breadboard | None = None) -> None:
        """Back to sample 0 with the settings as they now stand, and the data read afresh.

        `preloaded` is a copy of the board whose changed files a task has already read.
        """
        board = (preloaded or self.board).updated(self._rewound())
        board.refresh_data()
        if preloaded is None and board.data_files is not self.board.data_files:
            shown = self.board
            self.pause()
            self.read_data(
                lambda: board, lambda: self.reset(preloaded=board if self.board is shown else None)
            )
            return
        if is_pca(board) and (fitted := self.fitter.fit(self.board, board, None)):
            self.told.emit(fitted)
        self._submit(self._runner.follower.forget_earlier_runs)
        self._install(Side(board, reset=True))

    def for_this_board(self, then: Callable[[Any], object]) -> Callable[[Any], object]:
        """A slot for a task's result, which does nothing once another board has been opened."""
        opening = self.openings
        return lambda result: isValid(self) and self.openings == opening and then(result)

    def read_data(self, make: Callable[[], Breadboard], then: Callable[[], object]) -> None:
        """Make a board and read its files on a task; `then`, unless another board is opened."""
        task = tasks.Task(self, lambda task: with_data_read(make(), task))
        task.done.connect(self.for_this_board(lambda _: then()))
        self.reading.emit(task)
        task.start()

    def randomize(self) -> None:
        if self.can_run():
            before = self.frame.moment.learned() if self.frame.moment else {}
            after = Side(self.board.updated(self._rewound()), randomize=True)
            self._push("Randomize", after, dict(before), playful=True)


def _sizes(board: Breadboard) -> object:
    """Of each component's signals, with how many patterns or connections it has."""

    def count(part: Component) -> object:
        name = "count" if part.category == "Sources" else "connections"
        return part.value(name) if name in part.parameters else None

    return {key: (site.sizes, count(board[key])) for key, site in board.analysis().sites.items()}


def _drop_misfit_weights(board: Breadboard, spare: Iterable[str] = ()) -> None:
    """Typed-in starting weights give way when a size changes under them."""
    for problem in board.analysis().problems:
        target = f"{problem.key}.weights"
        if problem.text.startswith("weights: they are") and target not in spare:
            board.set(target, ())
