"""Stands in for Picamera2 0.3.38, after its picamera2.py, job.py, request.py and controls.py."""

import os
import time
from concurrent.futures import CancelledError
from typing import ClassVar

import cv2
import numpy as np

from tests.fingers import image
from tests.videos import with_pulse

MODULE = {"Model": "imx708_noir", "Id": "/base/axi/pcie@120000/rp1/i2c@88000/imx708@1a", "Num": 1}
WEBCAM = {"Model": "Webcam", "Id": "/base/axi/pcie@120000/rp1/usb@200000-1:1.0-046d:0825", "Num": 0}
_CONTROL_DELAY = 3
"""Frames, until a control shows."""


class Request:
    def __init__(self, camera, planes, metadata):
        self._camera, self._planes, self._metadata = camera, planes, metadata
        camera.free_buffers -= 1

    def make_array(self, name):
        return {"main": self._planes}[name].copy()

    def get_metadata(self):
        return dict(self._metadata)

    def release(self):
        self._camera.free_buffers += 1


class Picamera2:
    attached: ClassVar[list] = []
    acquired: ClassVar[list] = []
    is_cable_loose = False
    sensor_modes = tuple(
        {"size": size, "bit_depth": depth, "fps": rate, "crop_limits": view}
        for depth in (10, 8)
        for size, rate, view in (
            ((640, 480), 103.33, (1000, 752, 1280, 960)),
            ((1640, 1232), 41.85, (0, 0, 3280, 2464)),
            ((1920, 1080), 47.57, (680, 692, 1920, 1080)),
            ((3280, 2464), 21.19, (0, 0, 3280, 2464)),
        )
    )
    """A Camera Module 2's, whose views differ the most."""

    @classmethod
    def global_camera_info(cls):
        return sorted(cls.attached, key=lambda each: ("/usb" not in each["Id"], each["Id"]), reverse=True)

    def __init__(self, camera_num=0):
        reading, self.notifyme_w = os.pipe()
        self.notifymeread, self.is_open = os.fdopen(reading, "rb"), False
        if camera_num >= len(self.attached):
            raise RuntimeError(f"No camera number {camera_num} found")
        if self.acquired:
            raise RuntimeError("Camera __init__ sequence did not complete.")
        self.acquired.append(self)
        self.is_open = True
        self.camera_controls = {
            "ExposureTime": (26, 220_417_486, 20_000),
            "AnalogueGain": (1.12, 16.0, 1.0),
            "LensPosition": (0.0, 15.0, 1.0),
            "FrameDurationLimits": (8322, 220_535_849, 33_333),
            "AeEnable": (False, True, True),
            "AwbEnable": (False, True, None),
            "AfMode": (0, 2, 0),
            "NoiseReductionMode": (0, 4, 0),
        }
        self.controls, self.started, self._jobs = {}, False, []
        self._random = np.random.default_rng(0)

    def create_preview_configuration(self, main, controls, sensor=None):
        return {
            "sensor": sensor,
            "main": {"format": "XBGR8888", "size": (640, 480), **main},
            "controls": controls,
            "buffer_count": 4,
        }

    def configure(self, config):
        self._config, self.free_buffers, self.controls = config, config["buffer_count"], {}
        config["main"]["stride"] = -(-config["main"]["size"][0] // 128) * 128
        self.set_controls(config["controls"])

    def camera_configuration(self):
        return self._config

    def set_controls(self, controls):
        for name, value in controls.items():
            if name not in self.camera_controls:
                raise RuntimeError(f"Control {name} is not advertised by libcamera")
            assert type(value) is type(self.camera_controls[name][0]) or name == "FrameDurationLimits"
        self.controls |= controls

    def start(self):
        self.started, self._on_their_way = True, [dict(self.controls)] * _CONTROL_DELAY

    def capture_request(self, wait=None):
        self._jobs.append(job := object())
        return job if wait is False else self.wait(job)

    def wait(self, job, timeout=None):
        if job not in self._jobs:
            raise CancelledError
        if self.is_cable_loose or not (self.started and self.free_buffers):
            time.sleep(timeout)
            raise TimeoutError
        while True:  # Jobs are served in order, and an abandoned one keeps its buffer.
            request = self._next_request()
            if self._jobs.pop(0) is job:
                return request

    def cancel_all_and_flush(self):
        self._jobs = []

    def close(self):
        assert not (self._jobs and self.is_cable_loose), "stop() would wait for ever behind the capture"
        self.acquired.remove(self)
        self.notifymeread.close()
        os.close(self.notifyme_w)

    def _next_request(self):
        number = int(time.perf_counter() * 30) + 1
        time.sleep(max(0.0, number / 30 - time.perf_counter()) + self._random.uniform(0, 0.01))
        self._on_their_way.append(dict(self.controls))
        controls, main = self._on_their_way.pop(0), self._config["main"]
        metadata = {name: controls[name] for name in ("ExposureTime", "AnalogueGain")}
        light = cv2.resize(with_pulse(image(1, 3), number / 30), main["size"])
        light *= metadata["ExposureTime"] * metadata["AnalogueGain"] / 11_200
        (width, height), stride = main["size"], main["stride"]
        assert main["format"] == "YUV420"
        planes = np.full((height * 3 // 2, stride), 128, np.uint8)
        planes[:height, :width] = (light + 3 * self._random.random(light.shape, np.float32)).clip(0, 255)
        return Request(self, planes, {**metadata, "SensorTimestamp": round((number / 30 + 777) * 1e9)})
