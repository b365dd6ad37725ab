"""Put the default preset's multilingual model into the Hugging Face cache, while the image is built."""

import transformers

from matcher.settings import PRESETS

if __name__ == "__main__":
    # Loading fetches just the files in use. The whole repository also holds the weights in several other formats.
    name = PRESETS["default"].bert.multilingual_model
    transformers.AutoModel.from_pretrained(name, use_safetensors=True)
    transformers.AutoTokenizer.from_pretrained(name)
