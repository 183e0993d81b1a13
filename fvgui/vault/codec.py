"""Records and imprints as bytes. Every name here is part of the format."""

import json
import math
import zlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import cv2
import msgspec
import numpy as np

from fvgui.domain.image import Array, Image, digest_of
from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, FingerId, Label
from fvgui.domain.record import Change, Record, RecordSummary, Reference, StoredImage
from fvgui.domain.sample import FEATURE_ARRAYS, Features
from fvgui.domain.template import Template
from fvgui.files import to_json

SUMMARY = "card"


class _SummaryFacts(msgspec.Struct):
    """The fields of a `RecordSummary` that are stored as they are."""

    person_id: str
    samples: int
    improvements: int
    sensors: tuple[str, ...]
    enrolled_at: datetime
    changed_at: datetime
    fingerprint: str


class _EnrolmentFacts(msgspec.Struct):
    weights: tuple[float, ...]
    sample_count: int


class _ImageFacts(msgspec.Struct):
    sensor: str
    time: datetime


class _Details(msgspec.Struct):
    enrolled: list[_ImageFacts]
    learned: list[_ImageFacts]
    history: tuple[Change, ...]
    retired: tuple[str, ...]


class _ImprintFacts(msgspec.Struct):
    size: tuple[int, int]
    peers: int
    fingerprint: str


def _facts_of(value: object, kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The attributes of `value` that `kind` names."""
    return {name: getattr(value, name) for name in kind.__struct_fields__}


def _fields(facts: Mapping[str, Any], kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The facts that `kind` names, each as its own type."""
    return msgspec.structs.asdict(msgspec.convert(facts, kind))


def to_png(image: Image) -> bytes:
    """Encodes an image as a vault keeps it. PNG loses nothing at 8 or 16 bits."""
    return cv2.imencode(".png", image)[1].tobytes()


def from_png(png: bytes) -> Image:
    """Decodes a stored image, at its own bit depth."""
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED))


def digest_of_stored(image: StoredImage) -> str:
    """A capture of the same pixels has the same digest."""
    return image.digest or digest_of(from_png(image.png))


def image_digests(record: Record) -> dict[StoredImage, str]:
    """The digest of each enrolled and learned image."""
    return {each: digest_of_stored(each) for each in record.images}


def encode_record(record: Record) -> dict[str, bytes]:
    """Gives the content of each of a finger's datasets."""
    datasets = {SUMMARY: _encode_summary(record.summary)}
    if (template := record.enrolment) is not None:
        packed = pack(_facts_of(template, _EnrolmentFacts), {"shares": template.shares})
        datasets["enrolment"] = zlib.compress(packed, 1)
    details: dict[str, Any] = {"retired": record.retired, "history": record.history}
    for kind, images in (("enrolled", record.enrolled_images), ("learned", record.learned_images)):
        details[kind] = [_facts_of(image, _ImageFacts) for image in images]
        datasets |= {f"{kind}-{number}": image.png for number, image in enumerate(images, 1)}
    return datasets | {"details": to_json(details).encode()}


def decode_record(datasets: Mapping[str, bytes]) -> Record:
    summary, details = (
        decode_summary(datasets[SUMMARY]),
        msgspec.convert(json.loads(datasets["details"]), _Details),
    )
    enrolled, learned = (
        tuple(
            StoredImage(datasets[f"{kind}-{n}"], each.sensor, each.time) for n, each in enumerate(images, 1)
        )
        for kind, images in (("enrolled", details.enrolled), ("learned", details.learned))
    )
    enrolment = None
    if summary.reference is not None:
        facts, arrays = unpack(zlib.decompress(datasets["enrolment"]))
        features = summary.reference.enrolled or summary.reference.current
        enrolment = Template(features, arrays["shares"], **_fields(facts, _EnrolmentFacts))
    return Record(summary, enrolled, learned, details.retired, details.history, enrolment)


def summary_facts(summary: RecordSummary) -> dict[str, Any]:
    """All that a summary says, but for its person's name and its arrays."""
    return {"finger": summary.label.finger, **_facts_of(summary, _SummaryFacts)}


def _encode_summary(summary: RecordSummary) -> bytes:
    arrays: dict[str, Array] = {}
    if summary.reference is not None:
        arrays |= _feature_arrays("current", summary.reference.current)
        if summary.reference.enrolled is not None:
            arrays |= _feature_arrays("enrolled", summary.reference.enrolled)
    return pack(summary_facts(summary), arrays)


def decode_summary(data: bytes) -> RecordSummary:
    """The summary's label has no name yet, since only the person's record holds that."""
    facts, arrays = unpack(data)
    current = _features("current", arrays)
    reference = Reference(current, _features("enrolled", arrays)) if current else None
    return RecordSummary(
        Label("", Finger(facts["finger"])), reference=reference, **_fields(facts, _SummaryFacts)
    )


def encode_imprint(imprint: Imprint) -> bytes:
    owner = [imprint.owner.person_id, imprint.owner.finger] if imprint.owner else None
    arrays = {"detail": imprint.detail, "sketch": imprint.sketch}
    if imprint.features:
        arrays |= _feature_arrays("features", imprint.features)
    return pack({"owner": owner, **_facts_of(imprint, _ImprintFacts)}, arrays)


def decode_imprint(data: bytes) -> Imprint:
    facts, arrays = unpack(data)
    owner = facts["owner"]
    return Imprint(
        detail=arrays["detail"],
        sketch=arrays["sketch"],
        features=_features("features", arrays),
        owner=FingerId(owner[0], Finger(owner[1])) if owner else None,
        **_fields(facts, _ImprintFacts),
    )


def _feature_arrays(prefix: str, features: Features) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in features.arrays.items()}


def _features(prefix: str, arrays: Mapping[str, Array]) -> Features | None:
    try:
        found: dict[str, Any] = {name: arrays[f"{prefix}.{name}"] for name in FEATURE_ARRAYS}
        return Features(**found)
    except KeyError:
        return None


def pack(facts: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    """A line of JSON, then the arrays' bytes. It decodes ten times faster than .npz."""
    layout = [(name, array.dtype.str, array.shape) for name, array in arrays.items()]
    line = to_json({**facts, "arrays": layout}).encode()
    return b"".join([line, b"\n", *(array.tobytes() for array in arrays.values())])


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, Array]]:
    offset = data.index(b"\n") + 1
    facts, arrays = json.loads(data[:offset]), {}
    for name, dtype, shape in facts["arrays"]:
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
        offset += arrays[name].nbytes
    return facts, arrays
