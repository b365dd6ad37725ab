"""How the BERTMap paper scores pairs, and the baselines that it compares itself with."""
