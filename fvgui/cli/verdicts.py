"""Prints a verdict, the same way for every command that gives one."""

from collections.abc import Mapping

from fvgui.cli.output import Status, one_line, print_result
from fvgui.domain.decision import Decision
from fvgui.domain.verdict import Verdict

_STATUS = {Decision.ACCEPT: Status.DONE, Decision.REJECT: Status.REJECT, Decision.RETRY: Status.RETRY}


def print_verdict(as_json: bool, verdict: Verdict, more: Mapping[str, object], prefix: str = "") -> Status:
    fields = {
        "decision": verdict.decision,
        "score": verdict.score,
        "threshold": verdict.threshold,
        "reason": verdict.reason,
        "false_match_rate": verdict.false_match_rate,
    }
    numbers = (
        "" if verdict.score is None else f"score {verdict.score:.3f}, threshold {verdict.threshold:.3f}. "
    )
    learned = f" {verdict.learning}" if verdict.improved else ""
    text = f"{prefix}{verdict.decision.upper()}  {numbers}{verdict.reason}{learned}"
    print_result(as_json, {**fields, **more}, one_line(text))
    return _STATUS[verdict.decision]
