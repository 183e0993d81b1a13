import errno
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from fvgui.domain.person import Finger, FingerId, Label
from fvgui.domain.verdict import Attempt, Claim, Decision, Origin
from fvgui.engine.matching import matcher
from fvgui.engine.networks import os
from fvgui.people.lockout import seconds_to_wait
from fvgui.people.people import People
from fvgui.vault.disk_store import DiskStore
from fvgui.vault.edit import Edit
from fvgui.vault.errors import NotEnrolled
from tests.fingers import ANA, BEN, BLACK, contents, enrol, file_of, image, present


def test_verify_gives_all_that_a_page_draws_and_logs_it(people, engine):
    probe = people.extract(image(1, 3))
    verdict = people.decide(probe, Claim("ANA"), Origin("camera:0"), learn=False)
    assert (verdict.decision, verdict.label, verdict.probe) == (Decision.ACCEPT, ANA, probe)
    assert verdict.score == pytest.approx(engine.match(verdict.reference, probe.features).score)
    assert verdict.score == pytest.approx(verdict.match.score)
    [attempt] = people.logs.attempts()
    assert (attempt.claimed, attempt.score, attempt.source) == ("Ana", verdict.score, "camera:0")


def test_another_enrolled_finger_is_rejected_and_no_finger_is_a_retry(people):
    assert present(people, "Ana", 2).decision is Decision.REJECT
    retry = people.decide(people.extract(BLACK), Claim("Ana"))
    assert (retry.decision, retry.score) == (Decision.RETRY, None)
    assert [attempt.decision for attempt in people.logs.attempts()] == ["retry", "reject"]


def test_a_claim_of_nobody_is_an_error_and_not_a_reject(people):
    with pytest.raises(NotEnrolled, match="Cy"):
        present(people, "Cy", 1)
    with pytest.raises(NotEnrolled, match="left ring"):
        people.decide(people.extract(image(1, 3)), Claim("Ana", Finger.LEFT_RING))


def test_more_fingers_searched_means_a_higher_threshold(people, engine):
    enrol(people, Label("Ana", Finger.LEFT_RING), 3)
    one = people.decide(people.extract(image(3, 3)), Claim("Ana", ANA.finger))
    two, three = present(people, "Ana", 3), present(people, None, 3)
    assert engine.calibration.threshold == one.threshold < two.threshold < three.threshold
    assert not one.accepted
    assert two.finger is three.finger is Finger.LEFT_RING


def test_a_search_for_a_stranger_names_nobody(people):
    verdict = present(people, None, 9)
    assert (verdict.decision, verdict.person, verdict.finger) == (Decision.REJECT, None, None)
    assert people.logs.attempts()[0].person is None


def test_a_search_follows_what_another_program_changes(people, engine):
    other, cy = People(people.path, engine), Label("Cy", Finger.LEFT_RING)
    assert present(people, None, 2, learn=False).label == BEN
    enrol(other, cy, 3)
    assert present(people, None, 3, learn=False).label == cy
    other.delete(Claim("Ben"))
    assert present(people, None, 2).label is None


def test_a_preview_leaves_no_trace(people):
    before, probe = contents(people.path), people.extract(image(1, 3))
    assert (
        people.recognition.preview(probe).match.score
        > people.recognition.preview(probe, Claim("Ben")).match.score
    )
    assert people.recognition.preview(probe, Claim("Cy")) is None
    assert (contents(people.path), people.logs.recent()) == (before, [])


def test_the_last_twenty_verdicts_stay_in_memory(people):
    retry = people.extract(BLACK)
    for _ in range(21):
        people.decide(retry)
    newest = present(people, "Ana", 1)
    assert len(people.logs.recent()) == 20
    assert people.logs.recent()[0] is newest


def test_a_search_of_an_emptied_vault_finds_nobody(people):
    people.delete(Claim("Ana"))
    people.delete(Claim("Ben"))
    verdict = present(people, None, 1)
    assert (verdict.decision, verdict.person, verdict.finger) == (Decision.REJECT, None, None)
    assert people.recognition.preview(verdict.probe) is None


