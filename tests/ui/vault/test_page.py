import csv
import shutil

import pytest
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from fvgui.domain.person import Finger, Label
from fvgui.people.people import default_vault_path
from tests.fingers import ANA, BEN, enrol, file_of, present
from tests.studies import backup_of, study_of


@pytest.fixture
def user(open_window, ana_and_ben):
    user = open_window()
    user.go_to("vault")
    return user


def listed(user):
    return [entry.label for entry in user.page.fingers.table.rows]


def reopen(user):
    user.go_to("enrol")
    return user.go_to("vault")


def lose_the_key(home):
    shutil.rmtree(home / "config" / "fvgui" / "keys")


def test_search_ignores_case_and_finds_fingers(user):
    for text, found in (("bEN", [BEN]), ("left", [ANA]), ("ana middle", []), ("", [ANA, BEN])):
        user.page.fingers.search.setText(text)
        assert listed(user) == found
        assert user.page.details.isVisible() == bool(found)


def test_history_shows_weights_and_undo_goes_back_to_the_enrolment(user, ana_and_ben):
    assert all(present(ana_and_ben, "Ana", 1, placement).improved for placement in (3, 4))
    details = reopen(user).details
    _when, change, weights = details.history.cells(details.history.rows[0])
    assert change.startswith("Learned")
    assert weights == "3 samples, 19% to 61%"
    user.click(details.undo)
    assert ana_and_ben.register.record(ANA).summary.improvements == 1
    user.click(details.undo_all)
    user.answer("Undo all")
    assert ana_and_ben.register.record(ANA).summary.improvements == 0
    assert not details.undo.isEnabled()


def test_rename_and_relabel_keep_the_finger_selected(user, ana_and_ben):
    user.click(user.page.details.rename)
    user.dialog.findChild(QLineEdit).setText("Zoë")
    user.answer("Rename")
    user.choose(user.page.details.more, "Relabel")
    user.dialog.findChild(QComboBox).setCurrentText("Right ring")
    user.answer("Relabel")
    assert listed(user) == [BEN, Label("Zoë", Finger.RIGHT_RING)]
    assert present(ana_and_ben, "Zoë", 1).accepted


def test_two_people_merge_only_by_choice(user):
    user.click(user.page.details.rename)
    user.dialog.findChild(QLineEdit).setText("ben")
    user.answer("Rename")
    assert listed(user) == [ANA, BEN]
    user.answer("Merge")
    assert len(user.context.contents.names) == 1


def test_delete_asks_and_takes_a_finger_or_a_person(user, ana_and_ben):
    enrol(ana_and_ben, Label("Ana", Finger.RIGHT_RING), 3)
    enrol(ana_and_ben, Label("Ana", Finger.RIGHT_LITTLE), 4)
    details = reopen(user).details
    for answer, left in (("Cancel", 4), ("Delete", 3)):
        user.click(details.delete)
        user.answer(answer)
        assert len(ana_and_ben.listing().cards) == left
    user.click(details.delete)
    user.dialog.findChild(QCheckBox).setChecked(True)
    user.answer("Delete")
    assert listed(user) == [BEN]


def test_a_question_is_about_the_finger_that_it_names(user, ana_and_ben):
    user.click(user.page.details.delete)
    user.page.fingers.table.selectRow(1)
    user.answer("Delete")
    assert listed(user) == [BEN]


