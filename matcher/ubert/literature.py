"""Literature as short passages, from plain text or from PubMed's and PMC's XML."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lxml import etree

from alignment_format.files import InputError, Location, local_path
from matcher.ontology.archives import open_stream
from matcher.ontology.labels import lower_case
from matcher.ubert.sources import text_lines

_XML_START = re.compile(rb"(\xef\xbb\xbf)?\s*<[?!\w]|\xff\xfe<|\xfe\xff\x00<")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z])")
_PROSE = ("ArticleTitle", "AbstractText", "article-title", "p")
_RECORDS = ("PubmedArticle", "PubmedBookArticle", "article")
_MOST_WORDS = 48


def read_literature(sources: Sequence[Location], limit: int, seed: int) -> list[str]:
    """Up to `limit` sentences, a fair sample of them all. Long ones are cut in pieces."""
    passages, seen, rng = list[str](), 0, random.Random(seed)
    for path in map(local_path, sources):
        before = seen
        for paragraph in _paragraphs(path):
            for words in (lower_case(sentence).split() for sentence in _SENTENCE_END.split(paragraph)):
                for start in range(0, len(words), _MOST_WORDS):
                    seen, passage = seen + 1, " ".join(words[start : start + _MOST_WORDS])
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
            for _, record in etree.iterparse(stream, tag=_RECORDS, resolve_entities=False, remove_comments=True):
                for element in record.iter(*_PROSE):
                    if next(element.iterancestors(*_PROSE, "ref-list"), None) is None:
                        yield "".join(element.itertext())
                record.clear()
        except etree.XMLSyntaxError as error:
            raise InputError(f"Cannot parse {path}: {error.msg}. Check that it is whole.") from error
