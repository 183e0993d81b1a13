import threading

import pytest

from fvgui.domain.errors import FvguiError
from fvgui.ui.worker import Worker


@pytest.fixture
def worker(qtbot):
    worker = Worker()
    yield worker
    worker.close()


def test_only_the_newest_question_is_answered(worker, qtbot):
    gate, ran, answers = threading.Event(), [], []
    for number in range(4):
        worker.submit(lambda n=number: (gate.wait(), ran.append(n), n)[-1], answers.append, key="same")
    gate.set()
    qtbot.waitUntil(lambda: not worker.is_busy, timeout=60_000)
    assert answers == [3]
    assert set(ran) <= {0, 3}


def test_closing_finishes_changes_and_drops_questions(worker, qtbot):
    ran, answers = [], []
    worker.submit(worker.closing.wait)
    worker.submit(lambda: ran.append("question"), answers.append, key="question")
    worker.submit(lambda: ran.append("change"), answers.append)
    worker.close()
    qtbot.wait(10)
    assert (ran, answers) == (["change"], [])


def test_a_known_error_is_a_message_and_any_other_is_reported(worker, qtbot):
    def refuse():
        raise FvguiError("The disk is full.")

    with qtbot.waitSignal(worker.problem, timeout=60_000) as told:
        worker.submit(refuse)
    assert told.args == ["The disk is full."]
    failures = []
    with qtbot.captureExceptions() as reported:
        worker.submit(lambda: 1 / 0, failed=failures.append)
        qtbot.waitUntil(lambda: bool(failures), timeout=60_000)
    assert reported[0][0] is ZeroDivisionError
