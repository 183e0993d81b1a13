from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox

from fvgui.capture.catalog import source_for
from fvgui.domain.person import Finger, Label
from fvgui.domain.study import Plan
from fvgui.domain.verdict import Claim
from fvgui.evaluation.inspection import Choice
from fvgui.station.guide.guidance import Prompt
from fvgui.ui.widgets.dialogs import Dialog
from tests.data_sets import collection
from tests.fingers import ANA, BEN, contents, enrol, fingers_of, present
from tests.studies import INDEX, RING, backup_of, captures_of, file_unchecked, study_of, visit


def type_in(user, *texts, answer="Continue"):
    user.until(lambda: user.dialog)
    for field, text in zip(user.dialog.findChildren(QLineEdit), texts, strict=True):
        field.setText(text)
    user.answer(answer)


def cells(page):
    return [row.cells for row in page.grid.rows]


def enter(user, page):
    user.until(lambda: page.panel.start.isEnabled())
    user.qtbot.keyClick(page.grid, Qt.Key.Key_Return)
    user.settle()


@pytest.fixture
def lab(tmp_path, engine):
    people = study_of(tmp_path / "vault", engine, "Pia", fingers=(INDEX, RING))
    visit(people, "Pia", 1, (1, 0), (1, 1), (2, 0), (2, 1))
    return people


def test_a_list_a_visit_with_a_wrong_finger_and_a_withdrawal(
    open_window, ana_and_ben, files, tmp_path, file_answers
):
    ana_and_ben.study.set_plan(Plan((ANA.finger,), visits=2, placements=2))
    (tmp_path / "people.csv").write_text("Participant ID,Consent\nAna,no")
    folder = files(1, 4)[0].parent
    files(2, 5)[0].rename(folder / "Zoë 5.png")
    user = open_window(source_for(str(folder)))
    page = user.go_to("study")
    user.drop(tmp_path / "people.csv")
    assert (user.dialog.fields["id_column"].currentText(), ana_and_ben.study.roster()) == (
        "Participant ID",
        [],
    )
    user.answer("Add")
    user.until(lambda: cells(page) == [("Ana", "Consent refused", "–", "–")])
    assert not page.panel.start.isVisible()
    user.click(page.panel.record_consent)
    user.answer("Save")
    enter(user, page)
    walk = page.visit_panel
    user.until(lambda: "This is someone else: Ben" in walk.notice.text())
    assert (walk.place.text(), walk.main.text(), page.grid.isVisible()) == (
        "Visit 1, left index: 1 of 2 taken",
        "Place again",
        False,
    )
    user.click(walk.keep)
    user.until(lambda: cells(page)[0][2].endswith("✓"))
    enter(user, page)
    assert (user.dialog.title.text(), user.dialog.cancel.isDefault(), walk.state) == (
        "Start visit 2 already?",
        True,
        None,
    )
    user.answer("Cancel")
    user.choose(page.panel.edit, "Withdraw")
    user.answer("Withdraw")
    file_answers.append(tmp_path / "receipt.txt")
    user.answer("Save…")
    assert "2 captures" in (tmp_path / "receipt.txt").read_text("utf-8")
    assert (ana_and_ben.study.roster(), fingers_of(ana_and_ben, "Ana")) == ([], [])


def test_the_main_button_files_a_recognised_finger_there(open_window, lab, files):
    lab.study.set_plan(replace(lab.study.plan(), visits=1, placements=3))
    user = open_window(source_for(str(files(2, 4)[0].parent)))
    page = user.go_to("study")
    enter(user, page)
    user.until(lambda: page.visit_panel.main.isEnabled() and page.visit_panel.isVisible())
    assert page.visit_panel.main.text() == "File as left ring"
    user.click(page.visit_panel.main)
    assert (captures_of(lab, "Pia")[-1].finger, user.guidance.finger) == (RING, INDEX)


def test_mistakes_are_mended_from_to_review(open_window, lab):
    visit(lab, "Pia", 2, (2, 4), (9, 0))
    user = open_window()
    page = user.go_to("study")
    user.until(lambda: len(page.panel.gallery.thumbnails) == 6)
    page.tabs.setCurrentIndex(1)
    assert (page.tabs.tabText(1), "It matches Pia (left ring)" in page.panel.detail.text()) == (
        "To review (2)",
        True,
    )
    user.click(page.panel.refile)
    assert [each.currentText() for each in user.dialog.findChildren(QComboBox)] == ["Pia", "Left ring"]
    user.answer("Move")
    user.until(lambda: "does not match" in page.panel.detail.text())
    user.click(page.panel.inspect)
    user.until(lambda: "analyse" in user.window.pages.built and user.page.inspect_tab.stages)
    user.go_to("study")
    user.until(lambda: page.panel.delete.isEnabled())
    user.click(page.panel.delete)
    user.answer("Delete")
    user.until(lambda: page.tabs.tabText(1) == "To review")
    assert [each.finger for each in captures_of(lab, "Pia") if each.visit == 2] == [RING]


