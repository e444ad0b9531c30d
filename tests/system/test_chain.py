"""The chain's steps, which meet through files, give what the library gives on audio in memory."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from programs import run

from twosec.corpora.synthetic_chapters import write_chapters
from twosec.errors import UserError
from twosec.io.archive import Archive
from twosec.io.conf import Assignment, load_settings
from twosec.io.data.utterance_audio import load_utterances
from twosec.jobs.pool import Jobs
from twosec.pipeline import system_features, training
from twosec.pipeline.features import Destination
from twosec.pipeline.protocol import read_protocol
from twosec.system.expert_conf import ExpertSettings
from twosec.system.stored_features import FeatureLayout, StoredFeatures

EXPERT = """--sample-frequency=8000
--features.delta-order=1
--backend=supervector
--model.num-gauss=8
--model.channel-rank=2
--norm.kind=s
--augment.copies=1
--augment.enroll-copies=1
--calibration.conditions=12
--calibration.test-seconds=2
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chain")
    write_chapters(folder, 12, 3, seed=0)
    (folder / "quiet.conf").write_text(EXPERT + "--augment.handset-db=2")
    (folder / "phone.conf").write_text(EXPERT + "--augment.telephone-band=true\n--calibration.retrain=false")
    (folder / "both.conf").write_text("--experts=quiet.conf,phone.conf")
    return folder


@pytest.fixture(scope="module")
def sets(folder):
    return read_protocol(folder / "protocol", folder)


@pytest.fixture(scope="module")
def settings(folder):
    return load_settings(ExpertSettings, folder / "both.conf")


@pytest.fixture(scope="module")
def system(folder, sets, settings):
    """Trained a step at a time."""
    data, jobs, out = sets["background"], Jobs(), Destination(folder, folder)
    system_features.write_background_features(settings, data, out / "feats", jobs)
    system_features.write_calibration_features(settings, data, out / "calibration", jobs)
    tests, gate = {"test": sets["test_same"]}, folder / "feats/gate.npz"
    system_features.write_trial_features(settings, gate, sets["enroll"], tests, out / "trials", Jobs(2))
    ubms = training.train_ubms(settings, data, folder / "feats", jobs)
    training.train_backends(settings, data, folder / "feats", ubms, jobs).save(folder / "backend.npz")
    return training.calibrate_system(
        training.Uncalibrated.load(folder / "backend.npz"), folder / "calibration", jobs
    )


def sounds(data):
    return [audio for _, audio in load_utterances(data.utterances, {})]


def stored(folder, system, role, data):
    features = StoredFeatures(folder, FeatureLayout(system.extractor, role))
    return [copies for _, copies in features.of_utterances(data.utterances, {})]


def test_the_steps_score_archives_as_a_system_trained_in_one_go_scores_audio(folder, sets, settings, system):
    enrolment = stored(folder / "trials/enroll", system, "enrolment", sets["enroll"])
    tests = [features for (features,) in stored(folder / "trials/test", system, "test", sets["test_same"])]
    scores = system.score_features(system.with_moments([*map(system.raw_model, enrolment)]), tests)

    whole = training.train_system(settings, sets["background"], Jobs())[0]
    models = np.stack([whole.enroll([sound]) for sound in sounds(sets["enroll"])])
    assert system.is_calibrated and scores.argmax(axis=0).tolist() == [0, 0, 1, 1, 2, 2]
    assert scores == pytest.approx(whole.score(models, sounds(sets["test_same"])), abs=2e-3)


def test_files_made_for_something_else_are_refused(folder, sets, settings, system):
    with pytest.raises(UserError, match="doesn't hold this system's enrolment features"):
        stored(folder / "trials/test", system, "enrolment", sets["test_same"])
    with pytest.raises(UserError, match="has no features in"):
        stored(folder / "trials/test", system, "test", sets["test_cross"])
    other_gate = replace(system, gate=replace(system.gate, offsets=system.gate.offsets + 1))
    with pytest.raises(UserError, match="doesn't hold this system's test features"):
        stored(folder / "trials/test", other_gate, "test", sets["test_same"])

    inputs = sets["background"], folder / "feats"
    smaller = ExpertSettings.from_assignments(
        [
            Assignment("experts", f"{folder}/quiet.conf,{folder}/phone.conf"),
            Assignment("model.num-gauss", "2"),
        ]
    )
    with pytest.raises(UserError, match=r"run steps/train_ubm\.py"):
        training.train_backends(settings, *inputs, training.train_ubms(smaller, *inputs, Jobs()), Jobs())


def test_vectors_tell_speakers_apart_and_reach_kaldi(folder, sets, system, kaldi, tmp_path):
    system.save(tmp_path / "system.npz")
    sets["test_same"].write(tmp_path / "data")
    run(
        "steps/extract_vectors.py",
        "--nj",
        1,
        tmp_path / "system.npz",
        tmp_path / "data",
        tmp_path / "vectors",
    )
    vectors = np.vstack(list(Archive(tmp_path / "vectors").values()))
    assert vectors == pytest.approx(np.stack([*map(system.embed, sounds(sets["test_same"]))]), abs=1e-5)
    nearest = (vectors @ vectors.T - 2 * np.eye(6)).argmax(axis=0)
    assert np.sum(nearest == [1, 0, 3, 2, 5, 4]) >= 5  # chance is about 1

    run("utils/export_ark.py", "--vectors=true", tmp_path / "vectors", tmp_path / "ark")
    text = subprocess.check_output(
        [kaldi / "copy-vector", f"scp:{tmp_path}/ark/feats.scp", "ark,t:-"], text=True
    )
    assert np.array([line.split()[2:-1] for line in text.splitlines()], float) == pytest.approx(
        vectors, abs=1e-5
    )


def test_computing_features_imports_no_back_end(root):
    """Or editing a back end would make them stale."""
    program = f"""
import pathlib, sys, twosec.pipeline.system_features
from twosec.io.conf import load_settings
from twosec.system.expert_conf import TrialFeatureSettings
load_settings(TrialFeatureSettings, pathlib.Path({str(root)!r}, "conf/systems/robust.conf")).for_run(1, 0)
print(*(name for name in sys.modules if name.startswith(("twosec.models.backends.", "twosec.models.gmm"))))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == [
        "twosec.models.backends.base"
    ]
