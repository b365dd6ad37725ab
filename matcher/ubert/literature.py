"""Literature as short passages, from plain text or from PubMed's and PMC's XML."""

import html
import random
import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from alignment_format.files import InputError, Location, local_path
from matcher.ontology.archives import open_stream
from matcher.ontology.labels import lower_case
from matcher.ontology.languages import ENGLISH, language_of
from matcher.ontology.syntaxes.references import XML_LANG, tag_name
from matcher.ubert.sources import text_lines

_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!A-Za-z]|\xff\xfe<|\xfe\xff\x00<")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_RECORD_TAGS = ("{*}PubmedArticle", "{*}PubmedBookArticle", "{*}article")
_PROSE_TAGS = {"ArticleTitle", "AbstractText", "article-title", "p"}
_SKIPPED_TAGS = {"ref-list", "trans-abstract", "trans-title-group", "tex-math"}
# Markup that can stand inside a word. Any other element, such as a cell or a citation, is set apart by spaces.
_INLINE_TAGS = {
    *("b", "i", "u", "sub", "sup"),
    *("bold", "italic", "underline", "overline", "strike", "sc", "roman", "sans-serif", "monospace", "fixed-case"),
    *("named-content", "styled-content", "abbrev"),
}
_MOST_WORDS_IN_A_PASSAGE = 48


def read_literature(sources: Sequence[Location], limit: int, seed: int) -> list[str]:
    """A uniform random sample of up to `limit` sentences, in lower case. Long ones are cut in pieces."""
    passages, seen, rng = list[str](), 0, random.Random(seed)
    for path in map(local_path, sources):
        before = seen
        for paragraph in _paragraphs(path):
            for words in (lower_case(sentence).split() for sentence in _SENTENCE_END.split(paragraph)):
                for start in range(0, len(words), _MOST_WORDS_IN_A_PASSAGE):
                    seen, passage = seen + 1, " ".join(words[start : start + _MOST_WORDS_IN_A_PASSAGE])
                    if seen <= limit:
                        passages.append(passage)
                    elif (place := rng.randrange(seen)) < limit:
                        passages[place] = passage
        if seen == before:
            raise InputError(f"{path} holds no literature. Give plain text, or XML from PubMed or PMC.")
    return passages


def _paragraphs(path: Path) -> Iterator[str]:
    with open_stream(path) as stream:
        if not _XML_START.match(stream.peek(64)):
            yield from (line for _, line in text_lines(path))
            return
        try:
            records = etree.iterparse(
                stream, tag=_RECORD_TAGS, resolve_entities=False, remove_comments=True, remove_pis=True
            )
            for _, record in records:
                for prose in _prose(record, language_of(record.get(XML_LANG, "")) or ENGLISH):
                    yield unicodedata.normalize("NFC", prose)
                record.clear()
        except etree.XMLSyntaxError as error:
            raise InputError(f"Cannot parse {path}: {error.msg}. Check that it is whole.") from error


def _prose(element: etree._Element, language: str) -> Iterator[str]:
    """The titles and paragraphs below an element."""
    for child in element:
        if _is_wanted(child, language):
            yield from [_text(child, language)] if tag_name(child) in _PROSE_TAGS else _prose(child, language)


def _text(element: etree._Element, language: str) -> str:
    parts = [element.text or ""]
    for child in element:
        if isinstance(child, etree._Entity):  # The DTDs are not read. Their characters have HTML's names.
            parts.append(html.unescape(child.text or ""))
        elif tag_name(child) in _INLINE_TAGS:
            parts.append(_text(child, language))
        else:
            parts.append(f" {_text(child, language)} " if _is_wanted(child, language) else " ")
        parts.append(child.tail or "")
    return "".join(parts)


def _is_wanted(element: etree._Element, language: str) -> bool:
    """Whether an element is neither references nor a translation.

    PubMed and JATS name a language in different attributes.
    """
    own = language_of(element.get("Language") or element.get(XML_LANG) or "")
    return tag_name(element) not in _SKIPPED_TAGS and own in ("", language)
