"""Conversations with known turns."""

import functools

import numpy as np
from sounds import RATE

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.evaluation.diarisation import diarisation_errors
from twosec.features.segmentation import SegmentSettings, find_spans
from twosec.seeds import rng_for


@functools.cache
def sentence(speaker, take):
    """In the voice of `sounds.said`, which within one talk doesn't change as it does between takes."""
    voice, rng = (
        draw_voice("mf"[speaker % 2], rng_for(0, "voice", speaker)),
        rng_for(0, "talk", speaker, take),
    )
    return speak(voice, random_sentence(3, rng), RATE, rng)


def tracks_of(turns, pause=0.4):
    """From (speaker, samples): a track [samples, speakers] each, and each one's spans."""
    speakers = list(dict.fromkeys(speaker for speaker, _ in turns))
    tracks = np.zeros(
        (round(sum(len(samples) + pause * RATE for _, samples in turns) + RATE), len(speakers)), "f"
    )
    truth, at = [[] for _ in speakers], RATE // 2
    for speaker, samples in turns:
        spans = find_spans(samples, RATE, SegmentSettings())
        samples = samples[round(spans[0, 0] * RATE) : round(spans[-1, 1] * RATE)]
        tracks[at : at + len(samples), speakers.index(speaker)] = 0.05 * samples / samples.std()
        truth[speakers.index(speaker)].append((at / RATE, (at + len(samples)) / RATE))
        at += len(samples) + round(pause * RATE)
    tracks = tracks[: at + RATE // 2]
    return tracks + np.random.default_rng(0).normal(0, 2e-4, tracks.shape).astype("f"), truth


def synthetic_tracks(*speakers, pause=0.4):
    """A sentence for each speaker named, in that order."""
    return tracks_of([(speaker, sentence(speaker, take)) for take, speaker in enumerate(speakers)], pause)


def talk(*speakers, pause=0.4):
    tracks, truth = synthetic_tracks(*speakers, pause=pause)
    return (tracks.sum(axis=1), RATE), truth


def interview(tracks, leak_db=-15, gain_db=0):
    """Each of two microphones also hears the other person, 3 ms later."""
    heard = tracks + 10 ** (leak_db / 20) * np.roll(tracks[:, ::-1], 48, axis=0)
    return heard * np.float32([1, 10 ** (gain_db / 20)]), RATE


def error_rate(truth, found, collar=0.25):
    errors = diarisation_errors(truth, found, collar)
    return errors.wrong / errors.speech
