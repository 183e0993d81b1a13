"""The demo's own vault, so that simulated fingers never mix with real people's."""

from pathlib import Path

from fvgui.capture.demo import FINGERS, DemoSensor, enrolment_frames
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.domain.verdict import Origin
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People, default_vault_path
from fvgui.vault.errors import MissingKey

_SAMPLES = 3


def demo_vault_path() -> Path:
    return default_vault_path().with_name("demo-vault")


def open_demo_vault(engine: Engine | None = None) -> People:
    """Enrols the demo's people if the vault is empty, as it is at first."""
    people = People(demo_vault_path(), engine)
    try:
        is_empty = not people.listing().cards
    except MissingKey:
        raise FvguiError(
            f"The key of the demo's vault is gone. It holds only simulated fingers, so delete "
            f"{people.path} and start the demo again."
        ) from None
    if is_empty:
        for finger in FINGERS:
            if finger.is_enrolled:
                samples = [people.extract(frame) for frame in enrolment_frames(finger, _SAMPLES)]
                people.enrol(
                    Label(finger.person, finger.finger), samples, Origin(DemoSensor.id, DemoSensor.name)
                )
        people.access.acknowledge_code()  # Nothing in this vault is worth keeping a code for.
    return people
