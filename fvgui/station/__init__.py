"""One source, one vault, one claim: frames in, verdicts and enrolments out. `Station` is the way in."""
