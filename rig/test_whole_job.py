"""From the camera to the verdict, on synthetic fingers."""

from fvgui.capture.catalog import source_for
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Liveness
from fvgui.people.people import People
from fvgui.station.station import Station
from rig import visits

ANA = Label("Ana", Finger.LEFT_INDEX)
MODELS = {"camera": "camera:1d6b:0102:Vein camera: Vein camera", "usb": "usb:1d6b:0102"}


def test_an_owner_is_enrolled_and_accepted_and_neither_a_stranger_nor_a_still(
    plug, route, engine, scenes, tmp_path
):
    people, owner, pulse = People(tmp_path / "vault", engine), scenes["owner"], scenes["pulse"]
    with Station(people, source_for("camera:0" if route == "camera" else "usb:1d6b:0102")) as station:
        camera = plug(picture=visits.EMPTY, rates=(15,))  # Each frame is costly to emulate.
        visits.enrol(station, camera, ANA, owner[:5], pulse)
        assert list(people.register.record(ANA).summary.sensors) == [MODELS[route]]
        visits.lift(station, camera)
        verdict = visits.verify(station, camera, "Ana", owner[5], pulse)
        assert (verdict.decision, verdict.liveness) == ("accept", "pulse"), verdict.reason
        visits.lift(station, camera)
        verdict = visits.verify(station, camera, "Ana", scenes["stranger"], pulse)
        assert verdict.decision == "reject", verdict.reason
        visits.lift(station, camera)
        verdict = visits.verify(station, camera, "Ana", owner[6], None)
        assert (verdict.decision, verdict.liveness) == ("retry", Liveness.NO_PULSE), verdict.reason
