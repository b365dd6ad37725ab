"""One match as MELT asks for it: the operator's options, and a pair's own files and parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from alignment_format import Alignment, InputError, to_rdfxml
from matcher.runtime.notices import collecting_warnings
from matcher.runtime.progress import Progress, silent
from matcher.settings import PRESETS, Settings
from oaei_wrapper.answer import Answer
from oaei_wrapper.parameters import read_parameters

if TYPE_CHECKING:
    from matcher.run.questions import Oracle
    from matcher.task import Task


@dataclass(frozen=True)
class Options:
    """How the operator wants matches run, whichever pair of ontologies comes."""

    settings: Settings
    input_alignments: tuple[Path, ...] = ()
    background: tuple[Path, ...] = ()
    progress: Progress = silent
    presets: Mapping[str, Callable[[], Settings]] = field(default_factory=dict)
    """The presets that a pair's parameters may pick, each with the operator's changes."""
    import_folders: tuple[Path, ...] | None = ()
    """Where imports may be read. None lifts the limit, for files that the operator chose."""
    oracle: "Oracle | None" = None
    """Only the operator can name one. Each match gets its own copy, and the whole budget."""

    def job(
        self, source: Path, target: Path, input_alignment: Path | None = None, parameters: Path | None = None
    ) -> "Job":
        """A pair's own input alignment and parameters take the place of the operator's, unless they are empty."""
        options = self
        if input_alignment and not is_blank(input_alignment):
            options = replace(options, input_alignments=(input_alignment,))
        with collecting_warnings() as warnings:
            if parameters and not is_blank(parameters):
                asked = read_parameters(parameters)
                settings = self.settings if asked.preset is None else self._preset(asked.preset, parameters)
                options = replace(options, settings=settings.changed(asked.changes(settings.inputs)))
        return Job(source, target, options, tuple(warnings))

    def _preset(self, name: str, origin: Path) -> Settings:
        if name in self.presets:
            return self.presets[name]()
        remedy = f", or start the server with --allow-preset {name}" if name in PRESETS else ""
        raise InputError(
            f"In {origin}: the preset {name!r} is not offered. Choose one of {', '.join(self.presets)}{remedy}."
        )


@dataclass(frozen=True)
class Job:
    """The matcher is imported only when a job runs, so that the server starts quickly and stays small."""

    source: Path
    target: Path
    options: Options
    warnings: tuple[str, ...] = ()
    """From reading its parameters, which may have happened in another process."""

    def task(self) -> "Task":
        from matcher.task import load_task

        return load_task(
            self.source,
            self.target,
            self.options.settings,
            input_alignment=self.options.input_alignments,
            background=self.options.background,
            progress=self.options.progress,
            import_folders=self.options.import_folders,
        )

    def alignment(self) -> Alignment:
        from matcher.curation.alignment import align

        return align(self.task(), self.options.progress, self.options.oracle)

    def answer(self) -> Answer:
        with collecting_warnings() as warnings:
            alignment = self.alignment()
            return Answer(to_rdfxml(alignment), len(alignment), (*self.warnings, *warnings))


def is_blank(path: Path) -> bool:
    """A file that cannot be read is not blank: its reader will say what is wrong."""
    try:
        return path.is_file() and path.stat().st_size < 1024 and not path.read_text("utf-8-sig").strip()
    except (OSError, UnicodeError):
        return False
