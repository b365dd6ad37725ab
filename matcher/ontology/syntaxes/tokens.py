"""The tokeniser that the functional and Manchester syntaxes share."""

import re
from collections.abc import Iterator

from matcher.ontology.index import Index, Text
from matcher.ontology.syntaxes.document import CHUNK, Document
from matcher.ontology.syntaxes.references import expand, resolve
from matcher.ontology.vocabulary import BLANK

_TOKEN = re.compile(
    r"""(?:\s+|\#[^\r\n]*)*+
    ( <(?![=\s\d])[^<>\r\n]*+>
    | "(?:[^"\\]++|\\.)*+"(?:@[\w-]+|\^\^)?
    | [^\s"<>=(){}\[\],]++
    | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(["'\\])""")
_NAME = re.compile(r"[\w:]")


def _matches(text: str, document: Document) -> Iterator[re.Match[str]]:
    """The match of each token in the text, with progress reported on the way."""
    matches = _TOKEN.finditer(text)
    for end in document.watched(range(0, len(text), CHUNK)):
        for match in matches:
            yield match
            if match.end() > end:
                break
    yield from matches


class Tokens:
    """A document's tokens, read one at a time. `next` is the first that has not been taken, or "" at the end."""

    def __init__(self, document: Document, base: str, index: Index) -> None:
        self.index, self._base, self._text = index, base, document.text()
        self._matches, self._iris = _matches(self._text, document), dict[str, str]()
        self._taken = self._match = next(self._matches)
        self.next: str = self._match[1]

    def take(self) -> str:
        """Return the next token and move past it."""
        if not (token := self.next):
            raise SyntaxError("the file ends too early")
        self._taken, self._match = self._match, next(self._matches)
        self.next = self._match[1]
        return token

    def skip(self, token: str) -> bool:
        """Take the next token if it is this one, and return whether it was."""
        return self.next == token and bool(self.take())

    def expect(self, token: str) -> None:
        """Take the next token, which must be this one."""
        if (found := self.take()) != token:
            raise SyntaxError(f"{found!r:.60} stands where {token!r} belongs")

    def iri(self, token: str) -> str:
        """The IRI or blank node that a token names."""
        if token not in self._iris:
            if token.startswith("<") and len(token) > 1:
                self._iris[token] = resolve(token[1:-1], self._base)
            elif token.startswith(BLANK):
                self._iris[token] = self.index.blank(token)
            elif _NAME.match(token):
                self._iris[token] = expand(token, self.index)
            else:
                raise SyntaxError("a text is not closed" if token == '"' else f"{token!r:.60} is out of place")
        return self._iris[token]

    def value(self, token: str) -> str | Text:
        """A literal or an IRI, from its first token."""
        if not token.startswith('"') or len(token) == 1:
            return self.iri(token)
        text, _, suffix = token[1:].rpartition('"')
        if suffix == "^^" and self.take().endswith(("PlainLiteral", "PlainLiteral>")) and "@" in text:
            text, _, language = text.rpartition("@")
        else:
            language = suffix[1:] if suffix.startswith("@") else ""
        return _ESCAPE.sub(r"\1", text) if "\\" in text else text, language.lower()

    def declare_prefix(self) -> None:
        """Read a prefix and its IRI, and add them to the index."""
        prefix = self.take()
        self.skip("=")
        if not prefix.endswith(":") or not self.next.startswith("<"):
            raise SyntaxError("a prefix needs a name with a colon, and an IRI in <>")
        self.index.prefixes[prefix[:-1]] = self.iri(self.take())

    def locate(self, error: SyntaxError) -> None:
        """Add the line to an error's message."""
        line = self._text.count("\n", 0, self._taken.start(1)) + 1
        error.msg = f"{error.msg}, at line {line}"
