from dataclasses import replace

import pytest

from fvgui.domain.decision import Decision
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim, Origin
from fvgui.engine.matching import matcher
from fvgui.vault.errors import NotEnrolled
from fvgui.workflow.people import search
from fvgui.workflow.people.registry import Registry
from tests.fingers import ANA, BEN, BLACK, contents, enrol, image, present


def test_verify_gives_all_that_a_page_draws_and_logs_it(registry, engine):
    probe = registry.extract(image(1, 3))
    verdict = registry.decide(probe, Claim("ANA"), Origin("camera:0"), learn=False)
    assert (verdict.decision, verdict.label, verdict.probe) == (Decision.ACCEPT, ANA, probe)
    assert verdict.score == pytest.approx(engine.match(verdict.reference, probe.features).score)
    assert verdict.score == pytest.approx(verdict.match.score)
    [attempt] = registry.attempts()
    assert (attempt.claimed, attempt.score, attempt.source) == ("Ana", verdict.score, "camera:0")


def test_another_enrolled_finger_is_rejected_and_no_finger_is_a_retry(registry):
    assert present(registry, "Ana", 2).decision is Decision.REJECT
    retry = registry.decide(registry.extract(BLACK), Claim("Ana"))
    assert (retry.decision, retry.score) == (Decision.RETRY, None)
    assert [attempt.decision for attempt in registry.attempts()] == ["retry", "reject"]


def test_a_claim_of_nobody_is_an_error_and_not_a_reject(registry):
    with pytest.raises(NotEnrolled, match="Cy"):
        present(registry, "Cy", 1)
    with pytest.raises(NotEnrolled, match="left ring"):
        registry.decide(registry.extract(image(1, 3)), Claim("Ana", Finger.LEFT_RING))


def test_more_fingers_searched_means_a_higher_threshold(registry, engine):
    enrol(registry, Label("Ana", Finger.LEFT_RING), 3)
    one = registry.decide(registry.extract(image(3, 3)), Claim("Ana", ANA.finger))
    two, three = present(registry, "Ana", 3), present(registry, None, 3)
    assert engine.calibration.threshold == one.threshold < two.threshold < three.threshold
    assert not one.accepted
    assert two.finger is three.finger is Finger.LEFT_RING


def test_a_search_for_a_stranger_names_nobody(registry):
    verdict = present(registry, None, 9)
    assert (verdict.decision, verdict.person, verdict.finger) == (Decision.REJECT, None, None)
    assert registry.attempts()[0].person is None


@pytest.mark.parametrize("max_recent", [0, 1, 256])
def test_a_search_follows_what_another_program_changes(registry, engine, monkeypatch, max_recent):
    monkeypatch.setattr(search, "MAX_RECENT", max_recent)
    other, cy = Registry(registry.path, engine), Label("Cy", Finger.LEFT_RING)
    assert present(registry, None, 2, learn=False).label == BEN
    enrol(other, cy, 3)
    assert present(registry, None, 3, learn=False).label == cy
    other.delete("Ben")
    assert present(registry, None, 2).label is None


def test_a_preview_leaves_no_trace(registry):
    before, probe = contents(registry.path), registry.extract(image(1, 3))
    assert registry.preview(probe).match.score > registry.preview(probe, Claim("Ben")).match.score
    assert registry.preview(probe, Claim("Cy")) is None
    assert (contents(registry.path), registry.recent()) == (before, [])


def test_the_last_twenty_verdicts_stay_in_memory(registry):
    retry = registry.extract(BLACK)
    for _ in range(21):
        registry.decide(retry)
    newest = present(registry, "Ana", 1)
    assert len(registry.recent()) == 20
    assert registry.recent()[0] is newest


def test_a_search_of_an_emptied_vault_finds_nobody(registry):
    registry.delete("Ana")
    registry.delete("Ben")
    verdict = present(registry, None, 1)
    assert (verdict.decision, verdict.person, verdict.finger) == (Decision.REJECT, None, None)
    assert registry.preview(verdict.probe) is None


def test_only_a_sample_from_another_engine_is_extracted_again(registry, engine):
    probe = engine.extract(image(1, 3))
    assert registry.preview(probe).probe is probe
    assert registry.preview(replace(probe, fingerprint="another")).probe.fingerprint == engine.fingerprint


@pytest.mark.parametrize("person", ["Ana", None])
def test_a_verdict_registers_each_finger_once(registry, monkeypatch, person):
    pairs, register = [], matcher.register
    monkeypatch.setattr(
        matcher, "register", lambda found, *rest: pairs.extend(found) or register(found, *rest)
    )
    verdict = present(registry, person, 1, learn=False)
    assert (verdict.accepted, verdict.match.score, len(pairs)) == (True, verdict.score, verdict.searched)
