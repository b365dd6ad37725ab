"""Finding the labels that are acronyms. Many things share an acronym, so it is weaker evidence than a full name."""

import re

import numpy as np

from matcher.ontology import LabelKind, LabelTable
from matcher.runtime.arrays import Mask
from matcher.text.words import FILLERS

_SHORT_TOKEN = re.compile(r"(?:\w[.\-/&]?){2,8}")
_MOST_INITIALS = 5
_SHORTEST_WORD = 4


def acronyms(labels: LabelTable) -> Mask:
    """Whether each row is short, and has several capitals or is the initials of another label of its entity."""
    found = np.zeros(len(labels.written), bool)
    short = {row: x for row, x in enumerate(labels.written) if " " not in x.text and _SHORT_TOKEN.fullmatch(x.text)}
    plain = {x.text.lower() for x in short.values() if x.text[1:].islower() and len(x.text) >= _SHORTEST_WORD}
    for row, label in short.items():
        start, count = labels.start.item(labels.owner[row]), labels.count.item(labels.owner[row])
        others = [each for each in range(start, start + count) if each != row]
        # "STROKE" is a word in capitals, if another label is "Stroke".
        is_word = label.kind == LabelKind.PREFERRED and label.text.lower() in plain
        letters = "".join(filter(str.isalpha, label.text.lower() if is_word else label.text))
        # Capitals show an acronym unless the entity's other labels are all in capitals too.
        if sum(map(str.isupper, letters)) >= max(2, len(letters) / 2):
            found[row] = not others or not all(labels.written[each].text.isupper() for each in others)
        if not found[row] and 1 < len(letters) <= _MOST_INITIALS:
            texts = (labels.texts[labels.text[each]].split() for each in others)
            found[row] = letters.lower() in ("".join(w[0] for w in text if w not in FILLERS) for text in texts)
    return found
