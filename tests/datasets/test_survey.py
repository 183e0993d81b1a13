from contextlib import suppress
from itertools import product

import pytest

from fvgui.datasets import survey as survey_module
from fvgui.datasets.layouts import DataSetError
from fvgui.datasets.survey import survey_folder
from tests.data_sets import named

# Two fingers of one person, then a finger of another. The first has two images.
SETS = {
    "SDUMLA-HMT": "002/left/index_1.bmp 002/left/index_2.bmp 002/right/index_1.bmp 004/left/index_1.bmp",
    "FV-USM": "1st_session/extractedvein/vein002_1/01.jpg 2nd_session/extractedvein/vein002_1/01.png "
    "1st_session/extractedvein/vein002_2/01.jpg 1st_session/extractedvein/vein003_1/01.jpg",
    "UTFVP": "0003/0003_5_2_120509-141536.png 0003/0003_5_3_120523-100000.png "
    "0003/0003_6_1_120509-141536.png 0004/0004_5_1_120509-141536.png",
    "HKPU": "71/f1/1/71_1_f1_1.bmp 71/f1/2/71_1_f1_2.bmp 71/f2/1/71_1_f2_1.bmp 72/f1/1/72_1_f1_1.bmp",
    "MMCBNU_6000": "001/L_Fore/01.bmp 001/L_Fore/02.bmp 001/R_Ring/01.bmp 002/L_Fore/01.bmp",
    "PLUSVein-FV3": " ".join(
        f"PLUS-FV3-Laser_PALMAR_{rest}.png"
        for rest in ("001_01_02_01", "001_01_02_02", "001_01_03_01", "002_01_02_01")
    ),
    "VERA": "full/bf/001-M/001_L_1.png full/bf/001-M/001_L_2.png full/bf/001-M/001_R_1.png "
    "full/bf/002-F/002_L_1.png",
    "one flat folder": "all/001_L_index_1.bmp all/001_L_index_2.bmp all/001_R_index_1.bmp "
    "all/002_L_ring_1.bmp",
    "fvgui collection": "Ana/left-index/visit-2/001.png Ana/left-index/visit-10/001-simulated.png "
    "Ana/left-ring/visit-2/001.png Zoë/left-index/visit-2/001.png",
}
VISITS = {"FV-USM": 2, "UTFVP": 2, "HKPU": 2, "fvgui collection": 2}


def grouping(survey):
    return [[entry.name for entry in finger.entries] for finger in survey.fingers]


@pytest.mark.parametrize("layout", SETS)
@pytest.mark.parametrize("saved_as", [str, str.upper, lambda name: f"copy/{name[:-3]}Tiff"])
def test_a_known_layout_is_read_however_it_was_saved(tmp_path, layout, saved_as):
    names = [saved_as(name) for name in SETS[layout].split()]
    survey = survey_folder(named(tmp_path, *names))
    assert (survey.layout, survey.people, survey.visits) == (layout, 2, VISITS.get(layout, 1))
    assert grouping(survey) == [names[:2], names[2:3], names[3:]]


def test_a_folder_inside_a_set_keeps_the_fields_above_it(tmp_path):
    survey = survey_folder(named(tmp_path, "002/left/index_1.bmp", "002/left/ring_1.bmp") / "002" / "left")
    assert [finger.name for finger in survey.fingers] == ["002/left-index", "002/left-ring"]
    assert grouping(survey) == [["index_1.bmp"], ["ring_1.bmp"]]


def test_stray_files_change_nothing_and_are_named(tmp_path):
    clean = survey_folder(named(tmp_path, *SETS["SDUMLA-HMT"].split()))
    strays = ["002/left/Thumbs.db", "002/left/._index_1.bmp", "002/left/index_1 - Copy.bmp"]
    named(tmp_path, *strays, "__MACOSX/002/left/index_1.bmp")
    survey = survey_folder(tmp_path)
    assert survey.fingers == clean.fingers
    assert set(survey.skipped) == {*strays, "__MACOSX"}
    assert survey.skipped["002/left/Thumbs.db"] == "not an image"


def test_a_link_back_to_the_top_is_named_and_not_followed(tmp_path):
    clean, link = survey_folder(named(tmp_path, *SETS["SDUMLA-HMT"].split())), tmp_path / "002" / "again"
    with suppress(OSError):
        link.symlink_to(tmp_path)
    if not link.is_symlink():
        pytest.skip("Wine makes no symbolic links, and Windows only with a privilege")
    survey = survey_folder(tmp_path)
    assert (survey.fingers, list(survey.skipped)) == (clean.fingers, ["002/again"])


def test_anything_else_is_one_folder_per_finger_in_natural_order(tmp_path):
    named(tmp_path, "a/10.png", "a/2.png")
    other = "B1/x.png" if (tmp_path / "A").exists() else "A/x.png"  # Not every system tells A from a.
    survey = survey_folder(named(tmp_path, other, "b/a/x.png", "cover.png"))
    assert sorted(grouping(survey)) == [[other], ["a/2.png", "a/10.png"], ["b/a/x.png"]]
    assert survey.people is None
    assert list(survey.skipped) == ["cover.png"]


def test_folders_that_only_partly_look_like_a_known_layout_all_count(tmp_path):
    survey = survey_folder(
        named(tmp_path, "001_1/1.png", "001_1/2.png", "002_1/1.png", "ana/1.png", "ana/2.png")
    )
    assert (len(survey.fingers), survey.skipped) == (3, {})


def test_whole_frames_are_preferred_to_regions_cut_from_them(tmp_path):
    raw = ["1st_session/raw_data/002_1/01.jpg", "1st_session/raw_data/002_2/01.jpg"]
    cut = [name.replace("raw_data/", "extractedvein/vein") for name in raw]
    survey = survey_folder(named(tmp_path, *raw, *cut))
    assert (grouping(survey), list(survey.skipped)) == ([raw[:1], raw[1:]], cut)


