"""Whatever holds a person's image or name leaves through `Copies`, and a withdrawal then accounts for it."""

import ast
import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import fvgui
from fvgui.datasets.exporting import ExportChoice, export_set
from fvgui.domain.person import Label
from fvgui.domain.spelling import spelling_digests, without_names
from fvgui.domain.verdict import Claim, Origin
from fvgui.files import write_csv
from fvgui.people.people import People
from tests.fingers import BEN, enrol, samples
from tests.people.test_consent import exported_people, imported
from tests.studies import INDEX, RING, captures_of, file_unchecked, holds_text, study_of, visit

ANA = "Ana Smith"
WRITING_CALLS = {
    "atomic_file",
    "atomic_folder",
    "write_atomically",
    "write_csv",
    "write_bytes",
    "write_text",
    "savez",
}
WRITERS = {
    "people/copies.py": "the way out",
    "people/export.py datasets/exporting.py": "into what `Copies` hands them",
    "evaluation/inspection.py evaluation/run_file.py evaluation/score_file.py evaluation/report/figure.py "
    "evaluation/report/markup.py evaluation/report/tables.py": "for a vault's people, inside `export_file`",
    "evaluation/extraction.py evaluation/report/plots.py": "nothing from a vault, or no person",
    "ui/vault/access.py": "the recovery code, which names nobody",
}
"""The modules that can reach a vault and write files, each with the reason why that is safe."""


@pytest.fixture
def lab(tmp_path, engine):
    people = study_of(tmp_path / "lab", engine, ANA, "Quinn")
    visit(people, ANA, 1, (1, 0), (1, 1))
    visit(people, "Quinn", 1, (3, 0), (3, 1))
    return people


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_no_other_module_that_can_reach_a_vault_writes_files():
    root, writers = Path(fvgui.__file__).parent, set()
    for package in ("api", "cli", "datasets", "evaluation", "people", "ui"):
        for path in (root / package).rglob("*.py"):
            calls = (
                node.func for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)
            )
            if any(getattr(call, "attr", getattr(call, "id", "")) in WRITING_CALLS for call in calls):
                writers.add(path.relative_to(root).as_posix())
    assert writers - {"cli/windows.py"} == set(" ".join(WRITERS).split())


def test_someone_who_is_not_in_the_study_is_exported_only_if_chosen(lab, tmp_path):
    enrol(lab, BEN, 2)
    choices = ExportChoice(), ExportChoice(everyone=True), ExportChoice(["Ben"])
    outsiders = [export_set(lab, tmp_path / str(n), choice).outsiders for n, choice in enumerate(choices)]
    assert outsiders == [1, 0, 0]
    assert [exported_people(tmp_path / name) for name in "012"] == [
        {ANA, "Quinn"},
        {ANA, "Quinn", "Ben"},
        {"Ben"},
    ]


def test_captures_to_review_are_counted_first_and_marked(lab, tmp_path, engine):
    file_unchecked(lab, ANA, 9, 0, visit=2)
    poor, approved = (file_unchecked(lab, "Quinn", 3, each, quality=0.1) for each in (2, 3))
    lab.captures.approve([approved.id])
    counts = []
    export_set(
        lab, out := tmp_path / "out", before=lambda done: counts.append((done.to_review, out.exists()))
    )
    doubts = [row["doubt"] for row in rows_of(out / "manifest.csv") if row["doubt"]]
    assert (counts, doubts) == (
        [(2, False)],
        ["It does not match the enrolled finger.", "The image is poor."],
    )
    imported(other := People(tmp_path / "other", engine), out)
    assert [each.doubt for each in captures_of(other, "Quinn") if each.digest == poor.digest] == [""]


@pytest.mark.skipif(sys.platform == "win32", reason="a file has its folder's rights")
@pytest.mark.parametrize(("names", "mode"), [([ANA], 0o600), ([], 0o644)])
def test_a_file_that_holds_someone_is_owner_only_whoever_writes_it(lab, tmp_path, names, mode):
    (file := tmp_path / "scores.csv").touch()
    file.chmod(0o644)
    usual = os.umask(0o022)
    try:
        ids = [lab.study.get(name).person.id for name in names]
        lab.copies.export_file(file, ids, lambda path: write_csv(path, ["name"], [names]))
    finally:
        os.umask(usual)
    assert file.stat().st_mode & 0o777 == mode


def test_a_heading_is_no_formula(lab, tmp_path):
    lab.study.set_notes(ANA, {"=1+1": "=2+2"})
    export_set(lab, tmp_path / "out", ExportChoice(notes=["=1+1"]))
    assert rows_of(tmp_path / "out/people.csv")[0] == {"person": ANA, "'=1+1": "'=2+2"}


def test_a_withdrawal_takes_the_name_out_of_paths_and_of_a_copied_index(lab, tmp_path):
    lab.decide(samples(lab, 1, [5])[0], Claim("Quinn"), Origin(detail="/scans/ana_smith_5.png"))
    export_set(lab, tmp_path / "for Ana Smith and Quinn")
    (lab.path / "index (conflicted copy)").mkdir()
    (copy := lab.path / "index (conflicted copy)" / "3f").write_bytes(b"sealed")
    lab.delete(Claim(ANA))
    assert not (copy.exists() or holds_text(lab, "mith"))
    assert lab.delete(Claim("Quinn")).copies[0].path == str(tmp_path / "for [erased] and Quinn")


