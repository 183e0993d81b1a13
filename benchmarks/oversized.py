"""Gives the commands tables and backups that are past their limits, under a memory cap of 1 GB.

    python benchmarks/oversized.py

Each must be refused with status 2. It prints the seconds, the peak memory and the message. It needs Linux.
"""

import os
import resource
import struct
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
from scratch import own_keys

CAP = 1 << 30
SHEET = "xl/worksheets/sheet1.xml"


def write_workbook(path: Path, row: bytes, millions: int) -> None:
    """A list of one person, and then this row so many million times."""
    book = openpyxl.Workbook()
    book.active.append(["id", "consent"])
    book.active.append(["P1", "yes"])
    book.save(small := path.with_name("small.xlsx"))
    with zipfile.ZipFile(small) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in set(source.namelist()) - {SHEET}:
            target.writestr(name, source.read(name))
        start, end = source.read(SHEET).split(b"</sheetData>")
        with target.open(SHEET, "w") as sheet:
            sheet.write(start)
            for _ in range(millions):
                sheet.write(row * 10**6)
            sheet.write(b"</sheetData>" + end)


def write_crowded_backup(path: Path, files: int) -> None:
    """A ZIP file that is all index."""
    entry = b"PK\x01\x02" + struct.pack("<24xH16x", 1) + b"a"
    path.write_bytes(entry * files + b"PK\x05\x06" + struct.pack("<8xI6x", len(entry) * files))


def cases(folder: Path) -> dict[str, list[object]]:
    write_workbook(bomb := folder / "bomb.xlsx", b"<row/>", 150)
    write_workbook(empty := folder / "empty.xlsx", b"<row/>", 1)
    (rows := folder / "rows.csv").write_text("id,consent\nP1,yes\n" + ",\n" * 10**6)
    (people := folder / "people.csv").write_text("id\n" + "".join(f"P{n}\n" for n in range(10**6)))
    (line := folder / "line.csv").write_text("a" * 10**7)
    os.truncate(line, 4 * CAP)
    write_crowded_backup(crowded := folder / "crowded.zip", 3_000_000)
    add = ["participants", "--vault", folder / "vault", "--add"]
    merge = ["merge", "--vault", folder / "vault"]
    return {
        "An XLSX file that unpacks to 900 MB": [*add, bomb],
        "A million empty rows of XLSX": [*add, empty],
        "A million empty rows of CSV": [*add, rows],
        "A million people": [*add, people],
        "4 GB with no line break, as a list": [*add, line],
        "The same as a score file": ["evaluate", line],
        "The same as a backup": [*merge, line],
        "/dev/zero as a list": [*add, "/dev/zero"],
        "/dev/zero as a backup": [*merge, "/dev/zero"],
        "A backup of three million files": [*merge, crowded],
        "The same, restored": ["restore", "--vault", folder / "vault", crowded],
    }


def main() -> None:
    with own_keys() as folder:
        for name, words in cases(folder).items():
            start, command = time.perf_counter(), [sys.executable, "-m", "fvgui", *map(str, words)]
            run = subprocess.Popen(
                command,
                stderr=subprocess.PIPE,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
            message = run.stderr.read().strip().replace(f"{folder}/", "")
            _, status, usage = os.wait4(run.pid, 0)
            assert os.waitstatus_to_exitcode(status) == 2, message
            seconds, busy = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            print(f"{name}: {seconds:.1f} s ({busy:.1f} s of CPU), {usage.ru_maxrss >> 10} MB. {message}")


if __name__ == "__main__":
    main()
