"""Everything that touches torch and transformers. Import it only when a model is needed."""

import os

# On a CPU, torch keeps a compiled kernel for each of up to 1,024 shapes of batch. Fewer are as quick, and save 300 MB.
for _name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_name, "64")

# For a model with only .bin weights, transformers would start a thread that asks an online service to convert them.
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
