"""Seeded random use of a real window: clicks, drags, keys and commands, mid-run too."""

import math
import random

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QWidget

import hebbench_breadboards
from hebbench_components import component_types

LEFT, NO_KEY = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
KEYS = [
    getattr(Qt.Key, f"Key_{name}")
    for name in ("Up", "Down", "Left", "Right", "Tab", "Return", "Delete", "Escape", "Home", "End")
]
WORDS = ["0", "-1", "0.5", "3", "1e300", "1e-320", "nan", "x", "<b>x</b>", "oja.weights", "", "1,5"]
# These end the session, or would film or recompute for minutes.
SPARED = {"close", "quit", "animation", "report"}


class Monkey:
    def __init__(self, window, seed, folder, monkeypatch):
        self.window, self.session, self.rng, self.log = (
            window,
            window.session,
            random.Random(seed),
            [],
        )
        saved = folder / "monkey.breadboard"
        monkeypatch.setattr(
            QFileDialog, "getSaveFileName", lambda *a, **_: (str(folder / "monkey"), "")
        )
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *a, **_: (str(saved), ""))
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *a, **_: ([str(saved)], ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *a, **_: "")
        # A menu or a dialog that runs its own loop is still played with, and then left.
        # A timer is silent inside its own slot, where a menu may open a dialog: hence the relay.
        self._rescue = QTimer(interval=30)
        self._rescue.timeout.connect(lambda: QTimer.singleShot(0, self._leave_popup))

    def play(self, actions):
        weights = {
            self.click: 30,
            self.drag: 14,
            self.key: 12,
            self.type: 8,
            self.command: 16,
            self.place: 5,
            self.travel: 12,
            self.lesson: 3,
        }
        self._rescue.start()
        self.lesson()
        try:
            for _ in range(actions):
                self.rng.choices(list(weights), list(weights.values()))[0]()
                QTest.qWait(self.rng.choice([0, 0, 1, 8]))
                yield
        finally:
            self._rescue.stop()
            for widget in QApplication.topLevelWidgets():
                if widget is not self.window and widget.isVisible():
                    widget.close()
            self.session.pause()

    def _leave_popup(self):
        if popup := QApplication.activePopupWidget():
            for key in (*[Qt.Key.Key_Down] * self.rng.randint(0, 5), Qt.Key.Key_Return):
                QTest.keyClick(popup, key)
        elif isinstance(dialog := QApplication.activeModalWidget(), QDialog):
            dialog.reject()
        if popup := QApplication.activePopupWidget():
            popup.close()

    def _spot(self):
        others = [
            w for w in QApplication.topLevelWidgets() if w.isVisible() and w is not self.window
        ]
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if not top and others:
            top = self.rng.choice(others)
            if self.rng.random() < 0.3:
                top.close()
                top = None
        top = top or self.window
        widgets = [w for w in top.findChildren(QWidget) if w.isVisible() and w.window() is top]
        if widgets and self.rng.random() < 0.5:  # small controls get their share
            widget = self.rng.choice(widgets)
            point = widget.mapTo(top, self._within(widget))
        else:
            point = self._within(top)
        widget = top.childAt(point) or top
        if widget is self.window.menuBar():
            return self._spot()
        return widget, widget.mapFrom(top, point)

    def _within(self, widget):
        return QPoint(self.rng.randint(0, widget.width()), self.rng.randint(0, widget.height()))

    def click(self):
        widget, point = self._spot()
        gesture = self.rng.choice([QTest.mouseClick] * 4 + [QTest.mouseDClick])
        self.log.append((gesture.__name__, type(widget).__name__, point.toTuple()))
        top = widget.window()
        gesture(
            top.windowHandle(),
            self.rng.choice([LEFT] * 6 + [Qt.MouseButton.RightButton]),
            NO_KEY,
            widget.mapTo(top, point),
        )

    def drag(self):
        widget, start = self._spot()
        end, top = self._within(widget), widget.window()
        self.log.append(("drag", type(widget).__name__, start.toTuple(), end.toTuple()))
        start, end, handle = widget.mapTo(top, start), widget.mapTo(top, end), top.windowHandle()
        if top is self.window:
            QTest.mousePress(handle, LEFT, NO_KEY, start)
            for share in (0.3, 0.7, 1.0):
                QTest.mouseMove(handle, start + (end - start) * share)
            QTest.mouseRelease(handle, LEFT, NO_KEY, end)

    def key(self):
        key, widget = self.rng.choice(KEYS), QApplication.focusWidget() or self.window
        self.log.append(("key", type(widget).__name__, key.name))
        QTest.keyClick(widget.window().windowHandle(), key)

    def type(self):
        fields = [w for w in self.window.findChildren(QLineEdit) if w.isVisible()]
        if fields:
            field, word = self.rng.choice(fields), self.rng.choice(WORDS)
            self.log.append(("type", field.accessibleName(), word))
            field.setFocus()
            field.setText(word)
            QTest.keyClick(field, Qt.Key.Key_Return)

    def command(self):
        commands = self.session.commands
        spared = [commands[name] for name in SPARED]
        actions = [
            c.action for c in commands if "Lessons/" not in c.menu and c.action not in spared
        ]
        action = self.rng.choice(actions)
        self.log.append(("command", action.text()))
        if action.isEnabled():
            action.trigger()

    def place(self):
        kind = self.rng.choice(list(component_types()))
        self.log.append(("place", kind))
        with self.session.edit("Add") as board:
            others = list(board.components)
            key = board.add(board.unused_key(kind.lower()), kind)
            for other in self.rng.sample(others, min(3, len(others))):
                try:
                    board.connect(other, key)
                    break
                except ValueError:
                    continue
        self.session.select([key])

    def travel(self):
        session, choice = self.session, self.rng.randrange(6)
        self.log.append(("travel", choice))
        self.window.show_bench()
        if choice < 3:
            session.set_pace(self.rng.choice([50, 2000, math.inf]))
            session.run()
        elif choice == 3:
            session.seek(self.rng.randint(0, session.frame.reached + 50))
        else:
            session.undo_stack.undo()

    def lesson(self):
        id = self.rng.choice(list(hebbench_breadboards.paths()))
        self.log.append(("lesson", id))
        self.session.undo_stack.setClean()
        self.window.open_lesson(id)
