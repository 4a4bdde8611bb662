"""Autosave. Each window keeps one copy of its unsaved work, under a lock that dies with it."""

import contextlib
import time
import uuid
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from hebbench.model.board import Breadboard
from hebbench.model.files import SUFFIX, load, write_atomically
from hebbench.model.writing import board_in_pieces
from hebbench_components.core import BoardError

from ..preferences import home
from ..session import Session
from ..tasks import Task

_DELAY_MS = 1000
_BLOCKS_NAMED = 4


class Origin(msgspec.Struct, frozen=True):
    """Kept as a comment on the copy's first line, so that one atomic write holds everything."""

    name: str = "Untitled"
    path: str = ""  # where Save would have put it
    folder: str = ""  # where its data paths start
    contents: str = ""  # what tells it from another copy of the same name


def _contents(board: Breadboard) -> str:
    names = [board.label(key)[:24] for key in board.components]
    more = f" and {len(names) - _BLOCKS_NAMED} more" * (len(names) > _BLOCKS_NAMED)
    run = f", at sample {board.run.sample:,}" if board.run and board.run.sample else ""
    return f"It holds {', '.join(names[:_BLOCKS_NAMED])}{more}{run}." if names else ""


class Copy:
    """One file in the recovery folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        self._lock.setStaleLockTime(0)  # stale only once its process is gone

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self.path.unlink()
        self.release()

    @property
    def origin(self) -> Origin:
        try:
            with self.path.open("rb") as file:
                return msgspec.json.decode(file.readline(100_000)[1:], type=Origin)
        except (OSError, ValueError, msgspec.DecodeError):
            return Origin()

    @property
    def when(self) -> str:
        return time.strftime("%d %B at %H:%M:%S", time.localtime(self.written))

    @property
    def written(self) -> float:
        try:
            return self.path.stat().st_mtime
        except OSError:
            return 0.0

    def write(self, board: Breadboard, name: str, path: Path | None) -> None:
        origin = msgspec.json.encode(
            Origin(name, str(path or ""), str(board.folder), _contents(board))
        )
        comment = b"# " + origin.replace(b"\x7f", rb"\u007f")  # TOML allows no DEL in a comment
        write_atomically(
            self.path, comment, b"\n", *(piece.encode() for piece in board_in_pieces(board))
        )

    def read(self) -> Breadboard:
        board, origin = load(self.path), self.origin
        board.origin, board.folder = origin.path, Path(origin.folder or board.folder)
        return board


def abandoned() -> list[Copy]:
    """The copies that no live window holds, newest first, now claimed."""
    try:
        paths = sorted((home() / "recovery").glob(f"*{SUFFIX}"))
    except OSError:
        return []
    # Its window may have discarded one since.
    copies = [copy for copy in map(Copy, paths) if copy.claim() and copy.path.exists()]
    return sorted(copies, key=lambda copy: copy.written, reverse=True)


class Autosave(QObject):
    failed = Signal(str)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._copy: Copy | None = None
        self._task: Task | None = None
        self._has_failed = False
        self._sample = 0
        self._timer = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._timer.timeout.connect(self.save_now)
        for signal in (session.board_changed, session.saved, session.undo_stack.cleanChanged):
            signal.connect(self._schedule)
        session.saved.connect(self.save_now)
        session.frame_changed.connect(self._follow_run)

    def adopt(self, copy: Copy) -> None:
        """Restored work keeps its copy until it is saved, so a second crash loses nothing."""
        self.discard()
        self._copy = copy

    def discard(self) -> None:
        self._timer.stop()
        if self._task:
            self._task.cancel()
            self._task.wait()
        if self._copy:
            self._copy.discard()
        self._copy = self._task = None

    def _follow_run(self) -> None:
        sample, self._sample = self._sample, self._session.frame.sample
        if self._copy and sample != self._sample:
            self._schedule()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def save_now(self) -> None:
        session = self._session
        if not session.has_unsaved_work:
            self.discard()
            return
        if self._task and self._task.active:
            self._schedule()
            return
        stem = f"{time.time():.0f}-{uuid.uuid4().hex[:8]}"
        copy = self._copy = self._copy or Copy(home() / "recovery" / f"{stem}{SUFFIX}")
        snapshot, name = session.snapshot(in_passing=True), session.name
        path = None if session.is_lesson else session.path

        def work(task: Task) -> float:
            board, began = task.result_of(snapshot), time.monotonic()
            try:
                copy.path.parent.mkdir(parents=True, exist_ok=True)
                copy.claim()
                copy.write(board, name, path)
            except OSError as error:
                raise BoardError(f"{copy.path.parent}: {error.strerror}.") from None
            return time.monotonic() - began

        self._task = Task(self, work)
        self._task.done.connect(self._pace)
        self._task.failed.connect(self._report)
        self._task.start()

    def _pace(self, seconds: float) -> None:
        """A board with much embedded data is copied less often."""
        self._timer.setInterval(max(_DELAY_MS, round(10_000 * seconds)))
        self._has_failed = False

    def _report(self, cause: str) -> None:
        if not self._has_failed:
            self.failed.emit(f"Autosave cannot keep a copy of your work, so save it often. {cause}")
        self._has_failed = True
