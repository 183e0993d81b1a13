"""The demo's own vault, so that simulated fingers never mix with real people's."""

from pathlib import Path

from fvgui.capture.demo import FINGERS, DemoSensor, enrolment_frames
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Label
from fvgui.domain.verdict import Origin
from fvgui.engine.pipeline import Engine
from fvgui.workflow.people.registry import MissingKey, Registry, default_vault_path

_SAMPLES = 3


def demo_vault_path() -> Path:
    return default_vault_path().with_name("demo-vault")


def open_demo_vault(engine: Engine | None = None) -> Registry:
    """Enrols the demo's people if the vault is empty, as it is at first."""
    registry = Registry(demo_vault_path(), engine)
    try:
        is_empty = not registry.listing().cards
    except MissingKey:
        raise FvguiError(
            f"The key of the demo's vault is gone. It holds only simulated fingers, so delete "
            f"{registry.path} and start the demo again."
        ) from None
    if is_empty:
        for finger in FINGERS:
            if finger.is_enrolled:
                samples = [registry.extract(frame) for frame in enrolment_frames(finger, _SAMPLES)]
                registry.enrol(
                    Label(finger.person, finger.finger), samples, Origin(DemoSensor.id, DemoSensor.name)
                )
        registry.take_new_recovery_code()  # Nothing in this vault is worth keeping a code for.
    return registry
