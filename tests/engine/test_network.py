from dataclasses import replace

import cv2
import numpy as np
import onnxruntime
import pytest

from fvgui.domain.errors import FvguiError
from fvgui.engine.describing.features import Reading, describe, load_vein_network, unpack
from fvgui.engine.networks import Network
from fvgui.engine.parameters import DEFAULTS
from fvgui.engine.pipeline import Engine
from tests.fingers import image


@pytest.fixture(autouse=True)
def untried_cuda(monkeypatch):
    monkeypatch.setattr(Network, "cuda_may_load", True)


def test_the_vein_map_lies_on_the_dark_lines(engine):
    sample = engine.extract(image(1))
    darkness = cv2.GaussianBlur(sample.strip.brightness, (0, 0), 4) - sample.strip.brightness
    assert np.corrcoef(darkness[8:-8].ravel(), sample.features.veins[8:-8].ravel())[0, 1] > 0.5


def test_turned_features_are_those_that_the_network_gives_for_a_turned_strip(engine):
    sample = engine.extract(image(1))
    arrays = {name: each for name, each in vars(sample.strip).items() if isinstance(each, np.ndarray)}
    strip = replace(sample.strip, **{name: np.flip(array).copy() for name, array in arrays.items()})
    expected, turned = (
        describe(
            load_vein_network(engine.model_path),
            strip,
            Reading.of(strip.brightness, strip.inside, DEFAULTS),
            DEFAULTS,
        ),
        sample.features.turned(),
    )
    assert (unpack(turned.bits) == unpack(expected.bits)).mean() > 0.999
    for name in ("confidence", "veins", "contrast", "radius"):
        assert np.abs(getattr(turned, name).astype(float) - getattr(expected, name)).mean() < 0.5
    assert turned.places == pytest.approx(expected.places, abs=1e-4)


def test_loading_prints_nothing(capfd):
    assert Engine().device in ("CPU", "CUDA")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("contents", "cause"), [(None, "Cannot read"), (b"text", "is not an fvgui model")])
def test_a_bad_model_is_named(tmp_path, contents, cause):
    path = tmp_path / "mine.onnx"
    if contents:
        path.write_bytes(contents)
    with pytest.raises(FvguiError, match=cause) as raised:
        Engine(path)
    assert "mine.onnx" in str(raised.value)


@pytest.mark.parametrize("good_runs", [0, 3])
def test_a_gpu_that_fails_gives_way_to_the_cpu_in_silence(monkeypatch, capfd, good_runs):
    """As ONNX Runtime does without cuDNN: the provider loads, a run fails, and its own fallback prints."""

    class Failing(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers, enable_fallback=1):
            super().__init__(model, options, providers=providers[-1:])
            self.asked = [each[0] if isinstance(each, tuple) else each for each in providers]
            self.runs, self.falls_back = 0, enable_fallback

        def get_providers(self):
            return getattr(self, "asked", ["CPUExecutionProvider"])

        def run(self, *arguments):
            self.runs += 1
            if len(self.asked) > 1 and self.runs > good_runs:
                print("EP Error" * self.falls_back, end="")
                raise RuntimeError("cuDNN is unavailable or disabled")
            return super().run(*arguments)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Failing)
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider", "CPUExecutionProvider"]
    )
    engine = Engine()
    assert engine.device == ("CUDA" if good_runs else "CPU")
    assert all(engine.extract(image(1)).quality.is_good for _ in range(4))
    assert (engine.device, capfd.readouterr().out) == ("CPU", "")
    monkeypatch.setenv("FVGUI_DEVICE", "cpu")
    assert Engine().device == "CPU"


def test_a_gpu_is_asked_for_full_precision_and_no_timed_search(monkeypatch):
    asked = []

    class Recording(onnxruntime.InferenceSession):
        def __init__(self, model, options, providers, **others):
            asked.append(providers[0])
            super().__init__(model, options, providers=providers[-1:], **others)

    monkeypatch.setattr(onnxruntime, "InferenceSession", Recording)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.delenv("FVGUI_DEVICE", raising=False)
    Engine()
    assert asked[0] == ("CUDAExecutionProvider", {"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"})
    assert set(asked[1:]) == {"CPUExecutionProvider"}, "CUDA did not load, so it is not tried again"
