"""Lists of pairs of terms, as an editor or a spreadsheet saves them."""

import re

from alignment_format.files import InputError, Location, local_path
from alignment_format.tables import records, separator_in
from matcher.ontology.labels import lower_case
from matcher.ontology.tables import table_file

_HEADING = re.compile(r"(new[ _])?(term|label|name|string|synonym)s?([ _]?[12ab])?", re.IGNORECASE)


def read_pairs(location: Location) -> list[list[str]]:
    """Rows of two terms, without the blank rows and the heading."""
    path, rows = local_path(location), list[list[str]]()
    text, separator = table_file(path)
    # Terms hold commas, so anything but a tab counts only in a .csv file.
    is_csv = path.suffix.lower() == ".csv"
    separator = separator or ((separator_in(text.lstrip().partition("\n")[0]) or ",") if is_csv else "\t")
    for where, cells in records(text, separator, str(path)):
        if any(cells):
            if len(cells) < 2 or any(cells[2:]) or not all(map(lower_case, cells[:2])):
                raise InputError(
                    f"{where}: expected two terms, separated by {separator!r}, but found {cells[:4]}. "
                    "Remove other columns, and quote a term that holds the separator."
                )
            rows.append(cells[:2])
    if rows and all(map(_HEADING.fullmatch, rows[0])):
        del rows[0]
    if not rows:
        raise InputError(f"{path} holds no terms. Check that it was saved in full.")
    return rows
