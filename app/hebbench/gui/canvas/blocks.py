"""A component on the canvas: its card or chip, its ports, and the marks that it carries."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QStyleOptionGraphicsItem, QWidget

from hebbench.engine.moment import Moment
from hebbench.model.layout import BLOCK_SIZE, CHIP_SIZE, Point
from hebbench.model.placeholder import Placeholder
from hebbench_components.core import Component, Probe, Site

from .. import theme as themes
from ..theme import Theme
from .drawing import (
    CENTRE,
    LEFT,
    NO_PEN,
    box_around,
    elided,
    faded,
    fitted,
    font,
    mixed,
    pen,
    plate,
    vacate,
    width_of,
    wrapped,
    write,
)
from .icons import paint_probe_sign
from .pictures import AREA, Picture, Shown, picture_for
from .routing import Anchor, Box
from .wiring import End

LEGIBLE, PICTURED = 0.33, 0.165  # below these zooms, words and pictures are left out
_LINE, _ADVICE_WIDTH, _SIGN_WIDTH = 14, 160, 23
# The (pixels, lines) to try for a label, by whether it is a chip's and whether it is seen from far.
_CAPTIONS = {
    (False, False): ((14, 1), (12, 1), (12, 2)),
    (False, True): ((18, 1), (16, 1), (15, 1), (15, 2), (13, 2), (12, 2)),
    (True, False): ((12, 2), (11, 2), (10, 2)),
    (True, True): ((17, 1), (15, 2), (13, 2), (12, 2)),
}
_TITLES = {False: ((12, 1), (10, 1)), True: ((15, 1), (13, 1), (11, 1))}


class Socket(NamedTuple):
    """Where a port sits on its block. A secondary one shows only when it is of use."""

    x: float
    y: float
    heading: Point
    main: bool
    wired: bool = False
    named: bool = False


class Look(NamedTuple):
    """All that decides how a block is drawn, so that it is redrawn only when this changes."""

    theme: Theme
    label: str = ""
    colour: str = ""  # a probe's
    watching: str = ""  # a probe's signals
    problem: str = ""
    diverged: str = ""
    frozen: bool = False
    selected: bool = False
    lit: str = ""  # the colour of the debugger's spotlight
    glow: str = ""  # that of a refused loop, or of where a drag will land
    far: bool = False  # the view is zoomed out, so words are set larger
    open: bool = False  # it shows its unused ports


class _Face(QGraphicsRectItem):
    """The live picture, apart from the card so that a frame redraws nothing else."""

    def __init__(
        self, parent: QGraphicsItem, component: Component, site: Site, theme: Theme
    ) -> None:
        super().__init__(AREA.adjusted(-2, -2, 2, 2), parent)
        self.component, self.site, self.theme = component, site, theme
        self.shown: Shown = ()

    @functools.cached_property
    def picture(self) -> Picture:
        return picture_for(self.component, self.site)

    def portray(self, component: Component, site: Site) -> None:
        self.component, self.site = component, site
        vars(self).pop("picture", None)
        self.update()

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        if option.levelOfDetailFromTransform(painter.worldTransform()) >= PICTURED:
            self.picture.paint(painter, self.theme, self.shown)


class Block(QGraphicsRectItem):
    def __init__(self, key: str, component: Component, site: Site, look: Look) -> None:
        super().__init__()
        self.key, self.component, self.site, self.look = key, component, site, look
        self.is_chip = isinstance(component, Probe)
        self.card = box_around(0, 0, *(CHIP_SIZE if self.is_chip else BLOCK_SIZE))
        self.centre: Point = (0.0, 0.0)
        self.box: Box = (0, 0, 0, 0)
        self.sockets: dict[End, Socket] = {}
        self.face = None if self.is_chip else _Face(self, component, site, look.theme)
        self.setPen(QPen(NO_PEN))
        self.setZValue(1)
        self.move_to(self.centre)
        self._fit_caption()
        self._fit_advice()

    def use_cache(self) -> None:
        for item in filter(None, (self, self.face)):
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def move_to(self, centre: Point) -> None:
        (x, y), across, down = centre, self.card.width() / 2, self.card.height() / 2
        self.centre, self.box = centre, (x - across, y - down, x + across, y + down)
        vacate(self)
        self.setPos(x, y)

    def represent(self, component: Component, site: Site) -> None:
        """Follow a change of settings or sizes."""
        if self.face and (component is not self.component or site != self.site):
            self.face.portray(component, site)
            if site.sizes != self.site.sizes or component.category == "Sources":
                self.face.shown = ()
        self.component, self.site = component, site

    def restyle(self, **changes: Any) -> None:
        old, new = self.look, self.look._replace(**changes)
        if new == old:
            return
        self.look = new
        self.setZValue(2 if new.selected or new.open else 1)
        if (new.label, new.far) != (old.label, old.far):
            self._fit_caption()
        if new.problem != old.problem:
            self._fit_advice()
        if self.face and new.theme != old.theme:
            self.face.theme = new.theme
            self.face.update()
        self.update()

    def show_values(self, moment: Moment | None) -> bool:
        """Whether that changed its picture."""
        if self.face is None:
            return False
        component, site = self._in_force(moment)
        is_other = component is not self.face.component
        if is_other:
            self.face.portray(component, site)
        shown = self.face.picture.read(moment) if moment else ()
        if shown == self.face.shown and not is_other:
            return False
        self.face.shown = shown
        self.face.update()
        return True

    def _in_force(self, moment: Moment | None) -> tuple[Component, Site]:
        """The settings at that moment, unless it is from before the block took its present form."""
        if moment and (site := moment.program.analysis.sites.get(self.key)):
            component = moment.board[self.key]
            if type(component) is type(self.component) and site.sizes == self.site.sizes:
                return component, site
        return self.component, self.site

    # Ports

    def arrange(self, ports: Sequence[End], peers: Mapping[End, Sequence["Block"]]) -> None:
        """Main ports at the sides; the others on the edge that faces what they are wired to."""
        across, down = self.card.width() / 2, self.card.height() / 2
        sockets = {}
        for outgoing in (False, True):
            side = 1 if outgoing else -1
            for index, end in enumerate(end for end in ports if end.outgoing == outgoing):
                others = peers.get(end, ())
                drops = [other.centre[1] - self.centre[1] for other in others]
                main = index == 0
                one_sided = bool(drops) and (min(drops) > 50 or max(drops) < -50)
                if main and not (self.is_chip and one_sided):
                    x, y, heading = side * across, 0.0, (side, 0)
                else:
                    edge = 1 if end.port == "weights" else -1
                    if drops and all(drop * edge < -50 for drop in drops):
                        edge = -edge
                    x = 0 if main else side * (32 - (index - 1) * 36)
                    y, heading = edge * down, (0, edge)
                named = not main and not (others and all(other.is_chip for other in others))
                sockets[end] = Socket(x, y, heading, main, bool(others), named)
        if sockets != self.sockets:
            self.sockets = sockets
            self.update()

    def anchor(self, end: End) -> Anchor:
        """Where a wire meets the block. A signal with no port of its own leaves from below."""
        socket = self.sockets.get(end) or Socket(16, self.card.height() / 2, (0, 1), False)
        x, y = self.centre
        return Anchor((x + socket.x, y + socket.y), socket.heading, self.centre)

    def tap(self, end: End, chip: "Block") -> Anchor:
        """Where a probe's wire starts. To a chip above or below, an output's goes straight."""
        (x, y), (chip_x, chip_y), socket = self.centre, chip.centre, self.sockets.get(end)
        is_level = abs(chip_y - y) < self.card.height() / 2 + 20
        if socket and (not socket.main or is_level or chip_x > x + self.card.width() / 2):
            return self.anchor(end)
        edge = -1 if chip_y < y else 1
        return Anchor(
            (x + (0 if socket else 16), y + edge * self.card.height() / 2), (0, edge), (x, y)
        )

    def _needs(self, end: End) -> bool:
        wanted = not end.outgoing and getattr(self.component, "needs_wire", True)
        return wanted and any(p.name == end.port and p.missing for p in self.component.inputs)

    # Drawing

    def _fit_caption(self) -> None:
        look, room = self.look, self.card.width() - 10
        if self.is_chip:
            room -= 0 if look.far else _SIGN_WIDTH
        self._type, self._caption = fitted(look.label, room, _CAPTIONS[self.is_chip, look.far])
        if self.face:
            two_lines = len(self._caption) > 1
            self.face.setScale((0.8 if two_lines else 1) * (0.88 if look.far else 1))
            self.face.setPos(0, -7.5 if two_lines else -1.5)

    def _fit_advice(self) -> None:
        self._advice = wrapped(self.look.problem, font(12), _ADVICE_WIDTH, 3)
        vacate(self)
        self.setRect(self.card.adjusted(-56, -20, 56, max(20, 10 + _LINE * len(self._advice))))

    def extent(self) -> QRectF:
        """What must be in view, in the scene."""
        extent = self.card.adjusted(-6, -6, 6, 6)
        if self._advice:
            extent |= self._advice_box()
        return extent.translated(*self.centre)

    def _advice_box(self) -> QRectF:
        width = max(width_of(line, font(12)) for line in self._advice) + 6
        return QRectF(-width / 2, self.card.bottom() + 7, width, _LINE * len(self._advice) + 2)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        look, theme = self.look, self.look.theme
        alarm = theme.bad if look.diverged else theme.warning if look.problem else ""
        glow = look.glow or look.lit
        if halo := glow or (theme.accent if look.selected else ""):
            grown = self.card.adjusted(-5, -5, 5, 5)
            plate(painter, grown, faded(halo, 0.45 if glow else 0.22), radius=11)
        edge = glow or (theme.accent if look.selected else alarm or look.colour)
        unfinished = look.problem and not look.diverged
        outline = pen(
            edge or mixed(theme.border, theme.muted, 0.35),
            1.8 if edge else 1.2,
            Qt.PenStyle.DashLine if unfinished else Qt.PenStyle.SolidLine,
        )
        tint = look.colour or (theme.bad if look.diverged else theme.surface)
        plate(painter, self.card, mixed(theme.surface, tint, 0.1), outline)
        if option.levelOfDetailFromTransform(painter.worldTransform()) < LEGIBLE:
            return
        if self.is_chip:
            self._paint_chip(painter)
        else:
            self._paint_words(painter)
        if alarm:
            self._paint_advice(painter, alarm)
        elif look.frozen:
            corner = box_around(self.card.right(), self.card.top(), 20, 20)
            plate(painter, corner, theme.surface, pen(theme.accent, 1.2), 10)
            flake = themes.icon("snowflake", theme.accent).pixmap(56, 56)
            painter.drawPixmap(corner.adjusted(3, 3, -3, -3), flake, QRectF(flake.rect()))
        for end, socket in self.sockets.items():
            always = socket.main and not self.is_chip
            if always or socket.wired or self._needs(end) or look.open:
                self._paint_port(painter, end, socket)

    @property
    def title(self) -> str:
        unknown = isinstance(self.component, Placeholder)
        return self.component.type_name if unknown else self.component.title

    def _paint_words(self, painter: QPainter) -> None:
        theme, card = self.look.theme, self.card
        is_rule = self.component.category == "Synapses"
        # Said on the card, since wires and the names of ports lie below it.
        title, ink = self.title, theme.accent if is_rule else theme.muted
        if self.look.diverged:
            title, ink = self.look.diverged, theme.bad
        typeface, lines = fitted(title, card.width() - 6, _TITLES[self.look.far], is_rule)
        heading = QRectF(card.left(), card.top() + 4, card.width(), _LINE)
        write(painter, heading, "".join(lines), typeface, ink)
        pixels = self._type.pixelSize()
        for index, line in enumerate(reversed(self._caption)):
            row = box_around(0, card.bottom() - 4 - pixels * (index + 0.5), card.width(), _LINE)
            write(painter, row, line, self._type, theme.text)

    def _paint_chip(self, painter: QPainter) -> None:
        look, words, lines = self.look, self.card.adjusted(7, 0, -3, 0), self._caption
        if not look.far:
            painter.save()
            painter.translate(words.left() + 9, 0)
            painter.scale(0.9, 0.9)
            paint_probe_sign(painter, self.component.type_name, look.colour)
            painter.restore()
            words.adjust(_SIGN_WIDTH, 0, 0, 0)
        has_detail = len(lines) < 2 and not look.far
        spacing, count = self._type.pixelSize() + 2, len(lines) + has_detail
        for index, line in enumerate(lines):
            row = words.translated(0, spacing * (index - (count - 1) / 2))
            write(painter, row, line, self._type, look.theme.text, CENTRE if look.far else LEFT)
        if has_detail:
            detail = elided(look.watching or self.title, font(11), words.width())
            write(painter, words.translated(0, 8), detail, font(11), look.theme.muted, LEFT)

    def _paint_advice(self, painter: QPainter, colour: str) -> None:
        badge = box_around(self.card.right() - 3, self.card.top() + 3, 18, 18)
        plate(painter, badge, colour, radius=9)
        write(painter, badge, "!", font(13, True), self.look.theme.surface)
        if not self._advice:
            return
        box = self._advice_box()
        plate(painter, box, faded(self.look.theme.canvas, 0.88), radius=4)
        for index, line in enumerate(self._advice):
            row = QRectF(box.left(), box.top() + 1 + _LINE * index, box.width(), _LINE)
            write(painter, row, line, font(12), colour)

    def _paint_port(self, painter: QPainter, end: End, socket: Socket) -> None:
        look, theme = self.look, self.look.theme
        wanting = self._needs(end) and not socket.wired
        colour = theme.warning if wanting else theme.accent if look.open else look.colour
        painter.setPen(pen(colour or theme.muted, 1.5))
        painter.setBrush(QColor(colour or theme.muted) if socket.wired else QColor(theme.surface))
        radius = 5 if look.open or not socket.wired else 3.5 if socket.main else 3
        painter.drawEllipse(QPointF(socket.x, socket.y), radius, radius)
        if socket.named or (look.open and not socket.main):
            name = end.port.replace("_", " ")
            typeface = font(13 if look.far else 11)
            width = width_of(name, typeface) + 2
            # Outermost names point away from the block's middle, where the next port is.
            side = -1 if socket.x < 0 else 1
            box = box_around(
                socket.x + side * (6 + width / 2), socket.y + 9 * socket.heading[1], width, 13
            )
            plate(painter, box, faded(theme.canvas, 0.85), radius=3)
            write(painter, box, name, typeface, theme.warning if wanting else theme.muted)
