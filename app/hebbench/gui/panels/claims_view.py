"""A lesson's claims, ticked as the run meets them."""

from collections.abc import Iterator

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from hebbench.experiments.claims import Verdict
from hebbench.model.board import Breadboard
from hebbench.model.sections import Claim
from hebbench_components.core import BoardError

from .. import theme
from ..equations import RichText
from ..session import Session
from ..text import label, tooltip
from .judging import Cue, Verdicts
from .layouts import Filler, Flow, Fold, IconButton, Scroller, Words, button, column, hint, row

_MARKS = {  # an icon and its colour
    "holds": ("circle-check", "good"),
    "fails": ("circle-x", "bad"),
    "waiting": ("circle-dashed", "muted"),
}


def _state_of(verdict: Verdict | None) -> str:
    return "waiting" if verdict is None else "holds" if verdict.passed else "fails"


def variant_title(board: Breadboard, name: str) -> str:
    variant = board.variants.get(name)
    return (variant and variant.label) or name or "As given"


class ClaimRow(QWidget):
    def __init__(self, session: Session, verdicts: Verdicts, claim: Claim) -> None:
        super().__init__()
        self._session, self._verdicts, self.claim = session, verdicts, claim
        self.state = ""
        self._shown: object = None
        self._mark = QLabel()
        self.figure = Words(role="heading")
        self.note = hint()
        self.go = IconButton("skip-forward", "Go to its moment", self._go)
        words = column(RichText(claim.text), self.figure, self.note, spacing=0)
        line = row(self._mark, words, self.go)
        line.setStretch(1, 1)
        for widget in (self._mark, self.go):
            line.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.setLayout(line)
        self.setToolTip(tooltip(claim.test))
        self.refresh()

    def _go(self) -> None:
        session, cue = self._session, self._verdicts.cue(self.claim)
        try:
            if cue and cue.variant != session.board.trying.variant:
                session.choose_variant(cue.variant)
        except BoardError as error:
            session.told.emit(str(error))
            return
        if cue and session.can_run():
            session.pause()
            session.seek(cue.sample)

    def refresh(self) -> None:
        verdict, cue = self._verdicts.verdict(self.claim), self._verdicts.cue(self.claim)
        self.state = _state_of(verdict)
        if verdict:
            measured = "" if verdict.figure is None else f" Measured: {verdict.figure_text}"
            own = "With your changes." if self.claim in self._verdicts.tampered else ""
            figure, note = f"{self.state.capitalize()}.{measured}", f"{verdict.note} {own}".strip()
        else:
            figure, note = "", self._awaited(cue)
        colours = theme.current()
        if (shown := (figure, note, cue, colours)) == self._shown:
            return
        self._shown, (icon, role), side = shown, _MARKS[self.state], round(17 * colours.scale)
        self.figure.say(figure, role)
        self.note.say(note)
        self._mark.setPixmap(theme.icon(icon, getattr(colours, role)).pixmap(side, side))
        self._mark.setAccessibleName(self.state)
        self.go.setVisible(cue is not None)

    def _awaited(self, cue: Cue | None) -> str:
        board = self._session.board
        if self._verdicts.is_being_judged(self.claim) or not cue:
            return "Checking…" if self._session.frame.moment else "Once the board runs"
        if cue.variant == board.trying.variant:
            return f"At sample {cue.sample:,}"
        return f"{variant_title(board, cue.variant)}, at sample {cue.sample:,}"


class _Fitted(Scroller):
    """No taller than what it holds, and on its card's own colour."""

    def __init__(self) -> None:
        super().__init__()
        self.viewport().setBackgroundRole(QPalette.ColorRole.Base)

    def sizeHint(self) -> QSize:
        content = self.widget()
        return QSize(200, max(content.heightForWidth(self.width() - 10), 0) if content else 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 0)


