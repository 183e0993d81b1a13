import re
from pathlib import Path

import nbformat
import numpy as np
import onnx
from nbclient import NotebookClient
from onnx import TensorProto, helper, numpy_helper

from fvgui.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "own-method.md"
FIRST_PAGE = PAGE.with_name("first-analysis.md").read_text("utf-8")


def make_the_first_pages_fingers():
    exec(FIRST_PAGE.split("```")[1].removeprefix("python").replace("range(1, 13)", "range(1, 3)"))


def write_embedding_network(path):
    """One random convolution, which is all that the example's wrapping needs."""
    weights = np.random.default_rng(0).normal(size=(2, 3, 28, 28)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Conv", ["image", "weights"], ["vector"], strides=[28, 28])],
        "embedding",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, 224, 224])],
        [helper.make_tensor_value_info("vector", TensorProto.FLOAT, [1, 2, 8, 8])],
        [numpy_helper.from_array(weights, "weights")],
    )
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path)


def test_the_examples_run_in_a_jupyter_kernel(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.chdir(tmp_path)
    make_the_first_pages_fingers()
    write_embedding_network(tmp_path / "embedding.onnx")
    cells = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    cells.append("mine.eer, learned.genuine.shape, fvgui.evaluate('texture.fvrun').d_prime == mine.d_prime")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    _, table, errors, figure, eer, checks = (cell.outputs[-1].get("data") for cell in notebook.cells)
    assert "texture.py:Texture" in table["text/html"]
    assert "Right in" in errors["text/html"]
    assert "image/png" in figure
    assert (eer["text/plain"][:5], checks["text/plain"]) == ("0.333", "(0.0, (8,), True)")
    assert "maximum-curvature" in (tmp_path / "results.tex").read_text("utf-8")


def test_the_first_page_leads_to_a_report(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_the_first_pages_fingers()
    assert main(re.search(r"uv run fvgui (evaluate .*)", FIRST_PAGE)[1].split()) == 0
    assert "synthetic, maximum-curvature" in (tmp_path / "report.html").read_text("utf-8")
