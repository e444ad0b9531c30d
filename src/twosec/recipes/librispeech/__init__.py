"""The library code of egs/librispeech."""
