"""Writes what a vault keeps in open formats, unencrypted."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fvgui.domain.record import Record
from fvgui.domain.verdict import Attempt
from fvgui.files import to_json, write_csv
from fvgui.vault.codec import summary_facts, to_png

LOG_COLUMNS = ("time", "claimed", "person", "finger", "score", "threshold", "decision", "source", "liveness")


def export_attempts(attempts: Sequence[Attempt], path: Path) -> None:
    """Writes attempts to a CSV file, in the order given."""
    rows = ([each.time.isoformat(), *(getattr(each, name) for name in LOG_COLUMNS[1:])] for each in attempts)
    # Without the byte-order mark, Excel garbles names outside ASCII.
    write_csv(path, LOG_COLUMNS, rows, encoding="utf-8-sig", private=True)


def export_record(record: Record, folder: Path) -> None:
    """Writes one enrolled finger to a new folder: its images, its templates and `record.json`."""
    folder.mkdir(mode=0o700)
    (folder / "template").mkdir()
    images = []
    for kind, stored in (("enrolled", record.enrolled_images), ("learned", record.learned_images)):
        for number, image in enumerate(stored, 1):
            name = f"{kind}-{number}.png"
            (folder / name).write_bytes(image.png)
            images.append({"file": name, "sensor": image.sensor, "time": image.time.isoformat()})
    if record.summary.reference and record.enrolment:
        current = record.summary.reference.current
        enrolled = {"shares": record.enrolment.shares, **record.enrolment.features.arrays}
        for name, arrays in (("current", current.arrays), ("enrolled", enrolled)):
            np.savez(folder / "template" / f"{name}.npz", allow_pickle=False, **arrays)
        (folder / "template" / "veins.png").write_bytes(to_png(current.veins))
    facts = {"person": record.summary.label.person, **summary_facts(record.summary)}
    del facts["person_id"]  # It is the key to their pseudonyms.
    facts |= {"images": images, "history": record.history}
    text = to_json(facts, indent=2, ensure_ascii=False)
    (folder / "record.json").write_text(text, "utf-8", "backslashreplace")
