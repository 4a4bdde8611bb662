"""A student's own table, from the preview to what is handed in."""

import csv
import re

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QMessageBox

import gestures
import hebbench
from hebbench.gui.canvas import diagram_svg
from hebbench.gui.panels import Inspector, importing
from hebbench.gui.panels.preview import Preview
from hebbench.gui.probes import saving
from hebbench.gui.takeaway.animation import Filming, Stretch
from hebbench.gui.window import recovery
from hebbench.model import layout
from hebbench_resources import sample_path
from panel_driving import LEFT, button, click, shown, type_over, words


def people(scale=1.0, order="random"):
    z = np.random.default_rng(1).normal(size=(150, 2))
    rows = scale * np.c_[170 + 9 * z[:, 0], 68 + 8 * z[:, 0] + 6 * z[:, 1]]
    return rows[np.argsort(rows[:, 1])] if order == "sorted" else rows


def written(tmp_path, rows, header="height,weight"):
    path = tmp_path / "mes données.csv"
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), "utf-8")
    return path


def preview_of(window, path, key=None):
    importing.import_file(window.session, window, path, key=key)
    window.session.settle()
    return next(each for each in window.findChildren(Preview) if each.isVisible())


def accept(window, preview):
    click(preview.add)
    window.session.settle()
    window.activateWindow()


def by_hand(path, rule="OjaSynapse", **settings):
    board = hebbench.Breadboard()
    board.add("data", "FileSource", path=str(path), normalize="center")
    board.add("input", "Axon")
    board.add("rule", rule, **settings)
    board.add("output", "Axon", size=1)
    board.connect("data", "input", "rule", "output")
    return board


def degrees_off(weights, rows):
    axes = np.linalg.eigh(np.cov(rows.T))[1].T[::-1][: weights.shape[-2]]
    cosines = np.abs((weights * axes).sum(axis=-1)) / np.linalg.norm(weights, axis=-1)
    return np.degrees(np.arccos(cosines.clip(0, 1)))


