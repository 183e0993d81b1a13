import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from fvgui.engine.pictures import HEAT_COLOURS
from fvgui.evaluation.history import kept_runs
from fvgui.evaluation.report.charts import Look
from fvgui.evaluation.run_file import open_run
from fvgui.ui.analyse.evaluate_tab import EvaluateTab
from fvgui.ui.analyse.mean_heatmaps import MeanHeatmaps
from fvgui.ui.analyse.page import INSPECT
from fvgui.ui.analyse.results import ERRORS
from fvgui.ui.widgets.table import Table
from tests.data_sets import OWN_METHOD, collection, filed, named, scores_csv


@pytest.fixture
def tab(analyse):
    return analyse.page.evaluate_tab


def finish(analyse):
    tab = analyse.page.evaluate_tab
    analyse.until(lambda: not (tab.worker.is_busy or tab.results.viewer.is_busy))


@pytest.fixture
def surveyed(analyse, tmp_path):
    analyse.drop(named(collection(tmp_path / "set"), "Thumbs.db"))
    finish(analyse)


def test_the_survey_comes_before_the_run(analyse, tab, surveyed):
    assert [label.text() for label in tab.setup.counts.values()] == ["2", "4", "2", "20"]
    analyse.click(tab.setup.skipped)
    assert analyse.dialog.findChild(Table).rows == [("Thumbs.db", "not an image")]
    assert not tab.results.findings


def test_dragging_the_threshold_moves_both_rates(analyse, tab, surveyed, qtbot):
    analyse.click(tab.setup.start)
    finish(analyse)
    results, plot = tab.results.single, tab.results.single.charts.views["scores"]
    assert (results.fmr.note.text(), results.fnmr.note.text()) == ("0 of 150 pairs", "0 of 40 pairs")

    def drag_to(score):
        start, end = (plot.position(x, 0.01).toPoint() for x in (results.threshold.value(), score))
        qtbot.mousePress(plot, Qt.MouseButton.LeftButton, pos=start)
        qtbot.mouseMove(plot, end)
        qtbot.mouseRelease(plot, Qt.MouseButton.LeftButton, pos=end)
        assert results.threshold.value() == pytest.approx(score, abs=0.005)

    drag_to(0)
    assert (results.fmr.value.text(), results.fnmr.value.text()) == ("100%", "0%")
    drag_to(0.995)
    assert (results.fmr.value.text(), results.fnmr.value.text()) == ("0%", "100%")
    analyse.click(results.reset)
    assert results.fnmr.value.text() == "0%"


def test_the_difference_map_is_brightest_where_genuine_and_impostor_pairs_differ_most(qtbot):
    maps = MeanHeatmaps()
    qtbot.addWidget(maps)
    genuine, impostor = np.full((2, 64, 128), 0.5, np.float32)
    impostor[:, :64] = 0.4
    maps.show_means((genuine, impostor))
    pixels = maps.views[2].picture.pixels
    assert np.array_equal(pixels[32, [20, 100]], HEAT_COLOURS[[255, 0]])


def choose(analyse, box, start):
    box.setCurrentIndex(box.findText(start, Qt.MatchFlag.MatchStartsWith))
    box.activated.emit(box.currentIndex())
    finish(analyse)


def gallery_of(analyse):
    results = analyse.page.evaluate_tab.results.single
    results.tabs.setCurrentIndex(ERRORS)
    finish(analyse)
    return results.gallery


@pytest.mark.parametrize("protocol", ["Pairs", "Templates"])
def test_a_click_on_a_pair_opens_it_in_inspect_to_step_on(analyse, tab, surveyed, qtbot, protocol):
    tab.setup.protocol.setCurrentText(protocol)
    analyse.click(tab.setup.start)
    finish(analyse)
    assert tab.results.single.result.options.protocol == protocol.lower()
    gallery, inspect = gallery_of(analyse), analyse.page.inspect_tab
    assert "No such pair fails" in analyse.visible_text()
    choose(analyse, gallery.kind, "Closest calls")
    cards = gallery.cards
    where = cards.visualRect(cards.model().index(0)).center()
    qtbot.mouseClick(cards.viewport(), Qt.MouseButton.LeftButton, pos=where)
    analyse.settle()
    assert analyse.page.tabs.currentIndex() == INSPECT
    assert inspect.stages.inspection.match.score == pytest.approx(cards.pairs[0].score)
    analyse.click(inspect.steps.next)
    analyse.settle()
    assert inspect.stages.inspection.match.score == pytest.approx(cards.pairs[1].score)
    assert inspect.steps.count.text() == f"2 of {len(cards.pairs)}"


