"""Where blocks stand when the file does not say, and the tidy layout. Positions are centres."""

import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import networkx as nx
import numpy as np

from hebbench_components.core import Probe

from .board import Breadboard
from .wires import Wire

Point = tuple[float, float]

COLUMN, ROW = 170, 130
BLOCK_SIZE, CHIP_SIZE = (108, 88), (124, 38)
_CHIP_DROP, _CHIP_ROW = 110, 70  # from the last row of blocks to the probes, and between those
_CLEARANCE = (14, 14)
_ASPECT = 2.5  # the canvas is wide and low


def size_of(board: Breadboard, key: str) -> tuple[int, int]:
    return CHIP_SIZE if isinstance(board[key], Probe) else BLOCK_SIZE


class Floor:
    """The room that blocks take up. A question is put only to those that stand nearby."""

    def __init__(self, board: Breadboard, placed: Mapping[str, Point]) -> None:
        self._cells: dict[tuple[int, int], list[tuple[Point, Point]]] = defaultdict(list)
        for key, point in placed.items():
            self.take(point, size_of(board, key))

    def take(self, spot: Point, size: Point) -> None:
        for cell in _cells_under(spot, size):
            self._cells[cell].append((spot, size))

    def is_free(self, spot: Point, size: Point, clearance: Point = (0, 0)) -> bool:
        width, height = size[0] + 2 * clearance[0], size[1] + 2 * clearance[1]
        return not any(
            abs(spot[0] - x) < (width + across) / 2 and abs(spot[1] - y) < (height + down) / 2
            for cell in _cells_under(spot, (width, height))
            for (x, y), (across, down) in self._cells.get(cell, ())
        )

    def free_spot(self, wanted: Point, size: Point) -> Point:
        """The nearest place to `wanted`, level with it or below, where that size fits."""
        is_chip = size == CHIP_SIZE
        sideways = (0, COLUMN, -COLUMN, 2 * COLUMN, -2 * COLUMN) if is_chip else (0,)
        drops = itertools.count(0, _CHIP_ROW if is_chip else ROW)
        spots = ((wanted[0] + across, wanted[1] + down) for down in drops for across in sideways)
        return next(spot for spot in spots if self.is_free(spot, size, _CLEARANCE))


def _cells_under(spot: Point, size: Point) -> Iterable[tuple[int, int]]:
    (x, y), across, down = spot, size[0] / 2, size[1] / 2
    return itertools.product(
        range(round((x - across) / COLUMN), round((x + across) / COLUMN) + 1),
        range(round((y - down) / ROW), round((y + down) / ROW) + 1),
    )


def positions(board: Breadboard, assumed: Mapping[str, Point] | None = None) -> dict[str, Point]:
    """A place for every block: its own, else the `assumed` one, else one near its neighbours."""
    known = {**(assumed or {}), **board.positions}
    placed = {key: known[key] for key in board.components if key in known}
    if len(placed) == len(board.components):
        return placed
    ideal = tidy(board)
    if not placed:
        return ideal
    graph: nx.Graph[str] = nx.Graph((wire.source, wire.target) for wire in board.wires)
    floor = Floor(board, placed)
    for key in sorted(ideal.keys() - placed.keys(), key=ideal.__getitem__):
        x, y = ideal[key]
        if anchors := [other for other in graph.adj.get(key, ()) if other in placed]:
            (now_x, now_y), (tidy_x, tidy_y) = placed[anchors[0]], ideal[anchors[0]]
            x, y = x + now_x - tidy_x, y + now_y - tidy_y
        placed[key] = floor.free_spot((x, y), size_of(board, key))
        floor.take(placed[key], size_of(board, key))
    return placed


def probe_spot(board: Breadboard, placed: Mapping[str, Point], watched: str) -> Point:
    x, y = placed[watched]
    return Floor(board, placed).free_spot((x, y + _CHIP_DROP), CHIP_SIZE)


def tidy(board: Breadboard, keys: Collection[str] | None = None) -> dict[str, Point]:
    """Signals run left to right, each network's longest path on top and its probes nearby."""
    chosen = set(board.components if keys is None else keys)
    rank = {key: n for n, key in enumerate(board.components) if key in chosen}
    wires = [wire for wire in board.wires if wire.source in rank and wire.target in rank]
    watched: dict[str, list[str]] = {key: [] for key in board.probes if key in rank}
    flow = _flow(board, [key for key in rank if key not in watched], wires)
    for wire in wires:
        if wire.target in watched and wire.source in flow:
            watched[wire.target].append(wire.source)
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(rank)
    graph.add_edges_from((wire.source, wire.target) for wire in wires)
    # Probes that show expressions have no wires: they stand with the first network.
    unwired = [key for key in watched if not graph.adj[key]]
    graph.remove_nodes_from(unwired)
    groups = [sorted(group, key=rank.__getitem__) for group in nx.connected_components(graph)]
    groups[:1] = [[*itertools.chain(*groups[:1]), *unwired]]
    columns = _columns(flow)
    order = {key: n for n, key in enumerate(columns)}
    networks = []
    for group in filter(None, groups):
        blocks = sorted((key for key in group if key in order), key=order.__getitem__)
        probes = {key: watched[key] for key in group if key in watched}
        networks.append(_network(flow, {key: columns[key] for key in blocks}, probes))
    return _shelved(networks)


