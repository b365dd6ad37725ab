"""Spreadsheet files: XLSX, XLS and ODS to read, and XLSX to write. Their libraries are imported on use."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from alignment_format.files import InputError

_OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
_MOST_UNPACKED_BYTES = 1 << 30
_MOST_ROWS = 1 << 20
_MOST_CHARACTERS_IN_A_CELL = 32_767
_MOST_CELLS = 50_000_000


def is_workbook(content: bytes) -> bool:
    """Whether a file, of which at least the start is given, is a spreadsheet and no other zip file."""
    signs = (b"[Content_Types].xml", b"_rels/", b"xl/", b"docProps/", b"mimetypeapplication/vnd.oasis.opendocument.spr")
    return content.startswith(_OLD_EXCEL_START) or (content.startswith(b"PK") and content[30:].startswith(signs))


def sheet_rows(content: bytes, name: str, sheet: str = "") -> list[list[str]]:
    """The cells, as text, of the named sheet or else of the only one that holds anything."""
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(zipfile.BadZipFile):
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist()) > _MOST_UNPACKED_BYTES:
            raise InputError(f"{name} unpacks to over {_MOST_UNPACKED_BYTES >> 30} GiB. Save the sheet as CSV.")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {each: book.get_sheet_by_name(each) for each in book.sheet_names if each == sheet or not sheet}
    except CalamineError as error:
        raise InputError(f"Cannot read {name} as a spreadsheet: {error}. Check that it is whole.") from error
    filled = [each for each in sheets.values() if each.height]
    if len(filled) != 1:
        problem = "has several sheets" if filled else f"has no sheet {sheet!r} with cells" if sheet else "has no cells"
        raise InputError(f"{name} {problem}. Name one of {', '.join(map(repr, book.sheet_names))} with --sheet.")
    if (filled[0].total_height + 1) * (filled[0].total_width + 1) > _MOST_CELLS:
        raise InputError(f"{name} spans over {_MOST_CELLS:,} cells. Delete stray cells, or save the sheet as CSV.")
    return [list(map(cell_text, row)) for row in filled[0].to_python(skip_empty_area=False)]


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: a whole number has no decimals, and a missing value is empty."""
    if isinstance(value, float):
        return "" if value != value else str(int(value)) if value.is_integer() else str(value)
    return "" if value is None else str(value)


def to_xlsx(rows: Iterable[Sequence[str | float]]) -> bytes:
    """A workbook with one sheet. Text stays text, so no cell becomes a formula or loses a leading zero."""
    from xlsxwriter import Workbook

    with Workbook(stream := io.BytesIO(), {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # So that the same rows give the same bytes.
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(rows):
            if number >= _MOST_ROWS or any(len(x) > _MOST_CHARACTERS_IN_A_CELL for x in row if isinstance(x, str)):
                raise InputError(f"Row {number + 1:,} does not fit into an XLSX sheet. Write .tsv, or lower --top.")
            for column, cell in enumerate(row):
                if cell != "":
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, column, cell)
    return stream.getvalue()
