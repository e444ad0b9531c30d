"""Kaldi data directories, their utterances, and the audio that those point to."""
