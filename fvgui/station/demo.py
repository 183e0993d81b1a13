"""The demo's own vault, so that simulated fingers never mix with real people's."""

import shutil
from contextlib import suppress
from pathlib import Path

from fvgui.capture.demo import FINGERS, DemoSensor, enrolment_frames
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, Label
from fvgui.domain.sample import Sample
from fvgui.domain.study import Plan
from fvgui.domain.verdict import Origin
from fvgui.engine.pipeline import Engine
from fvgui.files import file_errors
from fvgui.people.captures import NewCapture
from fvgui.people.participant_file import ListedPerson
from fvgui.people.people import People, default_vault_path
from fvgui.vault.errors import MissingKey
from fvgui.vault.key_store import release_key
from fvgui.vault.manifest import read_manifest

_PLAN = Plan((Finger.LEFT_INDEX, Finger.RIGHT_INDEX), visits=2, placements=3)
_PARTICIPANTS = {"Demo Alice": True, "Demo Bob": True, "Demo Fay": True, "Demo Gus": None}
"""Whether each has given consent."""


def demo_vault_path() -> Path:
    return default_vault_path().with_name("demo-vault")


def open_demo_vault(engine: Engine | None = None) -> People:
    """Fills the vault with the demo's people and their study if it is empty, as it is at first."""
    people = People(demo_vault_path(), engine)
    try:
        is_empty = not (people.listing().cards or people.register.names())
    except MissingKey:
        raise FvguiError(
            f"The key of the demo's vault is gone. It holds only simulated fingers, so press Reset, or "
            f"delete {people.path} and start the demo again."
        ) from None
    if is_empty:
        _fill(people)
        people.access.acknowledge_code()  # Nothing in this vault is worth keeping a code for.
    return people


def reset_demo_vault(engine: Engine | None = None) -> People:
    """Erases the demo's vault, and makes it anew."""
    path = demo_vault_path()
    with suppress(FvguiError):  # A vault that is damaged must still go.
        release_key(read_manifest(path).key_id, path)
    with file_errors("remove", path):
        if path.exists():
            shutil.rmtree(path)
    return open_demo_vault(engine)


def _fill(people: People) -> None:
    """Alice and Bob have had their first visit, Fay is due for hers, and Gus has not been asked yet."""
    people.study.set_plan(_PLAN)
    people.study.add([ListedPerson(name, consents) for name, consents in _PARTICIPANTS.items()])
    origin = Origin(DemoSensor.id, DemoSensor.name)
    for finger in (each for each in FINGERS if each.is_enrolled):
        samples = [people.extract(frame) for frame in enrolment_frames(finger, _PLAN.placements)]
        people.enrol(Label(finger.person, finger.finger), samples, origin)
        if finger.person in _PARTICIPANTS:
            person = people.study.get(finger.person).person
            for sample in (each for each in samples if isinstance(each, Sample)):
                people.captures.keep(
                    person.id, NewCapture.of(sample.image, sample, finger.finger, 1, origin.sensor)
                )
    people.study.excuse("Demo Bob", Finger.LEFT_INDEX, 1)
