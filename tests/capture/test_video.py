"""Video files, as Debian's FFmpeg writes them."""

import av
import cv2
import numpy as np
import pytest

from fvgui.capture.catalog import source_for
from fvgui.capture.source import BrokenFrameError, SourceError, SourceKind
from fvgui.capture.video import LosslessWriter, decode_jpeg_frame
from tests.capture.ffmpeg import convert
from tests.videos import write_video

PICTURE = cv2.resize(np.random.default_rng(0).integers(30, 220, (6, 8), np.uint8), (128, 96))


def played(path, frame_rate=None):
    """The times, the frames and the player."""
    player = source_for(str(path), frame_rate)
    assert player.kind is SourceKind.VIDEO
    player.open()
    times, frames = [], []
    while (frame := player.read()) is not None:
        times.append(player.seconds)
        frames.append(frame)
    player.close()
    return times, frames, player


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mkv", [PICTURE] * 6, rate=20)


@pytest.mark.parametrize(
    ("name", "options", "rate", "is_interframe"),
    [
        ("a.mjpeg", "-q:v 2", 30, False),
        ("no suffix", "-q:v 2 -f mjpeg", 30, False),
        ("esp32.mjpg", "-q:v 2 -f mpjpeg", 30, False),
        ("a.h264", "-pix_fmt yuv420p", 20, True),
        ("a.MP4", "-pix_fmt yuv420p", 20, True),
        ("a.y4m", "-pix_fmt yuv420p", 20, False),
        ("a.ts", "-c:v libx264 -pix_fmt yuv420p", 20, True),
        ("a.avi", "-c:v ffv1 -pix_fmt bgr0", 20, False),
    ],
)
def test_each_kind_plays_whole_with_its_own_times_or_at_30_a_second(clip, name, options, rate, is_interframe):
    times, frames, player = played(convert(clip, options, clip.with_name(name)))
    assert times == pytest.approx(np.arange(6) / rate, abs=0.001)
    assert np.abs(np.array(frames, int) - PICTURE).mean() < 2
    assert player.has_interframe_compression is is_interframe


def test_a_frame_rate_can_be_given_for_a_video_alone(clip):
    assert played(convert(clip, "", clip.with_name("a.mjpeg")), 10)[0] == pytest.approx(np.arange(6) / 10)
    with pytest.raises(SourceError, match="only for a video or a stream"):
        source_for("camera:0", 10)
    with pytest.raises(SourceError, match="between 1 and"):
        source_for(str(clip), float("nan"))


@pytest.mark.parametrize(
    ("layout", "bits"),
    [("gray10le", 10), ("gray12le", 12), ("gray16be", 16), ("yuv420p10le", 10), ("yuv444p12le", 12)],
)
def test_deep_video_keeps_its_depth(tmp_path, layout, bits):
    ramp = np.linspace(0, 65535, 96 * 128).reshape(96, 128).astype(np.uint16)
    deep = write_video(tmp_path / "deep.mkv", [ramp] * 2)
    frame = played(convert(deep, f"-c:v rawvideo -pix_fmt {layout}", tmp_path / "a.nut"))[1][0]
    assert len(np.unique(frame)) > 800
    assert np.abs(frame / (2**bits - 1) - ramp / 65535).max() < 0.005


@pytest.mark.parametrize("is_mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_tag_turns_and_mirrors(tmp_path, quarter_turns, is_mirrored):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("png", 30, width=128, height=96, pix_fmt="gray")
        stream.set_display_rotation(90 * quarter_turns, hflip=is_mirrored)
        container.mux(stream.encode(av.VideoFrame.from_ndarray(PICTURE, "gray")) + stream.encode(None))
    as_ffmpeg_shows = convert(tmp_path / "a.mp4", "-frames:v 1", tmp_path / "shown.png")
    assert np.array_equal(played(tmp_path / "a.mp4")[1][0], cv2.imread(str(as_ffmpeg_shows), 0))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_what_is_written_comes_back_exactly_with_its_uneven_times(tmp_path, dtype):
    frames, times = (
        np.random.default_rng(0).integers(0, np.iinfo(dtype).max, (4, 45, 61), dtype),
        [0, 0.03, 0.1, 0.5],
    )
    with (tmp_path / "a.mkv").open("wb") as file:
        writer = LosslessWriter(file, frames[0])
        for frame, seconds in zip(frames, times, strict=True):
            writer.add(frame, seconds)
        writer.close()
    played_times, played_frames, _ = played(tmp_path / "a.mkv")
    assert (played_times, np.array_equal(played_frames, frames)) == (pytest.approx(times), True)


def test_a_title_in_an_old_code_page_does_not_matter(clip):
    titled = convert(clip, "-metadata title=Jose -c:v ffv1", clip.with_name("titled.avi"))
    titled.write_bytes(titled.read_bytes().replace(b"Jose", "José".encode("cp1252")))
    assert np.array_equal(played(titled)[1], played(clip)[1])


def test_a_playlist_opens_no_other_file(clip, monkeypatch):
    monkeypatch.chdir(clip.parent)
    clip.with_name("list.mp4").write_text("ffconcat version 1.0\nfile clip.mkv\n")
    with pytest.raises(SourceError, match="no video"):
        played(clip.with_name("list.mp4"))


JPEG = cv2.imencode(".jpg", PICTURE)[1].tobytes()


@pytest.mark.parametrize(
    "data",
    [JPEG[:-2] + bytes(60) + JPEG[-2:], JPEG + bytes(999), JPEG[:20] + b"ab" + JPEG[20:], JPEG[:-2]],
    ids=["padded", "trailing", "stray bytes", "no end mark"],
)
def test_a_cameras_untidy_jpeg_is_whole_and_nothing_is_printed(data, capfd):
    assert np.array_equal(decode_jpeg_frame(data), decode_jpeg_frame(JPEG))
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("data", [b"", b"junk", JPEG[:1500], JPEG[:1000] + JPEG[1500:]], ids=len)
def test_a_cameras_damaged_jpeg_is_refused(data):
    with pytest.raises(BrokenFrameError):
        decode_jpeg_frame(data)
