"""The three answers to a probe."""

from enum import StrEnum


class Decision(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    RETRY = "retry"
