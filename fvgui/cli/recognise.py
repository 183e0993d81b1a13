"""The commands that take images to a vault: enroll, verify and identify."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from fvgui.cli.options import add_command, add_person_options, announce_new_vault, open_registry
from fvgui.cli.output import Status, print_result, report_error, tell, worst
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Finger, Label, clean_name
from fvgui.files import file_errors


def add_commands(commands: argparse._SubParsersAction) -> None:
    enroll = add_command(commands, "enroll", run_enroll, "build a finger's template from its images")
    add_person_options(enroll, needs_finger=True)
    enroll.add_argument("--replace", action="store_true", help="overwrite this finger if it is enrolled")
    enroll.add_argument(
        "--allow-duplicate", action="store_true", help="enrol it even if it is on file under another label"
    )

    verify = add_command(commands, "verify", run_verify, "decide whether each image shows a person's finger")
    add_person_options(verify, needs_finger=False)
    verify.add_argument("--no-improve", action="store_true", help="do not let the template learn")

    identify = add_command(commands, "identify", run_identify, "search the whole vault for each image")
    for parser in (enroll, verify, identify):
        parser.add_argument("images", nargs="+", metavar="IMAGE", help="an image, or a folder of images")


def run_enroll(args: argparse.Namespace) -> int:
    from fvgui.capture.images import read_image
    from fvgui.workflow.people.enrol import AlreadyEnrolled, DuplicateFinger
    from fvgui.workflow.policy.enrolment import EnrolmentRefused, TryAgain, check_sample_count

    label = Label.parse(args.person, args.finger)
    names = [name for given in args.images for name in _image_names(given)]
    check_sample_count(len(names))
    registry = open_registry(args)
    samples = [registry.extract(read_image(Path(name))) for name in names]
    try:
        done = registry.enrol(label, samples, replace=args.replace, allow_duplicate=args.allow_duplicate)
    except AlreadyEnrolled as refusal:
        raise FvguiError(f"{refusal} Add --replace to overwrite it.") from None
    except DuplicateFinger as refusal:
        raise FvguiError(f"{refusal} Add --allow-duplicate to enrol it all the same.") from None
    except EnrolmentRefused as refusal:
        _name_left_out(names, refusal.left_out)
        report_error(refusal)
        return Status.RETRY if isinstance(refusal, TryAgain) else Status.ERROR
    finally:
        announce_new_vault(registry)
    _name_left_out(names, done.left_out)
    fields = {
        "person": done.card.label.person,
        "finger": done.card.label.finger,
        "samples": done.card.samples,
        "images": [names[index] for index in done.kept],
        "weights": list(map(float, done.template.weights)),
        "left_out": [{"image": names[index], "reason": reason} for index, reason in done.left_out.items()],
    }
    print_result(
        args.json, fields, f"Enrolled {done.card.label} from {len(done.kept)} of {len(names)} images."
    )
    return Status.DONE


def run_verify(args: argparse.Namespace) -> int:
    finger = None if args.finger is None else Finger.parse(args.finger)
    return _decide_each(args, clean_name(args.person), finger, learn=not args.no_improve)


def run_identify(args: argparse.Namespace) -> int:
    return _decide_each(args, None, None, learn=False)


def _decide_each(args: argparse.Namespace, person: str | None, finger: Finger | None, *, learn: bool) -> int:
    from fvgui.cli.verdicts import print_verdict
    from fvgui.domain.verdict import Claim, Origin

    registry = open_registry(args)
    statuses: list[Status] = []
    told: set[str] = set()
    for name, image in _each_image(args.images):
        if isinstance(image, FvguiError):
            report_error(image)
            statuses.append(Status.ERROR)
            continue
        verdict = registry.decide(
            registry.extract(image), Claim(person, finger), Origin(detail=name), learn=learn
        )
        tell(*(warning for warning in verdict.warnings if warning not in told))
        told.update(verdict.warnings)
        more = {
            "image": name,
            "person": verdict.person,
            "finger": verdict.finger,
            "improved": verdict.improved,
        }
        statuses.append(print_verdict(args.json, verdict, more, prefix=f"{name}: "))
    return worst(statuses)


def _each_image(arguments: Sequence[str]) -> Iterator[tuple[str, Image | FvguiError]]:
    """One bad argument does not keep the others from being decided."""
    from fvgui.capture.images import read_image

    for given in arguments:
        try:
            names = _image_names(given)
        except FvguiError as error:
            yield given, error
            continue
        for name in names:
            try:
                yield name, read_image(name)
            except FvguiError as error:
                yield name, error


def _image_names(given: str) -> list[str]:
    from fvgui.capture.images import list_images

    if not given:
        raise FvguiError("An image's path is empty.")
    with file_errors("read", Path(given)):
        if not Path(given).is_dir():
            return [given]
    if names := [str(path) for path in list_images(Path(given))]:
        return names
    raise FvguiError(f"The folder {given} holds no images.")


def _name_left_out(names: Sequence[str], left_out: Mapping[int, str]) -> None:
    for index, reason in left_out.items():
        tell(f"Left out {names[index]}: {reason}")
