"""Probes that read a signal as a number, as digits or as a class."""

import math
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QSizeF

from hebbench.engine.feeds import Recent
from hebbench_components.core import BoardError, Floats
from hebbench_components.probes.base import Named
from hebbench_components.probes.matrices import ConfusionMatrix, NumberDisplay

from .cells import signed_colours
from .figures import fixed
from .sheet import RIGHT, Sheet
from .subject import is_played
from .view import NOT_PLAYED, Numbers, View

_MOST_READINGS = 12
_MOST_CLASSES = 200


class Reading(NamedTuple):
    name: str
    text: str
    value: object  # for a table
    wanted: str = ""


def digits(bits: Floats) -> str:
    """Each four entries as one digit, high bit first; ? for what is no digit."""
    if len(bits) % 4:
        raise BoardError(f"Digits take 4 values each, but this signal has {len(bits)}.")
    groups = bits.reshape(-1, 4)
    numbers = np.where(np.isnan(groups).any(axis=1), 15, (groups > 0.5) @ [8, 4, 2, 1])
    return "".join(str(number) if number <= 9 else "?" for number in numbers[:40])


class NumberView(View[NumberDisplay]):
    aspect, appetite = 1.8, 0.3
    readings: list[Reading]

    def reshape(self) -> None:
        self.appetite = min(0.15 + 0.15 * len(self.subject.signals), 0.8)

    def gather(self) -> None:
        signals, targets = self.subject.signals, self.subject.targets
        values = self.values(*(signal.expression for signal in signals), *filter(None, [targets]))
        readings: list[Reading] = []
        for signal, value in zip(signals, values, strict=False):
            own = self._read(signal, value)
            if not self.has_played and is_played(signal.expression):
                own = [reading._replace(text="–", value=None) for reading in own]
            elif targets and values[-1].size == value.size:
                wanted = self._read(signal, values[-1])
                own = [a._replace(wanted=b.text) for a, b in zip(own, wanted, strict=True)]
            readings += own
            if self.probe.format == "number" and value.size > _MOST_READINGS:
                self.note = f"The first {_MOST_READINGS} of {value.size:,} values."
        self.readings = readings

    def _read(self, signal: Named, value: Floats) -> list[Reading]:
        flat = value.ravel()
        if self.probe.format == "digits":
            return [Reading(signal.name, digits(flat), digits(flat))]
        if self.probe.format == "class":
            names = self.subject.class_names(signal.expression, len(flat))
            name = "?" if np.isnan(flat).any() else names[int(flat.argmax())]
            return [Reading(signal.name, name, name)]
        entries = zip(
            self.subject.entry_names(signal, value.shape, _MOST_READINGS), flat, strict=False
        )
        return [Reading(name, fixed(entry, self.probe.decimals), entry) for name, entry in entries]

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        readings, line = self.readings, sheet.line_height
        letters = max(max(len(reading.text) for reading in readings), 2)
        unit = (
            max(sheet.width(t, 20, True) for t in ("0" * letters, *(r.text for r in readings))) / 20
        )
        checked = any(reading.wanted for reading in readings)
        words = line * (1 + 1.2 * checked)
        longest = max(sheet.width(reading.name) for reading in readings)

        def fit(across: int) -> float:
            width, height = box.width() / across, box.height() / math.ceil(len(readings) / across)
            return min(0.88 * width / unit, (height - words) / 1.2 / sheet.scale, 72)

        def worth(across: int) -> float:
            return fit(across) * min(1.0, box.width() / across / max(longest, 1)) ** 2

        across = max(range(1, len(readings) + 1), key=worth)
        size = max(fit(across), 9)
        width, height = box.width() / across, box.height() / math.ceil(len(readings) / across)
        tall = 1.2 * size * sheet.scale
        for place, reading in enumerate(readings):
            left = box.left() + place % across * width
            top = box.top() + place // across * height + (height - tall - words) / 2
            right = reading.text == reading.wanted
            judged = reading.wanted and (right or self.probe.format != "number")
            colour = ("good" if right else "bad") if judged else "text"
            sheet.write(QRectF(left, top, width, line), reading.name)
            sheet.write(
                QRectF(left, top + line, width, tall), reading.text, colour, size=size, bold=True
            )
            if reading.wanted:
                verdict = "✓ right" if right else f"{'✗ ' * bool(judged)}should be {reading.wanted}"
                below = QRectF(left, top + line + tall, width, 1.2 * line)
                sheet.write(below, verdict, colour if judged else "muted", size=12)

    def numbers(self) -> Numbers:
        rows = [(reading.name, reading.value, reading.wanted) for reading in self.readings]
        return Numbers(["name", "value", "target"], rows)


class ConfusionView(View[ConfusionMatrix]):
    aspect, appetite = 1.0, 1.3
    counts: Floats  # a row for each true class
    total = 0  # also those with no answer, since their output was NaN
    names: tuple[str, ...] = ()

    def gather(self) -> None:
        subject, outputs = self.subject, self.subject.signals[0].expression
        (value,) = self.values(outputs)
        sides = (t for t in subject.tables(outputs, value.size) if t.port == "desired")
        targets = subject.targets or next((f"{table.source}.desired" for table in sides), "")
        if not targets:
            raise BoardError("Wire the right answers to this probe's port 'desired'.")
        if (size := self.values(targets)[0].size) != value.size:
            raise BoardError(f"There are {size} targets for {value.size} outputs.")
        if size > _MOST_CLASSES:
            raise BoardError(f"This can show {_MOST_CLASSES} classes, and the signal has {size:,}.")
        window = self.probe.window or subject.analysis.epoch
        chosen = f"where(all(({outputs}) == ({outputs})), argmax({outputs}), -1)"
        if size == 1:
            pair = f"[sum({targets}), sum({outputs})]"
        else:
            pair = f"[argmax({targets}), {chosen}]"
        (series,) = self.ask(Recent(pair, window))
        true, said = series.values[int(series.first == 0) :].T
        self.names = subject.class_names(outputs, size)
        if size == 1:  # two classes, coded as -1 and 1 or as 0 and 1
            signed = bool((true < 0).any())
            middle, size = 0.0 if signed else 0.5, 2
            true, said = true > middle, np.where(np.isnan(said), -1, said > middle)
            self.names = tuple(self.probe.names[:2])
            if len(self.names) < 2:
                self.names = ("−", "+") if signed else ("0", "1")
        places = (true * size + said)[said >= 0].astype(np.intp)
        self.counts = np.bincount(places, minlength=size * size).reshape(size, size).astype(float)
        self.total = len(true)
        if not self.total:
            self.note = NOT_PLAYED

    def draw(self, sheet: Sheet, box: QRectF) -> None:
        counts, names, line = self.counts, self.names, sheet.line_height
        margin = line + min(max(map(sheet.width, names)), box.width() / 4) + 5
        room = box.adjusted(margin, 1.3 * line, -2, -2 * line)
        height = max(min(room.height(), 1.2 * room.width(), 70 * sheet.scale * len(names)), 1)
        area = QRectF(0, 0, min(room.width(), 1.7 * height), height)
        area.moveCenter(room.center())
        area = QRectF(area.toRect())
        if self.total:
            words = f"{np.trace(counts) / self.total:.1%} right of the last {self.total:,}"
            above = QRectF(box.left(), area.top() - 1.3 * line, box.width(), 1.2 * line)
            sheet.write(above, words, "text", size=12, bold=True)
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        sheet.pixels(area, signed_colours(sheet, 0.6 * shares * (2 * np.eye(len(names)) - 1)))
        sheet.outline(area)
        cell = QSizeF(area.width() / len(names), area.height() / len(names))
        lefts = area.left() + cell.width() * np.arange(len(names))
        tops = area.top() + cell.height() * np.arange(len(names))
        widest = sheet.width(f"{counts.max():.0f}.", 20) / 20
        size = min(cell.width() / widest, 0.8 * cell.height() / sheet.scale, 16)
        if size >= 6:
            texts = [f"{count:.0f}" if count else "" for count in counts.ravel().tolist()]
            sheet.table(lefts, tops, cell, texts, size)
        stride = math.ceil(0.65 * line / cell.height())
        for left, top, name in list(zip(lefts, tops, names, strict=True))[::stride]:
            wide = cell.width() * stride
            sheet.write(
                QRectF(left + (cell.width() - wide) / 2, area.bottom() + 1, wide, line), name
            )
            beside = QRectF(area.left() - margin + line, top, margin - line - 4, cell.height())
            sheet.write(beside, name, align=RIGHT)
        sheet.write(QRectF(area.left(), area.bottom() + line, area.width(), line), "answer given")
        sheet.write_upwards(
            QRectF(area.left() - margin - 2, area.top(), line, height), "true class"
        )

    def numbers(self) -> Numbers:
        rows = zip(self.names, self.counts.astype(int).tolist(), strict=True)
        return Numbers(["true class", *self.names], [[name, *row] for name, row in rows])
