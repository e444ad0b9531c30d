import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from programs import noise_data_dir, result_rows, run, write_noise
from scipy.stats import multivariate_normal

from twosec.arrays import stack_padded
from twosec.errors import UserError
from twosec.evaluation.detection import eer
from twosec.io.archive import Archive
from twosec.io.audio import read_audio
from twosec.io.conf import Assignment
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.trials import read_scores, write_scores
from twosec.io.tables import read_values
from twosec.jobs.pool import Jobs
from twosec.pipeline.training import train_system
from twosec.recipes.passphrase.corpus import read_takes
from twosec.recipes.passphrase.fusion import against_all, fit_gaussian_fusion
from twosec.recipes.passphrase.protocol import read_test_sets, write_protocol
from twosec.recipes.passphrase.scores import fuse_systems
from twosec.recipes.passphrase.synthetic import write_phrases
from twosec.system.expert_conf import ExpertSettings
from twosec.system.recogniser import System

RUN = "egs/passphrase/run.sh"


def noise_corpus(folder, names):
    for seed, name in enumerate(names):
        write_noise(folder / name, seconds=0.01, seed=seed)
    return folder


def everyone(speakers, phrases=("open", "shut")):
    return [f"{use}/{s}/{p}_1.wav" for use in ("enroll", "test") for s in speakers for p in phrases]


def prepared(folder, names, background=None):
    (data := folder / "data").mkdir()
    write_protocol(read_takes(noise_corpus(folder / "corpus", names)), background, 0, data)
    return data


@pytest.fixture(scope="module")
def voices(tmp_path_factory):
    write_phrases(corpus := tmp_path_factory.mktemp("my phrases"), speakers=4, phrases=2, seed=0)
    return corpus


def test_each_set_has_the_targets_and_its_own_kind_and_nobody_tested_is_in_the_background(tmp_path):
    data = prepared(tmp_path, everyone(["ana", "eva", "rui", "tom", "uma", "zoe"]))
    kinds = {}
    for name, trials in read_test_sets(data).items():
        for n, is_target in enumerate(trials.values):
            model, test = (key.split("-") for key in trials.name(n).split())
            kinds.setdefault("target" if is_target else name, []).append(
                (model[0] == test[0], model[1] == test[1])
            )
    assert kinds == {
        "target": [(True, True)] * 12 * 3,
        "impostor_correct": [(False, True)] * 24,
        "target_wrong": [(True, False)] * 12,
        "impostor_wrong": [(False, False)] * 24,
    }
    for fold in ("fold1", "fold2"):
        background, enrolled, tested = (
            {key.partition("-")[0] for key in read_values(data / fold / name / "utt2spk")}
            for name in ("background", "enroll", "test")
        )
        assert enrolled == tested and len(tested) == len(background - tested) == 3


def test_a_phrase_is_the_same_however_its_name_was_typed(tmp_path):
    names = ["enroll/In\u00eas C/Ol\u00e1_1.WAV", "test/Ine\u0302s C/monday/ola\u0301 _take 2.wav"]
    enrolled, test = read_takes(noise_corpus(tmp_path, names))
    assert enrolled.model == test.model and " " not in test.id


