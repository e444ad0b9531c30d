import shutil
import subprocess

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from programs import ROOT, compute_eer, result_rows, run, write_noise
from sklearn.metrics import det_curve

from twosec.errors import UserError
from twosec.io.audio import read_audio
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.trials import read_scores, read_trials
from twosec.jobs.pool import Jobs
from twosec.models.backends.ivector import Ivector
from twosec.pipeline import scoring
from twosec.pipeline.systems import FeatureSource
from twosec.recipes.voxceleb.corpus import file_id
from twosec.recipes.voxceleb.data import PairSettings, prepare_pairs
from twosec.recipes.voxceleb.pairs import draw_pairs
from twosec.recipes.voxceleb.synthetic import write_videos
from twosec.system.recogniser import System

RUN = "egs/voxceleb/run.sh"
CONF = f"--config={ROOT}/conf/systems/ivector.conf\n--model.ubm.num-gauss=8\n--model.lda-dim=3\n"
BROKEN = "id00010/video0/00001.wav"


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    """A finished run, with one file that is no audio."""
    work = tmp_path_factory.mktemp("my work")
    corpus = tmp_path_factory.mktemp("my corpus")
    write_videos(corpus, 8, 3, seed=0)
    (corpus / "wav" / BROKEN).write_text("not audio")
    (work / "small.conf").write_text(CONF)
    run(RUN, "--corpus", corpus, "--work", work, "--systems", work / "small.conf", "--plots=false", "--nj", 1)
    return work


def scored(work, name, test_set, system="small"):
    trials, scores = (
        read_trials(work / "data/lists" / name),
        read_scores(work / "exp" / system / "scores" / test_set),
    )
    rows = scores.find(trials)
    return scores.values[rows[rows >= 0]], trials.values[rows >= 0]


def figure(work, name, metric):
    [row] = result_rows(work, experiment="headline", test_set=name, metric=metric)
    return float(row["value"])


def test_only_the_listed_pairs_are_scored_and_each_score_is_its_two_files(work):
    system, files = System.load(work / "exp/small/system.npz"), read_data_dir(work / "data/speech/enroll")
    trials, scores = read_trials(work / "data/test/trials"), read_scores(work / "exp/small/scores/test")
    usable = [file_id(BROKEN) not in trials.name(n) for n in range(len(trials))]
    assert len(scores) == sum(usable) and ((scores.find(trials) >= 0) == usable).all()
    assert file_id(BROKEN) in (work / "exp/report.html").read_text()

    first, second = (
        next(each for each in files.utterances if each.id == key) for key in scores.name(5).split()
    )
    source = FeatureSource.open(system, "test", None, [first, second])
    (_, enrolment), (_, test) = source.read([first, second], {})
    model = system.with_moments([system.raw_model(enrolment)])
    assert scores.values[5] == pytest.approx(system.score_features(model, test)[0, 0], abs=2e-3)

    cuts = read_scores(work / "exp/small/scores/test_2s")
    samples, rate = read_audio(second.source)
    start = (len(samples) - 2 * rate) // 2 // 160 * 160
    assert cuts.name(5) == f"{first.id} {second.id}_2s"
    middle = samples[start : start + 2 * rate], rate
    assert cuts.values[5] == pytest.approx(system.score(model, [middle])[0, 0], abs=2e-3)


def test_a_file_on_both_sides_is_embedded_once(work, tmp_path, monkeypatch):
    exp, data = work / "exp/small", read_data_dir(work / "data/speech/test")
    assert not list((exp / "trial_feats/test").rglob("*.npy"))
    monkeypatch.delattr(Ivector, "prepare")  # what is left can't extract an i-vector
    system = System.load(exp / "system.npz")
    source = FeatureSource.open(system, "test", exp / "trial_feats/test", data.utterances)
    _, count, _ = scoring._score_part((data.utterances, None), system, source, exp / "models", tmp_path)
    assert count == 11 * 11


@pytest.mark.parametrize(("name", "test_set"), [("veri_test2", "test"), ("veri_test2_2s", "test_2s")])
def test_the_figures_are_kaldis(work, name, test_set, kaldi):
    scores, is_target = scored(work, name, test_set)
    assert figure(work, name, "eer") == pytest.approx(compute_eer(kaldi, scores, is_target), abs=0.006)
    p_fa, p_miss, _ = det_curve(is_target, scores)
    assert figure(work, name, "min_dcf") == pytest.approx(min(*(p_miss + 99 * p_fa), 1), abs=1e-4)


@pytest.fixture
def tree(tmp_path):
    """Speakers a and b are listed, and c is not."""
    for name in ("a/v-1/1", "a/v_2/1", "b/v3/1", "c/v4/1", "c/v4/2", "c/v4/3", "c/v5/1"):
        write_noise(tmp_path / "corpus/dev/wav" / f"{name}.wav", seconds=3 if name[0] == "a" else 1)
    (tmp_path / "corpus/veri_test.txt").write_text("1 a/v-1/1.wav a/v_2/1.wav\n0 a/v-1/1.wav b/v3/1.wav\n")
    return tmp_path / "corpus"


def prepare(tree, trials=None, background=None, **settings):
    shutil.rmtree(out := tree.with_name("data"), ignore_errors=True)
    prepare_pairs(tree, trials, background, PairSettings(**settings), out, Jobs())
    return out


