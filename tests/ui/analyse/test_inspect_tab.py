import sys

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLineEdit

from fvgui.capture.images import write_image
from fvgui.domain.match import Fusion, MatchSettings, Registration
from fvgui.domain.verdict import Claim
from fvgui.evaluation.report.stages import Stage, next_patch, patch_at
from fvgui.people.gate import NotAllowed
from fvgui.ui.widgets.table import Table
from tests.fingers import ANA, BLACK, contents, image, samples


@pytest.fixture
def tab(analyse):
    return analyse.page.inspect_tab


def trigger(menu_button, text):
    menu_button.menu().aboutToShow.emit()
    [action] = [action for action in menu_button.menu().actions() if text in action.text()]
    action.trigger()


def test_two_images_show_every_stage_and_the_verdict(analyse, tab, files):
    analyse.drop(*files(1, 0, 1))
    assert "Accept" in tab.trial.word.text()
    assert all(view.picture for view in tab.grid.views.values())
    analyse.drop(*files(2, 0))
    assert "Reject" in tab.trial.word.text()


def test_a_trial_shows_the_engines_scores_and_no_verdict(analyse, tab, files, engine):
    analyse.drop(*files(1, 0, 1))
    tab.trial.sliders["Patch width"].setValue(24)
    tab.trial.sliders["Overlap"].setValue(5)
    analyse.click(tab.trial.registrations[Registration.GLOBAL])
    analyse.click(tab.trial.fusions[Fusion.VOTE])
    settings = MatchSettings(
        patch_width=24, overlap=0.25, fusion=Fusion.VOTE, registration=Registration.GLOBAL
    )
    match = engine.match(*(sample.features for sample in samples(engine, 1, (0, 1))), settings)
    assert tab.stages.inspection.match.settings == settings
    assert all(f"{match.fused[rule]:.3f}" in choice.text() for rule, choice in tab.trial.fusions.items())
    assert tab.trial.word.text() == "Trial"
    assert "threshold" not in tab.trial.numbers.text()
    analyse.click(tab.trial.reset)
    assert "Accept" in tab.trial.word.text()


def test_the_extreme_settings_still_draw(analyse, tab, files):
    analyse.drop(*files(1, 0, 1))
    for end in ("minimum", "maximum"):
        for slider in tab.trial.sliders.values():
            slider.setValue(getattr(slider, end)())
        analyse.settle()
        assert tab.stages.inspection.match.settings == tab.trial.settings
    assert tab.grid.detail.title.text() == "Patch 1 of 1"


def test_a_patch_is_chosen_by_pointer_or_keyboard(analyse, tab, files, qtbot):
    analyse.drop(*files(1, 0, 1))
    view, detail, patches = (
        tab.grid.views[Stage.HEAT],
        tab.grid.detail,
        tab.stages.inspection.match.patches,
    )
    qtbot.wait(20)
    index = len(patches.scores) // 2 + 1
    centre = QPointF(*patches.probe_boxes[index, :2] + patches.probe_boxes[index, 2:] / 2)
    where = view.mapFromScene(view.box.mapViewToScene(centre))
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=where)
    view.hovered.emit(QPointF(20, 20))
    assert detail.index == patch_at(patches.probe_boxes, 20, 20) != index
    view.hovered.emit(None)
    assert detail.figures["Score"].text() == f"{patches.scores[index]:.3f}"
    assert detail.figures["Threshold"].text() == f"{patches.thresholds[index]:.3f}"
    assert tab.grid.views[Stage.REFERENCE_STRIP].mark.rect().getRect() == tuple(
        patches.reference_boxes[index]
    )
    assert all(crop.picture for crop in detail.crops)
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert patches.probe_boxes[detail.index, 0] > patches.probe_boxes[index, 0]


def test_the_nearest_and_the_next_patch():
    boxes = np.array([[0, 0, 8, 4], [4, 0, 8, 4], [0, 2, 8, 4], [4, 2, 8, 4]])
    assert [patch_at(boxes, *point) for point in ((5, 1), (7, 1), (7, 5), (13, 1))] == [0, 1, 3, None]
    assert [next_patch(boxes, 0, step) for step in ((1, 0), (0, 1), (-1, 0))] == [1, 2, 0]


def test_the_strips_zoom_together_and_stay_so_through_a_trial(analyse, tab, files, qtbot):
    analyse.drop(*files(1, 0, 1))
    heat, veins = tab.grid.views[Stage.HEAT], tab.grid.views[Stage.REFERENCE_VEINS]
    whole = veins.box.viewRect().width()
    qtbot.keyClicks(heat, "+++")
    analyse.click(tab.trial.fusions[Fusion.VOTE])
    assert veins.box.viewRect().width() == pytest.approx(whole * 0.8**3, rel=0.05)
    assert (veins.box.viewRect().center() - heat.box.viewRect().center()).manhattanLength() < 0.1
    qtbot.keyClicks(heat, "0")
    assert veins.box.viewRect().width() == pytest.approx(whole, rel=0.05)


