"""Judge students' boards by the teacher's claims, on the teacher's data, from fresh weights."""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hebbench.engine.observing import feed_of, observe
from hebbench.engine.simulation import Simulation
from hebbench.model.board import RESERVED_KEYS, Breadboard
from hebbench.model.files import SUFFIX, load
from hebbench.model.sections import Trying
from hebbench_components.axons.layers import Axon
from hebbench_components.core import Array, BoardError, Component, Diverged, Probe
from hebbench_components.core.expressions import THEORY, dotted, parse
from hebbench_components.sources.table import Patterns, TableSource
from hebbench_components.synapses.base import Synapse
from hebbench_components.synapses.formula import FormulaSynapse

from .claims import Verdict, check, due

MAX_WORK = 2e10  # weights times samples: some tens of seconds
_STUDENTS_CHOICE = ("normalize", "order")  # of a source: preparing the data may be the task
_TEACHERS_CHOICE = ("start", "spread", "stream", "seed", "limit")  # each could hold the answer
_SAME_WEIGHTS = 0.02
_DECOY_ROWS = 2000


class Mark(NamedTuple):
    """`problem` says why a submission could not be judged; then it has no verdicts."""

    name: str
    verdicts: Sequence[Verdict] = ()
    problem: str = ""
    formulas: str = ""
    wires: str = ""  # those that the student added

    @property
    def passed(self) -> bool:
        return not self.problem and all(verdict.passed for verdict in self.verdicts)


def submissions_in(folder: Path, assignment: Path | None = None) -> tuple[list[Path], list[Path]]:
    """The boards in this folder and those inside it, and then the other files there. The
    assignment and hidden files are left out.
    """
    if not folder.is_dir():
        raise BoardError(f"{folder}: there is no such folder of submissions.")
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if not path.is_dir()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not (assignment and path.exists() and path.samefile(assignment))
    ]
    boards = [p for p in files if SUFFIX in p.name.lower() or p.suffix.lower() == ".toml"]
    if not boards:
        raise BoardError(f"{folder}: it holds no {SUFFIX} files.")
    return boards, sorted(set(files) - set(boards))


def _is_source(component: Component) -> bool:
    return component.category == "Sources"