def test_the_first_three_takes_of_a_digit_are_enrolled(tmp_path):
    takes = read_takes(noise_corpus(tmp_path, [f"recordings/7_theo_{take}.wav" for take in (0, 2, 3, 10)]))
    assert {take.name: take.enrols for take in takes} == {"0": True, "2": True, "3": False, "10": False}
    assert {take.model for take in takes} == {"theo-7"}


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["ana/open_1.wav"], "has neither enroll/SPEAKER"),
        (["enroll/ana/open1.wav", "test/ana/open_2.wav"], "open1.wav names no phrase"),
        (["enroll/open_1.wav", "test/ana/open_2.wav"], "open_1.wav names no speaker"),
        (["enroll/Ana/open_1.wav", "test/ana/open_2.wav"], "is 'ana' the speaker 'Ana'"),
        (["enroll/ana/open_1.wav", "test/ana/shut_2.wav"], "no test has a speaker and phrase that are"),
        (everyone("ab"), "too few speakers.*--background"),
    ],
)
def test_a_corpus_that_would_mislead_is_refused(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        prepared(tmp_path, names)


def test_a_test_that_was_enrolled_is_refused(tmp_path):
    noise_corpus(tmp_path, everyone("a"))
    shutil.copy(tmp_path / "enroll/a/open_1.wav", tmp_path / "test/a/open_9.wav")
    with pytest.raises(UserError, match=r"open_9\.wav is a copy of"):
        read_takes(tmp_path)


def test_with_a_background_a_few_speakers_are_one_fold(tmp_path):
    others = read_data_dir(noise_data_dir(tmp_path / "others", 3))
    others = others.having(replace(utterance, speaker=utterance.id) for utterance in others.utterances)
    data = prepared(tmp_path, everyone("ab", ["open"]), others)
    assert (data / "folds").read_text() == "fold1\n" and list(read_test_sets(data)) == ["impostor_correct"]
    assert (
        "no target_wrong trials" in (notes := (data / "notes.txt").read_text()) and "fused is left" in notes
    )


def test_fusion_gives_the_ratio_of_the_gaussians_that_made_the_scores():
    rng, spreads = np.random.default_rng(0), np.diag([1.0, 1e4])
    target, *others = (multivariate_normal(mean, spreads) for mean in ([3, 300], [0, 300], [3, 0]))
    is_target = np.arange(40_000) < 20_000
    fusions = [
        fit_gaussian_fusion(np.vstack([target.rvs(20_000, rng), other.rvs(20_000, rng)]).T, is_target)
        for other in others
    ]
    scores = np.vstack([kind.rvs(5, rng) for kind in (target, *others)])
    expected = target.logpdf(scores) - np.log(np.mean([other.pdf(scores) for other in others], axis=0))
    np.testing.assert_allclose(against_all(fusions, scores.T), expected, atol=0.3)


def test_a_folds_fusion_never_sees_its_own_trials(tmp_path):
    data, rng = prepared(tmp_path, everyone("abcdef")), np.random.default_rng(0)
    fold_of, weights = read_values(data / "model2fold"), []
    sets = read_test_sets(data)
    noise = {name: rng.normal(size=len(trials)) for name, trials in sets.items()}
    for gain in (1, -5):
        (folder := tmp_path / f"{gain}/scores").mkdir(parents=True)
        for name, trials in sets.items():
            gains = np.array([gain if fold_of[model] == "fold1" else 1 for model in trials.models])
            scores = gains[trials.model_of] * 3.0 * trials.values + noise[name]
            write_scores(folder / name, replace(trials, values=scores))
        fuse_systems(data, [folder], folder.parent)
        weights.append((folder.parent / "weights.csv").read_text().splitlines()[1:])
    assert [a == b for a, b in zip(*weights, strict=True)] == [True] * 3 + [False] * 3


def test_models_of_any_size_join_fixed_ones_in_a_saved_system(voices, tmp_path):
    write_protocol(takes := read_takes(voices), None, 0, tmp_path)
    background = read_data_dir(tmp_path / "fold1/background")

    def scores(**backends):
        options = {"parts": ",".join(backends), "calibration.speakers": "0", "norm.kind": "zt"}
        options |= {f"{name}.backend": backend for name, backend in backends.items()}
        settings = ExpertSettings.from_assignments(Assignment(*option) for option in options.items())
        train_system(settings, background, Jobs())[0].save(tmp_path / "system.npz")
        system, sounds = System.load(tmp_path / "system.npz"), [read_audio(take.path) for take in takes[:7]]
        models = [system.enroll(sounds[:3]), system.enroll(sounds[3:4])]
        together = system.score(stack_padded(models), sounds[4:])
        assert system.score(models[1][None], sounds[4:])[0] == pytest.approx(together[1], abs=1e-3)
        return together

    dtw, embedding = scores(a="dtw"), scores(a="embedding")
    assert scores(a="dtw", b="embedding", c="dtw") == pytest.approx((2 * dtw + embedding) / 3, abs=1e-3)


@pytest.mark.usefixtures("slow")
def test_the_recipe_runs_a_users_folder_and_lists_what_it_left_out(voices, tmp_path):
    corpus = shutil.copytree(voices, tmp_path / "my corpus")
    soundfile.write(corpus / "test/s001/phrase1_9.wav", np.zeros(16000), 16000)
    options = ("--corpus", corpus, "--work", tmp_path / "w", "--systems", "hmm dtw", "--plots", "false")
    printed = run(RUN, *options, "--nj", 1)
    rows = result_rows(tmp_path / "w", experiment="headline", test_set="target_wrong", source="synthetic")
    assert {row["system"]: row["trials"] for row in rows} == {"hmm": "48", "dtw": "48", "fused": "48"}
    assert max(float(row["value"]) for row in rows) < 10
    assert "neural was left out" in printed and "s001-phrase1-test-9" in printed
    assert len({len(model) for model in Archive(tmp_path / "w/exp/fold1/dtw/models").values()}) > 1


def test_on_ravdess_fusion_checks_both_the_words_and_the_voice(corpora, campplus, tmp_path):
    options = ("--corpus", corpora / "voices/ravdess", "--network", campplus, "--work", tmp_path)
    run(RUN, *options, "--nj", 1, "--stop-stage", 5)
    sets = read_test_sets(tmp_path / "data")

    def error(system, name):
        scores = read_scores(tmp_path / "exp" / system / "scores" / name)
        return eer(scores.values[scores.find(sets[name])], sets[name].values)

    singles = ("gmm-ubm", "hmm", "dtw", "dtw-order", "neural")
    assert error("fused", "target_wrong") < 0.02
    assert error("fused", "impostor_correct") <= min(error(name, "impostor_correct") for name in singles)
    assert error("hmm", "target_wrong") < error("gmm-ubm", "target_wrong")
