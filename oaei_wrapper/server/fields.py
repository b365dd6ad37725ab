"""From a request, in either of MELT's encodings, to one file for each field."""

import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from werkzeug import Request
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import parse_form_data

from alignment_format import InputError
from oaei_wrapper.server.access import Access

MULTIPART, FORM = "multipart/form-data", "application/x-www-form-urlencoded"
REQUIRED, OPTIONAL = ("source", "target"), ("inputAlignment", "parameters")
MAX_TEXT_BYTES = 512 << 10
MAX_PARTS = 16


def receive(request: Request, access: Access, folder: Path) -> dict[str, Path]:
    """The file of each field that was sent. Uploads and downloads go into `folder`."""
    if request.mimetype not in (MULTIPART, FORM):
        raise InputError(f"Send source and target, either as files in {MULTIPART} or as URLs in {FORM}.")
    if (request.content_length or 0) > access.max_bytes:
        raise RequestEntityTooLarge(access.too_large())
    values = _parse(request, folder)
    for field in REQUIRED:
        if field not in values:
            raise InputError(f"{field} is missing or empty. Send the ontology as a file, or its URL in a form.")
    files = {}
    for field, value in values.items():
        files[field] = folder / field
        if isinstance(value, FileStorage):
            Path(value.stream.name).rename(files[field])
        elif request.mimetype == MULTIPART:
            files[field].write_text(value, "utf-8")
        else:
            try:
                files[field] = access.locate(value.strip(), files[field])
            except InputError as error:
                raise InputError(f"{field}: {error}") from error
    return files


def _parse(request: Request, folder: Path) -> dict[str, str | FileStorage]:
    with ExitStack() as uploads:

        def new_file(*_: Any, **__: Any) -> IO[bytes]:
            return uploads.enter_context(tempfile.NamedTemporaryFile(dir=folder, delete=False))

        try:
            _, texts, files = parse_form_data(
                request.environ,
                new_file,
                max_form_memory_size=MAX_TEXT_BYTES,
                max_content_length=MAX_TEXT_BYTES if request.mimetype == FORM else None,  # A form is read into memory.
                max_form_parts=MAX_PARTS,
                silent=False,
            )
        except RequestEntityTooLarge as error:
            raise RequestEntityTooLarge(
                f"The request has over {MAX_PARTS} parts, or over {MAX_TEXT_BYTES >> 10} KiB of text that is not a "
                "file. Send each ontology as one file of a multipart form."
            ) from error
        except ValueError as error:
            raise InputError(f"The body is not whole, valid {request.mimetype}: {error}. Send it again.") from error
    values = {}
    for field in (*REQUIRED, *OPTIONAL):
        sent: list[str | FileStorage] = [*filter(str.strip, texts.getlist(field)), *files.getlist(field)]
        if len(sent) > 1:
            raise InputError(f"{field} was sent {len(sent)} times. Send it once.")
        if sent:
            values[field] = sent[0]
    return values


@contextmanager
def naming_fields(files: Mapping[str, Path], folder: Path) -> Iterator[None]:
    """The readers' errors name a path. The client knows the field, and has never seen the path of an upload."""
    try:
        yield
    except InputError as error:

        def name(found: re.Match[str]) -> str:
            path = Path(found[0])
            fields = " or ".join(field for field in files if files[field] == path)
            return fields if path.parent == folder else f"{fields} ({path})"

        paths = "|".join(re.escape(path) for path in sorted(map(str, files.values()), key=len, reverse=True))
        raise InputError(re.sub(paths, name, str(error))) from error
