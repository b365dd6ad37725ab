"""From a request, in either of MELT's encodings, to one file for each field."""

import difflib
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any
from urllib.parse import parse_qsl

from werkzeug import Request
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.formparser import parse_form_data
from werkzeug.wsgi import get_input_stream

from alignment_format import InputError
from matcher.settings import TABLE_SUFFIXES
from oaei_wrapper.server.access import Access

MULTIPART, FORM = "multipart/form-data", "application/x-www-form-urlencoded"
REQUIRED, OPTIONAL = ("source", "target"), ("inputAlignment", "parameters")
FIELDS = (*REQUIRED, *OPTIONAL)
MAX_TEXT_BYTES = 512 << 10
MAX_PARTS = 16


def receive(request: Request, access: Access, folder: Path) -> dict[str, Path]:
    """The file of each field that was sent. Uploads and downloads go into `folder`."""
    if request.query_string:
        raise InputError(f"Nothing is read from the URL's query. Send the fields ({', '.join(FIELDS)}) in the body.")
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
            suffix = Path(value.filename or "").suffix.lower()  # Only its name shows that a text is a table.
            files[field] = folder / (field + suffix * (field in REQUIRED and suffix in TABLE_SUFFIXES))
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
    """The value of each field that is not blank."""
    try:
        sent = _form(request) if request.mimetype == FORM else _multipart(request, folder)
    except RequestEntityTooLarge as error:
        raise RequestEntityTooLarge(
            f"The request has over {MAX_PARTS} parts, or over {MAX_TEXT_BYTES >> 10} KiB of text that is not a "
            "file. Send each ontology as one file of a multipart form."
        ) from error
    except ValueError as error:
        raise InputError(f"The body is not whole, valid {request.mimetype}: {error}. Send it again.") from error
    values = {}
    for field, value in sent:
        _check_known(field)
        if isinstance(value, str) and "\N{REPLACEMENT CHARACTER}" in value:
            raise InputError(f"{field} is not text in UTF-8. Send it in UTF-8, or as a file.")
        if _is_given(value):
            if field in values:
                times = sum(name == field and _is_given(each) for name, each in sent)
                raise InputError(f"{field} was sent {times} times. Send it once.")
            values[field] = value
    return values


def _is_given(value: str | FileStorage) -> bool:
    return isinstance(value, FileStorage) or bool(value.strip())


def _check_known(field: str) -> None:
    if field not in FIELDS:
        meant = difflib.get_close_matches(str(field)[:100].lower(), FIELDS, 1)
        advice = f"Name it {meant[0]}." if meant else f"The fields are {', '.join(FIELDS)}."
        raise InputError(f"There is no field {field!r:.100}. {advice}")


def _form(request: Request) -> list[tuple[str, str | FileStorage]]:
    """The fields of a form. MELT sends ISO-8859-1, other clients send UTF-8, and none of them says which."""
    body = get_input_stream(request.environ, max_content_length=MAX_TEXT_BYTES).read()
    try:
        return [*parse_qsl(body.decode(), keep_blank_values=True, errors="strict")]
    except UnicodeDecodeError:
        return [*parse_qsl(body.decode("iso-8859-1"), keep_blank_values=True, encoding="iso-8859-1")]


def _multipart(request: Request, folder: Path) -> list[tuple[str, str | FileStorage]]:
    """The parts of a multipart form. Its files are in `folder`, and closed, as Windows cannot rename an open one."""
    with ExitStack() as uploads:

        def new_file(*_: Any, **__: Any) -> IO[bytes]:
            return uploads.enter_context(tempfile.NamedTemporaryFile(dir=folder, delete=False))

        _, texts, files = parse_form_data(
            request.environ, new_file, max_form_memory_size=MAX_TEXT_BYTES, max_form_parts=MAX_PARTS, silent=False
        )
    return [*texts.items(multi=True), *files.items(multi=True)]


@contextmanager
def naming_fields(files: Mapping[str, Path], folder: Path) -> Iterator[Callable[[str], str]]:
    """Put each field's name in place of its path in an `InputError`, and yield the function that does so for any text.

    The readers' messages name a path. The client knows the field, and has never seen the path of an upload.
    """
    names = {}
    for path in files.values():
        fields = " or ".join(field for field in files if files[field] == path)
        names[str(path)] = fields if path.parent == folder else f"{fields} ({path})"
    # What an upload refers to by a relative IRI is resolved against its folder, or those above it.
    for above in (folder, folder.parent):
        names |= {f"{above.as_uri()}/": "", f"{above}{os.sep}": ""}
    paths = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def named(message: str) -> str:
        return paths.sub(lambda found: names[found[0]], message)

    try:
        yield named
    except InputError as error:
        raise InputError(named(str(error))) from error
