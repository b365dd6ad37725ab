"""UBERT: pretraining BERT to tell whether two terms are synonyms, and placing new terms with it."""