def test_an_enrolled_finger_is_inspected_without_touching_the_vault(ana_and_ben, analyse, tab, files):
    expected = ana_and_ben.decide(ana_and_ben.extract(image(1, 3)), Claim("Ana"), learn=False)
    before = contents(ana_and_ben.path)
    trigger(tab.bar.reference, "enrolled")
    analyse.settle()
    assert analyse.dialog.findChild(Table).selected == ANA
    analyse.answer("Choose")
    analyse.drop(*files(1, 3))
    assert f"Score {expected.score:.3f}" in tab.trial.numbers.text()
    assert tab.grid.views[Stage.REFERENCE_OUTLINE].picture is None
    analyse.click(tab.trial.fusions[Fusion.FIXED_FAR])
    assert contents(ana_and_ben.path) == before
    ana_and_ben.delete(Claim("Ana"))
    analyse.context.vault_changed.emit()
    analyse.settle()
    assert tab.stages is None


def test_an_attempt_opens_as_it_was_decided_until_its_person_is_erased(ana_and_ben, analyse, tab):
    people = analyse.context.people
    verdict = people.decide(people.extract(image(1, 3)), Claim("Ana"))
    trigger(tab.bar.attempts, "Ana")
    analyse.settle()
    analyse.click(tab.trial.fusions[Fusion.VOTE])
    analyse.context.inspect_requested.emit(verdict)
    analyse.context.vault_changed.emit()
    analyse.settle()
    assert tab.stages.inspection.match is verdict.match
    assert "Accept" in tab.trial.word.text()
    people.delete(Claim("Ana"))
    analyse.context.vault_changed.emit()
    analyse.settle()
    assert tab.stages is None
    assert "Ana" not in tab.bar.reference.text()


def test_a_bad_image_replaces_the_last_verdict_with_its_cause(analyse, tab, files, tmp_path):
    analyse.drop(*files(1, 0, 1))
    write_image(tmp_path / "black.png", BLACK)
    (tmp_path / "empty.png").touch()
    for name, cause in (("black.png", "black.png: "), ("empty.png", "the file is empty")):
        analyse.drop(tmp_path / name)
        assert cause in analyse.visible_text()
        assert "Accept" not in analyse.visible_text()
        assert not tab.bar.export.isEnabled()


def test_exports_hold_the_trial_on_screen(analyse, tab, files, file_answers, tmp_path):
    analyse.drop(*files(1, 0, 1))
    tab.trial.sliders["Overlap"].setValue(0)
    analyse.settle()
    for entry, name in (("SVG", "f.svg"), ("CSV", "p.csv"), ("PNG", "absent/f.png")):
        file_answers.append(tmp_path / name)
        trigger(tab.bar.export, entry)
        analyse.settle()
    assert "Cannot write" in tab.notice.text()
    figure = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert sys.platform == "win32" or (tmp_path / "f.svg").stat().st_mode & 0o777 == 0o600
    assert "Trial settings" in figure
    assert "ACCEPT" not in figure
    patches = tab.stages.inspection.match.patches
    assert len((tmp_path / "p.csv").read_text().splitlines()) == 1 + len(patches.scores)


def test_each_export_of_an_enrolled_finger_needs_the_passphrase(ana_and_ben, analyse, tab, files, tmp_path):
    people, file = analyse.context.people, tmp_path / "patches.csv"
    people.access.set_passphrase("correct horse")
    analyse.drop(*files(1, 0, 1))
    tab.export_patches(tmp_path / "of-files.csv")
    analyse.until((tmp_path / "of-files.csv").exists)
    tab.show_attempt(people.decide(people.extract(image(1, 3)), Claim("Ana")))
    analyse.settle()
    tab.export_patches(file)
    analyse.answer("Cancel")
    assert not file.exists()
    tab.export_patches(file)
    analyse.dialog.findChild(QLineEdit).setText("correct horse")
    analyse.answer("Continue")
    analyse.until(file.exists)
    for forgetful_page in (
        lambda path: people.copies.export_file(path, tab.stages.inspection.owners, print),
        lambda path: people.copies.export_person("Ana", path),
        people.copies.export_log,
    ):
        with pytest.raises(NotAllowed, match="passphrase"):
            forgetful_page(tmp_path / "unasked")