def test_only_a_sample_from_another_engine_is_extracted_again(people, engine):
    probe = engine.extract(image(1, 3))
    assert people.recognition.preview(probe).probe is probe
    assert (
        people.recognition.preview(replace(probe, fingerprint="another")).probe.fingerprint
        == engine.fingerprints.features
    )


@pytest.mark.parametrize("person", ["Ana", None])
def test_a_verdict_registers_each_finger_once(people, monkeypatch, person):
    pairs, register = [], matcher.register
    monkeypatch.setattr(
        matcher, "register", lambda found, *rest: pairs.extend(found) or register(found, *rest)
    )
    verdict = present(people, person, 1, learn=False)
    assert (verdict.accepted, verdict.match.score, len(pairs)) == (True, verdict.score, len(verdict.searched))


def test_a_search_teaches_nothing(people):
    verdict = present(people, None, 1)
    assert (verdict.accepted, verdict.improved, people.register.record(ANA).summary.improvements) == (
        True,
        False,
        0,
    )


def test_a_finger_that_is_erased_while_it_is_judged_gets_no_verdict(people, engine):
    verdict = people.recognition.judge(people.extract(image(1, 3)), Claim("Ana"), Origin())
    People(people.path, engine).delete(Claim("Ana"))
    with pytest.raises(NotEnrolled):
        people.logs.conclude(verdict)
    assert people.logs.attempts() == []


def test_a_passing_read_error_is_no_damage(people, engine, monkeypatch):
    reopened, path, real_open = People(people.path, engine), file_of(people, ANA), Path.open

    def flaky(self, *args, **choices):
        if self == path:
            raise OSError(errno.EIO, "Input/output error")
        return real_open(self, *args, **choices)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", flaky)
        assert [summary.label for summary in reopened.listing().cards] == [BEN]
    assert present(reopened, None, 1).label == ANA


def test_touching_the_manifest_during_a_write_does_not_lock_the_writer_out(people):
    store = DiskStore(people.path)
    with store.writing():
        os.utime(people.path / "vault.h5", (0, 0))
        store.commit(Edit(erased_fingers={FingerId(store.person("Ana").id, ANA.finger)}))
    assert people.listing().labels == [BEN]


def test_repeated_live_rejects_make_even_the_owner_wait_in_every_process(people, engine):
    live = Origin("camera:0", is_live=True)
    assert {present(people, "Ana", 9, origin=live).decision for _ in range(5)} == {"reject"}
    other = People(people.path, engine)
    waiting = present(other, "ANA", 1, origin=live)
    assert (waiting.decision, waiting.score, waiting.match) == ("retry", None, None)
    assert re.search(r"Wait \d+ s", waiting.reason)
    assert present(other, "Ben", 2, origin=live).accepted
    assert present(other, "Ana", 1).accepted


@pytest.mark.parametrize(
    ("log", "wait"),
    [
        ("rrrr", 0),
        ("rrrrr", 29),
        ("..rrrrr", 27),
        ("rrrrrrr", 119),
        ("r" * 30, 899),
        ("rrrarrrrr", 0),
        ("rrr|rrrrr", 0),
    ],
)
def test_the_wait_doubles_and_an_accept_or_a_quiet_hour_ends_it(log, wait):
    """A letter a second, newest first: reject, accept, retry, and | for two hours."""
    time = now = datetime(2026, 1, 2, tzinfo=UTC)
    attempts = []
    for letter in log:
        time -= timedelta(seconds=7200 if letter == "|" else 1)
        decision = {"r": Decision.REJECT, "a": Decision.ACCEPT}.get(letter, Decision.RETRY)
        attempts.append(Attempt(time, "Ana", "Ana", None, None, 0.3, decision, "camera:0", live=True))
    assert seconds_to_wait(attempts, "ana", now) == wait
