import os
import sys
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QWidget

from fvgui.assets import asset
from fvgui.capture.catalog import source_for
from fvgui.cli.output import UsageError
from fvgui.cli.parser import parse
from fvgui.domain.person import Finger
from fvgui.station.guide.guidance import Guidance, Prompt
from fvgui.ui.application import user_settings
from fvgui.ui.guide import words
from fvgui.ui.guide.guide import Guide
from fvgui.ui.guide.languages import LANGUAGES
from fvgui.ui.main_window import MainWindow
from fvgui.ui.shell.manual import Manual
from fvgui.ui.widgets import basics
from tests.fingers import image


@pytest.fixture(autouse=True)
def english_afterwards(qapp):
    yield
    words.set_language("en")


@pytest.fixture
def heard(monkeypatch):
    """All that is announced to a screen reader."""
    said = []

    class Listener:
        updateAccessibility = staticmethod(lambda event: said.append(event.message()))

    monkeypatch.setattr(basics, "QAccessible", Listener)
    return said


@pytest.mark.parametrize("code", sorted(set(LANGUAGES) - {"en"}))
def test_every_text_is_translated_and_compiled(code):
    source = ElementTree.parse(asset(f"resources/languages/guide_{code}.ts"))
    written = {each.findtext("source"): each.findtext("translation") for each in source.iter("message")}
    singles = [text for name, text in vars(words).items() if name.isupper() and isinstance(text, str)]
    assert set(written) == {
        *words.HEADLINES.values(),
        *words.DETAILS.values(),
        *words.FINGERS.values(),
        *singles,
    }
    words.set_language(code)
    assert {text: words.said(text) for text in written} == written


def test_each_prompt_has_a_shape_of_its_own_without_words(qtbot, monkeypatch):
    monkeypatch.setattr(Guide, "_write", lambda *_: None)
    guide, shapes = Guide(), {}
    qtbot.addWidget(guide)
    guide.resize(280, 172)
    for prompt in Prompt:
        ring = float(prompt in (Prompt.LIFT, Prompt.DONE, Prompt.RECOGNISED))
        wanted = 5 if prompt in (Prompt.PLACE, Prompt.DONE, Prompt.WRONG_FINGER) else 0
        guide.show_guidance(Guidance(prompt, ring, wanted=wanted), is_simulated=False)
        monkeypatch.setattr("time.monotonic", lambda: guide._changed_at + 0.5)
        shapes[prompt] = guide.grab().toImage()
    monkeypatch.undo()
    assert [pair for pair in combinations(Prompt, 2) if shapes[pair[0]] == shapes[pair[1]]] == []


def test_the_language_is_the_guides_alone_and_the_option_lasts_one_run(open_window, tmp_path, qtbot):
    user = open_window()
    user.window.menus.languages["de"].trigger()
    user.window.close()
    window = MainWindow(user_settings(), tmp_path / "vault", language=parse(["--language", "zh_CN"]).language)
    assert words.spoken(Guidance(Prompt.PLACE, finger=Finger.LEFT_RING)) == "请放上手指. 左手无名指"
    assert (window.header.title.text(), QCoreApplication.translate("", "Start")) == ("Enrol", "Start")
    window.close()
    window.deleteLater()
    open_window()
    assert words.spoken(Guidance(Prompt.HOLD)) == "Stillhalten"
    with pytest.raises(UsageError, match="invalid choice"):
        parse(["--language", "xx"])


def test_a_screen_reader_hears_each_hint_once(qtbot, heard):
    guide = Guide()
    qtbot.addWidget(guide)
    guide.show()
    for prompt, ring in ((Prompt.PLACE, 0), (Prompt.HOLD, 0.2), (Prompt.HOLD, 0.4), (Prompt.LIFT, 1)):
        guide.show_guidance(Guidance(prompt, ring, finger=Finger.LEFT_RING, taken=1, wanted=5), False)
    assert heard == ["Place your finger. Left ring finger", "Hold still", "Good. Lift your finger. 1 / 5"]


def test_a_screen_reader_hears_verdicts_and_banners_and_reads_no_markup(
    open_window, ana_and_ben, files, heard
):
    user = open_window()
    user.verify(*files(1, 3))
    user.window.notice.say("Saved")
    assert heard[-2:] == ["ACCEPT. Ana (left index)", "Saved"]
    hand = user.go_to("enrol").form.hand
    hand.choose(Finger.LEFT_RING)
    user.go_to("vault")
    tree = {each: QAccessible.queryAccessibleInterface(each) for each in user.window.findChildren(QWidget)}
    assert tree[hand].text(QAccessible.Text.Name) == "Finger: left ring"
    assert not [each for each in tree if "<qt>" in tree[each].text(QAccessible.Text.Description)]
    assert {tree[each].role() for each in user.window.side_bar.buttons.values()} == {QAccessible.Role.Button}


@pytest.mark.skipif(sys.platform == "win32", reason="it has no such pipes")
def test_a_piped_sensor_goes_on_after_an_image_and_another_vault(open_window, files, tmp_path):
    def send_until_seen():
        def is_seen():
            os.write(sender, b"FRAME\n" + frame.tobytes())
            return user.context.live.view.frame is not None

        user.until(lambda: user.context.live.station and is_seen())

    frame = image(1, 0)[:24, :32]
    os.mkfifo(pipe := tmp_path / "pipe")
    sender = os.open(pipe, os.O_RDWR)
    os.write(sender, b"YUV4MPEG2 W32 H24 F30:1 Cmono\n")
    user = open_window(source_for(str(pipe)))
    send_until_seen()
    user.drop(*files(1, 0))
    picker = user.window.header.picker
    picker.activated.emit(picker.findText("The pipe pipe"))
    send_until_seen()
    user.window._open_vault(tmp_path / "another")
    user.go_to("verify")
    send_until_seen()
    os.close(sender)


def test_the_demo_is_reset_from_its_bar(open_window, sensor):
    sensor.is_placed = False
    user = open_window(sensor)
    user.context.people.study.set_notes("Demo Fay", {"Hand": "left"})
    user.until(lambda: user.context.live.station)
    user.click(user.window.sources.demo_controls.reset)
    user.answer("Reset")
    user.until(lambda: user.context.live.view.frame is not None)
    assert (user.context.people.study.get("Demo Fay").person.notes, len(user.context.contents.names)) == (
        {},
        3,
    )


def test_the_manual_has_every_page_with_its_pictures_and_a_search(open_window):
    user = open_window()
    user.window.menus.manual.trigger()
    manual = user.window.findChild(Manual)
    assert manual.pages.count() == len(list(asset("docs").glob("*.md")))
    assert "uv run" not in manual.text.toPlainText()[:600]
    picture = manual.text.loadResource(0, "images/enrol.png")
    assert "images/enrol.png" in manual.text.toHtml()
    assert 300 < picture.deviceIndependentSize().width() < manual.text.width()
    manual.search.setText("PSEUDONYM")
    assert manual.pages.isRowHidden(0)
    assert manual.text.textCursor().selectedText().lower() == "pseudonym"
