"""Images go through pyusb and the scripted device into the real window."""

import threading

import pytest

from fvgui.capture.catalog import source_for
from fvgui.capture.images import read_image
from fvgui.capture.streams import IterableFrames
from fvgui.station.placements import State
from fvgui.synthetic.frames import synthetic_image
from tests.capture.scripted_usb import ADDRESS
from tests.videos import RATE, noisy, resting


@pytest.fixture(params=["synthetic", "real"])
def fingers(request):
    """Six placements of one finger, and another finger."""
    if request.param == "synthetic":
        return [synthetic_image(1, each) for each in range(6)], synthetic_image(2)
    person = sorted((request.getfixturevalue("real_data") / "sdumla").glob("*/left"))[0]
    own, other = (sorted(person.glob(f"{finger}_*")) for finger in ("index", "middle"))
    return [read_image(path) for path in own], read_image(other[0])


def test_enrols_through_an_unplug_then_accepts_and_rejects(open_window, device, fingers):
    own, other = fingers
    app = open_window(source_for(ADDRESS))
    live = app.context.live

    def lift():
        device.picture = None
        app.until(lambda: live.view.state is State.WAITING and live.view.frame is not None)

    lift()
    app.go_to("enrol")
    app.name_and_enter("Ada")
    for count, picture in enumerate(own[:5], 1):
        device.picture = picture
        app.until(lambda count=count: app.guidance.taken == count)
        if count == 2:
            device.is_plugged = False
            app.until(lambda: live.view.fault)
            device.is_plugged = True
        lift()
    app.until(lambda: app.context.contents.fingers_of("Ada") and app.dialog)
    app.answer("Done")

    page = app.go_to("verify")
    for picture, word in ((own[5], "ACCEPT"), (other, "REJECT")):
        device.picture = picture
        app.until(lambda: page.card.verdict and page.heatmap.picture)
        assert app.word == word
        lift()
        assert page.card.verdict is None
    assert [attempt.decision for attempt in app.context.people.logs.attempts()] == ["reject", "accept"]


@pytest.mark.parametrize("moment", ["at once", "streaming", "silent", "unplugged"])
def test_closing_ends_every_thread_and_frees_the_device(open_window, device, moment):
    before = set(threading.enumerate())
    device.is_silent, device.is_plugged = moment == "silent", moment != "unplugged"
    app = open_window(source_for(ADDRESS), wait=False)
    if moment != "at once":
        app.until(lambda: device.streaming or app.context.live.view.fault)
    app.window.close()
    assert set(threading.enumerate()) <= before
    assert (device.handles, device.driver_on) == (0, {0, 1})


def test_a_stream_that_ends_says_so_and_leaves_no_accept_standing(ana_and_ben, open_window):
    frames = ((number / RATE, frame) for number, frame in enumerate(noisy(resting(1, seconds=3))))
    app = open_window(IterableFrames(frames))
    app.until(lambda: app.word == "The end" and ana_and_ben.logs.attempts())
    assert (ana_and_ben.logs.attempts()[0].decision, app.window.status.rate.text()) == ("accept", "Ended")
