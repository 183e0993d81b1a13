"""Reads a study's captures as a data set, with no export."""

from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.survey import FingerImages, ImageFile, Survey
from fvgui.domain.person import Finger, Person
from fvgui.domain.study import Capture, Participation
from fvgui.people import gate
from fvgui.people.people import People


def survey_study(people: People) -> Survey:
    """Surveys the captures of everyone who passes the gate.

    The others are left out, since results show images and can be saved.
    """
    everyone = people.study.everyone()
    barred = {each.person.id for each in everyone if gate.objection_to(each.person)}
    barred |= people.study.losses().people
    allowed = [each.without_fingers_of(barred) for each in everyone if each.person.id not in barred]
    fingers = (_finger_images(people, each, finger) for each in allowed for finger in Finger)
    found = tuple(each for each in fingers if each.entries)
    if len(found) < 2:
        raise DataSetError("The study has captures of fewer than two fingers. Error rates need two or more.")
    return Survey(people.path, "the vault's captures", found, {})


def image_file(people: People, owner: Person, capture: Capture, name: str) -> ImageFile:
    """A capture as an image of a data set."""
    file, owners = people.captures.file(capture), {owner.id}
    if capture.resembles and people.study.is_on_file(capture.resembles.person_id):
        owners.add(capture.resembles.person_id)
    return ImageFile(
        file.path, name, str(capture.visit), capture.sensor, capture.time, file, owners=frozenset(owners)
    )


def _finger_images(people: People, owner: Participation, finger: Finger) -> FingerImages:
    person, entries = owner.person.name, []
    own = (capture for capture in owner.captures if capture.finger is finger)
    for number, capture in enumerate(sorted(own, key=lambda each: each.visit), 1):
        entries.append(
            image_file(people, owner.person, capture, f"{person}/{finger}/visit-{capture.visit}/{number}")
        )
    return FingerImages(f"{person}/{finger}", person, tuple(entries), person, finger)