def test_the_gallery_filters_a_score_files_errors_and_finds_its_images(
    analyse, tab, surveyed, tmp_path, file_answers
):
    analyse.click(tab.setup.start)
    finish(analyse)
    tab.export_scores(tmp_path / "other.csv")
    finish(analyse)
    header, first, *rest = (line.split(",") for line in (tmp_path / "other.csv").read_text().splitlines())
    first[4] = "0"
    (tmp_path / "other.csv").write_text("\n".join(map(",".join, [header, first, *rest])))
    analyse.drop(tmp_path / "other.csv")
    finish(analyse)
    gallery = gallery_of(analyse)
    choose(analyse, gallery.kind, "False non-matches")
    choose(analyse, gallery.other, "Wrong in set")
    assert not gallery.cards.pairs
    file_answers.append(tmp_path / "set")
    analyse.click(gallery.find_images)
    finish(analyse)
    choose(analyse, gallery.other, "Right in set")
    [pair] = gallery.cards.pairs
    assert pair.probe.images[0].path == tmp_path / "set" / first[0]
    gallery.cards.thumbnail(pair.probe.images[0])
    finish(analyse)
    assert not gallery.cards.thumbnail(pair.probe.images[0]).isNull()
    gallery.search.setText("nobody")
    finish(analyse)
    assert not gallery.cards.pairs


def test_a_run_is_there_again_after_quitting_until_it_is_deleted(analyse, tab, surveyed, qtbot):
    analyse.click(tab.setup.start)
    finish(analyse)
    again = EvaluateTab(analyse.page.context)
    qtbot.addWidget(again)
    again.show()
    qtbot.waitUntil(lambda: bool(again.results.findings))
    assert again.results.findings[0].rows == tab.results.findings[0].rows
    again.results.remove.click()
    again.shut_down()
    assert not kept_runs()


def test_an_own_class_is_chosen_from_its_file_and_its_traceback_is_shown(
    analyse, tab, surveyed, tmp_path, file_answers
):
    (tmp_path / "mine.py").write_text(OWN_METHOD.replace("return -", "return 1 / 0 -"))
    file_answers.append(tmp_path / "mine.py")
    choose(analyse, tab.setup.features, "Your own class")
    analyse.click(tab.setup.start)
    finish(analyse)
    assert "ZeroDivisionError" in analyse.dialog.findChild(QPlainTextEdit).toPlainText()
    analyse.dialog.accept()
    (tmp_path / "mine.py").write_text(OWN_METHOD)
    analyse.click(tab.setup.start)
    finish(analyse)
    assert tab.results.bar.tabText(0) == "set, mine.py:Mine"


def test_cancel_then_run_and_export(analyse, tab, surveyed, file_answers, tmp_path):
    tab.start()
    tab.setup.cancel.click()
    finish(analyse)
    assert "Cancelled" in analyse.visible_text()
    assert not tab.export.isEnabled()
    tab.setup.features.setCurrentText("Vein maps")
    analyse.click(tab.setup.start)
    finish(analyse)
    for action, name in zip(tab.export.menu().actions(), ("r.html", "s.csv", "p.pdf"), strict=False):
        file_answers.append(tmp_path / name)
        action.trigger()
    finish(analyse)
    assert "vein-maps" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert len((tmp_path / "s.csv").read_text().splitlines()) == 1 + 190
    assert (tmp_path / "p-scores.pdf").read_bytes().startswith(b"%PDF")


def test_a_pattern_rescues_a_folder_that_was_not_recognised(analyse, tab, tmp_path, qtbot):
    analyse.drop(named(tmp_path / "flat", "a-1.png", "a-2.png", "b-1.png"))
    finish(analyse)
    assert "give a pattern" in analyse.visible_text()
    assert not tab.setup.start.isEnabled()
    tab.setup.pattern.setText("{finger}-{image}")
    qtbot.keyClick(tab.setup.pattern, Qt.Key.Key_Return)
    finish(analyse)
    assert tab.setup.counts["Fingers"].text() == "2"
    assert tab.setup.start.isEnabled()


