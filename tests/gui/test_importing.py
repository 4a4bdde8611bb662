import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QMessageBox

import hebbench
from boards import network
from hebbench.gui.panels import Inspector, importing
from hebbench.gui.panels.drawing import DrawingDialog
from hebbench.gui.panels.pca import build_pca
from hebbench.gui.panels.preview import Preview
from hebbench.gui.panels.table_views import INPUT, LABEL
from hebbench.model import data_files
from hebbench_components.sources.table import FileSource
from hebbench_resources import digits, sample_path
from panel_driving import LEFT, PLAIN, button, click, shown, type_over, words

MESSY = "id;height;<b>x</b>;kind\n1;170,5;60;a\n2;180,5;;b\n3;160,5;50;a\n4;175,5;70;b\n"


@pytest.fixture
def window(qtbot, session):
    return shown(qtbot, Inspector(session))


@pytest.fixture(autouse=True)
def reading_threads(monkeypatch):
    """No file may be read on the window's thread."""
    threads = []

    def noting(function):
        def noted(*arguments, **options):
            threads.append(threading.current_thread())
            return function(*arguments, **options)

        return noted

    for name in ("read_table", "select"):
        monkeypatch.setattr(data_files, name, noting(getattr(data_files, name)))
    yield threads
    assert threading.main_thread() not in threads


def dialog(window, session, kind=Preview):
    session.settle()
    return next(each for each in window.findChildren(kind) if each.isVisible())


def press(widget, session):
    click(widget)
    session.settle()


def tick(preview, session, row, column):
    view = preview.columns
    middle = view.visualRect(view.model().index(row, column)).center()
    QTest.mouseClick(view.viewport(), LEFT, PLAIN, middle)
    session.settle()


def answer_with(monkeypatch, path):
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))


def degrees_off(weights, rows):
    axes = np.linalg.svd(rows, full_matrices=False)[2][: len(weights)]
    cosines = np.abs((weights * axes).sum(axis=1)) / np.linalg.norm(weights, axis=1)
    return np.degrees(np.arccos(np.minimum(cosines, 1)))


def played(session, key="data"):
    return session.board[key].rows(session.board.analysis().sites[key])


def test_from_a_spreadsheet_to_a_working_pca(window, session, monkeypatch, tmp_path):
    answer_with(monkeypatch, sample_path("wine"))
    importing.add_commands(session, window)
    session.commands["import_file"].trigger()
    preview = dialog(window, session)
    assert '"proline" varies' in words(preview) and preview.normalize["standardize"].isChecked()
    assert preview.network.isChecked() and len(set(preview.plot.classes)) == 3
    QTest.keyClick(preview, Qt.Key.Key_Return)
    session.settle()
    session.seek(session.board.pause_at)
    session.settle()
    rows = np.loadtxt(sample_path("wine"), delimiter=",", skiprows=1, usecols=range(13))
    weights = session.frame.moment.read("sanger.weights")
    assert degrees_off(weights, (rows - rows.mean(axis=0)) / rows.std(axis=0)).max() < 2
    assert session.board.probes and not session.board.analysis().problems
    session.undo_stack.undo()
    assert session.board == hebbench.Breadboard()


def awkward_tables():
    random = np.random.default_rng(0)
    cloud = (
        random.normal(size=(400, 5)) * [3, 2, 1, 0.5, 0.1] @ np.linalg.qr(np.vander(range(5)))[0]
    )
    return {
        "tiny": cloud * 1e-9,
        "huge": cloud * 1e12,
        "outlier": np.vstack([cloud, cloud[0] * 30]),
        "three rows": cloud[:3],
        "plane": cloud[:, :2],
        "wide": random.normal(size=(40, 3)) * [4, 2, 1] @ random.normal(size=(3, 2000)),
        "digits": digits()[0] * 1.0,
    }


@pytest.mark.parametrize("name", awkward_tables())
def test_the_chosen_step_size_suits_the_data(name):
    rows, board = awkward_tables()[name], hebbench.Breadboard()
    board.feed("data", rows, normalize="center", order="shuffled")
    build_pca(board, "data", name, 2)
    simulation = hebbench.Simulation(board)
    simulation.run(board.pause_at)
    assert degrees_off(simulation["sanger"].weights, rows - rows.mean(axis=0)).max() < 2


