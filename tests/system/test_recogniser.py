"""Whole systems, small, on synthetic voices."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from twosec.corpora.synthetic_chapters import write_chapters
from twosec.errors import UnusableAudio, UserError
from twosec.evaluation.detection import eer
from twosec.features.nrd import NrdSettings, compute_nrd
from twosec.io.archive import ArchiveWriter, write_index
from twosec.io.conf import Assignment, load_settings, read_conf
from twosec.io.data.utterance_audio import load_utterances
from twosec.io.folders import shipped
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.jobs.pool import Jobs
from twosec.pipeline.protocol import read_protocol
from twosec.pipeline.training import train_system
from twosec.system.calibration_sessions import choose_held_out
from twosec.system.conditioning import condition, load_speech
from twosec.system.conf import SharedSettings, SystemSettings
from twosec.system.expert_conf import ExpertSettings
from twosec.system.front_ends.base import Speech
from twosec.system.front_ends.nrd import Nrd
from twosec.system.front_ends.source import Source
from twosec.system.recogniser import FILE_KIND, FILE_VERSION, System
from twosec.system.storage import from_int8, to_int8

FEW_CONDITIONS = {"calibration.conditions": "8", "calibration.test-seconds": "1,2"}
RAW = FEW_CONDITIONS | {"calibration.speakers": "0", "augment.copies": "0", "norm.cohort": "6"}
SMALL_UBM = RAW | {"model.ubm.num-gauss": "8"}
SMALL = {
    "gmm": RAW | {"model.num-gauss": "4"},
    "vq": RAW | {"model.codebook-size": "8"},
    "gmm-ubm-balanced": SMALL_UBM,
    "gmm-svm-nap": SMALL_UBM | {"model.channel-rank": "3"},
    "jfa": SMALL_UBM | {"model.channel-rank": "3", "model.voice-rank": "4"},
    "ivector": SMALL_UBM | {"model.ivector-dim": "8"},
    "best": FEW_CONDITIONS | {"model.num-gauss": "16", "augment.speaker-speeds": ""},
}


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    corpus = tmp_path_factory.mktemp("voices")
    write_chapters(corpus, 12, 4, seed=0)
    return read_protocol(corpus / "protocol", corpus)


@pytest.fixture(scope="module", params=SMALL)
def system(request, sets):
    return train_system(settings_of(request.param), sets["background"], Jobs())[0]


def settings_of(name, changes=None):
    settings = load_settings(SystemSettings, shipped("conf", "systems", f"{name}.conf"))
    return ExpertSettings((), (settings.with_text(SMALL[name] | (changes or {})),))


def sounds(data):
    return [audio for _, audio in load_utterances(data.utterances, {})]


def enrol(system, sets):
    return np.stack([system.enroll([sound]) for sound in sounds(sets["enroll"])])


def test_a_system_tells_speakers_apart_and_a_score_depends_on_its_pair_alone(system, sets, tmp_path):
    models, tests = enrol(system, sets), sounds(sets["test_same"])
    scores = system.score(models, tests)
    assert eer(scores, np.repeat(np.eye(4, dtype=bool), 2, axis=1)) < 0.25

    samples, rate = tests[3]
    for gain in (1, 2, 0.013):
        assert system.score(models[2:3], [(gain * samples, rate)])[0, 0] == pytest.approx(
            scores[2, 3], abs=2e-3
        )

    system.save(tmp_path / "system.npz")
    loaded = System.load(tmp_path / "system.npz")
    rounding = 1e-6 if system.settings.shared.precision == "float32" else 0.03 * scores.std()
    assert loaded.score(enrol(loaded, sets), tests) == pytest.approx(scores, abs=rounding)


def test_odd_audio_gives_a_finite_score_or_a_reason(system, sets):
    samples, rate = sounds(sets["enroll"])[0]
    model = system.enroll([(samples, rate)])[None]
    gap = np.concatenate([samples[:rate], np.zeros(rate, np.float32), samples[rate : 2 * rate]])
    assert np.isfinite(
        system.score(model, [(gap, rate), (samples[rate : rate + 2000], rate), (samples, 44100)])
    ).all()
    for sound, reason in [
        ((np.zeros(rate), rate), "digital silence"),
        ((np.full(rate, np.nan), rate), "NaN"),
        ((samples[:160], rate), "too short"),
        ((samples, 8000), "--sample-frequency=8000"),
    ]:
        with pytest.raises(UnusableAudio, match=reason):
            system.score(model, [sound])
    with pytest.raises(UserError, match="another system"):
        system.score(model[:, 1:], [(samples, rate)])


@pytest.mark.parametrize("joint", [True, False])
def test_parts_are_normalised_together_or_apart_as_the_formula_says(sets, joint):
    changes = RAW | {"norm.joint": str(joint), "norm.top": "0", "augment.cut-seconds": "0"}
    system = train_system(settings_of("best", changes), sets["background"], Jobs())[0]
    models, tests = enrol(system, sets), sounds(sets["test_same"])
    features = [system.features(condition(test, system.settings.shared)).by_part for test in tests]
    by_part_models = np.hsplit(models, np.cumsum([part.model_size for part in system.parts]))
    by_part = []  # scores among the models, the tests and the cohort
    for part, part_models, frames in zip(
        system.parts, by_part_models, zip(*features, strict=True), strict=False
    ):
        vectors, cohort = (
            np.vstack([part_models, *part.backend.prepare(frames), part.cohort.models]),
            ~np.eye(6, dtype=bool),
        )
        by_part.append((products := vectors @ vectors.T) / products[-6:, -6:][cohort].std())

    def s_norm(scores):
        standard = (scores - scores[:, -6:].mean(1, keepdims=True)) / scores[:, -6:].std(1, keepdims=True)
        return (standard + standard.T)[:4, 4:-6] / 2

    weights = [1, 1, 1, 0.7, 0.7]
    together, apart = s_norm(np.average(by_part, 0, weights)), np.average([*map(s_norm, by_part)], 0, weights)
    assert np.abs(together - apart).max() > 0.1
    assert system.score(models, tests) == pytest.approx(together if joint else apart, abs=1e-2)


def test_harsh_copies_join_the_cohort_of_sessions_and_leave_the_back_end_alone(sets, tmp_path):
    cohort = {"norm.kind": "s", "norm.sessions": "80", "norm.top": "20", "norm.floor": "50"}
    plain, harsh = (
        train_system(
            settings_of("jfa", cohort | {"augment.harsh-copies": copies}), sets["background"], Jobs()
        )[0]
        for copies in "01"
    )
    size, tests = plain.parts[0].model_size, sounds(sets["test_same"])
    models = enrol(harsh, sets)
    assert models[:, :size] == pytest.approx(enrol(plain, sets)[:, :size], abs=1e-4)
    assert not plain.experts[0].sessions.is_harsh.any()
    assert harsh.experts[0].sessions.is_harsh.mean() == pytest.approx(0.5, abs=0.2)

    scores = harsh.score(models, tests)
    harsh.save(tmp_path / "system.npz")
    assert System.load(tmp_path / "system.npz").score(models[2:3], tests[3:4]) == pytest.approx(
        scores[2, 3], abs=2e-3
    )
    assert eer(scores, np.repeat(np.eye(4, dtype=bool), 2, axis=1)) < 0.25


def test_a_compact_cohort_takes_three_bits_a_value_and_keeps_dot_products():
    rng, file = np.random.default_rng(0), io.BytesIO()
    cohort = rng.laplace(size=(100, 3000)).astype("f")
    save_arrays(file, "test", 1, to_int8({"cohort": cohort}, ["cohort"]), deflated=True)
    assert 8 * file.tell() / cohort.size < 3.1
    back = from_int8(load_arrays(Path(), "test", 1, file))["cohort"]
    assert np.diag(back @ cohort.T) == pytest.approx(np.square(cohort).sum(axis=1), rel=0.02)


def test_the_source_front_end_keeps_voiced_frames_and_survives_a_whisper(sets):
    (samples, rate), source = sounds(sets["enroll"])[0], Source(num_ceps=4, num_bands=6)
    frames, nrd = (
        source.compute(Speech(samples, rate)),
        compute_nrd(samples, rate, NrdSettings(num_bands=6, interpolate=False)),
    )
    assert frames[:, 5:] == pytest.approx(nrd[nrd.any(axis=1), 12:])
    whisper = source.compute(Speech(np.random.default_rng(0).normal(0, 0.05, rate).astype("f"), rate))
    assert whisper.shape == (1, 35) and not whisper[:, 4:].any()


def test_the_nrd_front_ends_take_any_form(sets):
    speech, settings = Speech(*sounds(sets["enroll"])[0]), NrdSettings(form="circle", harmonics=(2, 3))
    expected = compute_nrd(speech.samples, speech.rate, settings)
    expected = expected[expected.any(axis=1)]
    assert Nrd(**vars(settings)).compute(speech) == pytest.approx(expected)
    assert Source(num_ceps=4, nrd=settings).compute(speech)[:, 5:] == pytest.approx(expected)


def test_calibration_speakers_are_kept_from_the_models(sets):
    data, settings = sets["background"], settings_of("jfa", {"calibration.speakers": "3"})
    (held_out,) = choose_held_out(data, settings.systems[0].shared)
    rest = data.having(utterance for utterance in data.utterances if utterance.speaker not in held_out)
    calibrated, without = (
        train_system(*pair, Jobs())[0] for pair in [(settings, data), (settings_of("jfa"), rest)]
    )
    assert len(held_out) == 3 and calibrated.experts[0].calibration.weights[1, 0] > 0
    assert enrol(calibrated, sets)[:, : without.model_size] == pytest.approx(enrol(without, sets), abs=1e-4)


def test_speakers_with_one_recording_can_calibrate_and_too_few_cannot(sets):
    data = sets["background"]
    settings = settings_of("vq", {"calibration.speakers": "40"})
    assert train_system(settings, data.having(data.utterances[::2]), Jobs())[0].is_calibrated
    with pytest.raises(UserError, match=r"--calibration\.speakers=0"):
        train_system(settings, data.having(data.utterances[:8]), Jobs())


def test_long_pauses_are_shortened_and_spans_honoured(sets):
    utterance = sets["test_same"].utterances[0]
    samples, rate = sounds(sets["test_same"])[0]
    padded = condition((np.pad(samples, 10 * rate), rate), SharedSettings(max_pause=0.6))
    assert 1.5 < padded.seconds < len(samples) / rate + 0.7
    [(_, speech)] = load_speech([replace(utterance, spans=((0.2, 0.5), (1.0, 1.4)))], SharedSettings(), {})
    assert speech.seconds == pytest.approx(0.7)


def test_vectors_made_elsewhere_are_looked_up_by_id(sets, tmp_path):
    rng, utterances = (
        np.random.default_rng(0),
        [utterance for data in sets.values() for utterance in data.utterances],
    )
    centres = {utterance.speaker: rng.normal(size=(1, 20)) for utterance in utterances}
    with ArchiveWriter(tmp_path / "vectors.npy") as writer:
        for utterance in utterances:
            writer.add(utterance.id, centres[utterance.speaker] + rng.normal(0, 0.2, (1, 20)))
    write_index(tmp_path, {tmp_path / "vectors.npy": writer.rows})
    table = Assignment("features.table", str(tmp_path / "feats.scp"))
    settings = ExpertSettings.from_assignments(
        [*read_conf(shipped("conf/systems/embedding-vectors.conf")), table]
    )
    system, skipped = train_system(settings, sets["background"], Jobs())

    enrolled, tests = (
        [Speech(*audio, utterance.id) for utterance, audio in load_utterances(sets[name].utterances, {})]
        for name in ("enroll", "test_same")
    )
    scores = system.score(np.stack([system.enroll([speech]) for speech in enrolled]), tests)
    assert not skipped and scores.argmax(axis=0).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    with pytest.raises(UnusableAudio, match="no vector"):
        system.enroll([tests[0]._replace(id="nobody")])


def test_a_file_with_an_array_missing_is_called_damaged(system, tmp_path):
    system.save(path := tmp_path / "system.npz")
    arrays = load_arrays(path, FILE_KIND, FILE_VERSION)
    del arrays["part0.cohort.models"]
    save_arrays(path, FILE_KIND, FILE_VERSION, arrays)
    with pytest.raises(UserError, match="damaged"):
        System.load(path)
