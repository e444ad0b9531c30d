"""The vowel corpora, and the tools that segment, join and cross-validate."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from programs import run
from waveforms import RATE, hiss, vowel

from twosec.errors import UserError
from twosec.io.archive import Archive, ArchiveWriter, write_index
from twosec.io.audio import write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.results import select
from twosec.io.output import OutputDir
from twosec.io.tables import read_values
from twosec.jobs.pool import Jobs
from twosec.pipeline.cross_validation import CrossValidationSettings, FoldScores, run_cross_validation
from twosec.pipeline.cross_validation_results import (
    ClassifierReportSettings,
    classifier_results,
    read_outcomes,
)
from twosec.recipes.vowels.corpus import VOCALSET, VOWEL_TABLE, cut_as_thesis, read_vowel_corpus, thesis_sized

SPOKEN = ["men/m01ah.wav", "men/m01iy.wav", "kids/G02AH.WAV", "kids/g02iy.wav"]
TIMES = "File Start End C1 C2\nm01ah 100 400 190 210\nm01iy 100 400 100 110\ng02ah 0 300 299 299\n"


def touch(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_a_users_folder_with_takes_and_odd_names(tmp_path):
    names = ["Ana Sá/A.wav", "Ana Sá/e 2.flac", "Ana Sá/e.wav", "rui/a/one.wav", "rui/e_1.WAV", "rui/._a.wav"]
    kind, data = read_vowel_corpus(touch(tmp_path, names))
    assert (kind, str(data)) == ("folder", "5 utterances of 2 speakers")
    assert sorted(data.tables[VOWEL_TABLE].values()) == list("aaeee")


def test_case_tells_vowels_apart_if_a_speaker_has_both(tmp_path):
    _, data = read_vowel_corpus(touch(tmp_path, ["a/e.wav", "a/E.flac", "b/e.wav"]))
    assert sorted(data.tables[VOWEL_TABLE].values()) == ["E", "e", "e"]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ([], "no audio"),
        (["a.wav"], "SPEAKER/VOWEL"),
        (["x/a.wav", "x/e.wav"], "two speakers"),
        (SPOKEN, "timedata"),
    ],
)
def test_what_is_no_corpus_is_refused(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        read_vowel_corpus(touch(tmp_path, names))


def test_vocalsets_copies_count_once(tmp_path):
    names = [f"{by}/{who}_long_straight_{v}.wav" for by in "xy" for who in ("f1", "m10") for v in "ai"]
    kind, data = read_vowel_corpus(touch(tmp_path, [*names, "x/f1_scales_belt_a.wav"]))
    assert (kind, len(data), data.genders) == ("vocalset", 4, {"f1": "f", "m10": "m"})


def test_hillenbrands_spans_stay_inside_the_vowel(tmp_path):
    (touch(tmp_path, SPOKEN) / "timedata.dat").write_text(TIMES)
    with pytest.raises(UserError, match="no times for g02iy"):
        read_vowel_corpus(tmp_path)
    (tmp_path / "timedata.dat").write_text(f"\ufeff{TIMES}\nG02IY\t0 300 150 150".replace("\n", "\r\n"))
    starts = [utterance.spans[0][0] for utterance in read_vowel_corpus(tmp_path)[1].utterances]
    assert starts == [0.2, 0.1, 0.15, 0.1]


@given(st.lists(st.sampled_from(["0", "250", "-1", "nan", "inf", "1e999", "x", "1,5"]), max_size=5))
def test_any_line_of_times_is_read_or_refused(tmp_path_factory, fields):
    folder = touch(tmp_path_factory.mktemp("spoken"), SPOKEN)
    (folder / "timedata.dat").write_text(f"{TIMES}g02iy {' '.join(fields)}")
    try:
        assert np.isfinite([utterance.spans for utterance in read_vowel_corpus(folder)[1].utterances]).all()
    except UserError as error:
        assert "timedata.dat:5" in str(error)


@given(st.lists(st.integers(0, 500), min_size=2, max_size=8, unique=True), st.integers(1, 12))
def test_excerpts_lie_apart_inside_the_spans(edges, count):
    spans = np.sort(edges)[: len(edges) // 2 * 2].reshape(-1, 2) / 100
    data = DataDir(
        [Utterance("u", "s", "u.wav", spans=tuple(map(tuple, spans)))], {}, {VOWEL_TABLE: {"u": "a"}}
    )
    cuts = np.array(
        [(utterance.start, utterance.end) for utterance in cut_as_thesis(VOCALSET, data, count).utterances]
    )
    assert 1 <= len(cuts) <= count
    assert (np.diff(cuts.ravel()) > -1e-9).all()
    assert all(((spans[:, 0] <= start) & (end <= spans[:, 1] + 1e-9)).any() for start, end in cuts)


def test_the_real_corpora_come_to_the_thesiss_sizes(corpora):
    kind, spoken = read_vowel_corpus(corpora / "hillenbrand")
    assert str(spoken) == "1668 utterances of 139 speakers"
    assert str(thesis_sized(kind, spoken)) == "220 utterances of 44 speakers"
    assert str(thesis_sized(*read_vowel_corpus(corpora / "vocalset"))) == "40 utterances of 8 speakers"


@pytest.fixture
def cross_validated(tmp_path):
    """Features `who` tell the speaker. Features `take` tell only the recording."""
    rng = np.random.default_rng(0)
    utterances = [Utterance(f"{speaker}-{v}", str(speaker), "x.wav") for speaker in range(8) for v in "aeiou"]
    genders = {str(speaker): "fm"[speaker % 2] for speaker in range(8)}
    data = DataDir(
        utterances, genders, {VOWEL_TABLE: {utterance.id: utterance.id[-1] for utterance in utterances}}
    )
    centres = {
        "who": lambda utterance: 30 * np.eye(8)[int(utterance.speaker)],
        "take": lambda _: rng.normal(size=4),
    }
    for name, centre in centres.items():
        (tmp_path / name).mkdir()
        with ArchiveWriter(tmp_path / name / "feats.npy") as writer:
            for utterance in utterances:
                writer.add(utterance.id, rng.normal(centre(utterance), 0.01, (6, len(centre(utterance)))))
        write_index(tmp_path / name, {tmp_path / name / "feats.npy": writer.rows})

    def results(**options):
        out, settings = OutputDir(tmp_path / "knn"), CrossValidationSettings(kind="knn", **options)
        with out.drafting():
            run_cross_validation(data, [tmp_path / "take", tmp_path / "who"], settings, out, Jobs())
            report = ClassifierReportSettings(baselines=("take",), by_sex=True)
            return classifier_results(read_outcomes([out.path], report), report)

    return results


def test_folds_over_frames_reward_what_leaving_a_vowel_out_does_not(cross_validated):
    results = cross_validated(leave_out=("vowel", "frames"), test_frames=(4,))

    def accuracy(experiment, system, sex="all"):
        (row,) = select(results, experiment=experiment, system=system, metric="accuracy", sex=sex)
        return row.value, row.trials

    assert accuracy("thesis_protocol", "take") == (100, 240)
    assert accuracy("leave_one_vowel_out", "take")[0] < 35
    assert accuracy("leave_one_vowel_out", "who") == (100, 40)
    assert accuracy("leave_one_vowel_out", "who", "f") == (100, 20)
    assert accuracy("leave_one_vowel_out_4_frames", "who") == (100, 80)
    (gain,) = select(
        results, system="take+who", metric="error_reduction", protocol="leave_one_vowel_out", sex="all"
    )
    assert gain.value == 100
    assert select(results, system="take+who fused")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ("wh",)}, "did you mean who"),
        ({"target": "age"}, "utt2age"),
        ({"leave_out": ("speaker",)}, "target"),
    ],
)
def test_cross_validation_names_what_is_wrong(cross_validated, options, message):
    with pytest.raises(UserError, match=message):
        cross_validated(**options)


def test_a_committee_follows_its_surer_member_whatever_the_scales(tmp_path):
    names = np.array(["a", "b", "c"])
    members = {"sure": np.eye(3), "torn": 900 * np.eye(3) + 1000 * np.roll(np.eye(3), 1, axis=1)}
    for name, scores in members.items():
        (tmp_path / name).mkdir()
        FoldScores(names[:1], scores[None], names, names, names).save(tmp_path / name / "folds.npz")
    outcomes = read_outcomes(
        [tmp_path / name for name in members], ClassifierReportSettings(committee=(*members,))
    )
    assert [(utterance.classifier, "".join(utterance.decided)) for utterance in outcomes] == [
        ("sure+torn", "abc"),
        ("sure", "abc"),
        ("torn", "bca"),
    ]


def test_segmenting_extracting_and_pasting(tmp_path):
    write_audio(tmp_path / "word.wav", np.r_[hiss(0.3, 0.02), vowel(150)], RATE)
    write_audio(tmp_path / "hiss.wav", hiss(0.5, 0.02), RATE)
    DataDir([Utterance(key, key, str(tmp_path / f"{key}.wav")) for key in ("word", "hiss")]).write(
        tmp_path / "in"
    )
    for tool, *arguments in [
        ("segment", "--part=voiced", "in", "voiced"),
        ("compute_nrd", "in", "nrd"),
        ("compute_pitch", "in", "pitch"),
        ("paste_feats", "nrd", "pitch", "both"),
    ]:
        run(f"steps/{tool}.py", *arguments, cwd=tmp_path)
    (word,) = read_data_dir(tmp_path / "voiced").utterances
    assert word.spans[0] == pytest.approx((0.3, 0.6), abs=0.03)
    assert "finds nothing" in read_values(tmp_path / "voiced/skipped.txt")["hiss"]
    both = Archive(tmp_path / "both")
    assert both.skipped == {"hiss": "it has no voiced frame"}
    assert np.exp(both["word"][:, -2]) == pytest.approx(150, rel=0.02)