class Assignment:
    """A starter board with claims. It may be unfinished, but its data must be there."""

    def __init__(self, board: Breadboard) -> None:
        self.board = board = board.in_variant("")
        if not board.claims:
            raise board.error("it has no claims, so there is nothing to judge submissions by.")
        self.sources = [key for key, part in board.components.items() if _is_source(part)]
        if not self.sources:
            raise board.error("it has no source. An assignment supplies the data.")
        for problem in board.analysis().blocking:
            if problem.key in self.sources:
                raise board.error(problem)
        self.samples = max(max(due(board, claim).values(), default=0) for claim in board.claims)
        texts = [claim.test for claim in board.claims] + [m.value for m in board.measures.values()]
        try:
            expressions = [parse(text) for text in texts]
        except BoardError as error:
            raise board.error(f"measures: {error}") from None
        self._theories = {
            (dotted(node.args[0]) or "").partition(".")[0]
            for expression in expressions
            for node in ast.walk(expression.tree)
            if isinstance(node, ast.Call) and dotted(node.func) in THEORY
        }
        named = {name.partition(".")[0] for e in expressions for name in e.names} | self._theories
        self.parts = sorted({*self.sources, *named} - board.measures.keys() - RESERVED_KEYS)

    def mark(self, path: Path, name: str = "") -> Mark:
        name = name or path.name
        try:
            board = self.rerunnable(load(path))
            verdicts = check(board)
            formulas = self._own_formulas(board)
            if formulas and any(verdict.passed for verdict in verdicts):
                self._require_learning(board, list(formulas))
        except BoardError as error:
            return Mark(name, problem=str(error).removeprefix(f"{path}: "))
        except MemoryError:
            return Mark(name, problem="it needs more memory than there is.")
        rules = "; ".join(f"{key}: {rule}" for key, rule in formulas.items())
        added = "; ".join(board.spell(w) for w in board.wires if w not in self.board.wires)
        return Mark(name, verdicts, "", rules, added)

    def rerunnable(self, submitted: Breadboard) -> Breadboard:
        """The student's network in the teacher's board. No file that the student names is read."""
        for key in self.parts:
            if key not in submitted or isinstance(submitted[key], Probe):
                raise BoardError(f"the part '{key}' is missing.")
        probes = submitted.probes
        wires = [wire for wire in submitted.wires if wire.target not in probes]
        wired = {key for wire in wires for key in (wire.source, wire.target)}
        components = {
            key: self._without_answers(key, component)
            for key, component in submitted.components.items()
            if key not in probes and (key in wired or key in self.parts)
        }
        board = replace(
            self.board.copy(), components=components, wires=wires, trying=Trying(), origin=""
        )
        analysis = board.require_runnable()
        for key in self._theories:
            given, found = self.board.analysis().size(key, "input"), analysis.size(key, "input")
            if given and given != found:
                raise BoardError(f"{key} must take the assignment's {given} inputs, not {found}.")
        self._require_given_signals(board)
        if _work(board) * self.samples > MAX_WORK and _work(board) > 10 * _work(self.board):
            raise BoardError(f"with {_work(board):,} weights it would take too long to judge.")
        return board

    def _require_given_signals(self, board: Breadboard) -> None:
        """Claims compare with theory and with targets, so the student may make neither."""
        analysis = board.analysis()
        for key in self._theories:
            for other in feed_of(analysis, [f"{key}.input"]).keys:
                part, given = board[other], self.board.components.get(other)
                is_free = other in (key, *self.sources) or type(part) is Axon
                if not (is_free or part == given or (given and isinstance(part, Synapse))):
                    raise BoardError(f"{other} changes the data that enters {key}.")
        for wire in set(board.wires) - set(self.board.wires):
            behind = (board[key] for key in analysis.upstream([wire.source]))
            if wire.target_port == "desired" and any(isinstance(p, Synapse) for p in behind):
                raise BoardError(f"the wire {board.spell(wire)} makes the network its own target.")
            if wire.source_port == "desired" != wire.target_port:
                raise BoardError(f"the wire {board.spell(wire)} hands the network its targets.")

    def _without_answers(self, key: str, component: Component) -> Component:
        given = self.board.components.get(key)
        if given is not None and key in self.sources:
            if isinstance(given, TableSource) and isinstance(component, TableSource):
                return given.replace(**{n: component.value(n) for n in _STUDENTS_CHOICE})
            return given
        if key in RESERVED_KEYS:
            raise BoardError(f"a part cannot be called '{key}', which claims use.")
        if _is_source(component):
            raise BoardError(f"{key} is a source of its own. Only the assignment's data counts.")
        if component.is_fitted and not (given and given.is_fitted):
            raise BoardError(f"{key} is a {component.type_name}, which is computed, not learned.")
        theirs = given.settings if given else {}
        return component.replace(
            **{
                name: theirs.get(name, parameter.default)
                for name, parameter in component.declared.items()
                if isinstance(parameter, Array) or name in _TEACHERS_CHOICE
            }
        )

    def _own_formulas(self, board: Breadboard) -> dict[str, str]:
        return {
            key: component.rule
            for key, component in board.components.items()
            if isinstance(component, FormulaSynapse) and component != self.board.components.get(key)
        }

    def _require_learning(self, board: Breadboard, keys: Sequence[str]) -> None:
        """A formula such as `0.707 - w` types the answer in. Other data gives it away."""
        real, decoy = Simulation(board), board.copy()
        start = real.now
        for key in self.sources:
            decoy.components[key] = _turned(real, key)
        decoy.drop_dangling_changes()
        try:
            real.run(self.samples)
            other = Simulation(decoy)
            other.run(self.samples)
        except Diverged:
            return
        for key in keys:
            name = f"{key}.weights"
            first, last, otherwise = (m.read(name) for m in (start, real.now, other.now))
            with np.errstate(all="ignore"):
                moved, gap = np.linalg.norm(last - first), np.linalg.norm(last - otherwise)
            # A single input cannot be turned, so there a true rule may well end the same.
            if last.shape[1] > 1 and gap < _SAME_WEIGHTS * moved:
                raise BoardError(
                    f"{key} reaches the same weights on other data: it learns nothing."
                )

    def table(self, marks: Sequence[Mark]) -> tuple[list[str], Iterator[list[object]]]:
        claims = self.board.claims
        header = ["submission", "result", "claims passed", "claims", "problem"]
        for number, claim in enumerate(claims, 1):
            header += [f"{number}. {claim.text}", f"{number}. figure"]

        def row(mark: Mark) -> list[object]:
            result = "not judged" if mark.problem else "pass" if mark.passed else "fail"
            notes = mark.problem or " ".join(dict.fromkeys(v.note for v in mark.verdicts if v.note))
            passed = sum(verdict.passed for verdict in mark.verdicts)
            cells = [c for v in mark.verdicts for c in ("pass" if v.passed else "fail", v.figure)]
            cells += [None] * (2 * len(claims) - len(cells))
            return [
                mark.name,
                result,
                passed,
                len(claims),
                notes,
                *cells,
                mark.wires,
                mark.formulas,
            ]

        return [*header, "added wires", "own formulas"], map(row, marks)


def _work(board: Breadboard) -> int:
    sizes = (site.sizes for site in board.analysis().sites.values())
    synapses = ("weights" in board[key].signals for key in board.analysis().sites)
    return sum(
        size.get("output", 1) * (size.get("input", 1) if dense else 1)
        for size, dense in zip(sizes, synapses, strict=True)
    )


def _turned(simulation: Simulation, key: str) -> Patterns:
    """A source like this one with each pair of coordinates turned by 60°, which moves its axes."""
    ports = [p for p in ("output", "desired") if simulation.now.program.analysis.size(key, p)]
    rows, *targets = observe(simulation.now, [f"{key}.{port}" for port in ports], _DECOY_ROWS)
    turned, paired = rows.copy(), rows.shape[1] // 2 * 2
    even, odd = rows[:, 0:paired:2], rows[:, 1:paired:2]
    cosine, sine = 0.5, math.sqrt(0.75)
    turned[:, 0:paired:2], turned[:, 1:paired:2] = (
        cosine * even - sine * odd,
        sine * even + cosine * odd,
    )
    return Patterns(
        patterns=np.roll(turned, paired > 2, axis=1), targets=targets[0] if targets else ()
    )
