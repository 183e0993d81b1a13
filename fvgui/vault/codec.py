"""Records, imprints and log entries as bytes. Every name here is part of the format."""

import json
import math
import zlib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import msgspec
import numpy as np

from fvgui.domain.image import Array
from fvgui.domain.imprint import Imprint
from fvgui.domain.person import Finger, FingerId, Label
from fvgui.domain.record import Card, Change, Record, Reference, StoredImage
from fvgui.domain.sample import FEATURE_ARRAYS, Features
from fvgui.domain.template import Template
from fvgui.files import to_json

CARD = "card"
_time = datetime.fromisoformat


def encode_record(record: Record) -> dict[str, bytes]:
    datasets = {CARD: _encode_card(record.card)}
    if (template := record.enrolment) is not None:
        facts = {"weights": list(map(float, template.weights)), "sample_count": template.sample_count}
        arrays = {"shares": template.shares}
        datasets["enrolment"] = zlib.compress(pack(facts, arrays), 1)
    details: dict[str, Any] = {"retired": record.retired, "history": record.history}
    for kind, images in (("enrolled", record.enrolled_images), ("learned", record.learned_images)):
        details[kind] = [{"sensor": image.sensor, "time": image.time.isoformat()} for image in images]
        datasets |= {f"{kind}-{number}": image.png for number, image in enumerate(images, 1)}
    return datasets | {"details": to_json(details).encode()}


def decode_record(datasets: Mapping[str, bytes]) -> Record:
    card, details = decode_card(datasets[CARD]), json.loads(datasets["details"])

    def images(kind: str) -> tuple[StoredImage, ...]:
        return tuple(
            StoredImage(datasets[f"{kind}-{number}"], image["sensor"], _time(image["time"]))
            for number, image in enumerate(details[kind], 1)
        )

    enrolment = None
    if card.reference is not None:
        facts, arrays = unpack(zlib.decompress(datasets["enrolment"]))
        features = card.reference.enrolled or card.reference.current
        enrolment = Template(features, arrays["shares"], tuple(facts["weights"]), facts["sample_count"])
    history = tuple(msgspec.convert(change, Change) for change in details["history"])
    retired = tuple(details["retired"])
    return Record(card, images("enrolled"), images("learned"), retired, history, enrolment)


def card_facts(card: Card) -> dict[str, Any]:
    """All that a card says, but for whose it is and for its arrays."""
    return {
        "finger": card.label.finger,
        "samples": card.samples,
        "improvements": card.improvements,
        "sensors": card.sensors,
        "enrolled_at": card.enrolled_at.isoformat(),
        "changed_at": card.changed_at.isoformat(),
        "fingerprint": card.fingerprint,
    }


def _encode_card(card: Card) -> bytes:
    arrays: dict[str, Array] = {}
    if card.reference is not None:
        arrays |= _feature_arrays("current", card.reference.current)
        if card.reference.enrolled is not None:
            arrays |= _feature_arrays("enrolled", card.reference.enrolled)
    return pack({"person_id": card.person_id, **card_facts(card)}, arrays)


def decode_card(data: bytes) -> Card:
    """The card's label has no name yet, since only the person's record holds that."""
    facts, arrays = unpack(data)
    current = _features("current", arrays)
    return Card(
        Label("", Finger(facts["finger"])),
        facts["person_id"],
        facts["samples"],
        facts["improvements"],
        tuple(facts["sensors"]),
        _time(facts["enrolled_at"]),
        _time(facts["changed_at"]),
        facts["fingerprint"],
        Reference(current, _features("enrolled", arrays)) if current else None,
    )


def encode_imprint(imprint: Imprint) -> bytes:
    owner = imprint.owner and [imprint.owner.person_id, imprint.owner.finger]
    facts = {"size": imprint.size, "owner": owner, "peers": imprint.peers, "fingerprint": imprint.fingerprint}
    arrays = {"detail": imprint.detail, "sketch": imprint.sketch}
    return pack(facts, arrays | (_feature_arrays("features", imprint.features) if imprint.features else {}))


def decode_imprint(data: bytes) -> Imprint:
    facts, arrays = unpack(data)
    (short, long), owner = facts["size"], facts["owner"]
    return Imprint(
        (short, long),
        arrays["detail"],
        arrays["sketch"],
        _features("features", arrays),
        facts["fingerprint"],
        owner and FingerId(owner[0], Finger(owner[1])),
        facts["peers"],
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
    line = json.dumps({**facts, "arrays": layout}).encode()
    return b"".join([line, b"\n", *(array.tobytes() for array in arrays.values())])


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, Array]]:
    offset = data.index(b"\n") + 1
    facts, arrays = json.loads(data[:offset]), {}
    for name, dtype, shape in facts["arrays"]:
        arrays[name] = np.frombuffer(data, dtype, math.prod(shape), offset).reshape(shape).copy()
        offset += arrays[name].nbytes
    return facts, arrays
