"""Folders of labelled synthetic fingers."""

from fvgui.capture.images import write_image
from tests.fingers import image


def collection(folder, people=2, visits=(3, 2), fingers=("left-index", "right-ring")):
    """The capture panel's layout. `visits` gives the images of each."""
    for person in range(people):
        for number, finger in enumerate(fingers):
            placement = 0
            for visit, count in enumerate(visits, 1):
                home = folder / f"p{person}" / finger / f"visit-{visit}"
                home.mkdir(parents=True)
                for index in range(1, count + 1):
                    write_image(home / f"{index}.pgm", image(1 + person * len(fingers) + number, placement))
                    placement += 1
    return folder


def named(folder, *names):
    """Empty files, which is all that a survey looks at."""
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder
