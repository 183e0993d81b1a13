import shutil
import time
from datetime import date

import pytest

from fvgui.capture.demo import FINGERS, Cue, DemoSensor, enrolment_frames
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim, Decision
from fvgui.people.people import People
from fvgui.station.demo import open_demo_vault, reset_demo_vault
from fvgui.station.hints import LiveHint
from fvgui.station.placements import Placement


def test_the_demo_vault_knows_its_people_and_not_its_visitors(run, engine):
    open_demo_vault(engine)
    people = open_demo_vault(engine)
    assert (len(people.listing().cards), People().access.exists) == (4, False)
    sensor = DemoSensor(seed=0)
    sensor.repeats = False
    live = run(sensor)
    scenes = (Cue(FINGERS[0]), Cue(FINGERS[4]), Cue(FINGERS[2], is_aged=True))
    for count, scene in enumerate(scenes, 1):
        sensor.scene = scene
        live.until(lambda _, count=count: live.kinds.count(Placement) == count)
    first, visitor, aged = (people.decide(each.sample) for each in live.events if isinstance(each, Placement))
    assert (first.decision, first.person) == (Decision.ACCEPT, "Demo Alice")
    assert visitor.decision is Decision.REJECT
    assert (aged.decision, aged.person) == (Decision.ACCEPT, "Demo Bob")


def test_the_demo_has_a_study_and_a_reset_brings_its_start_back(engine, isolated_user):
    people = open_demo_vault(engine)
    plan = people.study.plan()
    due = {each.person.name: each.next_visit(plan, date.today()) for each in people.study.roster()}
    assert due == {"Demo Alice": 2, "Demo Bob": 2, "Demo Fay": 1, "Demo Gus": 1}
    assert people.captures.review.items() == []
    dave = [people.extract(frame) for frame in enrolment_frames(FINGERS[4], 2)]
    people.enrol(Label("Demo Dave", FINGERS[4].finger), dave[:1])
    people.delete(Claim("Demo Alice"))
    people = reset_demo_vault(engine)
    assert (people.decide(dave[1]).decision, len(people.study.roster())) == (Decision.REJECT, 4)
    assert len(list(isolated_user.rglob("*.key"))) == 1


def test_a_demo_vault_without_its_key_says_how_to_start_anew(engine, isolated_user):
    open_demo_vault(engine)
    shutil.rmtree(isolated_user / "config" / "fvgui" / "keys")
    with pytest.raises(FvguiError, match=r"delete .*demo-vault"):
        open_demo_vault(engine)


def test_a_crooked_finger_needs_no_hint(run, engine):
    sensor = DemoSensor(seed=0)
    sensor.scene = Cue(is_crooked=True)
    live = run(sensor)
    live.until(lambda view: view.placement)
    sample = live.events[0].sample
    assert (sample.quality.hint, open_demo_vault(engine).decide(sample).person) == (None, "Demo Alice")


def test_an_overexposed_finger_gets_its_hint_and_a_good_one_follows(run):
    sensor = DemoSensor(seed=0)
    sensor.scene, sensor.repeats = Cue(is_overexposed=True), False
    live = run(sensor)
    live.until(lambda view: view.hint is LiveHint.TOO_BRIGHT and time.monotonic() > sensor.settled_at + 0.6)
    sensor.scene = Cue()
    live.until(lambda view: view.placement and view.sample and view.sample.quality.hint is None)