def test_a_person_and_the_log_are_exported(user, ana_and_ben, file_answers, tmp_path):
    present(ana_and_ben, "Ben", 1)
    file_answers += [tmp_path / "open", tmp_path / "log.csv"]
    user.choose(user.page.details.more, "Export")
    user.answer("Export")
    assert len(list((tmp_path / "open").rglob("*.png"))) >= 3

    user.page.tabs.setCurrentIndex(1)
    user.settle()
    table = user.page.log.table
    assert table.cells(table.rows[0])[1:3] == ("Reject", "Ben")
    user.click(user.page.log.export)
    [row] = csv.DictReader((tmp_path / "log.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["decision"] == "reject"


def test_a_backup_is_restored_elsewhere_with_the_code(user, file_answers, tmp_path, isolated_user):
    (tmp_path / "elsewhere").mkdir()
    file_answers += [tmp_path / "backup.zip", tmp_path / "backup.zip", tmp_path / "elsewhere"]
    user.choose(user.page.more, "Show the recovery")
    code = user.dialog.code.text()
    user.answer("Done")
    user.click(user.page.back_up)
    lose_the_key(isolated_user)
    user.choose(user.page.more, "Restore")
    user.answer("Choose a folder…")
    user.dialog.findChild(QLineEdit).setText(code)
    user.answer("Restore")
    assert user.context.people.path == tmp_path / "elsewhere"
    assert listed(user) == [ANA, BEN]


def test_a_missing_key_is_replaced_by_the_right_code_only(open_window, ana_and_ben, isolated_user):
    code = ana_and_ben.access.recovery_code()
    lose_the_key(isolated_user)
    user = open_window()
    assert "recovery code" in user.visible_text()
    page = user.go_to("vault")
    for typed, found in (("wrong", []), (code, [ANA, BEN])):
        user.click(page.unlock)
        user.dialog.findChild(QLineEdit).setText(typed)
        user.answer("Unlock")
        assert listed(user) == found


def test_a_damaged_record_is_named_and_can_be_deleted(open_window, ana_and_ben):
    file_of(ana_and_ben, BEN).write_bytes(b"damaged")
    user = open_window()
    details = user.go_to("vault").details
    assert "Ben" in details.problem.text()
    assert not details.rename.isEnabled()
    user.click(details.delete)
    user.answer("Delete")
    assert listed(user) == [ANA]


def test_an_opened_vault_is_remembered_and_never_started_anew(
    open_window, ana_and_ben, file_answers, tmp_path
):
    user = open_window(vault=None)
    file_answers.append(ana_and_ben.path)
    user.window.menus.open_vault.trigger()
    user.settle()
    user.window.close()
    user = open_window(vault=None)
    assert user.context.contents.names == ["Ana", "Ben"]
    user.window.close()
    assert open_window(vault=tmp_path / "other").context.people.path == tmp_path / "other"

    ana_and_ben.path.rename(tmp_path / "unplugged")
    user = open_window(vault=None)
    assert "is not there" in user.visible_text()
    assert user.context.contents.engine is None
    user.window.menus.default_vault.trigger()
    user.window.close()
    assert open_window(vault=None).context.people.path == default_vault_path()


def test_a_folder_that_is_no_vault_is_refused_untouched(user, file_answers, tmp_path):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "draft.txt").write_text("mine")
    file_answers.append(tmp_path / "papers")
    user.window.menus.open_vault.trigger()
    user.settle()
    assert user.page.empty.title.text() == "The vault cannot be opened"
    assert not user.context.settings.contains("window/last_vault")
    assert [path.name for path in (tmp_path / "papers").iterdir()] == ["draft.txt"]


def test_the_last_backup_is_this_vaults_own(user, ana_and_ben, engine, file_answers, tmp_path):
    ana_and_ben.copies.merge(backup_of(study_of(tmp_path / "other", engine, "Pia")))
    page = reopen(user)
    user.until(lambda: page.last_backup.text() == "Never backed up")
    assert ana_and_ben.logs.last_backup() is None
    file_answers.append(tmp_path / "backup.zip")
    user.click(page.back_up)
    user.until(lambda: page.last_backup.text().startswith("Last backup 20"))


def test_the_recovery_code_is_saved_and_printed(user, ana_and_ben, file_answers, tmp_path, monkeypatch):
    def print_to_file(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "code.pdf"))
        return True

    monkeypatch.setattr(QPrintDialog, "exec", print_to_file)
    file_answers += [ana_and_ben.path / "code.txt", tmp_path / "code.txt"]
    user.choose(user.page.more, "Show the recovery")
    for _ in range(2):
        user.answer("Save…")
    user.answer("Print…")
    assert not (ana_and_ben.path / "code.txt").exists()
    assert ana_and_ben.access.recovery_code() in (tmp_path / "code.txt").read_text("utf-8")
    assert (tmp_path / "code.pdf").read_bytes().startswith(b"%PDF")


def test_a_banner_moves_nothing_and_goes_when_it_is_stale(user, qtbot):
    page = user.page
    places = [part.geometry() for part in (page.fingers, page.details, page.tabs)]
    page.notice.say("A long warning. " * 30, "warning")
    qtbot.wait(10)
    assert page.notice.isVisible()
    assert [part.geometry() for part in (page.fingers, page.details, page.tabs)] == places
    assert not reopen(user).notice.isVisible()
    page.notice._stale.setInterval(1)
    page.notice.say("Backed up.", "good")
    user.until(page.notice.isHidden)
