"""The source and the vault that are in use. The two go together: the demo never touches a real vault."""

from dataclasses import dataclass, field
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal

from fvgui.capture.catalog import source_for
from fvgui.capture.source import Source, SourceKind
from fvgui.domain.errors import FvguiError
from fvgui.domain.person import Finger, name_key
from fvgui.domain.record import Listing
from fvgui.domain.verdict import FROM_FILES, Origin
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.ui.live import LiveLink
from fvgui.ui.page import Context
from fvgui.workflow.live.demo import open_demo_vault
from fvgui.workflow.people.registry import Registry, default_vault_path

_LAST_VAULT = "window/last_vault"


@dataclass(frozen=True, eq=False)
class Contents:
    """What the vault held when it was last read."""

    listing: Listing = field(default_factory=Listing)
    people: dict[str, list[Finger]] = field(default_factory=dict)
    """Enrolled fingers by `name_key`."""
    names: list[str] = field(default_factory=list)
    search_texts: list[str] = field(default_factory=list)
    """One for each card."""
    exists: bool = False
    engine: Engine | None = None
    """None until the vault has been read."""
    glass: Glass = field(default_factory=Glass)
    problem: Exception | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.listing.cards or self.listing.damaged)

    def fingers_of(self, person: str) -> list[Finger]:
        return self.people.get(name_key(person), [])


def _read(registry: Registry, must_exist: bool) -> Contents:
    if must_exist and not registry.exists:
        # Or the next enrolment would start a second vault where a drive is merely unplugged.
        raise FvguiError(
            f"The vault that was last used, {registry.path}, is not there. Connect its drive, or open "
            "another or the default vault from the File menu."
        )
    listing = registry.listing()
    people: dict[str, list[Finger]] = {}
    names: dict[str, str] = {}
    texts = []
    for card in listing.cards:
        key = name_key(card.label.person)
        people.setdefault(key, []).append(card.label.finger)
        names.setdefault(key, card.label.person)
        texts.append(f"{key} {card.label.finger.words}")
    return Contents(
        listing, people, list(names.values()), texts, registry.exists, registry.engine, registry.glass()
    )


class Station(Context):
    contents_changed = Signal()
    source_changed = Signal()
    """Also sent for another vault. Whatever a page holds from before must go."""
    audience_changed = Signal()

    def __init__(self, settings: QSettings, vault: Path | None, parent: QObject) -> None:
        super().__init__(settings, parent)
        last = None if vault else settings.value(_LAST_VAULT)
        self.registry = self._own_registry = Registry(Path(str(last)) if last else vault)
        self._resumed = self.registry if last else None
        self._chosen: Registry | None = None
        """Opened from the window, and to be remembered once it proves to be a vault."""
        self.contents = Contents()
        self.source: Source | None = None
        self.is_ready = False
        """False while the demo's vault is being prepared, when `registry` is not yet the source's."""
        self.live = LiveLink(self)
        self.is_presenting = False
        self.hides_names = False
        self._demo_registry: Registry | None = None
        self.vault_changed.connect(self.refresh)

    @property
    def is_demo(self) -> bool:
        return self.source is not None and self.source.kind is SourceKind.DEMO

    @property
    def origin(self) -> Origin:
        return Origin(self.source.id, self.source.name) if self.source else FROM_FILES

    def use_source(self, source: Source | None) -> None:
        """None stands for still images."""
        self.live.stop()
        self.worker.drop("demo vault")
        self.source = source
        if not self.is_demo:
            self._use_registry(self._own_registry)
        elif self._demo_registry:
            self._use_registry(self._demo_registry)
        else:
            self.is_ready = False
            self.worker.drop("contents")
            self._show(Contents())
            self.worker.submit(open_demo_vault, self._demo_opened, self._failed, key="demo vault")
        self.source_changed.emit()

    def replay(self) -> None:
        """Plays a recording from its start. A sensor is left as it is."""
        source = self.source

        def play(rewound: Source) -> None:
            if self.source is source:
                self.source = rewound
                self.refresh()

        if source and source.path:
            self.live.stop()
            self.worker.submit(lambda: source_for(str(source.path)), play, key="replay")

    def open_vault(self, registry: Registry) -> None:
        self._own_registry = self._chosen = registry
        if registry.path == default_vault_path():
            self._chosen = None
            self.settings.remove(_LAST_VAULT)
        self.use_source(None if self.is_demo else self.source)

    def set_audience(self, is_presenting: bool, hides_names: bool) -> None:
        self.is_presenting, self.hides_names = is_presenting, is_presenting and hides_names
        self.audience_changed.emit()

    def refresh(self) -> None:
        if self.is_ready:
            registry, must_exist = self.registry, self.registry is self._resumed
            self.worker.submit(lambda: _read(registry, must_exist), self._show, self._failed, key="contents")

    def follow_glass(self) -> None:
        """Each placement may have taught the vault more of the sensor's pattern."""

        def hand_on(glass: Glass) -> None:
            if self.registry is registry and self.live.runner:
                self.live.runner.glass = glass

        registry = self.registry
        self.worker.submit(registry.glass, hand_on, lambda _problem: None, key="glass")

    def close(self) -> None:
        self.live.close()
        self.worker.close()

    def _demo_opened(self, registry: Registry) -> None:
        self._demo_registry = registry
        self._use_registry(registry)

    def _use_registry(self, registry: Registry) -> None:
        self.is_ready = True
        if registry is not self.registry:
            self.registry = registry
            self._show(Contents())
        self.vault_changed.emit()

    def _failed(self, problem: Exception) -> None:
        self._show(Contents(problem=problem))

    def _show(self, contents: Contents) -> None:
        self.contents = contents
        if contents.exists and self.registry is self._chosen:
            self._chosen = None
            self.settings.setValue(_LAST_VAULT, str(self.registry.path))
        if self.source and contents.engine:
            self.live.run(self.source, contents.engine, contents.glass)
        self.contents_changed.emit()
