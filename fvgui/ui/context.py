"""What all pages share: the source and the vault in use. The demo has a vault of its own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QSettings, Signal

from fvgui.capture.catalog import source_for
from fvgui.capture.source import Recording, Source, SourceKind
from fvgui.capture.streams import Stream
from fvgui.domain.bulk import collector_paused
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, name_key
from fvgui.domain.record import Listing
from fvgui.domain.verdict import Claim, Verdict
from fvgui.engine.pipeline import Engine
from fvgui.people.people import People
from fvgui.station.demo import open_demo_vault, reset_demo_vault
from fvgui.station.guide.guidance import Guidance
from fvgui.ui.guide.guide import Guide
from fvgui.ui.live import LiveLink
from fvgui.ui.worker import Worker
from fvgui.vault.finger_files import FINGERS
from fvgui.vault.key_store import default_vault_path

_LAST_VAULT = "window/last_vault"


@dataclass(frozen=True, eq=False)
class VaultContents:
    """What the vault held when it was last read."""

    listing: Listing = field(default_factory=Listing)
    fingers: dict[tuple[str, bool], list[Finger]] = field(default_factory=dict)
    """Each person's enrolled fingers, by their `name_key` and whether they are a guest."""
    people: list[Claim] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    """The name to show for each of `people`."""
    search_texts: list[str] = field(default_factory=list)
    """What a search looks through, for each finger of the listing."""
    exists: bool = False
    engine: Engine | None = None
    """None until the vault has been read."""
    unseen_code: str | None = None
    problem: Exception | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.listing.cards or self.listing.damaged)

    def fingers_of(self, person: str, is_guest: bool = False) -> list[Finger]:
        return self.fingers.get((name_key(person), is_guest), [])

    def free_guest_name(self) -> str:
        """The first of "Guest 1", "Guest 2" and so on that nobody has."""
        return next(name for number in count(1) if not self.fingers_of(name := f"Guest {number}", True))


@collector_paused()
def _read(people: People, must_exist: bool) -> VaultContents:
    if must_exist and not people.access.exists:
        # Or the next enrolment would start a second vault where a drive is merely unplugged.
        raise FvguiError(
            f"The vault that was last used, {people.path}, is not there. Connect its drive, or open "
            "another or the default vault from the File menu."
        )
    listing = people.listing()
    fingers: dict[tuple[str, bool], list[Finger]] = {}
    claims, texts = [], []
    for summary in listing.cards:
        key, finger, is_guest = summary.label.key
        if (key, is_guest) not in fingers:
            claims.append(Claim(summary.label.person, None, is_guest))
        fingers.setdefault((key, is_guest), []).append(finger)
        texts.append(f"{key} {finger.words}")
    names = [f"{each.person} (guest)" if each.is_guest else str(each.person) for each in claims]
    return VaultContents(
        listing,
        fingers,
        claims,
        names,
        texts,
        people.access.exists,
        people.engine,
        people.access.unseen_code(),
    )


