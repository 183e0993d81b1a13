"""A study through the commands: in, out, corrected, locked and erased."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fvgui.capture.images import write_image
from fvgui.cli import main
from fvgui.datasets.study_survey import survey_study
from fvgui.domain.person import Finger, Label
from fvgui.domain.verdict import Claim, Origin
from fvgui.evaluation.evaluate import evaluate
from fvgui.evaluation.options import Options
from fvgui.people.people import People
from tests.data_sets import collection
from tests.fingers import ANA, contents, file_of, image, present, samples

ZOE = "Zoë %2F 007"


@pytest.fixture
def fvgui(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, vault="v", status=0):
        assert main([*words, "--vault", vault, "--json"]) == status
        output = capsys.readouterr()
        return [json.loads(row) for row in output.out.splitlines()], output.err

    return run


@pytest.fixture
def imported(fvgui, build_once):
    (collection(Path("set"), visits=(2, 1)) / "p1").rename(f"set/{ZOE}")
    Path("set/p0/left-index/visit-1/3.png").write_text("not an image")
    return build_once("imported", Path("v"), lambda: fvgui("import", "set")[0][0])


def manifest(folder):
    with Path(folder, "manifest.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_import_names_what_it_leaves_out_and_adds_only_what_is_new(fvgui, imported):
    assert (imported["enrolled"], imported["images"]) == (4, 12)
    assert [each["name"] for each in imported["left_out"]] == ["p0/left-index/visit-1/3.png"]
    assert {row["person"] for row in fvgui("list")[0]} == {"p0", "Zoë / 007"}
    write_image("set/p0/left-index/visit-2/7.png", image(1, 7))
    write_image("set/p0/right-ring/visit-2/7.png", image(9, 7))
    [again], messages = fvgui("import", "set")
    assert (again["enrolled"], again["images"], again["known"]) == (0, 1, 12)
    assert "none of these images matches" in messages


def test_participants_count_what_is_missing_and_bar_an_import_without_consent(fvgui):
    Path("people.csv").write_text("id;consent;note\np0;yes;x\np1;no;\n007;;")
    fvgui("plan", "--fingers", "left-index", "right-ring", "--placements", "2")
    fvgui("participants", "--add", "people.csv")
    assert "p1 refused consent" in fvgui("import", str(collection(Path("set"), visits=(2, 1))))[1]
    rows = [
        (row["person"], bool(row["consent"]), row["captured"], row["missing"])
        for row in fvgui("participants")[0]
    ]
    assert rows == [("007", False, 0, 8), ("p0", True, 6, 2), ("p1", False, 0, 8)]


def test_an_export_is_read_back_by_import_and_evaluate(fvgui, imported):
    write_image("later.png", image(1, 7))
    assert fvgui("verify", "--person", "p0", "later.png")[0][0]["improved"]
    assert fvgui("export", "--all", "out")[0][0]["images"] == 13
    fvgui("import", "out", vault="second")
    fvgui("export", "--all", "again", vault="second")
    first, second = (
        sorted(
            (r["person"], r["finger"], r["visit"], r["time"], r["sensor"], r["quality"])
            for r in manifest(name)
        )
        for name in ("out", "again")
    )
    assert first == second
    [rates] = fvgui("evaluate", "out")[0]
    assert (rates["people"], rates["fingers"], rates["visits"], rates["images"], rates["eer"]) == (
        2,
        4,
        2,
        13,
        0,
    )


def test_consent_is_taken_back_and_a_withdrawn_participant_is_readmitted(fvgui, imported):
    Path("people.csv").write_text("Participant ID,Consent date,Age\np0,2026-03-31,34")
    rows, messages = fvgui("participants", "--add", "people.csv", "--preview")
    assert (rows[0]["effect"], "'Consent date'" in messages) == ("new", True)
    fvgui("participants", "--add", "people.csv")
    assert fvgui("consent", "--person", "p0", "no")[0][0]["state"] == "taken-back"
    assert "p0 took back" in fvgui("participants", "--add", "people.csv")[1]
    assert [row["state"] for row in fvgui("consent", "--person", "p0")[0]] == ["given", "taken-back"]
    fvgui("delete", "--person", "p0", "--yes", "--receipt", "receipt.txt")
    assert "Person: p0" in Path("receipt.txt").read_text("utf-8")
    assert "p0 withdrew" in fvgui("participants", "--add", "people.csv")[1]
    assert "Check the name" in fvgui("consent", "--person", "p00", "yes", status=2)[1]
    assert fvgui("consent", "--person", "p0", "2026-04-01")[0][0]["consent"] == "2026-04-01"


def test_captures_are_listed_reviewed_moved_and_erased(fvgui, imported):
    rows = fvgui("captures", "--person", "p0")[0]
    assert [(row["finger"], row["visit"], row["doubt"]) for row in rows[:3]] == [
        ("left-index", n, "") for n in (1, 1, 2)
    ]
    assert fvgui("captures", "--review")[0] == []
    fvgui("captures", "--move", rows[2]["id"][:10], "--to-finger", "right-ring")
    [found] = fvgui("captures", "--review")[0]
    assert (found["id"], found["review"]) == (rows[2]["id"], "It matches p0 (left index).")
    assert "--yes" in fvgui("captures", "--delete", found["id"], status=2)[1]
    fvgui("captures", "--delete", found["id"], "--yes")
    fvgui("captures", "--person", "p0", "--renumber", "2", "--to-visit", "3")
    assert [row["visit"] for row in fvgui("captures", "--person", "p0")[0]] == [1, 1, 1, 1, 3]


def test_a_merge_has_a_preview(fvgui, imported):
    fvgui("backup", "lab.zip")
    assert fvgui("merge", "lab.zip", "--preview", vault="other")[0][0]["captures"] == 12
    assert not Path("other").exists()
    assert [fvgui("merge", "lab.zip", vault="other")[0][0]["captures"] for _ in range(2)] == [12, 0]


def test_a_recipients_pseudonyms_stay_the_same_and_only_what_is_chosen_goes_in(fvgui, imported):
    def export(folder, *options):
        fvgui("export", "--all", folder, "--pseudonyms", *options)
        return {row["person"] for row in manifest(folder)}

    fvgui("participants", "--person", "p0", "--note", "Age=34", "--note", "Phone=555")
    first = export("a", "--recipient", "Other Lab")
    assert not Path("a/people.csv").exists()
    fvgui("rename", "--person", "p0", "--to", "p9")
    [again] = export("b", "--recipient", "other lab", "--only", "p9", "--visit", "2", "--note", "age")
    assert again in first
    assert Path("b/people.csv").read_text("utf-8-sig") == f"person,Age\n{again},34\n"
    assert "In all: 1 person, 2 fingers, 2 images" in Path("b/README.txt").read_text("utf-8")
    assert len(first | export("c", "--recipient", "Third Lab") | export("d") | export("e")) == 8
    assert f"Ask Other Lab to delete {again}." in fvgui("delete", "--person", "p9", "--yes")[1]


def test_a_move_to_a_mistyped_name_asks_first(fvgui, imported):
    move = (
        "move",
        "--person",
        "p0",
        "--finger",
        "left-index",
        "--to",
        "Zoe / 007",
        "--to-finger",
        "left-thumb",
    )
    assert "Did you mean Zoë / 007?" in fvgui(*move, status=2)[1]
    assert "a new person" in fvgui(*move, "--new")[1]


def test_pseudonyms_leave_no_name_or_path(fvgui, imported):
    People(Path("v")).enrol(
        Label("Ana", Finger.LEFT_RING), samples(People(Path("v")), 8), Origin("video:/home/ana/a.mkv")
    )
    fvgui("export", "--all", "out", "--pseudonyms")
    texts = (Path("out", name).read_text("utf-8") for name in ("manifest.csv", "README.txt"))
    text = " ".join([*texts, *map(str, Path("out").rglob("*"))])
    assert not [word for word in ("Zoë", "p0", "Ana", "home") if word in text]
    assert len({row["person"] for row in manifest("out")}) == 3


def test_captures_are_sealed_and_can_be_evaluated_in_place(imported, engine):
    assert not any(
        b"\x89PNG\r\n" in content or b"p0" in path.name.encode()
        for path, content in contents(Path("v/captures")).items()
    )
    result = evaluate(engine, survey_study(People(Path("v"))), Options(), processes=2)
    assert (len(result.scores.genuine), result.eer) == (12, 0)


def test_withdrawal_erases_everything_and_names_the_copies(fvgui, imported):
    fvgui("verify", "--person", "p0", "set/p0/left-index/visit-2/1.pgm")
    fvgui("backup", "lab.zip")
    fvgui("export", "--person", "p0", "p0's folder")
    fvgui("export", "--person", "Zoë / 007", "other")
    people = People(Path("v"))
    originals = [
        file_of(people, Label("p0", Finger.LEFT_INDEX)),
        Path("v/attempts.log"),
        people.captures.file(people.study.find("p0").captures[0]).path,
    ]
    strays = [
        shutil.copy(path, path.with_name(f"{path.stem}.sync-conflict-1{path.suffix}")) for path in originals
    ]
    assert fvgui("list")[1].count("stray copy") == 2
    rows, messages = fvgui("delete", "--person", "p0", "--yes", "--operator", "Dr Who")
    assert [Path(path).name for path in rows[0]["copies"]] == ["p0's folder", "lab.zip"]
    assert "lab.zip" in messages
    assert (len(list(Path("v/captures").iterdir())), any(path.exists() for path in strays)) == (6, False)
    changes = fvgui("log", "--changes")[0]
    assert (changes[-1]["operator"], changes[-1]["action"]) == ("Dr Who", "erased a person")
    assert "p0" not in repr(people.logs.changes() + people.logs.attempts() + people.study.everyone())
    assert {"imported", "enrolled", "backup", "export"} <= {row["action"] for row in changes}


def test_a_person_whose_file_is_lost_can_still_be_erased(people):
    present(people, "Ana", 1)
    file_of(people, ANA).unlink()
    people.delete(Claim("Ana"))
    assert people.logs.attempts() == []


def test_a_repeated_line_of_the_log_counts_as_altered(people):
    present(people, "Ana", 1)
    (people.path / "attempts.log").write_bytes((people.path / "attempts.log").read_bytes() * 2)
    assert (len(people.logs.attempts()), people.logs.attempts().damaged) == (1, 1)


def test_move_swap_and_add(fvgui, imported):
    def owner(name):
        [row] = fvgui("identify", f"set/p0/{name}/visit-2/1.pgm")[0]
        return row["person"], row["finger"]

    owner("right-ring")
    fvgui("move", "--person", "p0", "--finger", "right-ring", "--to", "Eva")
    fvgui("swap", "--person", "p0", "--finger", "left-index", "--to", "Eva", "--to-finger", "right-ring")
    assert (owner("left-index"), owner("right-ring")) == (("Eva", "right-ring"), ("p0", "left-index"))
    assert fvgui("log")[0][0]["person"] == "p0"
    survey = {each.name: each for each in survey_study(People(Path("v"))).fingers}
    assert (survey["Eva/right-ring"].entries[0].read() == image(1, 0)).all()
    [added], messages = fvgui(
        "enroll",
        "--person",
        "Eva",
        "--finger",
        "right-ring",
        "--add",
        *(f"set/p0/{name}/visit-2" for name in ("left-index", "right-ring")),
    )
    assert (added["samples"], "does not match" in messages) == (3, True)


def test_a_passphrase_takes_the_place_of_the_stored_key(fvgui, imported, isolated_user):
    code = fvgui("recovery")[0][0]["recovery_code"]
    Path("pass").write_text("corrèct horse\r\n", "utf-8-sig")
    Path("wrong").write_text("battery staple")
    fvgui("passphrase", "--new-file", "pass")
    assert not list(isolated_user.rglob("*.key"))
    assert "passphrase" in fvgui("list", status=2)[1]
    assert (
        "not this vault's"
        in fvgui("delete", "--person", "p0", "--yes", "--passphrase-file", "wrong", status=2)[1]
    )
    fvgui("backup", "lab.zip", "--passphrase-file", "pass")
    assert fvgui("restore", "lab.zip", "--passphrase-file", "pass", vault="new")[0][0]["fingers"] == 4
    assert not list(isolated_user.rglob("*.key"))
    fvgui("recovery", "--use", code)
    assert len(fvgui("list")[0]) == 4


KILLED = (
    "import os, sys; from fvgui.cli import main; step, done = os.{name}, []\n"
    "def dying(*given, **more): os._exit(9) if {when} else done.append(step(*given, **more))\n"
    "os.{name} = dying; main(sys.argv[1:])"
)


def killed(name, when, *words):
    return (
        subprocess.run(
            [sys.executable, "-c", KILLED.format(name=name, when=when), *words, "--vault", "v"]
        ).returncode
        == 9
    )


@pytest.mark.parametrize(
    ("name", "when"),
    [
        (None, None),
        ("replace", "str(given[1]).endswith('plan')"),
        ("replace", "str(given[1]).endswith('changes.log')"),
        ("replace", "str(given[1]).endswith(os.path.join('v', 'vault.h5'))"),
        ("unlink", "str(given[0]).endswith('plan')"),
    ],
)
def test_a_new_recovery_code_loses_nothing_wherever_it_is_killed(fvgui, imported, name, when):
    fvgui("identify", "set/p0/left-index/visit-2/1.pgm")
    old, before = fvgui("recovery")[0][0]["recovery_code"], (fvgui("list"), fvgui("log"))
    assert killed(name, when, "recovery", "--replace") if name else fvgui("recovery", "--replace")
    assert (fvgui("list"), fvgui("log")) == before
    assert fvgui("export", "--all", "out")[0][0]["images"] == 12
    assert len(People(Path("v")).recognition.glass().imprints) >= 4
    fvgui("recovery", "--use", old, status=0 if name == "replace" and "plan" in when else 2)


def test_the_next_command_clears_an_export_that_was_killed(fvgui, imported):
    assert killed("rename", "True", "export", "--all", "out")
    assert list(Path().glob(".*.partial/*/*/*/*.png"))
    fvgui("list")
    assert sorted(path.name for path in Path().iterdir()) == ["set", "v"]


def test_a_merge_that_would_erase_needs_yes_and_gives_the_receipt(fvgui):
    for vault in ("v", "w"):
        fvgui("consent", "--person", "P1", "yes", "--new", vault=vault)
    fvgui("delete", "--person", "P1", "--yes", vault="w")
    fvgui("backup", "w.zip", vault="w")
    assert (
        "what is kept here of P1, so nothing was changed. Add --yes" in fvgui("merge", "w.zip", status=2)[1]
    )
    assert len(fvgui("participants")[0]) == 1
    assert fvgui("merge", "w.zip", "--yes", "--receipt", "r.txt")[0][0]["erased"] == ["P1"]
    assert ("Person: P1" in Path("r.txt").read_text("utf-8"), fvgui("participants")[0]) == (True, [])


def test_an_export_of_a_study_takes_others_only_with_everyone(fvgui, imported):
    fvgui("consent", "--person", "p0", "yes")
    [done], messages = fvgui("export", "--all", "study")
    assert (done["people"], "Add --everyone" in messages) == (1, True)
    assert fvgui("export", "--all", "all", "--everyone")[0][0]["people"] == 2