def test_a_region_is_kept_where_its_whole_frame_is_missing(tmp_path):
    cut = [f"1st_session/extractedvein/vein002_{finger}/01.jpg" for finger in (1, 2)]
    survey = survey_folder(named(tmp_path, "1st_session/raw_data/002_1/01.jpg", *cut))
    assert (grouping(survey)[1], list(survey.skipped)) == (cut[1:], cut[:1])


def test_a_pattern_reads_another_layout(tmp_path):
    named(tmp_path, "s2/ana (a+b)-f1-7.PNG", "s1/ana (a+b)-f1-9.png", "s1/ben (a+b)-f1-1.png", "s1/notes.png")
    survey = survey_folder(tmp_path, "s{visit}/{person} (a+b)-f{finger}-*.png")
    assert grouping(survey)[0] == ["s1/ana (a+b)-f1-9.png", "s2/ana (a+b)-f1-7.PNG"]
    assert (survey.people, survey.visits, list(survey.skipped)) == (2, 2, ["s1/notes.png"])


@pytest.mark.parametrize(
    ("names", "pattern", "cause"),
    [
        ("Thumbs.db", "", "holds no image"),
        ("1.png 2.png", "", "lies in a finger's folder"),
        ("a/1.png a/2.png", "", "only one finger"),
        (SETS["SDUMLA-HMT"] + " " + SETS["UTFVP"], "", "mixes layouts"),
        (SETS["SDUMLA-HMT"] + " 002/left/index_1.png", "", "name the same capture"),
        ("x/1/left/index_1.bmp y/1/left/index_1.bmp x/1/left/ring_1.bmp", "", "name the same capture"),
        ("1/left/index_1.bmp 1/left/ring_1.bmp a/1.png a/2.png b/1.png", "", "Only 2 of the 5"),
        ("a/1.png b/1.png", "{person}_{image}-x", "fits the pattern"),
        ("a/1.png b/1.png", "{who}/{image}", "no field {who}"),
        ("a/1.png b/1.png", "{image}", "needs {person} or {finger}"),
    ],
)
def test_an_empty_or_ambiguous_folder_names_the_cause(tmp_path, names, pattern, cause):
    with pytest.raises(DataSetError) as refusal:
        survey_folder(named(tmp_path, *names.split()), pattern)
    assert cause in str(refusal.value)


def test_a_set_that_is_split_for_training_is_read_whole(tmp_path):
    names = [f"{part}/vein00{person}_1/01.jpg" for person in (1, 2) for part in ("train", "val", "test")]
    assert grouping(survey_folder(named(tmp_path, *names))) == [names[:3], names[3:]]


@pytest.mark.parametrize(
    "form",
    ["all/s{0}-f{1}-{2}.png", "x{0}_{1}_{2}.png", "day{2}/vein00{0}_{1}/01.jpg day{2}/vein00{0}_{1}/02.jpg"],
)
def test_a_pattern_that_is_suggested_works(tmp_path, form):
    named(tmp_path, *" ".join(form.format(*numbers) for numbers in product((1, 2), repeat=3)).split())
    with pytest.raises(DataSetError, match="This one fits") as refusal:
        survey_folder(tmp_path)
    survey = survey_folder(tmp_path, str(refusal.value).rpartition(": ")[2])
    assert (survey.people, len(survey.fingers), survey.skipped) == (2, 4, {})


def test_a_missing_or_enormous_folder_is_refused(tmp_path, monkeypatch):
    with pytest.raises(DataSetError, match="does not exist"):
        survey_folder(tmp_path / "absent")
    monkeypatch.setattr(survey_module, "MAX_FILES", 3)
    with pytest.raises(DataSetError, match="more than 3 files"):
        survey_folder(named(tmp_path, "a/1.png", "b/1.png"))


def test_train_and_test_folders_of_one_name_are_two_visits(tmp_path):
    names = (f"FV1_{part}/{finger}/1.bmp" for part in ("Test", "Train") for finger in (1, 2, 3))
    survey = survey_folder(named(tmp_path, *names))
    assert (len(survey.fingers), survey.visits) == (3, 2)
    assert [entry.name for entry in survey.fingers[0].entries] == ["FV1_Train/1/1.bmp", "FV1_Test/1/1.bmp"]


def test_plain_train_and_test_folders_are_one_set_but_val_alone_is_a_name(tmp_path):
    survey = survey_folder(
        named(tmp_path / "a", *(f"{p}/{f}/1.png" for p in ("test", "train") for f in "xy"))
    )
    assert ([entry.name for entry in survey.fingers[0].entries], survey.visits) == (
        ["train/x/1.png", "test/x/1.png"],
        1,
    )
    survey = survey_folder(named(tmp_path / "b", "Val/1.png", "Dev/1.png", "ana-test/1.png", "ana/1.png"))
    assert (len(survey.fingers), survey.visits) == (4, 1)


def test_masks_and_regions_beside_the_images_are_named_and_left_out(tmp_path):
    kinds = "raw_images", "shape_masks", "pattern_masks", "roi_images"
    survey = survey_folder(
        named(tmp_path, *(f"{k}/{f}/{n}.png" for k in kinds for f in "xy" for n in (1, 2)))
    )
    assert {entry.name.partition("/")[0] for entry in survey.entries} == {"raw_images"}
    assert (len(survey.skipped), "a mask" in survey.skipped["shape_masks/x/1.png"]) == (12, True)
    assert len(survey_folder(tmp_path / "shape_masks").entries) == 4
    assert len(survey_folder(tmp_path, "shape_masks/{finger}/{image}").entries) == 4
