"""Measures the check for a pulse on videos, by ISO/IEC 30107-3. Each video is one presentation."""

import re
import statistics
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from fvgui.capture.images import has_image_name, natural_order
from fvgui.capture.recordings import VIDEO_SUFFIXES, VideoPlayer
from fvgui.capture.source import SourceError
from fvgui.datasets.progress import Progress
from fvgui.domain.errors import FvguiError
from fvgui.domain.verdict import Liveness
from fvgui.engine.glass.pattern import Glass
from fvgui.engine.pipeline import Engine
from fvgui.station.events import PulseAnswer
from fvgui.station.feed import Playback
from fvgui.station.frame_processor import FrameProcessor

LIVING = "live", "bonafide", "real", "genuine"
"""A folder of any other name holds one species of attack."""


@dataclass(frozen=True)
class Presentation:
    """One video, and whether it showed a pulse. `species` is the kind of attack."""

    name: str
    species: str | None
    """None for a living finger."""
    has_placement: bool = False
    seconds: float | None = None
    """From the finger at rest to its pulse. None if it showed none."""


@dataclass(frozen=True)
class AttackRates:
    """The error rates of the pulse check on some videos."""

    presentations: tuple[Presentation, ...]

    def of(self, species: str | None) -> list[Presentation]:
        """The presentations of one kind of attack, or with None the living ones, that had a placement."""
        return [each for each in self.presentations if each.species == species and each.has_placement]

    def non_response_rate(self, *, are_attacks: bool) -> float | None:
        """The share of videos in which no finger came to rest. They count in neither APCER nor BPCER."""
        silent = [not each.has_placement for each in self.presentations if bool(each.species) == are_attacks]
        return statistics.mean(silent) if silent else None

    @property
    def apcer_by_species(self) -> dict[str, float]:
        """For each kind of attack, the share that passed."""
        names = sorted({each.species for each in self.presentations if each.species and each.has_placement})
        return {name: statistics.mean(each.seconds is not None for each in self.of(name)) for name in names}

    @property
    def apcer(self) -> float | None:
        """The share that passed, of the kind of attack that passes most."""
        return max(self.apcer_by_species.values(), default=None)

    @property
    def bpcer(self) -> float | None:
        """The share of living fingers refused."""
        return statistics.mean(each.seconds is None for each in self.of(None)) if self.of(None) else None

    @property
    def median_seconds(self) -> float | None:
        """The median time from a living finger at rest to its pulse."""
        times = [each.seconds for each in self.of(None) if each.seconds is not None]
        return statistics.median(times) if times else None

    @property
    def errors(self) -> list[Presentation]:
        """The attacks that passed, and the living fingers that did not."""
        answered = (each for each in self.presentations if each.has_placement)
        return [each for each in answered if (each.seconds is None) == (each.species is None)]


def videos_in(folder: Path) -> list[Path]:
    """Lists a folder's videos, at any depth. If it has more images than videos, they count as strays."""
    files = [path for path in folder.rglob("[!.]*") if path.is_file()]
    videos = [path for path in files if path.suffix.lower() in VIDEO_SUFFIXES]
    return sorted(videos, key=natural_order) if len(videos) > sum(map(has_image_name, files)) else []


def measure_attacks(engine: Engine, folder: Path, progress: Progress) -> AttackRates:
    """Plays every video of a folder through the pulse check."""
    videos, found = videos_in(folder), []
    species = [_species(path.relative_to(folder)) for path in videos]
    if None not in species:
        raise FvguiError(f"{folder} has videos, and none in a folder called live. Is {species[0]} an attack?")
    for path, kind in zip(videos, species, strict=True):
        found.append(play(engine, path, Presentation(path.relative_to(folder).as_posix(), kind)))
        progress.report("Playing videos", len(found), len(videos))
    return AttackRates(tuple(found))


def _species(path: Path) -> str | None:
    if len(path.parts) == 1:
        raise FvguiError(
            f"Put {path} in a folder called live, or in one named after its attack, such as print."
        )
    is_living = any(re.sub(r"[\W_]", "", part.casefold()) in LIVING for part in path.parts[:-1])
    return None if is_living else path.parts[0]


def play(engine: Engine, path: Path, presentation: Presentation) -> Presentation:
    """Plays one video until it shows a pulse or ends, and returns the presentation with the outcome."""
    with closing(Playback(VideoPlayer(path), lambda _warning: None, is_paced=False)) as feed:
        feed.use_defaults()
        watcher = FrameProcessor(feed)
        while not feed.has_ended:
            for event in watcher.look(frames, engine, Glass())[1] if (frames := feed.take()) else ():
                presentation = replace(presentation, has_placement=True)
                if isinstance(event, PulseAnswer) and event.liveness is Liveness.PULSE:
                    return replace(presentation, seconds=event.seconds)
        if feed.fault:
            raise SourceError(feed.fault)
    return presentation