@pytest.mark.parametrize(
    "text", ["1\n2\n4\n", "a,b\n1,1\n1,1\n", "a,b,c\n1,2,3\n", "1e300,1\n0,2\n"]
)
def test_degenerate_tables_still_give_a_board(window, session, text):
    importing.import_cells(session, window, text)
    press(dialog(window, session).add, session)
    assert "sanger" in session.board and not session.board.analysis().problems


@pytest.mark.parametrize(
    ("missing", "second"), [("skip", [60, 50, 70]), ("mean", [60, 60, 50, 70])]
)
def test_a_bad_cell_must_be_decided_on(window, session, tmp_path, missing, second):
    (path := tmp_path / "mes données.csv").write_text(MESSY)
    importing.import_file(session, window, path, (50, 60))
    preview = dialog(window, session)
    assert 'line 3, column "<b>x</b>": the cell is empty' in words(preview)
    assert not preview.add.isEnabled()
    for option in (preview.missing[missing], preview.normalize["none"], preview.network):
        press(option, session)
    press(preview.add, session)
    rows = played(session)
    assert rows.inputs[:, 1].tolist() == second
    assert (rows.input_names, rows.desired_names) == (("height", "<b>x</b>"), ("a", "b"))
    assert session.board.positions == {"data": (50, 60)}


def test_choosing_columns_and_embedding(window, session, tmp_path):
    (path := tmp_path / "mine.csv").write_text(MESSY)
    session.open(network())
    importing.import_file(session, window, path, key="data")
    preview = dialog(window, session)
    assert not preview.network.isVisible()
    tick(preview, session, 2, INPUT)
    tick(preview, session, 3, LABEL)
    assert not preview.bad_cells.isVisible()
    press(preview.embed, session)
    press(preview.add, session)
    path.unlink()
    session.board.save(tmp_path / "homework.breadboard")
    board = hebbench.load(tmp_path / "homework.breadboard")
    assert board["data"].patterns.tolist() == [[170.5], [180.5], [160.5], [175.5]]
    assert board.wires == network().wires and not board["data"].targets.size


def test_true_and_false_can_be_ticked_as_an_input(window, session, tmp_path):
    (path := tmp_path / "mine.csv").write_text("height,smoker\n1.5,TRUE\n1.75,FALSE\n")
    session.open(network())
    importing.import_file(session, window, path, key="data")
    preview = dialog(window, session)
    tick(preview, session, 1, INPUT)
    assert preview.cells.model().index(0, 1).data() == "TRUE"
    press(preview.add, session)
    rows = session.board.file_rows(session.board["data"])
    assert rows.inputs.tolist() == [[1.5, 1], [1.75, 0]] and rows.desired is None


def test_a_file_that_cannot_be_read_changes_nothing(window, session, tmp_path):
    (path := tmp_path / "broken.xlsx").write_text("not a workbook")
    importing.import_file(session, window, path)
    preview = dialog(window, session)
    assert "broken.xlsx" in preview.status.text() and not preview.add.isEnabled()
    press(button(preview, "Cancel"), session)
    assert session.undo_stack.count() == 0


def test_cancel_stops_the_reading(window, session, monkeypatch, tmp_path):
    began, ended = threading.Event(), threading.Event()

    def endless(path, *, progress, **options):
        began.set()
        try:
            while not ended.wait(0.002):
                progress(0.5)
        finally:
            ended.set()

    monkeypatch.setattr(data_files, "read_table", endless)
    importing.import_file(session, window, tmp_path / "big.csv")
    assert began.wait(5)
    QTest.qWait(20)
    preview = window.findChild(Preview)
    assert preview.progress.isVisible()
    click(button(preview, "Cancel"))
    assert ended.wait(5)


def test_arrays_are_chosen_by_name(window, session, tmp_path):
    np.savez(tmp_path / "two.npz", big=np.eye(9), small=np.array([[1.0, -2], [-3, 4], [2, -2]]))
    importing.import_file(session, window, tmp_path / "two.npz")
    preview = dialog(window, session)
    QTest.keyClick(preview.part, Qt.Key.Key_Down)
    session.settle()
    press(preview.add, session)
    assert session.board["data"].part == "small" and played(session).inputs.shape == (3, 2)


