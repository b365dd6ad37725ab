"""SSSOM tables, as a curator would type them."""

HEADER = "#curie_map:\n#  a: http://example.org/a#\n#  b: http://example.org/b#\n#  ex: http://example.org/ex/\n"
MANUAL = "semapv:ManualMappingCuration"


def table(path, *lines, header=""):
    """Write lines whose cells are parted by " | "."""
    path.write_text(HEADER + header + "".join(line.replace(" | ", "\t") + "\n" for line in lines), "utf-8")
    return path