class Context(QObject):
    """Holds the source, the vault and the presentation's options, and signals each change to the pages."""

    vault_changed = Signal()
    """Emit it after changing the vault's fingers, calibration or model. Also sent for another vault."""
    inspect_requested = Signal(object)
    """Opens the Analyse page on this `Verdict`."""
    pair_requested = Signal(object, object)
    """Opens the Analyse page on a reference and a probe, each a `Choice`."""
    guidance_changed = Signal(object)
    contents_changed = Signal()
    source_changed = Signal()
    """Also sent for another vault. Whatever a page holds from before must go."""
    audience_changed = Signal()

    def __init__(self, settings: QSettings, vault: Path | None, parent: QObject) -> None:
        super().__init__(parent)
        self.settings = settings
        self.worker = Worker(self)
        """For short jobs, which wait for each other. A long job needs a worker of its own."""
        last = None if vault else settings.value(_LAST_VAULT)
        self.people = self._own_people = People(Path(str(last)) if last else vault)
        self._resumed = self.people if last else None
        self._chosen: People | None = None
        """Opened from the window, and to be remembered once it proves to be a vault."""
        self.contents = VaultContents()
        self.source: Source | None = None
        self.stream: Stream | None = None
        """A piped sensor. It runs on while another source is in use, since it could not be opened again."""
        self.is_ready = False
        """False while the demo's vault is being prepared, when `people` is not yet the source's."""
        self.live = LiveLink(self)
        self.operator = ""
        self.is_presenting = False
        self.hides_names = False
        self.shows_tour = False
        self._demo_people: People | None = None
        self.vault_changed.connect(self.refresh)
        self._other_programs = QFileSystemWatcher(self)
        self._other_programs.directoryChanged.connect(self.refresh)

    @property
    def is_demo(self) -> bool:
        return self.source is not None and self.source.kind is SourceKind.DEMO

    def use_source(self, source: Source | None) -> None:
        """Switches to a source, and to the vault that goes with it. None stands for still images."""
        self.live.stop()
        self.worker.drop("demo vault")
        self.source = source
        if isinstance(source, Stream):
            self.stream = source
        if not self.is_demo:
            self._use_people(self._own_people)
        elif self._demo_people:
            self._use_people(self._demo_people)
        else:
            self._prepare_demo(open_demo_vault)
        self.source_changed.emit()

    def reset_demo(self) -> None:
        """Makes the demo's vault as it was at first."""
        self.live.stop()
        self._demo_people = None
        self._prepare_demo(reset_demo_vault)
        self.source_changed.emit()

    def guide(self, guidance: Guidance, view: Guide | None = None) -> None:
        """Shows the person at the sensor this: in the page's own view, and on any second screen."""
        if view:
            view.show_guidance(guidance, self.is_demo)
        self.guidance_changed.emit(guidance)

    def replay(self) -> None:
        """Plays a recording from its start. A sensor is left as it is."""
        source = self.source

        def play(rewound: Source) -> None:
            if self.source is source:
                self.source = rewound
                self.refresh()

        if isinstance(source, Recording):
            self.live.stop()
            self.worker.submit(lambda: source_for(str(source.path), source.frame_rate), play, key="replay")

    def open_vault(self, people: People) -> None:
        """Switches to another vault, and leaves the demo if it is running."""
        self._own_people = self._chosen = people
        if people.path == default_vault_path():
            self._chosen = None
            self.settings.remove(_LAST_VAULT)
        self.use_source(None if self.is_demo else self.source)

    def set_operator(self, name: str) -> None:
        self.people.access.set_operator(name)
        self.operator = name.strip()
        self.contents_changed.emit()

    def set_audience(self, is_presenting: bool, hides_names: bool, shows_tour: bool) -> None:
        self.shows_tour = shows_tour
        self.is_presenting = is_presenting
        self.hides_names = is_presenting and hides_names
        self.audience_changed.emit()

    def refresh(self) -> None:
        """Reads the vault again on the worker, and then emits `contents_changed`."""
        if self.is_ready:
            people = self.people
            must_exist = self.people is self._resumed
            self.worker.submit(lambda: _read(people, must_exist), self._show, self._failed, key="contents")

    def recent(self) -> list[Verdict]:
        """The latest verdicts.

        None are given while the vault is unreadable, since some may be of erased people.
        """
        return [] if self.contents.problem else self.people.logs.recent()

    def close(self) -> None:
        """Stops the source, and waits for every change to the vault to be written."""
        self.live.close()
        self.worker.close()
        if self.stream:
            self.stream.stays_open = False
            self.stream.close()

    def _prepare_demo(self, prepare: Callable[[], People]) -> None:
        def when_free() -> People:
            self.live.wait_until_stopped()
            return prepare()

        self.is_ready = False
        self.worker.drop("contents")
        self._show(VaultContents())
        self.worker.submit(when_free, self._demo_opened, self._failed, key="demo vault")

    def _demo_opened(self, people: People) -> None:
        self._demo_people = people
        self._use_people(people)

    def _use_people(self, people: People) -> None:
        self.is_ready = True
        people.access.set_operator(self.operator)
        people.copies.needs_permits = True
        if people is not self.people:
            self.people = people
            self._show(VaultContents())
        self.vault_changed.emit()

    def _failed(self, problem: Exception) -> None:
        self._show(VaultContents(problem=problem))

    def _show(self, contents: VaultContents) -> None:
        self.contents = contents
        if contents.exists and self.people is self._chosen:
            self._chosen = None
            self.settings.setValue(_LAST_VAULT, str(self.people.path))
        self._other_programs.addPath(str(self.people.path / FINGERS))
        self.contents_changed.emit()
        if self.source and contents.engine:
            self.live.run(self.people, self.source)
