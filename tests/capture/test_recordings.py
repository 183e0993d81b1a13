import itertools
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from fvgui.capture.catalog import source_for
from fvgui.capture.images import write_image
from fvgui.capture.source import BrokenFrameError, SourceError
from tests.videos import write_video


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 1023)])
def test_a_video_plays_once_at_its_full_depth(tmp_path, dtype, white):
    frames = list(np.random.default_rng(0).integers(0, white, (4, 48, 64), dtype))
    write_video(tmp_path / "clip.mkv", frames)
    player = source_for(str((tmp_path / "clip.mkv").rename(tmp_path / "李雷 100%d.MKV")))
    player.open()
    assert all(np.array_equal(player.read(), frame) for frame in frames)
    assert (player.seconds, player.read()) == (pytest.approx(0.1), None)
    player.close()


def test_a_file_that_is_no_video_is_named_and_nothing_is_printed(tmp_path, capfd):
    (tmp_path / "clip.mp4").write_text("Dear Sir,")
    player = source_for(str(tmp_path / "clip.mp4"))
    with pytest.raises(SourceError, match=r"clip\.mp4 holds no video"), closing(player):
        player.open()
        player.read()
    assert capfd.readouterr().err == ""


def test_a_folder_plays_in_order_with_lifts_between_and_goes_past_a_bad_file(tmp_path):
    for value in (1, 2, 10):
        write_image(tmp_path / f"{value}.png", np.full((8, 8), value, np.uint8))
    (tmp_path / "3.png").write_text("Dear Sir,")
    player = source_for(str(tmp_path))

    def shown():
        try:
            frame = player.read()
        except BrokenFrameError as error:
            return Path(str(error).split(": ")[0]).name
        return None if frame is None else int(frame.max())

    assert [value for value, _ in itertools.groupby(shown() for _ in range(200))] == [
        1,
        0,
        2,
        0,
        "3.png",
        10,
        None,
    ]