def test_a_picture_is_cut_into_patches(window, session, tmp_path):
    greys = np.random.default_rng(0).integers(256, size=(32, 32), dtype=np.uint8)
    Image.fromarray(greys).save(tmp_path / "noise.png")
    importing.import_file(session, window, tmp_path / "noise.png")
    preview = dialog(window, session)
    assert preview.plot.pictures.shape == (16, 8, 8)
    type_over(preview.patch, "4")
    session.settle()
    preview.grab()
    press(preview.add, session)
    assert played(session).image_shape == (4, 4)
    assert session.board["pictures"].type_name == "ImageViewer"


def test_drawing_keeps_classes_that_are_one_column_of_signs(window, session):
    data = {"patterns": [[0, 1], [1, 0], [1, 1]], "targets": [[1], [-1], [1]]}
    session.open(network("OjaSynapse", 1, "Patterns", data))
    importing.draw_points(session, window, "data")
    assert dialog(window, session, DrawingDialog).pad.classes.tolist() == [1, 0, 1]


def test_drawing_points(window, session):
    importing.draw_points(session, window)
    drawing = dialog(window, session, DrawingDialog)
    pad, centre = drawing.pad, drawing.pad.rect().center()
    for pen, offsets in ((0, range(-120, -20, 5)), (1, range(20, 120, 5))):
        click(drawing.pens[pen])
        points = [centre + QPoint(offset, -offset) for offset in offsets]
        QTest.mousePress(pad, LEFT, PLAIN, points[0])
        for point in points[1:]:
            QTest.mouseMove(pad, point)
        QTest.mouseRelease(pad, LEFT, PLAIN, points[-1])
    press(drawing.use, session)
    press(dialog(window, session).add, session)
    source = session.board["data"]
    assert source.patterns.shape == (40, 2) and np.corrcoef(source.patterns.T)[0, 1] > 0.9
    assert source.targets.sum(axis=0).tolist() == [20, 20]


def linked_board(folder, path):
    settings = {"path": path, "columns": ["height", "id"], "normalize": "standardize"}
    board = network()
    board.components["data"] = FileSource(**settings)
    board.folder = folder
    reader = threading.Thread(target=board.analysis)  # as the window does on opening a file
    reader.start()
    reader.join()
    return board


def test_a_moved_file_is_asked_for_and_keeps_its_settings(window, session, monkeypatch, tmp_path):
    (moved := tmp_path / "here.csv").write_text(MESSY)
    session.open(linked_board(tmp_path, "gone.csv"))
    answer_with(monkeypatch, moved)
    importing.locate_missing(session, window)
    question = dialog(window, session, QMessageBox)
    assert "gone.csv" in question.text()
    press(button(question, "Locate…"), session)
    assert played(session).input_names == ("height", "id")
    assert session.board["data"].normalize == "standardize" and session.frame.moment


def test_the_inspector_opens_the_same_preview(window, session, tmp_path):
    (path := tmp_path / "mine.csv").write_text(MESSY)
    session.open(linked_board(tmp_path, "mine.csv"))
    session.select(["data"])
    session.settle()
    path.write_text(MESSY + "5;150,5;40;a\n")
    press(button(window, "Preview…"), session)
    preview = dialog(window, session)
    assert preview.choices.inputs == (1, 0) and preview.normalize["standardize"].isChecked()
    press(preview.add, session)
    assert session.board["data"].path == "mine.csv"
    assert played(session).input_names == ("height", "id")
    assert len(session.frame.moment.read("data.rows")) == 5


def test_a_column_typed_in_the_inspector(window, session, tmp_path):
    (tmp_path / "mine.csv").write_text(MESSY)
    session.open(linked_board(tmp_path, "mine.csv"))
    session.select(["data"])
    field = window.page.fields["columns"]
    type_over(field.editor.lines, "hieght")
    session.settle()
    assert 'Did you mean "height"?' in field.complaint.text()
    type_over(field.editor.lines, "height")
    session.settle()
    assert played(session).input_names == ("height",) and not field.complaint.isVisible()
