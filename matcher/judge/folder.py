"""The shipped judge's folder: a Hugging Face model whose matrices are stored as 8-bit integers."""

import shutil
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from matcher.runtime.arrays import Floats

FOLDER = Path(__file__).with_name("model")
EMBEDDINGS = "bert.embeddings.word_embeddings.weight"
_WEIGHTS = "int8.safetensors"
_SCALE = ".scale"
_LEAST_SIZE_TO_PACK = 10_000


class Weights:
    """The stored tensors by name. Each is unpacked to float32 when it is asked for."""

    def __init__(self, folder: Path = FOLDER) -> None:
        self._stored = load_file(folder / _WEIGHTS)
        self.names = [name for name in self._stored if not name.endswith(_SCALE)]

    def unpacked(self, name: str, rows: np.ndarray | slice = slice(None)) -> Floats:
        """These rows of a tensor, or all."""
        values: Floats = self._stored[name][rows].astype(np.float32)
        return values * self._stored[name + _SCALE][rows] if name + _SCALE in self._stored else values


def pack(model: Path, folder: Path) -> None:
    """Write a folder of `synomap pretrain` as the judge's. Each row of a large matrix gets a scale of its own."""
    packed = load_file(model / "model.safetensors")
    for name, values in list(packed.items()):
        if values.size >= _LEAST_SIZE_TO_PACK:
            packed[name + _SCALE] = scale = np.maximum(np.abs(values).max(axis=1, keepdims=True), 1e-9) / 127
            packed[name] = np.round(values / scale).astype(np.int8)
    folder.mkdir(exist_ok=True)
    save_file(packed, folder / _WEIGHTS)
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "metrics.json"):
        shutil.copyfile(model / name, folder / name)
