"""Reverse mode is forward mode with the two recordings swapped, whatever the system."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from programs import run

from twosec.arrays import stack_padded
from twosec.corpora.synthetic_chapters import write_chapters
from twosec.evaluation.detection import eer
from twosec.io.conf import Assignment
from twosec.io.data.utterance_audio import load_utterances
from twosec.io.formats.trials import read_scores
from twosec.jobs.pool import Jobs
from twosec.pipeline.protocol import read_protocol
from twosec.pipeline.training import train_system
from twosec.system.conditioning import condition
from twosec.system.expert_conf import ExpertSettings
from twosec.system.packing import pack, unpack
from twosec.system.recogniser import System

RAW = "sample-frequency=8000 calibration.speakers=0 "
GMM_UBM = RAW + "model.ubm.num-gauss=8 norm.kind=zt"
SYSTEMS = {
    "gmm-ubm": GMM_UBM,
    "parts": RAW + "parts=a,b a.backend=vq a.model.codebook-size=4 b.backend=supervector b.model.num-gauss=4 "
    "b.model.channel-rank=2 b.features.delta-order=1 norm.kind=s norm.joint=true",
    "hmm": RAW + "backend=hmm model.ubm.num-gauss=8",
}


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    corpus = tmp_path_factory.mktemp("voices")
    write_chapters(corpus, 12, 3, seed=0, chapters=[[("enroll", 3.0), *[("test", 1.5)] * 2]])
    return read_protocol(corpus / "protocol", corpus)


@pytest.fixture(scope="module")
def sounds(sets):
    return [[audio for _, audio in load_utterances(sets[name].utterances, {})] for name in ("enroll", "test")]


def trained(options, sets):
    settings = ExpertSettings.from_assignments(Assignment(*option.split("=")) for option in options.split())
    return train_system(settings, sets["background"], Jobs())[0]


def in_mode(system, mode):
    experts = [
        replace(expert, settings=expert.settings.with_text({"mode": mode})) for expert in system.experts
    ]
    return replace(system, experts=experts)


def scores_of(system, enrolments, tests):
    return system.score(stack_padded([system.enroll([sound]) for sound in enrolments]), tests)


@pytest.mark.parametrize("name", SYSTEMS)
def test_reverse_mode_swaps_the_recordings_and_fused_mode_averages(name, sets, sounds):
    system, (enrolments, tests) = trained(SYSTEMS[name], sets), sounds
    forward, swapped = scores_of(system, enrolments, tests), scores_of(system, tests, enrolments).T
    assert np.abs(forward - swapped).max() > 0.01
    assert scores_of(in_mode(system, "reverse"), *sounds) == pytest.approx(swapped, abs=2e-3)
    both = in_mode(system, "fused")
    assert scores_of(both, *sounds) == pytest.approx((forward + swapped) / 2, abs=2e-3)

    # Two recordings of one speaker, beside one of another, and only some of the trials.
    models = stack_padded([both.enroll(enrolments[:2]), both.enroll(enrolments[2:])])
    features = [both.features(condition(test, both.settings.shared)) for test in tests]
    wanted = np.eye(2, len(tests), 1, dtype=bool)
    every = both.score_features(models, features)
    assert every[1] == pytest.approx((forward + swapped)[2] / 2, abs=2e-3)
    assert both.score_features(models, features, wanted)[wanted] == pytest.approx(every[wanted], abs=2e-3)


def test_a_supervector_model_of_one_recording_serves_as_its_test(sets, sounds):
    system = trained(SYSTEMS["parts"], sets)
    models = np.stack([system.enroll([sound]) for sound in sounds[0]])
    tests = [system.features(condition(sound, system.settings.shared)) for sound in sounds[0]]
    reusing = [*map(system.experts[0].with_prepared, tests, models)]
    assert list(reusing[0].prepared) == [1]
    assert system.score_features(models, reusing) == pytest.approx(
        system.score_features(models, tests), abs=2e-3
    )


def test_degraded_copies_of_the_enrolment_are_no_tests(sets, sounds):
    system = trained(GMM_UBM + " mode=reverse augment.enroll-copies=1 augment.noise=white", sets)
    without = replace(system.experts[0], settings=system.settings.with_text({"augment.enroll-copies": "0"}))
    assert scores_of(system, *sounds) == pytest.approx(scores_of(System([without]), *sounds), abs=1e-4)


def test_calibration_weighs_the_directions_of_each_expert(sets, sounds, tmp_path):
    options = GMM_UBM + " calibration.speakers=3 calibration.conditions=0 calibration.test-seconds=2"
    for name, more in {"wide": "", "phone": " augment.copies=1 augment.telephone-band=true"}.items():
        (tmp_path / f"{name}.conf").write_text("".join(f"--{each}\n" for each in (options + more).split()))
    experts = f"experts={tmp_path}/wide.conf,{tmp_path}/phone.conf"
    trained(f"{experts} mode=fused calibration.fusion=fitted", sets).save(tmp_path / "system.npz")
    system, (enrolments, tests) = System.load(tmp_path / "system.npz"), sounds
    scores = scores_of(system, enrolments, tests)
    assert system.is_calibrated and eer(scores, np.repeat(np.eye(3, dtype=bool), 2, axis=1)) < 0.2
    assert scores_of(system, enrolments[1:2], tests) == pytest.approx(scores[1:2], abs=2e-3)
    test = system.features(condition(tests[0], system.settings.shared))
    alone = System([system.experts[test.expert]])
    assert len(alone.experts[0].pool_scores(alone.enroll(enrolments[:1])[None], [test]).scores) == 2


def test_the_tools_store_reverse_models_and_list_a_test_too_short_to_enrol(sets, sounds, tmp_path):
    system = trained(RAW + "backend=vq model.codebook-size=32 mode=reverse", sets)
    system.save(tmp_path / "system.npz")
    first, *others = sets["test"].utterances
    sets["test"].having([replace(first, end=0.2), *others]).write(tmp_path / "test")
    sets["enroll"].write(tmp_path / "enroll")
    run("steps/enroll.py", "--nj=1", "system.npz", "enroll", "models", cwd=tmp_path)
    printed = run("steps/score.py", "--nj=1", "system.npz", "models", "test", "log", "scores", cwd=tmp_path)
    assert f"{first.id}: 18 frames are too few" in printed
    expected = scores_of(system, sounds[0], sounds[1][1:])
    assert read_scores(tmp_path / "scores").values == pytest.approx(expected.T.ravel(), abs=1e-4)


@given(st.lists(st.tuples(st.sampled_from([0, 1, 7, 4096, 9000]), st.integers(1, 3)), max_size=4))
def test_packed_matrices_come_back_whatever_follows_them(shapes):
    matrices = [np.random.default_rng(0).random(shape, np.float32) for shape in shapes]
    for found, given_matrix in zip(unpack(np.append(pack(matrices), [0, 0])), matrices, strict=True):
        assert np.array_equal(found, given_matrix)