def test_the_directories_have_kaldis_ids_and_no_listed_speaker_trains(tree):
    (tree / "vox2_meta.csv").write_text("VoxCeleb2 ID ,VGGFace2 ID ,Gender ,Set \r\na ,n1 ,f ,test \r\n")
    data = prepare(tree, background_files=2)
    assert (data / "test/trials").read_text() == "a-v-1-1 a-v_2-1 target\na-v-1-1 b-v3-1 nontarget\n"
    assert (data / "test_2s/segments").read_text() == "a-v_2-1_2s a-v_2-1 0.5 2.5\nb-v3-1_2s b-v3-1 0 -1\n"
    assert (data / "enroll/spk2gender").read_text() == "a f\n"
    assert [each.id[:4] for each in read_data_dir(data / "background").utterances] == ["c-v4", "c-v5"]


def test_several_lists_share_their_pairs_and_odd_labels_are_noted(tree, tmp_path):
    shutil.copy(tree / "veri_test.txt", tree / "again.txt")
    (tree / "odd.txt").write_text("1 wav\\b\\v3\\1.wav a-v-1-1\n0 a/v-1/1.wav b/v3/1.m4a\n")
    data = prepare(tree, tree, test_seconds=())
    assert len(read_trials(data / "test/trials")) == 3
    assert (data / "evaluations").read_text() == "again test\nodd test\nveri_test test\n"
    assert "1 label(s) of odd contradict" in (data / "notes.txt").read_text()


def test_drawn_pairs_are_labelled_rightly_and_targets_span_two_videos(tree):
    pairs = [line.replace("/", " ").split() for line in draw_pairs(tree.rglob("*.wav"), 9, seed=0)]
    assert len({*map(tuple, pairs)}) == len(pairs) == 7 * 6 - 3 * 2  # all but those within c/v4
    assert all((label == "1") == (a == b) and video != other for label, a, video, _, b, other, _ in pairs)


def test_a_list_finds_m4a_files(tree, ffmpeg):
    wav = tree / "dev/wav/a/v_2/1.wav"
    subprocess.run([ffmpeg, "-v", "error", "-i", wav, wav.with_suffix(".m4a")], check=True)
    assert str(wav) in (prepare(tree) / "test/wav.scp").read_text()
    wav.unlink()
    cut = read_data_dir(prepare(tree) / "test_2s").utterances[0]
    assert cut.source.endswith("1.m4a") and cut.start == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("1 a/v-1/1.wav a/v_2/1.wav\n0 a/v-1/1.wav b/v3/2.wav\n", r"list:2: the corpus has no b/v3/2\.wav"),
        ("1 a/v-1/1.wav a/v_2/1.wav\n", "both kinds"),
        ("a/v-1/1.wav a/v_2/1.wav\n", "list:1: expected"),
        ("1 a/v-1/1.wav a/v_2/1.wav\n0 b/v3/1.wav c/v4/1.wav\n", "give --background"),
    ],
)
def test_a_bad_list_is_refused(tree, tmp_path, lines, message):
    (tmp_path / "list").write_text(lines)
    with pytest.raises(UserError, match=message):
        prepare(tree, tmp_path / "list")


def test_a_doubtful_tree_is_refused(tree):
    with pytest.raises(UserError, match="is not SPEAKER/VIDEO/FILE"):
        prepare(tree, background=tree / "dev/wav/c")
    write_noise(tree / "noisy/b/v3/1.wav")
    with pytest.raises(UserError, match="would both be b-v3-1"):
        prepare(tree)


@given(st.text("ab./\\- é\n"))
def test_any_path_gives_an_id_without_spaces_or_none(path):
    assert len(file_id(path).split()) <= 1


def test_real_speech_with_a_network(corpora, campplus, kaldi, tmp_path):
    """LibriSpeech's chapters stand for videos."""
    names = []
    for speaker in sorted((corpora / "librispeech/dev-other").iterdir())[:9]:
        for chapter in sorted(speaker.iterdir())[:2]:
            samples, rate = read_audio(min(chapter.glob("*.flac")))
            names.append(f"{speaker.name}/{chapter.name}/00001.wav")
            (path := tmp_path / "corpus" / names[-1]).parent.mkdir(parents=True)
            soundfile.write(path, samples[: 4 * rate], rate)
    pairs = [(a, b) for a in names[:10] for b in names[:10] if a != b]
    lines = (f"{int(a.split('/')[0] == b.split('/')[0])} {a} {b}\n" for a, b in pairs)
    (tmp_path / "pairs.txt").write_text("".join(lines))
    (conf := tmp_path / "small.conf").write_text(
        "--front-end=network\n--backend=embedding\n--calibration.speakers=0"
    )
    options = {
        "corpus": "corpus",
        "trials": "pairs.txt",
        "systems": conf,
        "network": campplus,
        "work": "work",
    }
    run(RUN, *(f"--{name}={value}" for name, value in options.items()), "--nj=2", cwd=tmp_path)
    for name, test_set in (("pairs", "test"), ("pairs_2s", "test_2s")):
        scores, is_target = scored(tmp_path / "work", name, test_set)
        assert len(scores) == len(pairs) and np.mean(scores[is_target]) > np.mean(scores[~is_target]) + 0.3
        assert figure(tmp_path / "work", name, "eer") == pytest.approx(
            compute_eer(kaldi, scores, is_target), abs=0.006
        )
