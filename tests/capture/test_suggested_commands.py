"""The commands that fvgui's messages and its manual tell users to type."""

import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np
import pytest

from fvgui.capture.catalog import source_for
from fvgui.capture.pi_camera import NEEDS_PICAMERA2
from fvgui.capture.source import SourceError
from fvgui.capture.video import decode_video

ROOT = Path(__file__).parents[2]


def suggestion_for_a_url():
    with pytest.raises(SourceError) as refusal:
        source_for("http://camera/stream")
    return str(refusal.value)


def commands_of(program):
    """Each command up to the pipe into fvgui."""
    texts = [page.read_text("utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))]
    return re.findall(rf"\b{program} -[^|`\n]*", "\n".join([suggestion_for_a_url(), NEEDS_PICAMERA2, *texts]))


def test_ffmpeg_never_takes_the_terminal_from_the_passphrase_prompt():
    commands = commands_of("ffmpeg")
    assert len(commands) >= 3
    assert [each for each in commands if "-nostdin" not in each.split()] == []


def test_a_piped_pi_camera_is_held_still():
    held = {"--framerate", "--shutter", "--gain", "--awbgains", "--autofocus-mode", "--denoise"}
    commands = commands_of("rpicam-vid")
    assert len(commands) >= 2
    assert [each for each in commands if not held <= set(each.split())] == []


@pytest.mark.skipif(not (shutil.which("ffmpeg") and hasattr(os, "mkfifo")), reason="needs ffmpeg and a FIFO")
@pytest.mark.parametrize("camera", ["URL", "http://CAMERA:81/stream"], ids=["the message", "the manual"])
def test_a_multipart_jpeg_stream_keeps_its_frames_and_their_pace(tmp_path, camera):
    (command,) = (shlex.split(each) for each in commands_of("ffmpeg") if camera in each.split())
    pipe, output = tmp_path / "camera", tmp_path / "stream.nut"
    os.mkfifo(pipe)
    jpeg = cv2.imencode(".jpg", np.random.default_rng(0).integers(0, 255, (240, 320), np.uint8))[1].tobytes()
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg)
    command[command.index(camera)] = str(pipe)
    with (
        output.open("wb") as file,
        subprocess.Popen(command, stdout=file, stderr=subprocess.DEVNULL),
        pipe.open("wb", buffering=0) as sender,
    ):
        for _ in range(16):
            sender.write(part)
            time.sleep(0.1)
    with output.open("rb") as file:
        times = [frame.seconds for frame in decode_video(file, "The stream")]
    assert len(times) == 16
    assert np.median(np.diff(times)) > 0.07  # At the 25 frames a second that FFmpeg assumes, it is 0.04.