def test_closing_the_window_ends_a_run(analyse, tab, surveyed):
    tab.start()
    analyse.window.close()
    assert not tab.worker.is_busy
    assert not tab.results.findings


def test_results_stay_and_stand_side_by_side(analyse, tab, surveyed, tmp_path):
    analyse.click(tab.setup.start)
    finish(analyse)
    analyse.drop(scores_csv(tmp_path / "bob.csv", 3))
    finish(analyse)
    results = tab.results
    assert [results.bar.tabText(index) for index in range(2)] == ["set", "bob.csv"]
    assert results.single.fnmr.note.text().endswith("of 300 pairs")
    assert results.single.charts.views["det"].chart.series[0].colour == Look.of(1).colour
    analyse.click(results.compare)
    finish(analyse)
    table = results.together.table
    assert [table.item(row, 0).text() for row in range(2)] == ["set", "bob.csv"]
    assert all(table.columnWidth(n) >= table.sizeHintForColumn(n) for n in range(table.columnCount()))
    tab.export_report(tmp_path / "r.html")
    finish(analyse)
    assert "From set to bob.csv" in (tmp_path / "r.html").read_text(encoding="utf-8")
    for left in (1, 0):
        results.bar.tabBarClicked.emit(0)
        analyse.click(results.remove)
        assert results.bar.count() == left
    assert not tab.export.isEnabled()


def test_settings_are_checked_and_then_hold_in_the_result_and_in_inspect(analyse, tab, surveyed):
    tab.setup.features.setCurrentText("Patch CNN")
    choose(analyse, tab.setup.settings, "Change")
    analyse.dialog.fields["patch"].setText("99x99")
    analyse.answer("Use these")
    assert "from 4x4 to 32x64" in analyse.dialog.text.text()
    analyse.dialog.fields["patch"].setText("16x32")
    analyse.answer("Use these")
    analyse.click(tab.setup.start)
    finish(analyse)
    assert tab.results.bar.tabText(0) == "set, patch-cnn, patch 16x32"
    gallery, inspect = gallery_of(analyse), analyse.page.inspect_tab
    choose(analyse, gallery.kind, "Closest calls")
    gallery.cards.chosen.emit(0)
    analyse.settle()
    match = inspect.stages.inspection.match
    assert (match.score, match.patches.probe_boxes[0, 2]) == (pytest.approx(gallery.cards.pairs[0].score), 64)
    assert (inspect.trial.methods.currentText(), inspect.trial.word.text()) == ("patch-cnn", "Trial")
    analyse.click(inspect.trial.reset)
    assert inspect.stages.inspection.verdict


def test_an_own_class_is_trained_and_draws_its_local_scores(analyse, tab, surveyed, file_answers, tmp_path):
    hooks = "    def fit(self, fingers):\n        self.seen = len(fingers)\n\n"
    hooks += "    def local_scores(self, reference, probe):\n        return [[self.seen / 10]]\n"
    (tmp_path / "mine.py").write_text(f"{OWN_METHOD}\n{hooks}")
    others = filed(tmp_path / "others", {f"{finger}/0.pgm": (finger, 0) for finger in (7, 8)})
    file_answers.extend([tmp_path / "mine.py", others])
    choose(analyse, tab.setup.features, "Your own class")
    choose(analyse, tab.setup.training, "A folder")
    analyse.click(tab.setup.start)
    finish(analyse)
    gallery = gallery_of(analyse)
    choose(analyse, gallery.kind, "Closest calls")
    gallery.cards.chosen.emit(0)
    analyse.settle()
    assert analyse.page.inspect_tab.stages.inspection.match.patches.scores == pytest.approx([0.2])


def test_a_result_keeps_its_new_name(analyse, tab, surveyed):
    analyse.click(tab.setup.start)
    finish(analyse)
    analyse.click(tab.results.rename)
    analyse.dialog.findChild(QLineEdit).setText("Old sensor")
    analyse.answer("Rename")
    finish(analyse)
    assert [tab.results.bar.tabText(0), *(open_run(path).name for path in kept_runs())] == ["Old sensor"] * 2
