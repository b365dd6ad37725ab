"""How the operator wants matches run, whichever pair of ontologies comes."""

from dataclasses import dataclass
from pathlib import Path

from matcher.progress import Progress, silent
from matcher.settings import Settings
from matcher.task import Task, load_task


@dataclass(frozen=True)
class Options:
    settings: Settings
    input_alignment: Path | None = None
    background: tuple[Path, ...] = ()
    progress: Progress = silent

    def task(self, source: Path, target: Path, input_alignment: Path | None = None) -> Task:
        """A pair's own input alignment takes the place of the operator's."""
        return load_task(
            source,
            target,
            self.settings,
            input_alignment=input_alignment or self.input_alignment,
            background=self.background,
            progress=self.progress,
        )
