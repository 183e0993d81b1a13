"""The window, the commands and the API enrol and verify from the same videos, and must agree to the digit."""

import json
from dataclasses import replace

import fvgui
from fvgui.capture.catalog import source_for
from fvgui.cli import main
from fvgui.domain.person import Finger
from fvgui.domain.verdict import Claim
from fvgui.people.people import People
from fvgui.station.events import Decided
from tests.videos import on_paper, resting, video


def by_api(vault, enrolment, visits):
    opened = fvgui.open_vault(vault)
    with opened.open_source(enrolment) as sensor:
        sensor.enrol("Ana", "left-index")
    with opened.open_source(visits) as sensor:
        return [(each.decision, each.score, each.improved) for each in sensor.verdicts("Ana")]


def by_commands(vault, enrolment, visits, capsys):
    options = ["--person", "Ana", "--vault", str(vault), "--json", "--source"]
    assert main(["enroll", "--finger", "left-index", *options, str(enrolment)]) == 0
    assert main(["watch", *options, str(visits)]) == 0
    rows = map(json.loads, capsys.readouterr().out.splitlines()[1:])
    return [(row["decision"], row["score"], row["improved"]) for row in rows]


def by_window(vault, enrolment, visits, open_window):
    user, shown = open_window(source_for(str(enrolment)), vault=vault), []
    user.go_to("enrol")
    user.name_and_enter("Ana", Finger.LEFT_INDEX)
    user.until(lambda: user.dialog)
    user.answer("Done")
    page = user.go_to("verify")
    user.until(lambda: user.context.live.view.has_ended)
    page.claims.choose(Claim("Ana"))

    def note(event):
        if isinstance(event, Decided) and event.is_last:
            shown.append(page.card.verdict)

    user.context.live.event_arrived.connect(note)
    user.window.sources.use(source_for(str(visits)))
    user.until(lambda: user.word == "The end" and shown)
    return [(each.decision, each.score, each.improved) for each in shown]


def test_three_front_ends_give_the_same_verdicts_and_log(tmp_path, capsys, open_window):
    enrolment = video(tmp_path / "enrol.mkv", *(on_paper(1, each) for each in range(4)), resting(1, 4))
    visits = video(tmp_path / "visits.mkv", resting(1, 5), on_paper(2), resting(1, 6))
    vaults = [tmp_path / name for name in ("api", "commands", "window")]
    api = by_api(vaults[0], enrolment, visits)
    assert [decision for decision, _, _ in api] == ["accept", "reject", "accept"]
    assert by_commands(vaults[1], enrolment, visits, capsys) == api
    assert by_window(vaults[2], enrolment, visits, open_window) == api
    first, *others = (
        [replace(each, time=None) for each in People(vault).logs.attempts()] for vault in vaults
    )
    assert (len(first), others) == (3, [first, first])
