"""Records and imprints as bytes. Every name here is part of the format."""

import json
import math
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import cv2
import msgspec
import numpy as np

from fvgui.domain.image import Array, Image, digest_of
from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, FingerId
from fvgui.domain.record import Change, Record, RecordSummary, Reference, StoredImage
from fvgui.domain.sample import FEATURE_ARRAYS, Features
from fvgui.domain.template import Template
from fvgui.files import to_json

SUMMARY = "card"
_SUMMARY_FACTS = "person_id", "samples", "improvements", "sensors", "enrolled_at", "changed_at", "fingerprint"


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
    arrays = {}
    if reference := record.summary.reference:
        arrays = _feature_arrays("current", reference.current) | _feature_arrays(
            "enrolled", reference.enrolled
        )
    datasets = {SUMMARY: pack(summary_facts(record.summary), arrays)}
    if template := record.enrolment:
        facts = {"weights": template.weights, "sample_count": template.sample_count}
        datasets["enrolment"] = zlib.compress(pack(facts, {"shares": template.shares}), 1)
    details: dict[str, Any] = {"retired": record.retired, "history": record.history}
    for kind, images in (("enrolled", record.enrolled_images), ("learned", record.learned_images)):
        details[kind] = [{"sensor": image.sensor, "time": image.time} for image in images]
        datasets |= {f"{kind}-{number}": image.png for number, image in enumerate(images, 1)}
    return datasets | {"details": to_json(details).encode()}


def decode_record(datasets: Mapping[str, bytes]) -> Record:
    summary, details, enrolment = decode_summary(datasets[SUMMARY]), json.loads(datasets["details"]), None

    def images(kind: str) -> tuple[StoredImage, ...]:
        found = [each | {"png": datasets[f"{kind}-{number}"]} for number, each in enumerate(details[kind], 1)]
        return msgspec.convert(found, tuple[StoredImage, ...])

    if summary.reference:
        facts, arrays = unpack(zlib.decompress(datasets["enrolment"]))
        features = summary.reference.enrolled or summary.reference.current
        enrolment = Template(features, arrays["shares"], tuple(facts["weights"]), facts["sample_count"])
    history = msgspec.convert(details["history"], tuple[Change, ...])
    return Record(
        summary, images("enrolled"), images("learned"), tuple(details["retired"]), history, enrolment
    )


def summary_facts(summary: RecordSummary) -> dict[str, Any]:
    """All that a summary says, but for its person's name and its arrays."""
    return {"finger": summary.label.finger, **{name: getattr(summary, name) for name in _SUMMARY_FACTS}}


def decode_summary(data: bytes) -> RecordSummary:
    """The summary's label has no name yet, since only the person's record holds that."""
    facts, arrays = unpack(data)
    facts |= {"label": {"person": "", "finger": facts["finger"]}, "reference": None}
    current = _features("current", arrays)
    reference = Reference(current, _features("enrolled", arrays)) if current else None
    return replace(msgspec.convert(facts, RecordSummary), reference=reference)


def encode_imprint(imprint: Imprint) -> bytes:
    owner = [imprint.owner.person_id, imprint.owner.finger] if imprint.owner else None
    facts = {"owner": owner, "size": imprint.size, "peers": imprint.peers, "fingerprint": imprint.fingerprint}
    arrays = {"detail": imprint.detail, "sketch": imprint.sketch}
    return pack(facts, arrays | _feature_arrays("features", imprint.features))


def decode_imprint(data: bytes) -> Imprint:
    facts, arrays = unpack(data)
    owner = facts["owner"] and FingerId(facts["owner"][0], Finger(facts["owner"][1]))
    planes = arrays["detail"], arrays["sketch"], _features("features", arrays)
    return Imprint(tuple(facts["size"]), *planes, facts["fingerprint"], owner=owner, peers=facts["peers"])


def _feature_arrays(prefix: str, features: Features | None) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in features.arrays.items()} if features else {}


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
