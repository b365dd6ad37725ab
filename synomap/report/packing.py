"""Records in compressed blocks. The page unpacks a block when it needs one, so that it opens quickly at any size."""

import base64
import gzip
from collections.abc import Callable, Sequence

import msgspec

from matcher.runtime.progress import Progress, blocks

BLOCK = 500


def packed(kind: str, items: Sequence[int], record: Callable[[int], object], progress: Progress) -> list[bytes]:
    """Elements of the page, each with the records of a block of items."""
    elements = []
    for number, block in enumerate(blocks(len(items), BLOCK, progress, f"Writing the report's {kind}")):
        text = base64.b64encode(gzip.compress(msgspec.json.encode(list(map(record, items[block]))), 3, mtime=0))
        elements.append(f'<script type="text/plain" id="{kind}-{number}">{text.decode()}</script>\n'.encode())
    return elements
