from PySide6.QtCore import Qt

from fvgui.capture.images import write_image
from fvgui.domain.person import Finger
from fvgui.station.guide.enrolling import Step
from tests.fingers import ANA, BEN, BLACK, present


def test_a_folder_is_enrolled_and_the_recovery_code_is_shown_once(open_window, files):
    folder = files(1, 0, 1, 2)[0].parent
    (folder / "Thumbs.db").write_bytes(b"stray")
    user = open_window()
    user.drop(folder)
    user.name_and_enter("Ana")
    assert user.dialog.code.text() == user.context.people.access.recovery_code()
    user.answer("Done")
    assert user.page.progress.text() == "3 of 3 enrolled"
    assert "Weight" not in user.visible_text()
    assert user.page.view.picture not in [None, *(slot.picture for slot in user.page.slots)]

    user.drop(*files(2, 0, 1))
    assert len(user.page.slots) == 2
    user.name_and_enter("Ben")
    assert user.page.state.step is Step.DONE
    assert user.dialog is None


def test_no_finger_and_another_finger_are_left_out_and_named(open_window, files, tmp_path):
    write_image(tmp_path / "black.png", BLACK)
    user = open_window()
    user.enrol(ANA, [*files(2, 7), tmp_path / "black.png", *files(1, 0, 1, 2)])
    message = user.page.notice.text()
    assert all(words in message for words in ("from 3 samples", "black.png", "Zoë 7.png"))
    assert [not slot.problem for slot in user.page.slots] == [False] * 2 + [True] * 3


def test_an_unreadable_file_stops_an_enrolment_as_it_stops_the_command(open_window, files, tmp_path):
    (tmp_path / "empty.png").touch()
    user = open_window()
    user.drop(tmp_path / "empty.png", *files(1, 0, 1))
    assert "empty.png: the file is empty" in user.page.notice.text()
    assert not user.page.form.submit.isEnabled()


def test_a_new_folder_starts_anew(open_window, files):
    user = open_window()
    user.drop(files(2, 0, 1, 2, 3)[0].parent)
    user.drop(files(1, 0, 1)[0].parent)
    user.name_and_enter("Ana")
    assert [present(user.context.people, "Ana", finger).accepted for finger in (1, 2)] == [True, False]


def test_single_files_add_up_but_not_past_a_refusal(open_window, files):
    user = open_window()
    for path in (*files(1, 0), *files(2, 0)):
        user.drop(path)
    user.name_and_enter("Ana")
    assert "No majority" in user.page.notice.text()
    user.drop(*files(2, 1))
    assert len(user.page.slots) == 1


def test_a_refusal_keeps_the_samples_so_that_one_can_be_removed(open_window, files):
    user = open_window()
    user.drop(*files(1, 0), *files(2, 0))
    user.name_and_enter("  ")
    assert "name" in user.page.notice.text()
    user.name_and_enter("Ana")
    assert "No majority" in user.page.notice.text()
    assert not user.context.contents.listing.cards
    user.click(user.page.strip.tiles[1].remove)
    user.click(user.page.form.submit)
    assert user.context.contents.names == ["Ana"]


def test_replacing_a_finger_needs_a_choice(open_window, ana_and_ben, files):
    user = open_window()
    user.drop(*files(3, 0, 1))
    user.name_and_enter("ANA ", ANA.finger)
    user.qtbot.keyClick(user.dialog, Qt.Key.Key_Return)
    user.settle()
    assert present(ana_and_ben, "Ana", 1, learn=False).accepted
    user.click(user.page.form.submit)
    user.answer("Replace")
    assert present(ana_and_ben, "Ana", 3, learn=False).accepted


def test_a_finger_on_file_under_another_name_needs_a_choice(open_window, ana_and_ben, files):
    user = open_window()
    user.drop(*files(2, 4, 5))
    user.name_and_enter("Cleo")
    assert str(BEN) in user.dialog.text.text()
    assert user.context.contents.names == ["Ana", "Ben"]
    user.answer("Enrol anyway")
    assert user.context.contents.names == ["Ana", "Ben", "Cleo"]


def test_each_finger_can_be_picked_by_mouse_and_by_keyboard(open_window, files, qtbot):
    user = open_window()
    user.drop(*files(1, 0))
    hand = user.page.form.hand
    for finger in Finger:
        qtbot.mouseClick(hand, Qt.MouseButton.LeftButton, pos=hand.centre_of(finger))
        assert hand.finger is finger
    reached = set()
    for _ in Finger:
        qtbot.keyClick(hand, Qt.Key.Key_Right)
        reached.add(hand.finger)
    assert reached == set(Finger)


def test_an_empty_folder_and_too_many_files_are_refused(open_window, tmp_path):
    folder = tmp_path / "images"
    folder.mkdir()
    user = open_window()
    user.drop(folder)
    assert "no image" in user.page.notice.text()
    for number in range(101):
        (folder / f"{number}.png").touch()
    user.drop(folder)
    assert "not 101" in user.page.notice.text()
    assert not user.page.form.submit.isEnabled()


def test_samples_of_one_name_are_told_apart_by_their_folders(open_window, files):
    paths = [*files(1, 0), *files(2, 0)]
    user = open_window()
    user.drop(*paths)
    assert [slot.name for slot in user.page.slots] == [f"{path.parent.name}/{path.name}" for path in paths]
    user.drop(*files(1, 0, 1))
    assert [slot.name for slot in user.page.slots] == [path.name for path in files(1, 0, 1)]


def test_no_finger_is_preselected_for_anyone(open_window, files):
    user = open_window()
    for finger, name in ((1, "Ana"), (2, "Ben")):
        user.drop(*files(finger, 0))
        user.name_and_enter(name, finger=None)
        assert "Pick the finger" in user.page.notice.text()
        assert user.window.focusWidget() is user.page.form.hand
        user.name_and_enter(name)
        if user.dialog:
            user.answer("Done")
    assert user.context.contents.names == ["Ana", "Ben"]


def test_enter_on_a_suggested_name_enrols(open_window, ana_and_ben, files, qtbot):
    user = open_window()
    user.drop(*files(3, 0))
    form = user.page.form
    form.hand.choose(Finger.RIGHT_RING)
    form.name.setFocus()
    qtbot.keyClicks(form.name, "Ana")
    suggestions = form.name.completer().popup()
    user.until(suggestions.isVisible)
    qtbot.keyClick(suggestions, Qt.Key.Key_Return)
    user.until(lambda: Finger.RIGHT_RING in user.context.contents.fingers_of("Ana"))
    assert user.page.notice.text().startswith("Enrolled Ana")