def test_the_visit_follows_a_finger_that_is_moved_elsewhere(open_window, lab):
    user = open_window()
    page = user.go_to("study")
    user.until(lambda: page.panel.visit.value() == 2)
    vault = user.go_to("vault")
    user.choose(vault.details.more, "Move")
    type_in(user, "Pai", answer="Move")
    assert user.dialog.title.text() == "Add a new person?"
    user.answer("Add and move")
    user.go_to("study")
    user.until(lambda: len(page.grid.rows) == 2)
    assert (page.panel.name.text(), page.panel.visit.value()) == ("Pia", 1)


def test_notes_are_edited_and_found_and_a_person_is_renamed_and_a_visit_renumbered(open_window, lab):
    user = open_window()
    page = user.go_to("study")
    user.until(lambda: page.grid.rows)
    user.choose(page.panel.edit, "Notes")
    type_in(user, "Hand", "<b>left", answer="Save")
    user.until(lambda: page.panel.notes.text() == "Hand: <b>left")
    for text, found in (("LEFT", 1), ("right", 0), ("", 1)):
        page.search.setText(text)
        assert len(page.grid.rows) == found
    user.choose(page.panel.edit, "Rename")
    type_in(user, "Mia", answer="Rename")
    user.until(lambda: page.panel.name.text() == "Mia")
    user.choose(page.panel.edit, "Renumber")
    assert user.dialog.findChild(QSpinBox).value() == 2
    user.answer("Renumber")
    assert {each.visit for each in captures_of(lab, "Mia")} == {2}


def test_a_list_can_be_read_in_another_encoding(open_window, tmp_path):
    (tmp_path / "people.csv").write_text("id,consent\r\nJiří,yes\r\n", "cp1250")
    user = open_window()
    page = user.go_to("study")
    user.drop(tmp_path / "people.csv")
    field = user.dialog.fields["encoding"]
    field.setCurrentIndex(field.findData("cp1250"))
    field.activated.emit(field.currentIndex())
    user.settle()
    user.answer("Add")
    user.until(lambda: [each[0] for each in cells(page)] == ["Jiří"])


def test_a_merge_has_a_preview_and_gives_the_receipt_of_a_withdrawal(
    open_window, lab, engine, tmp_path, file_answers
):
    other = study_of(tmp_path / "other", engine, "Pia", "Quinn")
    visit(other, "Quinn", 1, (3, 0), (3, 1))
    other.delete(Claim("Pia"))
    file_answers.append(backup_of(other))
    user = open_window()
    user.choose(user.go_to("vault").more, "Merge")
    user.until(lambda: user.dialog and user.dialog.title.text() == "Merge other.zip?")
    assert (user.dialog.cancel.isDefault(), len(fingers_of(lab, "Pia"))) == (True, 2)
    user.answer("Merge")
    user.until(lambda: user.dialog and user.dialog.title.text().startswith("Receipt"))
    assert lab.listing().labels == [Label("Quinn", INDEX)]


def test_import_has_a_preview_and_the_captures_go_to_analyse(open_window, tmp_path, file_answers):
    (collection(tmp_path / "set") / "notes.txt").touch()
    user = open_window()
    page = user.go_to("study")
    user.drop(tmp_path / "set")
    user.until(lambda: user.dialog)
    assert "2 people, 4 fingers" in user.dialog.text.text()
    user.answer("Import")
    user.until(lambda: "Enrolled 4 fingers" in page.notice.text())
    user.settle()
    assert "Left out: 1" in user.visible_text()
    while user.dialog:
        user.answer("Done")
    file_answers.append(tmp_path / "out")
    user.choose(page.data, "Export")
    assert user.dialog.pseudonyms.isChecked()
    user.answer("Export…")
    user.until(lambda: "Wrote 20 images" in page.notice.text())
    user.choose(page.data, "Evaluate")
    user.until(lambda: "analyse" in user.window.pages.built and user.page.evaluate_tab.survey)
    assert len(user.page.evaluate_tab.survey.entries) == 20


def test_a_passphrase_guards_the_start_the_presentation_and_the_vault_page(open_window, ana_and_ben, files):
    user = open_window()
    user.choose(user.go_to("vault").more, "Set a passphrase")
    type_in(user, "correct horse", "correct horse", answer="Set")
    user.window.close()
    user = open_window()
    type_in(user, "wrong")
    assert not user.context.contents.listing.cards
    type_in(user, "correct horse")
    assert user.verify(*files(1, 3)) == "ACCEPT"
    for _ in range(2):
        user.window.menus.present.trigger()
    user.answer("Cancel")
    assert user.context.is_presenting
    user.window.menus.present.trigger()
    type_in(user, "correct horse")
    page = user.go_to("vault")
    for ask, verb in (
        (lambda: user.choose(page.more, "Show the recovery"), None),
        (lambda: user.choose(page.details.more, "Export"), "Export"),
        (lambda: user.click(page.details.delete), "Delete"),
    ):
        ask()
        if verb:
            user.answer(verb)
        assert "passphrase" in user.dialog.title.text()
        user.answer("Cancel")
    assert len(ana_and_ben.listing().cards) == 2