@pytest.mark.parametrize(
    ("name", "path", "left"),
    [
        ("Ana Smith", "SMITH-ana/AnaSmith5.png", "[erased]/[erased]5.png"),
        ("Ana Smith", "banana/smithy/ana.png", "banana/smithy/[erased].png"),
        ("Zoë", "zoe\u0308/zoe_1", "[erased]/[erased]_1"),
        ("P1", "p12/P1_left/xp1", "p12/[erased]_left/xp1"),
        ("李雷", "scans/李雷1.png", "scans/[erased]1.png"),
        ("**", "a/**/b", "a/[erased]/b"),
    ],
)
def test_a_name_is_found_as_a_file_would_spell_it(name, path, left):
    assert without_names(path, [name]) == without_names(left, [name, "Erased"]) == left
    if name != "**":  # An earlier name is known by its letters and digits.
        assert without_names(path, [], spelling_digests(name)) == left


@pytest.mark.parametrize("how", ["renamed", "joined", "moved"])
def test_a_withdrawal_takes_earlier_names_out_of_paths(lab, how):
    enrol(lab, benito := Label("Benito Núñez", RING), 2)
    if how == "moved":
        lab.register.move(benito, RING, "P07")
    else:
        lab.register.rename(benito.person, "Quinn" if how == "joined" else "B7", merge=True)
        lab.register.rename("Quinn" if how == "joined" else "B7", "P07")
    assert not holds_text(lab, "enito")
    lab.decide(samples(lab, 2, [5])[0], Claim(ANA), Origin(detail="/nunez/2/benito_nunez5.png"))
    lab.delete(Claim("P07"))
    assert lab.logs.attempts()[0].source.endswith("/[erased]/2/[erased]5.png")


def test_an_earlier_name_that_is_now_anothers_stays_in_paths(lab, tmp_path):
    lab.register.rename("Quinn", "P07")
    lab.register.rename(ANA, "Quinn")
    export_set(lab, tmp_path / "for Quinn")
    lab.delete(Claim("P07"))
    assert lab.delete(Claim("Quinn")).copies[0].path == str(tmp_path / "for Quinn")


def test_the_receipt_gives_each_exports_pseudonym(lab, tmp_path):
    for name, recipient in (("first", None), ("second", None), ("third", "Other Lab")):
        export_set(lab, tmp_path / name, ExportChoice([ANA], pseudonyms=True, recipient=recipient))
    lines = lab.delete(Claim(ANA)).text.splitlines()
    for name in ("first", "second", "third"):
        [pseudonym], [line] = (
            exported_people(tmp_path / name),
            [e for e in lines if str(tmp_path / name) in e],
        )
        assert line.count("pseudonym-") == line.count(pseudonym) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="no path there holds a line break")
def test_a_path_cannot_split_a_line_of_the_receipt(lab, tmp_path):
    lab.copies.backup(tmp_path / "a\n- Nothing else.zip")
    assert "a\\n- Nothing else.zip" in lab.delete(Claim(ANA)).text


@pytest.mark.parametrize(
    "words", [["backup", "{}/b.zip"], ["export", "--all", "{}/set"], ["log", "--csv", "{}/l.csv"]]
)
def test_what_a_killed_copy_leaves_is_removed_at_the_next_use(lab, tmp_path, engine, words):
    (out := tmp_path / "out").mkdir()
    shutil.copy(__file__, bystander := out / ".another-programs.partial")
    dying = (
        "import os, sys; from fvgui.cli import main; sync = os.fsync\n"
        f"os.fsync = lambda each: os._exit(9) if len(os.listdir({str(out)!r})) > 1 else sync(each)\n"
        "main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", dying, *(each.format(out) for each in words), "--vault", lab.path]
    assert (subprocess.run(command).returncode, len(list(out.iterdir()))) == (9, 2)
    People(lab.path, engine).listing()
    assert list(out.iterdir()) == [bystander]


def test_a_withdrawal_names_the_same_finger_under_other_names_and_erases_nobody_else(tmp_path, engine):
    lab = study_of(tmp_path / "lab", engine, "Pia", "Quinn")
    aliases = [Label("Demo", INDEX), Label("Quinn", INDEX)]
    lab.enrol(Label("Pia", INDEX), samples(lab, 1, [0, 1]))
    for alias, placement in zip(aliases, (2, 4), strict=True):
        lab.enrol(alias, samples(lab, 1, [placement]), allow_duplicate=True)
    receipt = lab.delete(Claim("Pia"))
    assert lab.listing().labels == aliases
    assert all(f"{alias} shows the same finger, and stays" in receipt.text for alias in aliases)


def test_deleting_one_of_two_names_of_a_finger_keeps_the_other(people):
    people.enrol(twin := Label("Anna", INDEX), samples(people, 1, [4]), allow_duplicate=True)
    assert str(twin) in people.delete(Claim("Ana")).warnings[0]
    assert twin in people.listing().labels
