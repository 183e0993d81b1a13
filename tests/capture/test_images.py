import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

from fvgui.capture.images import ImageFileError, decode_image, list_images, read_image, write_image
from fvgui.domain.image import white_level

GREY = cv2.resize(np.random.default_rng(0).integers(0, 256, (6, 8), np.uint8), (160, 120))
SUFFIXES = [".bmp", ".png", ".jpg", ".tif", ".pgm"]


def encoded(suffix, pixels=GREY):
    return cv2.imencode(suffix, pixels)[1].tobytes()


def png_chunk(name, content):
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))


@pytest.mark.parametrize(
    ("suffix", "channels", "bits"),
    [(suffix, channels, 8) for suffix in (".bmp", ".png", ".tif") for channels in (1, 3, 4)]
    + [(suffix, channels, bits) for suffix in (".png", ".tif") for channels in (1, 3, 4) for bits in (10, 16)]
    + [(".jpg", 1, 8), (".jpg", 3, 8), (".pgm", 1, 8), (".pgm", 1, 12), (".pgm", 1, 14)],
)
def test_every_type_and_depth_gives_the_same_picture(tmp_path, suffix, channels, bits):
    white = (1 << bits) - 1
    grey = (GREY * (white / 255)).round().astype(np.uint8 if bits == 8 else np.uint16)
    path = tmp_path / "image"
    path.write_bytes(encoded(suffix, np.dstack([grey, grey, grey, np.full_like(grey, white)][:channels])))
    image = read_image(path)
    assert (image.shape, image.dtype) == (GREY.shape, grey.dtype)
    assert np.abs(image * (255 / white_level(image)) - GREY).max() <= (5 if suffix == ".jpg" else 0.5)


@pytest.mark.parametrize(
    ("arrange", "layout"),
    [
        (
            lambda grey: np.dstack([grey, grey * 0 + 65535]),
            {"photometric": "minisblack", "extrasamples": [2]},
        ),
        (lambda grey: np.stack([grey] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
        (lambda grey: 4095 - grey, {"photometric": "miniswhite", "compression": "zlib"}),
        (lambda grey: grey, {"byteorder": ">", "bigtiff": True, "tile": (64, 64)}),
    ],
)
def test_deep_tiffs_in_every_layout(tmp_path, arrange, layout):
    deep, path = GREY.astype(np.uint16) * 16, tmp_path / "a.tif"
    tifffile.imwrite(path, arrange(deep), **layout)
    assert np.array_equal(read_image(path), deep)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ImageFileError, match="truncated"):
        read_image(path)


def test_a_float_tiff_is_scaled(tmp_path):
    (tmp_path / "a.tif").write_bytes(encoded(".tif", GREY.astype(np.float32) / 255))
    assert np.abs(read_image(tmp_path / "a.tif") / 65535 - GREY / GREY.max()).max() < 1e-4


@pytest.mark.parametrize("name", ["李雷 Zoë.PNG", "really a png.jpg", "no suffix", "%d *.png", "-"])
def test_the_name_does_not_matter(tmp_path, name):
    (tmp_path / name).write_bytes(encoded(".png"))
    assert np.array_equal(read_image(tmp_path / name), GREY)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), (b"", "is empty"), (b"Dear Sir,", "not an image")]
    + [(encoded(suffix)[: len(encoded(suffix)) // 2], "truncated") for suffix in SUFFIXES]
    + [(encoded(".png")[:200] + b"????" + encoded(".png")[204:], "damaged")],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_cause_and_nothing_is_printed(tmp_path, capfd, content, cause):
    path = tmp_path / "bad.png"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ImageFileError, match=rf"bad\.png: .*{cause}"):
        read_image(path)
    assert capfd.readouterr().err == ""


def test_a_folder_is_not_an_image(tmp_path):
    with pytest.raises(ImageFileError, match="folder"):
        read_image(tmp_path)


def test_a_faulty_colour_profile_is_ignored_in_silence(capfd):
    png = encoded(".png")
    assert np.array_equal(decode_image(png[:33] + png_chunk(b"iCCP", b"x\0\0junk") + png[33:]), GREY)
    assert capfd.readouterr().err == ""


def test_over_fifty_megapixels_is_refused_from_the_header_alone(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 10000 5001 255\n" + bytes(100))
    # In a process of its own, because OpenCV takes its limit when it is first imported.
    program = "from fvgui.capture.images import read_image; read_image('huge.pgm')"
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert "huge.pgm: the image is larger than the limit of 50 megapixels" in result.stderr


@given(st.sampled_from(SUFFIXES), st.floats(0.01, 0.95))
def test_no_part_of_a_file_passes_for_the_whole(suffix, share):
    data = encoded(suffix)
    with pytest.raises(ValueError, match="truncated"):
        decode_image(data[: int(len(data) * share)])


def test_writing_keeps_sixteen_bits_or_refuses(tmp_path):
    deep = GREY.astype(np.uint16) * 13
    write_image(tmp_path / "Zoë.PNG", deep)
    assert np.array_equal(read_image(tmp_path / "Zoë.PNG"), deep)
    with pytest.raises(ImageFileError, match="16-bit"):
        write_image(tmp_path / "a.jpg", deep)


def test_listing_skips_stray_files_and_counts_as_people_do(tmp_path):
    for name in ("10.png", "2.BMP", "Thumbs.db", "._2.BMP", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "folder.png").mkdir()
    assert [path.name for path in list_images(tmp_path)] == ["2.BMP", "10.png"]


def test_a_jpeg_damaged_in_the_middle_is_refused_in_silence(tmp_path, capfd):
    jpeg = encoded(".jpg")
    (tmp_path / "a.jpg").write_bytes(jpeg[:2000] + jpeg[2500:])
    with pytest.raises(ImageFileError, match="damaged"):
        read_image(tmp_path / "a.jpg")
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("opacity", [0, 100])
def test_transparency_does_not_darken_a_tiff(tmp_path, opacity):
    pixels = np.dstack([GREY, GREY, GREY, np.full_like(GREY, opacity)])
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb", extrasamples=["unassalpha"])
    assert np.array_equal(read_image(tmp_path / "a.tif"), GREY)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_the_same_way_in_every_layout(tmp_path, orientation):
    deep, tags = GREY.astype(np.uint16) * 16, [("Orientation", "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "usual.tif", deep, extratags=tags)
    tifffile.imwrite(tmp_path / "inverted.tif", 4095 - deep, photometric="miniswhite", extratags=tags)
    assert np.array_equal(read_image(tmp_path / "inverted.tif"), read_image(tmp_path / "usual.tif"))
