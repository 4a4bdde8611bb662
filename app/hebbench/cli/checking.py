"""`hebbench check`: a board's claims, every lesson's, or a folder of homework."""

import argparse
from typing import Any

import hebbench_breadboards
from hebbench.data import write_table
from hebbench.experiments import claims
from hebbench.experiments.homework import Assignment, submissions_in
from hebbench.model.board import Breadboard
from hebbench.model.examples import resolve
from hebbench.model.files import load
from hebbench_components.core import BoardError

from . import values
from .console import DONE, FAILED, progress_bar, say, say_json, tell
from .running import fresh_board, require_writable


def check(options: argparse.Namespace) -> int:
    if options.submissions and options.all:
        raise BoardError("--submissions needs one assignment, not --all.")
    if options.submissions:
        return _check_homework(options)
    if options.output:
        raise BoardError("-o writes the table of --submissions. For one board, use --json.")
    boards = _lessons(options) if options.all else {options.board: _board(options)}
    reports, passed, total = [], 0, 0
    for name, board in boards.items():
        if not board.claims:
            raise board.error("it has no claims to check. 'hebbench run' runs it.")
        verdicts = _judged(board)
        passed, total = passed + sum(v.passed for v in verdicts), total + len(verdicts)
        reports.append({"board": name, "title": board.title, "claims": [*map(_record, verdicts)]})
        if not options.json:
            say(f"{name}  {board.title}")
            for verdict in verdicts:
                word = "pass" if verdict.passed else "FAIL"
                line = f"  {word}  {verdict.claim.text}  [{verdict.figure_text}] {verdict.note}"
                say(line.rstrip())
    if options.json:
        say_json(reports)
    else:
        say(f"{passed} of {total} claims hold.")
    return DONE if passed == total else FAILED


def _judged(board: Breadboard) -> list[claims.Verdict]:
    with progress_bar(len(board.claims), "claims") as bar:
        return claims.check(
            board, progress=lambda done: bar.update(round(done * bar.total) - bar.n)
        )


def _record(verdict: claims.Verdict) -> dict[str, Any]:
    claim, passed, figure, _, note = verdict
    return {"text": claim.text, "passed": passed, "figure": figure, "note": note}


def _board(options: argparse.Namespace) -> Breadboard:
    # Claims are about the board as authored, whichever variant it was saved in.
    return fresh_board(options, load(resolve(options.board)).in_variant(""))


def _lessons(options: argparse.Namespace) -> dict[str, Breadboard]:
    """Each `--set` goes to the lessons that have its parameter."""
    lessons = {id: load(path) for id, path in hebbench_breadboards.paths().items()}
    targets = {text: text.partition("=")[0].strip() for text in options.set}
    for target in targets.values():
        if not any(board.has_parameter(target) for board in lessons.values()):
            raise BoardError(f"--set: no lesson has the setting '{target}'.")
    for board in lessons.values():
        own = [text for text, target in targets.items() if board.has_parameter(target)]
        board.update(values.settings(board, own))
        board.seed = board.seed if options.seed is None else options.seed
    return {id: board for id, board in lessons.items() if board.claims}


def _check_homework(options: argparse.Namespace) -> int:
    assignment, folder = Assignment(_board(options)), options.submissions
    require_writable(options.output, assignment.board)
    (paths, others), marks = submissions_in(folder, resolve(options.board)), []
    with progress_bar(len(paths), "boards") as bar:
        for path in paths:
            marks.append(assignment.mark(path, path.relative_to(folder).as_posix()))
            bar.update()
    header, rows = assignment.table(marks)
    table = list(rows)
    if options.output:
        write_table(options.output, header, table)
    summary = f"{sum(mark.passed for mark in marks)} of {len(marks)} submissions pass."
    if options.json:
        say_json([dict(zip(header, row, strict=True)) for row in table])
        tell(summary)
    else:
        width = max(len(mark.name) for mark in marks)
        for name, result, passed, count, notes, *_ in table:
            say(f"{name!s:<{width}}  {result!s:<10}  {passed}/{count}  {notes}".rstrip())
        say(summary)
    if others:
        names = ", ".join(path.relative_to(folder).as_posix() for path in others)
        tell(f"These are not boards, so they were not marked: {names}.")
    return DONE if all(mark.passed for mark in marks) else FAILED
