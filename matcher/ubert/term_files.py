"""Lists of terms and of term pairs, as an editor or a spreadsheet saves them."""

import csv
import re
from pathlib import Path

from alignment_format.files import InputError, Location, local_path
from alignment_format.tables import separator_in
from matcher.ontology.labels import lower_case
from matcher.ubert.sources import text_lines

_HEADING = re.compile(r"(new[ _])?(term|label|name|string|synonym)s?([ _]?[12ab])?", re.IGNORECASE)
_MOST_TITLE_ROWS = 5
_SEPARATOR_LINE = re.compile(r"sep=([,;|\t])\n?")


def read_terms(location: Location, columns: int) -> list[list[str]]:
    """Rows of so many terms, without the blank rows and the heading."""
    path = local_path(location)
    lines, rows = list(text_lines(path)), list[list[str]]()
    first_line = lines[0][1] if lines else ""
    if declared := _SEPARATOR_LINE.fullmatch(first_line):  # Excel's way to name the separator.
        del lines[0]
    delimiter = declared[1] if declared else _delimiter(path, first_line, columns)
    for number, line in lines:
        if cells := _cells(line, delimiter, f"{path}, line {number}"):
            if len(cells) != columns or not all(map(lower_case, cells)):
                expected = "one term" if columns == 1 else f"two terms, separated by {delimiter!r}"
                raise InputError(
                    f"{path}, line {number}: expected {expected}, but found {cells[:4]}. "
                    "Remove other columns, and quote a term that holds the separator."
                )
            if _is_title_over(rows, cells):
                raise InputError(
                    f"{path}, line {number}: {cells[0]!r} looks like a heading, but there are rows above it. "
                    "Remove those, or if it is a term, start the file with the heading 'term'."
                )
            rows.append(cells)
    if rows and _is_heading(rows[0]):
        del rows[0]
    if not rows:
        raise InputError(f"{path} holds no terms. Check that it was saved in full.")
    return rows


def _is_title_over(rows: list[list[str]], cells: list[str]) -> bool:
    """Whether the rows so far are a title or notes over a heading. In a single column they would pass for terms."""
    return 0 < len(rows) <= _MOST_TITLE_ROWS and len(cells) == 1 and _is_heading(cells) and not _is_heading(rows[0])


def _is_heading(cells: list[str]) -> bool:
    return all(map(_HEADING.fullmatch, cells))


def _delimiter(path: Path, first_line: str, columns: int) -> str:
    """What parts the columns. Terms hold commas, so anything but a tab counts only in a .csv file."""
    first = first_line.strip(" \n")
    is_split = columns > 1 or first.endswith((",", ";")) or _HEADING.fullmatch(re.split("[,;]", first)[0].strip(' "'))
    if path.suffix.lower() != ".csv" or not is_split:
        return "\t"
    return separator_in(first) or ("," if columns > 1 else "\t")


def _cells(line: str, delimiter: str, where: str) -> list[str]:
    try:
        cells = [cell.strip() for cell in next(csv.reader([line.strip(" \n")], delimiter=delimiter, strict=True), [])]
    except csv.Error as error:
        raise InputError(f"{where}: {error}. Check its quotation marks, and keep each term on one line.") from error
    while cells and not cells[-1]:
        cells.pop()
    return cells