class ClaimsView(QFrame):
    """`folded` keeps it to its header, unless the user unfolds it."""

    def __init__(self, session: Session, *, folded: bool = False) -> None:
        super().__init__()
        self._session, self._stays_folded = session, folded
        self.setProperty("role", "card")
        self.verdicts = Verdicts.of(session)
        self.rows: list[ClaimRow] = []
        self._built: object = None
        self._list, self._filler = _Fitted(), Filler(self, at_first=3, then=3)
        self._fold = Fold("Claims", self._list, unfolded=not folded)
        self.tally = label(role="muted")
        self.check_all = IconButton("check", "Check every claim now", self.verdicts.judge_all)
        self.eye = IconButton("eye-off", "Hide the claims", self.toggle)
        self._latest: ClaimRow | None = None  # the one to bring into view
        self._variant = ""
        self._settled = QTimer(self, singleShot=True, interval=30)
        self._settled.timeout.connect(self._fit)
        top = row(self._fold, self.tally, None, self.check_all, self.eye, spacing=2)
        self.setLayout(column(top, self._list, spacing=2, margin=4))
        session.opened.connect(self._greet_board)
        session.board_changed.connect(self._follow)
        session.frame_changed.connect(self._follow_frame)
        self.verdicts.changed.connect(self._refresh)
        self.verdicts.toggled.connect(self._follow_toggle)
        theme.changed.connect(self._refresh)

    @property
    def revealed(self) -> bool:
        return self.verdicts.revealed

    def _greet_board(self) -> None:
        self._built = None

    def toggle(self) -> None:
        self.verdicts.reveal(not self.revealed)

    def _follow_toggle(self) -> None:
        if not self._stays_folded:
            self._fold.unfold(True)
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self.verdicts.lose_track()
        self._follow()
        self._refresh()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        claims = self._session.board.claims
        if self.revealed:
            self.verdicts.follow()  # first, so that new rows find their cues
        if (claims, self.revealed) != self._built:
            self._built = (claims, self.revealed)
            self._build(claims)
        else:
            self._refresh()  # another variant words the cues differently

    def _follow_frame(self) -> None:
        if self.revealed and self.isVisible():
            self.verdicts.follow_frame()

    def _build(self, claims: tuple[Claim, ...]) -> None:
        self._latest, self.rows = None, []
        if self.revealed:
            rows = self._filler.fill(column(spacing=7), self._new_rows(claims))
            self._list.hold(column(rows, None, margin=4))
            self.eye.dress("eye-off", "Hide the claims")
        else:
            self._filler.stop()
            self.reveal = button("Reveal the claims", self.toggle, "primary")
            ask = Words("Make your prediction first: what will happen?")
            self._list.hold(column(ask, Flow(self.reveal), None, margin=4))
            self.eye.dress("eye", "Show the claims")
        self.check_all.setVisible(self.revealed)
        self._refresh()

    def _new_rows(self, claims: tuple[Claim, ...]) -> Iterator[ClaimRow]:
        for claim in claims:
            self.rows.append(ClaimRow(self._session, self.verdicts, claim))
            yield self.rows[-1]
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        waiting = [each for each in self.rows if each.state == "waiting"]
        for each in self.rows:
            each.refresh()
        self._latest = next((r for r in waiting if r.state != "waiting"), self._latest)
        is_filled = len(self.rows) == len(self._session.board.claims)
        if (variant := self._session.board.trying.variant) != self._variant and is_filled:
            self._variant = variant
            cues = ((each, self.verdicts.cue(each.claim)) for each in self.rows)
            self._latest = next((r for r, cue in cues if cue and cue.variant == variant), None)
        states = [_state_of(self.verdicts.verdict(claim)) for claim in self._session.board.claims]
        counts = [f"{states.count('holds')} of {len(states)} met"] if states else []
        counts += [f"{failed} failed"] if (failed := states.count("fails")) else []
        self.tally.setText(", ".join(counts) if self.revealed else "hidden")
        self._list.updateGeometry()
        self._settled.start()

    def _fit(self) -> None:
        """Once the rows have their new heights."""
        self._list.updateGeometry()
        if self._latest:
            self._list.ensureWidgetVisible(self._latest, 0, 4)
            self._latest = None
