import importlib.util
from importlib import metadata
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
# By its path, since an installed package has the folder's name.
_spec = importlib.util.spec_from_file_location("notices", PACKAGING / "notices.py")
notices = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(notices)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes a wheel with these files the only one that is installed."""

    def install(*names: str) -> list[Path]:
        record = tmp_path / "acme-1.0.dist-info"
        record.mkdir()
        (record / "METADATA").write_text("Name: acme\nVersion: 1.0\n")
        (record / "RECORD").write_text("".join(f"{name},,\n" for name in names))
        for name in names:
            (tmp_path / name).write_text(name)
        monkeypatch.setattr(metadata, "distributions", lambda: [metadata.Distribution.at(record)])
        return [tmp_path / name for name in names]

    return install


def test_a_library_in_a_wheel_gets_its_own_holder_and_text(install, tmp_path):
    folder = tmp_path / "licenses"
    notices.write_notices(install("LICENSE", "acme.py", "libx264-3d1f6fe9.so.165"), folder)
    summary = (folder / "README.txt").read_text("utf-8")
    assert "acme 1.0" in summary
    assert "x264\n  Copyright: x264 project\n  Licence: GPL-2.0-or-later\n" in summary
    assert "GNU GENERAL PUBLIC LICENSE" in (folder / "texts/GPL-2.txt").read_text("utf-8")
    assert (folder / "acme/LICENSE").is_file()


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (["acme.py"], "acme.py"),
        (["LICENSE", "libnew-3d1f6fe9.so.1"], "libnew-3d1f6fe9.so.1"),
        (["LICENSE", "new.dll"], "new.dll"),
        (["LICENSE", "hdf5.dll"], "HDF5"),
    ],
)
def test_the_build_stops_at_what_has_no_notice(install, tmp_path, files, named):
    with pytest.raises(notices.NoNotice, match=named):
        notices.write_notices(install(*files), tmp_path / "licenses")


def test_the_build_stops_at_a_file_of_unknown_origin(install, tmp_path):
    with pytest.raises(notices.NoNotice, match=r"stray\.ttf"):
        notices.write_notices([*install("LICENSE"), tmp_path / "stray.ttf"], tmp_path / "licenses")


def test_the_table_and_the_texts_agree():
    libraries = notices.known_libraries()
    assert all(each.wheel or (each.licence and each.source) for each in libraries)
    texts = {text for each in libraries for text in each.texts}
    assert texts == {file.stem for file in (PACKAGING / "licenses").iterdir()}
