"""Strangers don't match because they share a line, a vocoder, a noise, a microphone or a sentence."""

import itertools
import subprocess

import numpy as np
import pytest
from scipy import signal

import twosec
from twosec.api.model import SHIPPED
from twosec.evaluation.detection import cllr
from twosec.features.augment.channels import telephone_band, transcode
from twosec.features.framing import resample
from twosec.io.audio import read_audio, write_audio

RATE, READERS = 16000, 14
MODELS = ("shipped", "neural")


@pytest.fixture(scope="module", params=MODELS)
def model(request):
    return twosec.Model.load(
        SHIPPED if request.param == "shipped" else request.getfixturevalue("neural_model")
    )


@pytest.fixture(scope="module")
def readers(corpora):
    """Five seconds from each of two chapters, by reader."""

    def speech(chapter):
        return np.hstack([read_audio(path).samples for path in sorted(chapter.glob("*.flac"))[:4]])[
            : 5 * RATE
        ]

    chapters = {
        path.name: sorted(path.iterdir()) for path in sorted((corpora / "librispeech/dev-clean").iterdir())
    }
    several = ((name, both[:2]) for name, both in chapters.items() if len(both) > 1)
    return {name: [*map(speech, both)] for name, both in itertools.islice(several, READERS)}


@pytest.fixture(scope="module")
def conditions(corpora):
    aircraft, rng = resample(*read_audio(corpora / "noisex92/f16.flac"), RATE), np.random.default_rng(0)

    def in_noise(samples):
        noise = aircraft[rng.integers(40 * RATE) :][: len(samples)]
        return samples + noise * samples.std() / noise.std() * 10**-0.5, RATE

    return {
        "line": lambda samples: (
            transcode(telephone_band(resample(samples, RATE, 8000), 8000), 8000, "ulaw"),
            8000,
        ),
        "noise": in_noise,
        "high-pass": lambda samples: (
            signal.fftconvolve(samples, signal.firwin(801, 300, pass_zero=False, fs=RATE)),
            RATE,
        ),
        "clipping": lambda samples: ((10 * samples / abs(samples).max()).clip(-1, 1), RATE),
    }


def ratios(store, enrolment, tests):
    """log10 ratios [models, tests], in the order given."""
    for name, recordings in enrolment.items():
        store.enroll(name, *recordings, force=True)
    rankings = (store.identify(test, top=None)[0].ranking for test in tests)
    by_name = ({candidate.name: candidate.log10_lr for candidate in ranking} for ranking in rankings)
    return np.array([[column[name] for name in enrolment] for column in by_name]).T


def assert_safe_and_useful(log10_lrs, most_false):
    is_target = np.eye(len(log10_lrs), dtype=bool)
    assert np.mean(log10_lrs[~is_target] >= 1) <= most_false and log10_lrs[~is_target].max() < 3.5
    assert cllr(np.log(10) * log10_lrs, is_target) < 0.7


@pytest.mark.parametrize("kind", ["line", "noise", "high-pass", "clipping"])
def test_strangers_in_one_simulated_condition_seldom_match(model, readers, conditions, kind, tmp_path):
    degrade = conditions[kind]
    enrolment = {name: [degrade(first)] for name, (first, _) in readers.items()}
    tests = [degrade(second) for _, second in readers.values()]
    assert_safe_and_useful(ratios(twosec.Store(tmp_path / "voices", model), enrolment, tests), 0.06)


def test_strangers_through_one_real_vocoder_seldom_match(model, readers, sox, tmp_path):
    def vocoded(samples, name):
        plain, coded, heard = (tmp_path / f"{name}.{suffix}" for suffix in ("flac", "lpc10", "wav"))
        write_audio(plain, samples, RATE)
        subprocess.run([sox, "-R", plain, "-r", "8000", coded, "gain", "-n", "-3"], check=True)
        subprocess.run([sox, "-R", coded, "-b", "16", heard], check=True)
        return twosec.Clip(heard, speakers=1)

    enrolment = {name: [vocoded(first, f"{name}-1")] for name, (first, _) in readers.items()}
    tests = [vocoded(second, f"{name}-2") for name, (_, second) in readers.items()]
    log10_lrs = ratios(twosec.Store(tmp_path / "voices", model), enrolment, tests)
    is_target = np.eye(READERS, dtype=bool)
    assert np.mean(log10_lrs[~is_target] >= 1) <= 0.04 and cllr(np.log(10) * log10_lrs, is_target) < 1


@pytest.mark.parametrize("corpus", ["an4", "hyke"])
def test_strangers_on_one_real_microphone_or_network_seldom_match(model, corpora, corpus, tmp_path):
    speakers = sorted((corpora / "voices" / corpus / "enroll").iterdir())[::3]
    enrolment = {speaker.name: [twosec.Clip(speaker, speakers=1)] for speaker in speakers}
    tests = [min((speaker.parents[1] / "test" / speaker.name).iterdir()) for speaker in speakers]
    assert_safe_and_useful(ratios(twosec.Store(tmp_path / "voices", model), enrolment, tests), 0.06)


def test_women_who_read_one_sentence_into_one_microphone_seldom_match(model, corpora):
    pairs = itertools.combinations(sorted((corpora / "timit-sample").glob("dr?-f*/sa1.wav")), 2)
    decisions = [twosec.compare(*pair, model=model).decision for pair in pairs]
    assert len(decisions) == 28 and decisions.count("no match") >= 24


def test_a_speaker_enrolled_in_noise_is_not_named_for_others_in_that_noise(
    model, readers, conditions, tmp_path
):
    store, in_noise = twosec.Store(tmp_path / "voices", model), conditions["noise"]
    (noisy, (speech, _)), *others = list(readers.items())[:7]
    store.enroll(noisy, in_noise(speech))
    for name, (first, _) in others:
        store.enroll(name, (first, RATE))
    answers = store.identify(*(in_noise(second) for _, (_, second) in others))
    assert len(answers) == 6 and all(answer.ranking and answer.speaker != noisy for answer in answers)
