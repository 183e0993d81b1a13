from fvgui.capture.catalog import source_for
from fvgui.capture.demo import Cue
from fvgui.capture.source import SourceKind
from fvgui.engine.pipeline import Engine
from fvgui.station.demo import demo_vault_path
from fvgui.station.guide.enrolling import Step
from fvgui.station.guide.guidance import Prompt
from fvgui.station.hints import LiveHint
from tests.fingers import ANA, contents
from tests.ui.demo_sensor import ALICE, VISITOR, lift, place


def test_one_verdict_for_each_placement_and_none_after_a_lift_or_a_fault(
    open_window, sensor, tmp_path, files
):
    user = open_window(sensor)
    user.until(lambda: user.word == "ACCEPT")
    assert "Simulated" in user.visible_text()
    for _ in range(3):
        before = user.page.heatmap.picture
        user.until(lambda before=before: user.page.heatmap.picture not in (None, before))
    assert "frames/s" in user.window.status.rate.text()
    lift(user, sensor)
    assert user.page.card.verdict is user.page.card.bar.score is None
    assert ALICE.person not in user.page.card.detail.text()
    place(user, sensor, VISITOR)
    assert user.word == "REJECT"
    place(user, sensor, ALICE)
    sensor.is_unplugged = True
    user.until(lambda: "unplugged" in user.page.card.detail.text())
    assert user.word == "Sensor fault"
    assert [attempt.decision for attempt in user.context.people.logs.attempts()] == [
        "accept",
        "reject",
        "accept",
    ]
    assert not (tmp_path / "vault").exists()

    user.drop(*files(1, 0))
    assert user.context.people.path == tmp_path / "vault"
    assert "Simulated" not in user.visible_text()


def test_hands_free_enrolment_outlives_a_wrong_finger_and_a_fault(open_window, sensor):
    sensor.kind, sensor.is_placed = SourceKind.CAMERA, False
    user = open_window(sensor)
    user.go_to("enrol")
    user.name_and_enter("Ana")
    page = user.page
    for finger in (ALICE, ALICE, VISITOR):
        place(user, sensor, finger)
    assert (user.guidance.prompt, user.guidance.taken) == (Prompt.WRONG_FINGER, 2)
    assert "did not match" in page.notice.text()
    sensor.is_unplugged = True
    user.until(lambda: "unplugged" in page.form.fault.text())
    sensor.is_unplugged = False
    for done in (3, 4, 5):
        place(user, sensor, ALICE)
        assert (user.guidance.taken, user.guidance.ring) == (done, 1)
    assert page.state.step is Step.DONE
    [summary] = user.context.contents.listing.cards
    assert (summary.label.person, summary.samples, summary.sensors) == ("Ana", 5, (sensor.id,))
    assert page.form.name.selectedText() == "Ana"
    user.answer("Done")
    assert user.guidance.prompt is Prompt.DONE
    lift(user, sensor)
    sensor.is_placed = True
    user.sees(Prompt.WAIT)
    assert user.guidance.gathered.samples == ()


def test_replacing_is_asked_before_the_placements_and_again_only_for_other_veins(
    open_window, ana_and_ben, sensor
):
    sensor.kind, sensor.is_placed = SourceKind.CAMERA, False
    user = open_window(sensor)
    page = user.go_to("enrol")
    user.name_and_enter(ANA.person, ANA.finger)
    user.answer("Cancel")
    assert page.state.step is Step.PREPARING
    user.name_and_enter(ANA.person, ANA.finger)
    user.answer("Replace")
    assert ana_and_ben.register.record(ANA).summary.samples == 3
    for _ in range(5):
        place(user, sensor, ALICE)
    user.until(lambda: user.dialog)
    assert "veins differ" in user.dialog.text.text()
    assert ana_and_ben.register.record(ANA).summary.samples == 3
    user.answer("Replace")
    assert (page.state.step, ana_and_ben.register.record(ANA).summary.samples) == (Step.DONE, 5)
    user.name_and_enter(ANA.person, ANA.finger)
    user.answer("Replace")
    for _ in range(5):
        place(user, sensor, ALICE)
    assert (page.state.step, user.dialog) == (Step.DONE, None)


def test_another_page_rests_the_sensor_and_gives_a_placement_no_second_try(open_window, sensor):
    user = open_window(sensor)
    user.until(lambda: user.word == "ACCEPT")
    user.go_to("vault")
    user.until(lambda: user.window.status.rate.text() == "Paused")
    page = user.go_to("verify")
    user.until(lambda: page.card.detail.text() == LiveHint.PLACE_AGAIN.words)
    assert (user.word, len(user.context.people.logs.attempts())) == ("Ready", 1)
    place(user, sensor, ALICE)
    assert user.word == "ACCEPT"