def test_sorting_swapping_and_searching_the_logs(open_window, ana_and_ben, files):
    user = open_window()
    user.context.set_operator("Dr Who")
    user.verify(*files(1, 3)), user.verify(*files(9, 0))
    page = user.go_to("vault")
    page.fingers.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    assert [summary.label.person for summary in page.fingers.table.rows] == ["Ben", "Ana"]
    user.settle()
    assert [tile.caption.text() for tile in page.details.images.tiles] == [
        "Enrolled 1",
        "Enrolled 2",
        "Enrolled 3",
    ]
    page.fingers.table.selectAll()
    user.click(page.details.swap)
    assert present(ana_and_ben, "Ben", 1, learn=False).accepted
    page.tabs.setCurrentIndex(1)
    page.log.decision.setCurrentText("Accept")
    page.log.search.setText("finger 1")
    user.settle()
    assert [attempt.person for attempt in page.log.table.rows] == ["Ben"]
    page.tabs.setCurrentIndex(2)
    page.changes.search.setText("dr who")
    user.settle()
    assert [each.entry.action for each in page.changes.table.rows] == ["swapped labels"] * 2


def test_no_folders_name_stays_in_the_settings(open_window, files, file_answers, isolated_user):
    user = open_window()
    file_answers += files(1, 0)
    user.click(user.page.images_button)
    user.window.close()
    user.qtbot.wait(50)
    assert not [
        path
        for path, content in contents(isolated_user).items()
        if b"finger 1" in content or path.name == "QtProject.conf"
    ]


def test_the_export_dialog_leaves_out_outsiders_and_counts_what_is_to_review(open_window, lab):
    enrol(lab, BEN, 5)
    file_unchecked(lab, "Pia", 9, 0, visit=2)
    user = open_window()
    user.choose(user.go_to("study").data, "Export")
    assert (user.dialog.choice.people, "Still to review: 1 capture" in user.visible_text()) == (["Pia"], True)
    user.dialog.visits.tick_all(False)
    assert "Still to review" not in user.visible_text()


def test_a_receipt_is_not_lost_to_escape(open_window, lab, tmp_path, file_answers):
    user = open_window()
    page = user.go_to("study")
    user.until(lambda: page.panel.shown)
    user.choose(page.panel.edit, "Withdraw")
    user.answer("Withdraw")
    user.qtbot.keyClick(receipt := user.dialog, Qt.Key.Key_Escape)
    [question] = receipt.findChildren(Dialog)
    assert question.title.text() == "Close without the receipt?"
    question.reject()
    file_answers.append(tmp_path / "receipt.txt")
    user.answer("Save…")
    user.qtbot.keyClick(receipt, Qt.Key.Key_Escape)
    assert (user.dialog, "Person: Pia" in (tmp_path / "receipt.txt").read_text("utf-8")) == (None, True)


@pytest.mark.parametrize("has_consent", [True, False])
def test_what_analyse_saves_of_a_participant_is_gated_and_logged(open_window, lab, tmp_path, has_consent):
    user = open_window()
    user.choose(user.go_to("study").data, "Evaluate")
    user.until(lambda: "analyse" in user.window.pages.built and user.page.evaluate_tab.survey)
    evaluate, inspect = user.page.evaluate_tab, user.page.inspect_tab
    evaluate.start()
    user.until(lambda: evaluate.results.shown)
    inspect.show_pair(*(Choice(each.name, each) for each in evaluate.survey.entries[:2]))
    user.until(lambda: inspect.stages)
    if not has_consent:
        lab.study.refuse_consent("Pia")
    (out := tmp_path / "out").mkdir()
    exports = {
        "figure.png": inspect.export_figure,
        "patches.csv": inspect.export_patches,
        "scores.csv": evaluate.export_scores,
        "errors.csv": evaluate.export_errors,
        "report.html": evaluate.export_report,
        "run.fvrun": evaluate.export_run,
    }
    for name, export in exports.items():
        export(out / name)
        user.until(lambda: not (evaluate.worker.is_busy or user.context.worker.is_busy))
    written = {str(out / name) for name in exports if has_consent}
    assert set(map(str, out.iterdir())) == {each.path for each in lab.delete(Claim("Pia")).copies} == written
    assert has_consent or all("Pia took back" in each.notice.text() for each in (evaluate, inspect))


def test_an_excused_finger_lets_its_visit_finish_until_it_is_asked_for_again(open_window, lab, files):
    lab.study.set_plan(replace(lab.study.plan(), visits=1, fingers=(INDEX, RING, Finger.RIGHT_RING)))
    user = open_window(source_for(str(files(9, 0)[0].parent)))
    page = user.go_to("study")
    enter(user, page)
    user.until(page.visit_panel.isVisible)
    user.click(page.visit_panel.excuse)
    user.sees(Prompt.DONE)
    user.until(lambda: cells(page)[0][1] == "Complete")
    assert page.panel.notes.text() == "Excused: right ring, visit 1"
    user.choose(page.panel.edit, "Ask for excused")
    user.until(lambda: cells(page)[0][1] == "Visit 1 unfinished")
