"""`enroll`, `verify`, `identify` and `watch`: fingers from image files or from a source."""

import argparse
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from fvgui.cli.options import (
    add_command,
    add_person_options,
    add_source_option,
    announce_new_vault,
    chosen_source,
    label_fields,
    open_people,
)
from fvgui.cli.output import (
    Status,
    local_time,
    print_change,
    print_json,
    print_verdict,
    report_error,
    tell,
    worst,
)
from fvgui.domain.errors import FvguiError
from fvgui.domain.image import Image
from fvgui.domain.person import Label
from fvgui.domain.verdict import Claim, Origin, Verdict

if TYPE_CHECKING:
    from fvgui.people.people import People
    from fvgui.station.station import Station


def add_commands(commands: argparse._SubParsersAction) -> None:
    enroll = add_command(commands, "enroll", run_enroll, "build a finger's template")
    add_person_options(enroll, needs_finger=True)
    choice = enroll.add_mutually_exclusive_group()
    choice.add_argument("--replace", action="store_true", help="overwrite this finger if it is enrolled")
    choice.add_argument("--add", action="store_true", help="add these images to its enrolment")
    enroll.add_argument(
        "--allow-duplicate", action="store_true", help="enrol it even if it is on file under another label"
    )

    verify = add_command(commands, "verify", run_verify, "decide whether a finger is a person's")
    add_person_options(verify, needs_finger=False)

    identify = add_command(commands, "identify", run_verify, "search the whole vault for a finger")
    identify.set_defaults(person=None, finger=None, no_improve=False)

    watch = add_command(commands, "watch", run_watch, "print a verdict for each placement, until stopped")
    watch.add_argument(
        "--person", metavar="NAME", help="check against this person (default: search everyone)"
    )
    watch.add_argument("--finger", help="and against this finger alone")

    for parser in (verify, watch):
        parser.add_argument("--no-improve", action="store_true", help="do not let the template learn")
    for parser in (enroll, verify, identify, watch):
        add_source_option(parser)
        summary = "accept nothing without a pulse, whatever the sensor's settings say"
        parser.add_argument("--require-pulse", action="store_true", help=summary)
        summary = "print each hint and fault as a JSON line too, with a stable code; needs --json"
        parser.add_argument("--hints", action="store_true", help=summary)
    for parser in (enroll, verify, identify):
        parser.add_argument("--timeout", type=float, metavar="SECONDS", help="stop waiting for the source")
        parser.add_argument("images", nargs="*", metavar="IMAGE", help="an image, or a folder of images")


def run_enroll(args: argparse.Namespace) -> int:
    from fvgui.people.policy.enrolment import (
        OTHER_VEINS,
        AlreadyEnrolled,
        DuplicateFinger,
        EnrolmentRefused,
        TryAgain,
    )
    from fvgui.station.draft import PLACEMENTS, EnrolmentDraft, read_samples

    draft = EnrolmentDraft(Label.parse(args.person, args.finger), args.replace, args.allow_duplicate)
    people = open_people(args)
    try:
        if _has_images(args):
            names = [name for given in args.images for name in _image_names(given)]
            draft.samples = tuple(sample for _, sample in read_samples(people, list(map(Path, names))))
            done = people.enrol(draft.label, draft.samples, add=True) if args.add else draft.save(people)
        elif args.add:
            raise FvguiError("--add takes images.")
        else:
            names = [f"placement {number + 1}" for number in range(PLACEMENTS)]
            with _station(args, people) as station:
                done = station.enrol(draft, args.timeout, _hint_printer(args, station))
    except AlreadyEnrolled as refusal:
        raise FvguiError(f"{refusal} Add --replace to overwrite it.") from None
    except DuplicateFinger as refusal:
        raise FvguiError(f"{refusal} Add --allow-duplicate to enrol it all the same.") from None
    except EnrolmentRefused as refusal:
        _name_left_out(names, refusal.left_out)
        report_error(args.json, refusal)
        return Status.RETRY if isinstance(refusal, TryAgain) else Status.ERROR
    finally:
        announce_new_vault(people)
    _name_left_out(names, done.left_out)
    if done.veins_differ:
        tell(OTHER_VEINS)
    fields = {
        **label_fields(done.summary.label),
        "samples": done.summary.samples,
        "veins_differ": done.veins_differ,
        "images": [names[index] for index in done.kept],
        "weights": list(map(float, done.template.weights[-len(done.kept) :])),
        "left_out": [{"image": names[index], "reason": reason} for index, reason in done.left_out.items()],
    }
    text = f"Enrolled {done.summary.label} from {len(done.kept)} of {len(names)} images."
    print_change(args.json, people.path, fields, text)
    return Status.DONE


