from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit

from fvgui.capture.catalog import source_for
from fvgui.domain.study import Plan
from tests.data_sets import collection
from tests.fingers import ANA, contents, present


def choose(user, button, text):
    next(action for action in button.menu().actions() if action.text().startswith(text)).trigger()
    user.settle()


def type_in(user, *texts, answer="Continue"):
    user.until(lambda: user.dialog)
    for field, text in zip(user.dialog.findChildren(QLineEdit), texts, strict=True):
        field.setText(text)
    user.answer(answer)


def test_one_key_walks_through_a_visit_and_a_wrong_finger_can_be_kept(
    open_window, ana_and_ben, files, tmp_path
):
    ana_and_ben.study.set_plan(Plan((ANA.finger,), visits=1, placements=2))
    (tmp_path / "people.csv").write_text("id,consent\nAna,no")
    folder = files(1, 4)[0].parent
    files(2, 5)[0].rename(folder / "Zoë 5.png")
    user = open_window(source_for(str(folder)))
    page = user.go_to("study")
    user.drop(tmp_path / "people.csv")
    user.until(lambda: page.grid.rows)
    user.qtbot.keyClick(page.grid, Qt.Key.Key_Return)
    user.until(lambda: "not given consent" in page.panel.notice.text())
    page.panel.consent.click()
    user.settle()
    user.qtbot.keyClick(page.grid, Qt.Key.Key_Return)
    user.until(lambda: "This is Ben" in page.panel.notice.text())
    assert (page.panel.instruction.text(), page.grid.isEnabled()) == ("Left index: 1 of 2", False)
    user.click(page.panel.keep)
    user.until(lambda: page.grid.model().index(0, 3).data() == "✓")
    user.click(page.panel.withdraw)
    user.answer("Withdraw")
    assert (ana_and_ben.study.everyone(), ana_and_ben.labels_of("Ana")) == ([], [])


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
    choose(user, page.data, "Export")
    assert user.dialog.findChild(QCheckBox).isChecked()
    user.answer("Export")
    user.until(lambda: "Wrote 20 images" in page.notice.text())
    choose(user, page.data, "Evaluate")
    user.until(lambda: "analyse" in user.window.pages.built and user.page.evaluate_tab.survey)
    assert len(user.page.evaluate_tab.survey.entries) == 20


def test_a_passphrase_guards_the_start_the_presentation_and_the_vault_page(open_window, ana_and_ben, files):
    user = open_window()
    choose(user, user.go_to("vault").protect, "Set a passphrase")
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
    for button, verb in (
        (page.recovery, None),
        (page.details.export, "Export"),
        (page.details.delete, "Delete"),
    ):
        user.click(button)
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
    assert [card.label.person for card in page.fingers.table.rows] == ["Ben", "Ana"]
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
    assert [deed.action for deed in page.changes.table.rows] == ["swapped labels"] * 2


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
