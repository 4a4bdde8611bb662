"""Any sequence of edits, undone, gives back the original file; redone, the edited one."""

import random

import pytest

import hebbench
from hebbench.gui.canvas import choices
from hebbench.gui.canvas.starters import supervised
from hebbench.model.reading import board_from_text
from hebbench.model.sections import Note
from hebbench.model.writing import board_to_text

COMMANDS = ("delete", "cut", "paste", "duplicate", "tidy", "align_row", "edit_as_formula")


def edit_somehow(canvas, dice):
    editor, board = canvas.editor, canvas.session.board

    def some(things, most):
        return dice.sample(list(things), min(dice.randint(0, most), len(things)))

    if board.components and dice.random() < 0.6:
        editor.select([dice.choice(list(board.components))])
    else:
        editor.select(
            some(board.components, 3), some(board.wires, 1), some(range(len(board.notes)), 1)
        )
    spot = (dice.randrange(-200, 800), dice.randrange(-200, 400))
    commands = [canvas.session.commands[name] for name in COMMANDS]
    groups = [
        [command.trigger for command in commands if command.isEnabled()],
        [c.act for c in choices.for_selection(editor, editor.place) if c.category != "Notes"],
        [lambda: editor.move(spot), editor.add_frame, lambda: editor.add_note(Note('"é"\n', spot))],
    ]
    if key := editor.lone_key:
        for offer in (choices.to_wire, choices.to_become, choices.to_probe):
            groups.append([choice.act for choice in offer(editor)])
        groups.append([lambda: editor.rename(key, "<b>x</b>")])
    dice.choice(dice.choice([group for group in groups if group]))()


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_undone_give_back_the_original_file(canvas, session, seed):
    session.open(supervised() if seed % 2 else hebbench.example("6.5"))
    canvas.editor.select_all()
    canvas.editor.copy()
    dice, stack = random.Random(seed), session.undo_stack
    texts = [board_to_text(session.board)]
    for _ in range(25):
        edit_somehow(canvas, dice)
        board = session.board
        assert canvas.diagram.blocks.keys() == board.components.keys()
        assert canvas.diagram.links.keys() == set(board.wires)
        assert stack.count() in (len(texts) - 1, len(texts))
        if stack.count() == len(texts):
            texts.append(board_to_text(board))
            assert board_from_text(texts[-1]) == board
    assert len(texts) > 10
    for text in reversed(texts[:-1]):
        stack.undo()
        assert board_to_text(session.board) == text
    stack.setIndex(stack.count())
    assert board_to_text(session.board) == texts[-1]
