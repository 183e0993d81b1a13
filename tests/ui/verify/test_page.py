import pytest
from PySide6.QtCore import Qt

from fvgui.capture.images import write_image
from fvgui.domain.verdict import Claim
from tests.fingers import ANA, BLACK, file_of


def test_a_claim_is_checked_against_that_person_only(open_window, ana_and_ben, files, qtbot):
    user = open_window()
    assert user.verify(*files(2, 3)) == "ACCEPT"
    qtbot.keyClick(user.page.claims.person, Qt.Key.Key_Down)
    user.settle()
    assert user.word == "Ready"
    assert len(ana_and_ben.logs.attempts()) == 1
    user.click(user.page.stills.again)
    assert (user.word, user.page.card.detail.text()) == ("REJECT", "Does not match Ana")
    assert [attempt.claimed for attempt in ana_and_ben.logs.attempts()] == ["Ana", None]


def test_learning_is_shown_and_can_be_switched_off(open_window, ana_and_ben, files):
    user = open_window()
    user.verify(*files(1, 3))
    assert "learned from a search" in user.page.card.learning.text()
    assert not user.page.learns.isEnabled()
    user.page.claims.choose(Claim("Ana"))
    assert user.page.learns.isEnabled()
    user.verify(*files(1, 3))
    assert "learned from" in user.page.card.learning.text()
    unchecked = user.page.card.unchecked
    assert unchecked.text() == "Pulse unchecked: a still image shows none."
    assert unchecked.width() >= unchecked.fontMetrics().horizontalAdvance(unchecked.text())
    assert user.page.scale.threshold == user.page.card.verdict.threshold
    assert "1 in" in user.page.card.meaning.text()
    user.page.learns.setChecked(False)
    assert user.verify(*files(1, 4)) == "ACCEPT"
    assert user.page.card.learning.text() == ""
    assert ana_and_ben.listing().cards[0].improvements == 1


def test_no_accept_lingers_over_a_bad_image(open_window, ana_and_ben, files, tmp_path):
    write_image(tmp_path / "black.png", BLACK)
    (tmp_path / "notes.png").write_text("not an image")
    user = open_window()
    assert user.verify(*files(1, 3), tmp_path / "notes.png", tmp_path / "black.png") == "ACCEPT"
    user.click(user.page.stills.next)
    assert user.word == "No decision"
    assert "notes.png" in user.visible_text()
    assert "not an image" in user.visible_text()
    assert user.page.overlay.picture is user.page.heatmap.picture is user.page.card.bar.score is None
    user.click(user.page.stills.next)
    assert user.word == "RETRY"
    assert not user.page.stills.next.isEnabled()


def test_an_empty_vault_says_what_to_do(open_window, files, tmp_path):
    user = open_window()
    assert user.verify(*files(1, 0)) == "Nobody yet"
    assert not (tmp_path / "vault").exists()


def test_a_deleted_finger_leaves_the_page(open_window, ana_and_ben, files):
    user = open_window()
    user.verify(*files(1, 3))
    user.click(user.go_to("vault").details.delete)
    user.answer("Delete")
    page = user.go_to("verify")
    assert (user.word, page.overlay.picture, page.inspect.isEnabled()) == ("Ready", None, False)


def test_one_click_opens_the_attempt_in_analyse(open_window, ana_and_ben, files):
    user = open_window()
    user.verify(*files(1, 3))
    with user.qtbot.waitSignal(user.context.inspect_requested) as asked:
        user.click(user.page.inspect)
    user.until(lambda: user.page is user.window.pages.built.get("analyse"))
    assert asked.args[0].person == "Ana"


@pytest.mark.parametrize("mishap", ["renamed", "damaged"])
def test_a_claim_never_turns_into_anyone(open_window, ana_and_ben, files, mishap):
    user = open_window()
    user.verify(*files(1, 3))
    user.page.claims.choose(Claim("Ana"))
    if mishap == "renamed":
        ana_and_ben.register.rename("Ana", "Eva")
    else:
        file_of(ana_and_ben, ANA).write_bytes(b"damaged")
    user.context.refresh()
    user.settle()
    assert user.page.claims.person.currentText() == "Ana (missing)"
    assert user.verify(*files(2, 3)) == "No decision"
    assert "Ana" in user.page.notice.text()


def test_an_attempt_goes_when_another_program_erases_its_finger(open_window, ana_and_ben, files):
    user = open_window()
    user.verify(*files(1, 3))
    assert user.context.recent()
    ana_and_ben.delete(Claim("Ana"))
    user.until(lambda: not user.page.inspect.isEnabled())
    assert (user.context.recent(), user.page.overlay.picture) == ([], None)