@pytest.mark.parametrize(
    ("rule", "scale", "order"),
    [
        ("OjaSynapse", 1, "random"),
        ("OjaSynapse", 1e-6, "sorted"),
        ("SangerSynapse", 1e5, "random"),
        ("SangerSynapse", 1, "sorted"),
    ],
)
def test_wired_by_mouse_it_finds_the_axis_with_no_setting_touched(
    window, tmp_path, rule, scale, order
):
    session, canvas, rows, told = window.session, window.bench.canvas, people(scale, order), []
    window.documents.new()
    session.told.connect(told.append)

    def place(kind, slot):
        at = canvas.mapToScene(round((0.15 + 0.22 * slot) * canvas.width()), canvas.height() // 3)
        return gestures.drag_from_palette(window.bench.parts, canvas, kind, at.toTuple())

    kinds = ("FileSource", "Axon", rule, "Axon")
    data, first, key, last = (place(kind, slot) for slot, kind in enumerate(kinds))
    preview = preview_of(window, written(tmp_path, rows), data)
    accept(window, preview)
    if rule == "SangerSynapse":
        session.set(f"{last}.size", 2)
    for source, target in ((data, first), (first, key), (key, last)):
        gestures.wire(canvas, source, target)
    assert any("to suit your data" in text for text in told)

    run, pace = hebbench.Simulation(session.board), round(session.pace)
    run.run(pace // 4)
    assert np.linalg.norm(run[key].weights[0]) < 0.9  # there is something to watch
    run.run(30 * pace)
    late = run.trace(f"{key}.weights", run.sample - 600, run.sample)
    assert degrees_off(late, rows).max() < 2
    run.seek(12 * pace)
    assert degrees_off(run[key].weights, rows)[0] < 2


def test_only_a_step_that_nobody_chose_follows_the_data(session, tmp_path):
    made = by_hand(written(tmp_path, people()))
    with session.edit("Build") as board:
        board.components, board.wires = made.components.copy(), made.wires
    centred = session.board.get("rule.step_size")
    session.set("data.normalize", "standardize")
    assert session.board.get("rule.step_size") > 20 * centred
    session.undo_stack.undo()
    assert session.board.get("rule.step_size") == centred
    session.set("rule.step_size", 0.01)
    session.set("data.normalize", "none")
    assert session.board.get("rule.step_size") == 0.01

    session.open(made)
    session.set("data.normalize", "standardize")
    assert session.board.get("rule.step_size") == 0.01


def test_a_built_network_follows_a_change_of_scale(window, tmp_path):
    session = window.session
    accept(window, preview_of(window, written(tmp_path, people(1000))))
    session.set("data.normalize", "standardize", playful=True)
    session.seek(session.board.pause_at)
    session.settle()
    standardised = people() / people().std(axis=0)
    assert degrees_off(session.frame.moment.read("sanger.weights"), standardised).max() < 2


def test_a_finished_pca_starts_again_when_its_data_change(window, tmp_path):
    session = window.session
    accept(window, preview_of(window, written(tmp_path, people(1000))))
    session.seek(end := session.board.pause_at)
    session.settle()
    session.set("data.normalize", "standardize", playful=True)
    session.settle()
    assert session.frame.reached == 0
    session.undo_stack.undo()
    session.settle()
    assert (session.frame.sample, session.value("data.normalize")) == (end, "center")


@pytest.mark.parametrize("change", [{"data.normalize": "standardize"}, {"output.size": 1}])
def test_redo_brings_back_the_run_that_followed_a_fresh_start(window, tmp_path, change):
    session = window.session
    accept(window, preview_of(window, written(tmp_path, people(1000))))
    session.seek(500)
    session.settle()
    session.update(change, playful=True)
    session.seek(70)
    for move, sample in (("undo", 500), ("redo", 70), ("undo", 500)):
        session.settle()
        getattr(session.undo_stack, move)()
        session.settle()
        assert session.frame.sample == sample


def test_choosing_what_is_chosen_changes_nothing(window, tmp_path):
    session = window.session
    accept(window, preview_of(window, written(tmp_path, people(1000))))
    session.seek(500)
    session.settle()
    steps, box = session.undo_stack.count(), window.bench.lesson.findChild(QComboBox)
    box.activated.emit(box.currentIndex())
    box.textActivated.emit(box.currentText())
    session.settle()
    assert (session.frame.sample, session.undo_stack.count()) == (500, steps)


def test_the_inspector_fits_on_request(qtbot, session, tmp_path):
    session.open(by_hand(written(tmp_path, people())))
    session.select(["rule"])
    inspector = shown(qtbot, Inspector(session))
    session.settle()
    click(button(inspector, "Fit to the data"))
    session.settle()
    session.seek(20_000)
    session.settle()
    assert degrees_off(session.frame.moment.read("rule.weights"), people()) < 2


@pytest.mark.parametrize("rule", ["OjaSynapse", "HebbianSynapse"])
def test_the_banner_offers_a_fit_where_a_step_is_stable(window, tmp_path, rule):
    session = window.session
    session.open(by_hand(written(tmp_path, people()), rule))
    session.step(5000)
    session.settle()
    offer = window.banners.shown["diverged"].buttons.get("Fit the step size")
    assert (offer is None) == (rule == "HebbianSynapse")
    if offer:
        QTest.mouseClick(offer, LEFT)
        session.settle()
        session.step(20_000)
        session.settle()
        assert degrees_off(session.frame.moment.read("rule.weights"), people()) < 2


@pytest.mark.parametrize("name", ["Student no", "Matricule"])
def test_identifiers_and_constants_are_left_out_in_words(window, tmp_path, name):
    ids = 20_260_000 + np.random.default_rng(0).permutation(9000)[:150]
    rows = [(*row, number, 2026) for row, number in zip(people(), ids, strict=True)]
    preview = preview_of(window, written(tmp_path, rows, f"height,weight,{name},year"))
    assert preview.choices.inputs == (0, 1)
    assert f'"{name}" looks like an identifier' in words(preview)
    assert '"year" is the same in every row, so it is left out' in words(preview)
    assert preview.cells.contents.index(0, 2).data() == str(ids[0])


def test_scores_are_one_point_for_each_row_of_the_file(window, tmp_path):
    session, rows = window.session, np.random.default_rng(2).normal(size=(40, 3)) * [3, 2, 1]
    lines = [[*row, "ab"[number % 2]] for number, row in enumerate(rows)]
    lines[6][1] = ""
    preview = preview_of(window, written(tmp_path, lines, "p,q,r,group"))
    click(preview.missing["skip"])
    session.settle()
    accept(window, preview)
    session.step(777)
    session.settle()
    view = window.bench.probes.tiles["scores"].view
    saving.save(view, tmp_path / "scores.csv")
    session.settle()
    header, *cells = csv.reader((tmp_path / "scores.csv").read_text("utf-8-sig").splitlines())
    kept = [number for number in range(40) if number != 6]
    assert session.board.get("data.normalize") == "none"
    expected = rows[kept] @ session.frame.moment.read("sanger.weights").T
    assert header[:2] == ["row", "label"]
    assert [line[:2] for line in cells] == [[str(n + 1), "ab"[n % 2]] for n in kept]
    np.testing.assert_allclose(np.array([line[2:] for line in cells], float), expected)
    drawn = view.scene.clouds[0].points.places
    np.testing.assert_allclose(np.sort(drawn, axis=0), np.sort(expected, axis=0))


def test_exports_name_the_columns_and_not_the_folder(window, tmp_path, choose_path, qtbot):
    session = window.session
    accept(window, preview_of(window, written(tmp_path, people())))
    report = choose_path(tmp_path / "lab.html")
    session.commands["report"].trigger()
    qtbot.waitUntil(report.exists, timeout=60_000)
    page = report.read_text("utf-8")
    assert "path = mes données.csv" in page
    assert tmp_path.name not in page
    assert "The defaults" in page
    assert "<th>height</th><th>weight</th>" in page

    weights = choose_path(tmp_path / "w.csv")
    saving.ask_weights(window, session, "sanger")
    saving.save(window.bench.probes.tiles["plane"].view, tmp_path / "plane.svg")
    session.settle()
    assert weights.read_text("utf-8-sig").startswith("height,weight\n")
    for svg in (diagram_svg(session.board), (tmp_path / "plane.svg").read_text("utf-8")):
        assert tmp_path.name not in svg
        families = set(re.findall(r'font-family="([^"]*)"', svg))
        assert families
        assert all(family.endswith(", sans-serif") for family in families)


def test_closing_asks_while_an_export_is_under_way(window, tmp_path, qtbot):
    window.session.open(hebbench.example("6.5"))
    path, keys = tmp_path / "film.gif", list(window.session.board.probes)[:1]
    Filming(window.session, window.banners, Stretch(keys, 0, 3, 1), path)
    assert not window.close()
    box = window.findChild(QMessageBox)
    assert "film.gif" in box.text()
    QTest.mouseClick(box.defaultButton(), LEFT)
    qtbot.waitUntil(lambda: path.exists() and not window.documents.exports, timeout=60_000)
    assert window.isVisible()


def test_it_is_plain_which_formula_is_in_force(qtbot, session, tmp_path):
    session.open(by_hand(written(tmp_path, people()), "FormulaSynapse", step_size=1e-5))
    session.select(["rule"])
    inspector, told = shown(qtbot, Inspector(session)), []
    session.told.connect(told.append)
    session.settle()
    editor = inspector.page.fields["rule"].editor
    in_force = editor.equation.latex
    type_over(editor.box, "eta * (y")
    assert editor.equation.latex == in_force
    assert "Still in force" in words(editor)
    session.run()
    assert "has a fault" in told[-1]
    assert "eta * y * (x - y * w)" in told[-1]
    session.pause()
    for left, rule in (("dw =", "eta * y * x"), ("Δw=", "eta * x")):
        editor.box.setPlainText(f"{left} {rule}")
        QTest.keyClick(editor.box, Qt.Key.Key_Return)
        assert session.board.get("rule.rule") == rule
        assert not session.held_back


@pytest.mark.parametrize("signal", ["data", "input"])
def test_a_scatter_of_the_inputs_shows_the_weights_that_they_feed(window, tmp_path, signal):
    board = by_hand(written(tmp_path, people()))
    board.add("plot", "ScatterPlot")
    board.connect(signal, "plot")
    window.session.open(board)
    window.session.settle()
    (arrow,) = window.bench.probes.tiles["plot"].view.scene.arrows
    assert (arrow.vector == window.session.frame.moment.read("rule.weights")[0]).all()


def test_a_dropped_block_covers_no_other(canvas):
    for name, place in (("Cloud", (0, 0)), ("Axon", (40, 10)), ("OjaSynapse", (-20, 30))):
        gestures.drag_from_palette(canvas.parts, canvas, name, place)
    places = np.array(list(canvas.session.board.positions.values()))
    apart = (np.abs(places[:, None] - places) >= layout.BLOCK_SIZE).any(axis=2)
    assert (apart != np.eye(3, dtype=bool)).all()


@pytest.mark.parametrize("lessons", [("6.1", "6.1"), ("6.5", "6.1", "6.1")])
def test_recovered_copies_can_be_told_apart(window, tmp_path, monkeypatch, lessons):
    copies = [recovery.Copy(tmp_path / f"{number}.breadboard") for number in range(len(lessons))]
    for copy, lesson in zip(copies, lessons, strict=True):
        copy.write(hebbench.example(lesson), "Untitled", None)
    monkeypatch.setattr(recovery, "abandoned", lambda: copies)
    window.documents.offer_recovery()
    offers = set()
    for banner in window.banners.shown.values():
        listed = banner.buttons["Show"].menu().actions() if "Show" in banner.buttons else []
        offers |= {action.text() for action in listed} or {banner.words.text()}
    assert len(offers) == len(lessons)


def test_long_names_stand_upright_under_a_hinton(window, tmp_path):
    accept(window, preview_of(window, sample_path("wine")))
    tile = window.bench.probes.tiles["loadings"]
    saving.save(tile.view, tmp_path / "loadings.svg")
    window.session.settle()
    svg = (tmp_path / "loadings.svg").read_text("utf-8")
    assert all(f">{name}<" in svg for name in tile.view.column_names)
