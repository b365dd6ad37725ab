import os
import re
import string
import subprocess
from pathlib import Path

import hypothesis
import pytest

from tests.support import CLINIC, REGISTRY, ROOT

hypothesis.settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Third-party samples and benchmark tasks, which cannot be part of this repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the third-party test data in {folder}")
    return folder


@pytest.fixture(scope="session")
def bio(shared):
    """The folder of the biomedical tasks."""
    unpacked = subprocess.run(["bash", shared / "tools/unpack.sh", "bio"], capture_output=True, text=True, check=True)
    return Path(unpacked.stdout.strip(), "bio")


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """The folder of a real, untrained, two-layer BERT that knows the examples' words and can spell any other."""
    import torch
    import transformers

    text = " ".join(path.read_text(encoding="utf-8") for path in (CLINIC, REGISTRY)).lower()
    letters = string.ascii_lowercase + string.digits
    words = sorted({*re.findall("[a-z]+", text), *letters, *string.punctuation, *(f"##{c}" for c in letters)})
    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
    )
    folder = tmp_path_factory.mktemp("tiny-bert")
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder
