import io
import os
import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st

import fvgui
from fvgui.capture.images import ImageFileError, decode_image, list_images, read_image, write_image
from fvgui.domain.image import white_level
from tests.fingers import image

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


DEEP = GREY.astype(np.uint16) * 16


@pytest.mark.parametrize(
    ("pixels", "layout"),
    [
        (DEEP, {"byteorder": ">", "tile": (64, 64)}),
        (DEEP, {"bigtiff": True}),
        (np.dstack([DEEP] * 3), {"byteorder": ">", "compression": "zlib"}),
        (np.dstack([DEEP, DEEP, DEEP, DEEP[::-1]]), {"extrasamples": [2]}),
    ],
)
def test_deep_tiffs(tmp_path, pixels, layout):
    tifffile.imwrite(path := tmp_path / "a.tif", pixels, **layout)
    assert np.array_equal(read_image(path), DEEP)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ImageFileError, match="truncated"):
        read_image(path)


@pytest.mark.parametrize(
    ("pixels", "layout"),
    [
        (np.dstack([DEEP, DEEP]), {"photometric": "minisblack", "extrasamples": [2]}),
        (np.stack([DEEP] * 3), {"photometric": "rgb", "planarconfig": "separate"}),
        (np.stack([DEEP] * 3), {"photometric": "rgb", "planarconfig": "separate", "compression": "zlib"}),
        (DEEP, {"byteorder": ">", "bigtiff": True}),
        (4095 - DEEP, {"photometric": "miniswhite", "compression": "zlib"}),
        (GREY[::4, ::4], {"subfiletype": 1}),
        (GREY, {"tile": (64, 64), "extratags": [("Orientation", "H", 1, 2)]}),
    ],
)
def test_a_rare_layout_is_refused_and_never_misread(tmp_path, pixels, layout):
    tifffile.imwrite(tmp_path / "a.tif", pixels, **layout)
    with pytest.raises(ImageFileError, match="save it as PNG"):
        read_image(tmp_path / "a.tif")


def test_a_deep_png_with_transparency():
    rows = b"".join(b"\0" + row.tobytes() for row in np.dstack([DEEP, DEEP[::-1]]).astype(">u2"))
    chunks = (
        (b"IHDR", struct.pack(">IIBB3x", 160, 120, 16, 4)),
        (b"IDAT", zlib.compress(rows)),
        (b"IEND", b""),
    )
    png = encoded(".png")[:8] + b"".join(png_chunk(*chunk) for chunk in chunks)
    assert np.array_equal(decode_image(io.BytesIO(png)), DEEP)


def test_plain_text_and_deep_colour_in_the_netpbm_family():
    text = f"P2 160 120 255 {' '.join(map(str, GREY.ravel()))}\n".encode()
    assert np.array_equal(decode_image(io.BytesIO(text)), GREY)
    assert np.array_equal(decode_image(io.BytesIO(encoded(".ppm", np.dstack([DEEP] * 3)))), DEEP)


JPEG = encoded(".jpg")


@pytest.mark.parametrize(
    "data",
    [
        JPEG[:-2] + bytes(60) + JPEG[-2:],
        JPEG + bytes(999),
        JPEG[:20] + b"ab" + JPEG[20:],
        JPEG[:11] + b"\2" + JPEG[12:],
    ],
    ids=["padded", "trailing", "stray bytes", "JFIF 2.01"],
)
def test_an_untidy_jpeg_is_whole(data):
    assert np.array_equal(decode_image(io.BytesIO(data)), decode_image(io.BytesIO(JPEG)))


@pytest.mark.parametrize(
    "convert",
    [
        lambda grey: (grey / 127.5 - 1).astype(np.float32),
        lambda grey: ((grey - grey.mean()) / grey.std()).astype(np.float32),
        lambda grey: (grey.astype(int) * 257 - 32768).astype(np.int16),
    ],
)
def test_negative_values_give_the_same_decision(tmp_path, convert):
    tifffile.imwrite(tmp_path / "a.tif", pixels := convert(image(1, 1)))
    for probe in (pixels, tmp_path / "a.tif"):
        assert [fvgui.compare(image(finger), probe).decision for finger in (1, 2)] == ["accept", "reject"]


def test_real_files_as_other_programs_save_them(real_data):
    for path in (real_data / "cases" / "files").iterdir():
        verdict = fvgui.compare(real_data / "cases" / "reference.png", path)
        assert (verdict.accepted, verdict.probe.quality.is_good) == (True, True), path


def test_a_float_tiff_is_scaled(tmp_path):
    (tmp_path / "a.tif").write_bytes(encoded(".tif", GREY.astype(np.float32) / 255))
    assert np.abs(read_image(tmp_path / "a.tif") / 65535 - GREY / GREY.max()).max() < 1e-4


@pytest.mark.parametrize("name", ["李雷 Zoë.PNG", "really a png.jpg", "no suffix", "%d [a].png", "-"])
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
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "bad.png"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ImageFileError, match=rf"bad\.png: .*{cause}"):
        read_image(path)


def test_a_folder_is_not_an_image(tmp_path):
    with pytest.raises(ImageFileError, match="folder"):
        read_image(tmp_path)


def test_a_faulty_colour_profile_is_ignored():
    png = encoded(".png")
    assert np.array_equal(
        decode_image(io.BytesIO(png[:33] + png_chunk(b"iCCP", b"x\0\0junk") + png[33:])), GREY
    )


@pytest.mark.parametrize("size", [b"10000 5001", b"90000 90000"])
def test_over_fifty_megapixels_is_refused_from_the_header_alone(tmp_path, size):
    (tmp_path / "huge.pgm").write_bytes(b"P5 " + size + b" 255\n" + bytes(100))
    with pytest.raises(ImageFileError, match="larger than the limit of 50 megapixels"):
        read_image(tmp_path / "huge.pgm")


@given(st.sampled_from(SUFFIXES), st.floats(0.01, 0.95))
def test_no_part_of_a_file_passes_for_the_whole(suffix, share):
    data = encoded(suffix)
    with pytest.raises(ValueError, match="truncated"):
        decode_image(io.BytesIO(data[: int(len(data) * share)]))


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
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "3.png")
    assert [path.name for path in list_images(tmp_path)] == ["2.BMP", "10.png"]


def test_a_jpeg_damaged_in_the_middle_is_refused(tmp_path):
    jpeg = encoded(".jpg")
    (tmp_path / "a.jpg").write_bytes(jpeg[:2000] + jpeg[2500:])
    with pytest.raises(ImageFileError, match="damaged"):
        read_image(tmp_path / "a.jpg")


def test_a_tiff_with_an_opaque_alpha_channel(tmp_path):
    pixels = np.dstack([GREY, GREY, GREY, np.full_like(GREY, 255)])
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb", extrasamples=["unassalpha"])
    assert np.array_equal(read_image(tmp_path / "a.tif"), GREY)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_the_same_way_in_every_layout(tmp_path, orientation):
    deep, tags = GREY.astype(np.uint16) * 16, [("Orientation", "H", 1, orientation)]
    tifffile.imwrite(tmp_path / "usual.tif", deep, extratags=tags)
    tifffile.imwrite(tmp_path / "shallow.tif", GREY, extratags=tags)
    turned = GREY if orientation <= 4 else GREY.T
    upright = [turned, turned[:, ::-1], turned[::-1, ::-1], turned[::-1]][(orientation - 1) % 4]
    assert np.array_equal(read_image(tmp_path / "shallow.tif"), upright)
    assert np.array_equal(read_image(tmp_path / "usual.tif") // 16, upright)
