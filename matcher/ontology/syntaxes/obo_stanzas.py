"""The stanzas, tags and values of an OBO file, as tools write them and as people type them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import StringIO

SCOPES = ("EXACT", "RELATED", "NARROW", "BROAD")
_DOUBLE_QUOTES = '"\u201c\u201d\u201e\xab\xbb'
_SINGLE_QUOTES = "'\u2018\u2019"
QUOTES = (*_DOUBLE_QUOTES, *_SINGLE_QUOTES)

_TAG = re.compile(r"([\w-]+)\s*:\s*")
# A value ends at a comment or at qualifiers. Chemical names have braces too, but no "=" after their first word.
_END = re.compile(r"\s(?:!|\{[\w:./#-]++\s?=)")
_ESCAPE = re.compile(r"\\(.)")
_ESCAPED = {"n": "\n", "t": "\t", "W": " "}
# After a text come up to two words, such as a scope and a type, and then references, qualifiers or a comment.
_WORDS = r"\s*+([\w:./#@^-]*+)\s*+[\w:./#-]*+\s*+(?:[\[{!]|$)"
_ESCAPED_TEXT = r'"((?:[^"\\]++|\\.)*+)"'
# The first that fits is taken. The last is for a text that is followed by more than the format allows.
_QUOTED = (
    re.compile(_ESCAPED_TEXT + _WORDS),
    re.compile(f"[{_DOUBLE_QUOTES}](.*?)[{_DOUBLE_QUOTES}]{_WORDS}"),
    re.compile(rf"[{_SINGLE_QUOTES}](.*?)[{_SINGLE_QUOTES}]\B{_WORDS}"),
    re.compile(_ESCAPED_TEXT + r"\s*(\w*)"),
)


@dataclass(slots=True)
class Stanza:
    """The header of an OBO file, or one section such as a `[Term]`."""

    kind: str
    """In lower case, such as "term". The header has none."""
    line: int
    clauses: list[tuple[str, str, int]] = field(default_factory=list)
    """Tag, value and line. A tag is in lower case, with "_" for "-"."""

    def values(self, tag: str) -> list[str]:
        """The plain value of each line with this tag."""
        return [plain(value) for each, value, _ in self.clauses if each == tag]

    def identifier(self) -> str:
        """The stanza's id. It must have exactly one."""
        found = set(self.values("id")) - {""}
        if len(found) != 1:
            raise SyntaxError(f"the [{self.kind.capitalize()}] at line {self.line} has {len(found)} ids")
        return found.pop()


def read_stanzas(pieces: Iterable[tuple[int, str]]) -> Iterator[Stanza]:
    """The header, and then each stanza."""
    stanza, tags = Stanza("", 1), dict[str, str]()
    lines = (line for _, piece in pieces for line in StringIO(piece, newline=None))
    for number, raw in enumerate(lines, 1):
        if found := _TAG.match(line := raw.strip()):
            tag = tags.get(found[1]) or tags.setdefault(found[1], found[1].lower().replace("-", "_"))
            stanza.clauses.append((tag, line[found.end() :], number))
        elif line.startswith("[") and (kind := plain(line)).endswith("]"):
            yield stanza
            stanza = Stanza(kind[1:-1].strip().lower(), number)
        elif line and not line.startswith(("!", "#")):
            raise SyntaxError(f"line {number} is not of the form 'tag: value'")
    yield stanza


def plain(value: str) -> str:
    """A value without its escapes, qualifiers and comment."""
    end = ("!" in value or "{" in value) and _END.search(value)
    return _unescaped(value[: end.start()].rstrip() if end else value)


def quoted(value: str) -> tuple[str, str]:
    """A text and the word after it. The quotes may be curly, single or missing, and unescaped ones may be inside."""
    for pattern in _QUOTED:
        if found := pattern.match(value):
            return _unescaped(found[1]), found[2]
    if value.startswith(tuple(_DOUBLE_QUOTES)):
        raise SyntaxError("a text is not closed")
    return _unquoted(plain(value))


def _unquoted(value: str) -> tuple[str, str]:
    """The text and the scope of a synonym that has no quotes.

    `heart attack EXACT LAY [PMID:1]` gives "heart attack" and "EXACT". `vitamin [D]` cites nothing, so it stays whole.
    """
    text, _, references = value.rpartition(" [")
    words = (text if text and value.endswith("]") and (":" in references or references == "]") else value).split()
    for place in (-1, -2):
        if len(words) > -place and words[place] in SCOPES:
            return " ".join(words[:place]), words[place]
    return " ".join(words), ""


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: _ESCAPED.get(found[1], found[1]), text) if "\\" in text else text
