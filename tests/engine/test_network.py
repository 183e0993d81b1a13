import cv2
import numpy as np
import pytest

from fvgui.domain.errors import FvguiError
from fvgui.engine.pipeline import Engine
from tests.fingers import image


def test_the_vein_map_lies_on_the_dark_lines(engine):
    sample = engine.extract(image(1))
    darkness = cv2.GaussianBlur(sample.strip.brightness, (0, 0), 4) - sample.strip.brightness
    assert np.corrcoef(darkness[8:-8].ravel(), sample.features.veins[8:-8].ravel())[0, 1] > 0.5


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
