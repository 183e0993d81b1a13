"""The `ffmpeg` program, which is another build than the library that fvgui decodes with."""

import shutil
import subprocess

import pytest


def ffmpeg_line(source, options, target="-", before=""):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs the ffmpeg program")
    return [
        "ffmpeg",
        "-nostdin",
        "-v",
        "error",
        "-y",
        *before.split(),
        "-i",
        source,
        *options.split(),
        target,
    ]


def convert(source, options, target):
    subprocess.run(ffmpeg_line(source, options, target), check=True)
    return target
