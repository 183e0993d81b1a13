"""The log of attempts, which every verdict must enter, and the log of changes."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from fvgui.domain.audit import Action, AuditEntry
from fvgui.domain.sample import Sample
from fvgui.domain.verdict import Attempt, Attempts, Cause, Verdict
from fvgui.domain.wording import DIRTY_GLASS
from fvgui.files import FileError
from fvgui.people.lockout import unless_locked_out
from fvgui.people.workspace import Workspace, enrolled
from fvgui.vault.guest_store import Store


class LoggedChange(NamedTuple):
    """An entry in the log of changes, with its person's name."""

    entry: AuditEntry
    person: str | None
    """The name that they have now. None if the entry is about nobody, or they were erased."""


class Logs:
    """Logs verdicts, and reads both logs."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def conclude(self, verdict: Verdict) -> Verdict:
        """Logs a verdict, and returns it. If it cannot be logged, there is no verdict.

        It becomes a retry if the finger has changed or its person was locked out since it was judged.
        """
        workspace = self._workspace
        has_no_vault = verdict.person is None and not workspace.disk.exists
        store = workspace.guests if has_no_vault else workspace.store_of(verdict.subject)
        try:
            with store.writing():
                verdict = replace(_still_holding(store, verdict), time=datetime.now(UTC))
                store.log(verdict.attempt)
        except FileError as error:
            raise FileError(f"{error} An attempt that cannot be logged gets no verdict.") from error
        if verdict.cause in (Cause.NO_MATCH, Cause.MARKS) and isinstance(verdict.probe, Sample):
            workspace.keep_in_memory(verdict.probe)
        pattern = verdict.probe.pattern if isinstance(verdict.probe, Sample) else None
        warnings = workspace.tuning.warnings()
        if pattern and pattern.needs_cleaning:
            warnings.append(DIRTY_GLASS)
        workspace.recent.add(verdict := replace(verdict, warnings=(*verdict.warnings, *warnings)))
        return verdict

    def recent(self) -> list[Verdict]:
        """The newest verdicts with their pictures, newest first, from memory.

        A verdict is dropped once a finger that it was tried on is gone.
        """
        return self._workspace.recent.newest_first()

    def attempts(
        self, limit: int | None = None, wanted: Callable[[Attempt], bool] = lambda _: True
    ) -> Attempts:
        """The newest `limit` attempts that are `wanted`, newest first."""
        attempts = Attempts()
        for attempt in self._workspace.disk.attempts():
            if len(attempts) == limit:
                break
            if attempt is None:
                attempts.damaged += 1
            elif wanted(attempt):
                attempts.append(attempt)
        return attempts

    def changes(self, limit: int | None = None) -> list[LoggedChange]:
        """The newest `limit` entries in the log of changes, newest first."""
        disk = self._workspace.disk
        # By time, since a merge adds the other station's older exports and backups.
        entries = sorted(filter(None, disk.audit()), key=lambda each: each.time, reverse=True)[:limit]
        return [
            LoggedChange(each, each.person_id and disk.files.people.name_of(each.person_id))
            for each in entries
        ]

    def last_backup(self) -> datetime | None:
        """When this vault was last backed up, if ever."""
        entries = filter(None, self._workspace.disk.audit())
        return next((e.time for e in entries if e.action == Action.BACKUP and not e.is_from_merge), None)

    def stray_copies(self) -> list[str]:
        """A warning for each stray copy of a log in the vault's folder."""
        paths = self._workspace.disk.stray_logs()
        return [f"{path} is a stray copy of a log. The next erasure removes it." for path in paths]


def _still_holding(store: Store, verdict: Verdict) -> Verdict:
    if verdict.person is not None:
        # A finger erased since the decision must neither be accepted nor come back in the log.
        summaries = enrolled(store, verdict.person, verdict.finger)[1].cards
        if verdict.found and verdict.found.enrolled_at not in (summary.enrolled_at for summary in summaries):
            verdict = verdict.withheld(Cause.TIMEOUT, "The enrolled finger changed meanwhile.")
    return unless_locked_out(store, verdict)
