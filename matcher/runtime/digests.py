"""Hashes of content, for naming and checking saved work."""

import hashlib
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np


def digest(*values: object) -> str:
    """A hash of plain values, settings, dataclasses and arrays. Equal values give the same hash in any process."""
    return hashlib.sha256(msgspec.msgpack.encode(values, enc_hook=_plain)).hexdigest()[:32]


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.hasobject:
            return value.tolist()
        return value.dtype.str, value.shape, hashlib.sha256(np.ascontiguousarray(value).data).digest()
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"A {type(value).__name__} has no digest.")