def test_a_live_sample_is_not_extracted_a_second_time(open_window, sensor, monkeypatch):
    images, extract = [], Engine.extract
    monkeypatch.setattr(
        Engine, "extract", lambda self, image, glass: images.append(image) or extract(self, image, glass)
    )
    user = open_window(sensor)
    user.until(lambda: user.word == "ACCEPT")
    assert sum(image is user.page.card.verdict.probe.image for image in list(images)) == 1


def test_a_presentation_hides_the_vault_and_names_and_keeps_guests_in_memory(open_window, sensor):
    user = open_window(sensor)
    window = user.window
    user.until(lambda: user.word == "ACCEPT")
    window.menus.present.trigger()
    assert window.isFullScreen()
    assert not any(
        (window.side_bar.isVisible(), window.status.isVisible(), window.menus.pages["vault"].isEnabled())
    )
    assert (user.guidance.prompt, user.guidance.name) == (Prompt.RECOGNISED, ALICE.person)
    window.menus.hide_names.trigger()
    assert (user.guidance.prompt, user.guidance.name) == (Prompt.RECOGNISED, "")

    lift(user, sensor)
    user.settle()
    # Enrolling a guest erases the imprints that are nobody's, since one may be theirs.
    on_disk = {path: data for path, data in contents(demo_vault_path()).items() if "unnamed" not in path.name}
    window.menus.guest.trigger()
    show = user.page.presentation
    show.guide.hands.choose(ALICE.finger)
    user.click(show.start)
    for _ in range(5):
        place(user, sensor, ALICE)
    user.sees(Prompt.ALREADY_ENROLLED)
    assert ALICE.person not in user.visible_text()
    lift(user, sensor)
    show.guide.hands.choose(VISITOR.finger)
    user.click(show.start)
    for _ in range(5):
        place(user, sensor, VISITOR)
    assert user.guidance.prompt is Prompt.DONE
    place(user, sensor, VISITOR)
    assert user.page.state.verdict.person == "Guest 1"
    assert contents(demo_vault_path()) == on_disk

    window.menus.present.trigger()
    assert "Guest 1 (guest)" in user.context.contents.names
    window.menus.forget_guests.trigger()
    user.settle()
    assert window.side_bar.isVisible()
    assert "Guest 1 (guest)" not in user.context.contents.names


def test_a_recording_is_enrolled_from_its_start_with_what_it_holds(open_window, files):
    user = open_window(source_for(str(files(1, 0, 1)[0].parent)))
    user.until(lambda: user.context.live.view.placement)
    user.go_to("enrol")
    user.name_and_enter("Ana")
    user.until(lambda: len(user.page.state.gathered.samples) == 2)
    user.click(user.page.form.submit)
    assert [summary.samples for summary in user.context.contents.listing.cards] == [2]


def test_the_pulse_is_drawn_and_a_print_that_is_lifted_is_told_why(open_window, sensor):
    user = open_window(sensor)
    user.until(lambda: user.word == "Keep still")
    assert user.page.heatmap.picture
    user.until(lambda: user.word == "ACCEPT")
    assert (user.page.pulse.words, len(user.page.pulse.pulse.wave) >= 33) == ("♥  Pulse", True)
    lift(user, sensor)
    sensor.scene, sensor.is_placed = Cue(ALICE, is_print=True), True
    user.until(lambda: user.word == "Keep still")
    lift(user, sensor)
    user.until(lambda: user.word == "RETRY")
    card = user.page.card
    assert (card.detail.text(), card.bar.isVisible()) == ("The veins match, but there is no pulse.", False)
    assert card.meaning.text().startswith("A printed copy")
    user.until(lambda: user.word == "Ready")


def test_an_idle_presentation_invites_and_a_tour_forgets_the_finger(open_window, sensor):
    sensor.is_placed = False
    user = open_window(sensor)
    menus, page = user.window.menus, user.page
    for action in (menus.present, menus.hide_names, menus.explain):
        action.trigger()
    user.sees(Prompt.INVITE)
    place(user, sensor, ALICE)
    lift(user, sensor)
    assert page.tour.isVisible()
    page.tour.go_to(0)
    seen = []
    while page.tour.verdict:
        seen.append((page.tour.title.text(), page.tour.view.picture))
        assert page.tour.bar.isVisible() == (len(seen) == 6)
        assert ALICE.person not in user.visible_text()
        page.tour.move_on(1)
    assert [title for title, _ in seen] == ["Light", "Veins", "Alignment", "Patches", "Pulse", "ACCEPT"]
    assert len({picture for _, picture in seen} - {None}) == 4
    assert page.tour.bar.score > page.tour.bar.threshold
    assert page.tour.view.picture is page.tour.pulse.pulse is None
    user.sees(Prompt.INVITE)
