"""The shipped model's folder: the judge, and the sentence embedder that it was trained from, at 6 bits a weight."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from matcher.runtime.arrays import Floats

FOLDER = Path(__file__).with_name("model")
EMBEDDINGS = "bert.embeddings.word_embeddings.weight"
"""The two networks share these."""
EMBEDDER = "embedder"
"""What the names of the embedder's tensors start with. The judge's have their Hugging Face names."""
_WEIGHTS = "weights.safetensors"
_SCALE = ".scale"
_LEAST_SIZE_TO_PACK = 10_000
_HIGHEST_LEVEL = 31


class Weights:
    """The stored tensors by name. Each is unpacked to float32 when it is asked for."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self._stored = load_file(folder / _WEIGHTS)

    def names(self, of_the_embedder: bool = False) -> list[str]:
        return [x for x in self._stored if not x.endswith(_SCALE) and x.startswith(EMBEDDER) == of_the_embedder]

    def unpacked(self, name: str, rows: np.ndarray | slice = slice(None)) -> Floats:
        """These rows of a tensor, or all."""
        stored: np.ndarray = self._stored[name][rows]
        if name + _SCALE not in self._stored:
            return stored.astype(np.float32)
        one, two, three = np.split(stored >> 6, 3, axis=-1)
        values = np.concatenate([stored & 63, one << 4 | two << 2 | three], axis=-1).astype(np.float32)
        values -= _HIGHEST_LEVEL
        values *= self._stored[name + _SCALE][rows]
        return values


def pack(judge: Path, embedder: Path, folder: Path) -> None:
    """Write the folder, from one of `synomap pretrain` and that of the model which it started from.

    Each row of a large matrix gets a scale of its own. Its last quarter is kept in the two spare bits of the rest.
    """
    packed = {f"{EMBEDDER}.{name}": x for name, x in load_file(embedder / "model.safetensors").items()}
    packed = {name: x for name, x in packed.items() if not any(map(name.count, ("word_emb", "pooler", "_ids")))}
    packed |= load_file(judge / "model.safetensors")
    for name, values in list(packed.items()):
        if values.size >= _LEAST_SIZE_TO_PACK:
            packed[name + _SCALE] = scale = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-9) / _HIGHEST_LEVEL
            *rest, last = np.split((np.round(values / scale) + _HIGHEST_LEVEL).astype(np.uint8), 4, axis=1)
            packed[name] = np.hstack(
                [part | (last >> shift & 3) << 6 for part, shift in zip(rest, (4, 2, 0), strict=True)]
            )
    folder.mkdir(exist_ok=True)
    save_file(packed, folder / _WEIGHTS)
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "metrics.json"):
        shutil.copyfile(judge / name, folder / name)