def _network(
    flow: "nx.DiGraph[str]", columns: Mapping[str, int], watched: Mapping[str, list[str]]
) -> dict[str, Point]:
    """The blocks that have these `columns`, and the probes with what each has `watched`."""
    rows, taken = _rows(flow, columns)
    placed: dict[str, Point] = {key: (columns[key] * COLUMN, rows[key] * ROW) for key in columns}
    last_column, last_row = max(columns.values(), default=0), max(rows.values(), default=0)
    middles = {
        probe: statistics.fmean([columns[key] for key in keys] or [last_column])
        for probe, keys in watched.items()
    }

    # The canvas is low, so the gaps between rows of blocks are filled before a row is added.
    if last_row and watched:
        cells = itertools.product(range(last_column + 2), range(last_row + 1))
        gaps = np.array([complex(c, r) for c, r in cells if not taken[c] >> r & 1])
        for probe in sorted(watched, key=lambda probe: not watched[probe])[: len(gaps)]:
            below = max((rows[key] for key in watched[probe]), default=last_row) + 1
            nearest = abs(gaps - complex(middles.pop(probe), below)).argmin()
            placed[probe] = (int(gaps[nearest].real) * COLUMN, int(gaps[nearest].imag) * ROW)
            gaps[nearest] = math.inf

    top = last_row * ROW + _CHIP_DROP if rows else 0
    width = max(last_column + 1, min(len(middles), 6))
    ordered = sorted(middles, key=middles.__getitem__)
    for line, first in enumerate(range(0, len(ordered), width)):
        chips, column = ordered[first : first + width], -1
        for index, probe in enumerate(chips):
            last_that_leaves_room = width - len(chips) + index
            column = min(max(math.ceil(middles[probe]), column + 1), last_that_leaves_room)
            placed[probe] = (column * COLUMN, top + line * _CHIP_ROW)
    return placed


def _flow(board: Breadboard, keys: list[str], wires: list[Wire]) -> "nx.DiGraph[str]":
    """The wires that point rightwards: all but those that close a loop."""
    flow: nx.DiGraph[str] = nx.DiGraph()
    flow.add_nodes_from(keys)
    wires = [wire for wire in wires if wire.source in flow and wire.target in flow]
    every: nx.DiGraph[str] = nx.DiGraph((wire.source, wire.target) for wire in wires)
    loop = {
        key: n for n, part in enumerate(nx.strongly_connected_components(every)) for key in part
    }
    late = {(key, port.name) for key in keys for port in board[key].inputs if port.late}
    for source, _, target, port in sorted(wires, key=lambda w: (w.target, w.target_port) in late):
        if loop[source] != loop[target] or not nx.has_path(flow, target, source):
            # Only main wires count towards the path that is drawn straight.
            weight = 100 if port == "input" else 1
            known = flow.get_edge_data(source, target, {"weight": 0})["weight"]
            flow.add_edge(source, target, weight=max(weight, known))
    return flow


def _columns(flow: "nx.DiGraph[str]") -> dict[str, int]:
    """Each block's column. A block comes after those that feed it."""
    columns = {key: n for n, layer in enumerate(nx.topological_generations(flow)) for key in layer}
    for key in reversed(list(columns)):
        if flow.succ[key] and not flow.pred[key]:
            columns[key] = min(columns[after] for after in flow.succ[key]) - 1
    return columns


def _paths(flow: "nx.DiGraph[str]", keys: Collection[str]) -> list[list[str]]:
    """These blocks, given after those that feed them, shared out into paths: the longest first."""
    feeds = {key: {k: edge["weight"] for k, edge in flow.pred[key].items()} for key in keys}
    depths: dict[str, int] = {}
    for key in keys:
        depths[key] = max((depths[k] + weight for k, weight in feeds[key].items()), default=0)
    rest, found = set(keys), []
    for key in sorted(keys, key=lambda key: -depths[key]):
        if key in rest:
            path, length = [key], 0
            while ways := {k: depths[k] + w for k, w in feeds[path[-1]].items() if k in rest}:
                path.append(max(ways, key=ways.__getitem__))
                length += feeds[path[-2]][path[-1]]
            rest.difference_update(path)
            found.append((length, path[::-1]))
    return [path for _, path in sorted(found, key=lambda each: -each[0])]


def _rows(
    flow: "nx.DiGraph[str]", columns: Mapping[str, int]
) -> tuple[dict[str, int], dict[int, int]]:
    """Each block's row; and for each column, a bit for each row that a path takes up."""
    rows: dict[str, int] = {}
    taken: dict[int, int] = defaultdict(int)
    for path in _paths(flow, columns):
        span = range(columns[path[0]], columns[path[-1]] + 1)
        beside = (rows[k] for key in path for k in nx.all_neighbors(flow, key) if k in rows)
        closed = (1 << min(beside, default=0)) - 1
        for column in span:
            closed |= taken[column]
        first_open = ~closed & (closed + 1)
        for column in span:
            taken[column] |= first_open
        rows |= dict.fromkeys(path, first_open.bit_length() - 1)
    return rows, taken


def _extent(points: Iterable[Point]) -> Point:
    xs, ys = zip(*points, strict=True)
    return max(xs) + COLUMN, max(ys) + ROW


def _shelved(networks: list[dict[str, Point]]) -> dict[str, Point]:
    """Separate networks side by side, and on further shelves when they get too wide."""
    extents = [_extent(network.values()) for network in networks]
    limit = max(6 * COLUMN, math.sqrt(_ASPECT * sum(w * h for w, h in extents)))
    placed: dict[str, Point] = {}
    left = top = bottom = 0.0
    for network, (width, height) in zip(networks, extents, strict=True):
        if left and left + width > limit:
            left, top = 0.0, bottom
        placed |= {key: (left + x, top + y) for key, (x, y) in network.items()}
        left, bottom = left + width, max(bottom, top + height)
    return placed