def run_verify(args: argparse.Namespace) -> int:
    claim, people = Claim.parse(args.person, args.finger), open_people(args)
    warned: set[str] = set()
    if not _has_images(args):
        from fvgui.station.events import VerifyRequest

        with _station(args, people) as station:
            request = VerifyRequest(claim, not args.no_improve)
            return _print(args, station.verify(request, args.timeout, _hint_printer(args, station)), warned)
    statuses = []
    for name, image in _each_image(args.images):
        if isinstance(image, FvguiError):
            report_error(args.json, image, image=name)
            statuses.append(Status.ERROR)
        else:
            verdict = people.decide(
                people.extract(image), claim, Origin(detail=name), learn=not args.no_improve
            )
            statuses.append(_print(args, verdict, warned, name))
    return worst(statuses)


def run_watch(args: argparse.Namespace) -> int:
    with suppress(KeyboardInterrupt):
        from fvgui.station.events import VerifyRequest

        request = VerifyRequest(Claim.parse(args.person, args.finger), not args.no_improve)
        warned: set[str] = set()
        with _station(args, open_people(args)) as station:
            for verdict in station.verdicts(request, _hint_printer(args, station)):
                _print(args, verdict, warned)
    return Status.DONE


def _has_images(args: argparse.Namespace) -> bool:
    if args.images and (args.source is not None or args.timeout is not None):
        raise FvguiError("--source and --timeout take the place of images. Give one or the other.")
    if args.images and args.require_pulse:
        raise FvguiError("A pulse is required, and still images show none. Give --source in their place.")
    return bool(args.images)


def _station(args: argparse.Namespace, people: "People") -> "Station":
    from fvgui.station.station import Station

    if args.hints and not args.json:
        raise FvguiError("--hints needs --json.")
    if source := chosen_source(args):
        station = Station(people, source)
        if args.require_pulse:
            station.feed.require_pulse()
        return station
    wanted = "images or --source" if "images" in args else "--source"
    raise FvguiError(f"Give {wanted}. `fvgui devices` lists the sensors.")


def _hint_printer(args: argparse.Namespace, station: "Station") -> Callable[[str], None]:
    def say(words: str) -> None:
        tell(words)
        if args.hints:
            code = station.view.code if words == station.view.words else "message"
            print_json({"hint": code, "words": words})

    return say


def _print(args: argparse.Namespace, verdict: Verdict, warned: set[str], image: str | None = None) -> Status:
    tell(*(warning for warning in verdict.warnings if warning not in warned))
    warned.update(verdict.warnings)
    more = {"image": image, "person": verdict.person, "finger": verdict.finger, "improved": verdict.improved}
    more["time"] = local_time(verdict.time)
    return print_verdict(args.json, verdict, more, prefix=f"{image}: " if image else "")


def _each_image(arguments: Sequence[str]) -> Iterator[tuple[str, Image | FvguiError]]:
    """Yields each image with its name, or the error in its place, so that one bad file stops nothing."""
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
    """The image that an argument names, spelled as it was given, or the images in that folder."""
    from fvgui.capture.images import image_paths

    if not given:
        raise FvguiError("An image's path is empty.")
    return [given if path == Path(given) else str(path) for path in image_paths([Path(given)])]


def _name_left_out(names: Sequence[str], left_out: Mapping[int, str]) -> None:
    for index, reason in left_out.items():
        tell(f"Left out {names[index]}: {reason}")
