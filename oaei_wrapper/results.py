"""Alignments that MELT gets as a URL. They outlive their request, and are deleted a day later."""

import secrets
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from alignment_format.files import InputError, check_writable, write_whole
from oaei_wrapper.scratch import is_own, user_id

KEEP_SECONDS = 24 * 60 * 60
_TOKEN_BYTES = 16
_NAME = "synomap-{}.rdf"


class Results:
    """A client that runs as another user can read a result whose URL it knows, but cannot list the rest."""

    def __init__(self, folder: Path | None = None) -> None:
        self._chosen = folder is not None
        self.folder = (folder or Path(tempfile.gettempdir(), f"synomap-results-{user_id()}")).absolute()

    def prepare(self) -> None:
        """Make the folder, or fail now rather than after the match."""
        try:
            with suppress(FileExistsError):
                self.folder.mkdir(parents=True)
                self.folder.chmod(0o711)
        except OSError as error:
            raise InputError(f"Cannot make {self.folder}: {error.strerror}. Choose another --results-dir.") from error
        if not self._is_trusted():
            raise InputError(f"{self.folder} is a link or belongs to another user. Choose another --results-dir.")
        check_writable(self._new_path())

    def keep(self, document: bytes) -> str:
        """The URL of a new file that holds the document."""
        self.prepare()  # Something may have cleaned the temporary folder during the match.
        write_whole(path := self._new_path(), document)
        path.chmod(0o644)
        return path.as_uri()

    def sweep(self) -> None:
        """Delete old results, and nothing else that the folder holds."""
        for path in self.folder.glob(_NAME.format("[0-9a-f]" * 2 * _TOKEN_BYTES)):
            with suppress(OSError):  # MELT deletes results too.
                if self._is_trusted() and time.time() - path.stat().st_mtime > KEEP_SECONDS:
                    path.unlink()

    def _is_trusted(self) -> bool:
        """Anyone could have taken the default name first."""
        return self._chosen or is_own(self.folder)

    def _new_path(self) -> Path:
        return self.folder / _NAME.format(secrets.token_hex(_TOKEN_BYTES))
