import pytest
from programs import result_rows, run

from twosec.errors import UserError
from twosec.io.formats.results import read_csv
from twosec.recipes.vowels.phonation import read_phonation_corpus
from twosec.recipes.vowels.synthetic import write_vowels

RECIPE = "egs/vowels/run.sh"
QUICK = ("--classifiers=", "--comparisons=", "--classifier-config=conf/classifiers/knn.conf")


def test_synthetic_voices(tmp_path):
    run(RECIPE, "--work", tmp_path, "--nj=1", *QUICK)
    headline = result_rows(tmp_path, experiment="headline", source="synthetic", trials="30")
    assert [row["system"] for row in headline] == ["mfcc", "nrd", "mfcc+nrd", "mfcc+nrd fused"]
    assert [float(row["value"]) for row in headline] == pytest.approx([96.7, 73.3, 86.7, 93.3], abs=7)
    assert result_rows(tmp_path, experiment="thesis_protocol", system="mfcc13+nrd5")
    assert "synthetic" in (tmp_path / "exp/report.html").read_text()

    swap = ("--stage=3", "--mfcc-config=conf/mfcc_kaldi.conf")
    assert "against the first" in run(RECIPE, "--work", tmp_path, "--nj=1", *QUICK, *swap)
    used = (tmp_path / "exp/feats/mfcc_kaldi-nrd/nrd/feats.conf").read_text().split()
    assert {"--frame-length=25", "--frame-shift=10", "--voicing-threshold=0.25"} <= set(used)
    (paired,) = result_rows(tmp_path, experiment="paired", system="mfcc_kaldi", test_set="all_1_frame")
    kaldi, first = (
        float(result_rows(tmp_path, experiment="short_tests", system=name)[0]["value"])
        for name in ("mfcc_kaldi", "mfcc")
    )
    assert paired["baseline"] == "mfcc" and float(paired["value"]) == pytest.approx(kaldi - first, abs=1e-3)


def test_sung_vowels_reach_the_thesis_and_gain_from_nrd(corpora, tmp_path):
    run(
        RECIPE,
        "--corpus",
        corpora / "vocalset",
        "--work",
        tmp_path,
        "--classifiers=",
        "--sung-classifiers=svm_rbf",
        "--comparisons=speaker",
    )

    def figure(**wanted):
        (row,) = result_rows(tmp_path, system="mfcc+nrd", **wanted)
        return float(row["value"])

    assert figure(experiment="thesis_protocol", metric="accuracy") >= 98.4
    assert figure(experiment="headline", test_set="all") == pytest.approx(96.1, abs=1.5)
    assert figure(test_set="all", protocol="leave_one_vowel_out", metric="error_reduction") >= 20

    compared = result_rows(tmp_path, test_set="source_speaker", metric="f_measure", classifier="lda")
    rows = {row["system"]: row for row in compared}
    assert float(rows["nrd"]["low"]) > float(rows["glottal"]["high"])
    assert float(rows["glottal"]["value"]) == pytest.approx(0.25, abs=0.03)
    plotted = read_csv(tmp_path / "exp/report_figures/source_speaker.csv")
    assert len(plotted) == 16
    assert all(float(row["low"]) <= float(row["value"]) <= float(row["high"]) for row in plotted)
    page = (tmp_path / "exp/report.html").read_text()
    assert all(f"<dt>{term}</dt>" in page for term in ("nrd14", "thesis_size", "glottal"))


def test_recognising_spoken_vowels_does_not_depend_on_the_jobs(corpora, tmp_path):
    for speaker in ("m01", "m02", "m03"):
        (tmp_path / "mine" / speaker).mkdir(parents=True)
        for vowel in ("ah", "iy", "uw"):
            (tmp_path / f"mine/{speaker}/{vowel}.wav").symlink_to(
                corpora / f"hillenbrand/men/{speaker}{vowel}.wav"
            )
    for jobs in "13":
        run(
            RECIPE,
            "--corpus",
            tmp_path / "mine",
            "--work",
            tmp_path / jobs,
            "--nj",
            jobs,
            "--target=vowel",
            *QUICK,
        )
    assert result_rows(tmp_path / "1") == result_rows(tmp_path / "3")
    assert result_rows(tmp_path / "1", experiment="leave_one_speaker_out", system="mfcc13", value="100")


@pytest.mark.usefixtures("slow")
def test_phonation_is_told_in_speakers_that_training_never_heard(tmp_path):
    (corpus := tmp_path / "mine").mkdir()
    write_vowels(corpus, 4, seed=0, phonations=True)
    printed = run(RECIPE, "--corpus", corpus, "--work", tmp_path, "--nj=1", "--target=phonation", *QUICK[:1])
    (row,) = result_rows(tmp_path, experiment="headline", system="glottal", source="synthetic", trials="60")
    assert float(row["value"]) > 55  # chance is 33
    assert "glottal: NAQ" in printed


def phonation_folder(folder, names):
    for name in names.split(","):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def test_a_phonation_is_named_by_any_word_below_the_speaker(tmp_path):
    names = "Ana/Breathy/a.wav,Ana/a normal (2).wav,flow/a_BREATHY2.wav,flow/modal.wav"
    data = read_phonation_corpus(phonation_folder(tmp_path, names))
    found = [(utterance.speaker, data.tables["utt2phonation"][utterance.id]) for utterance in data.utterances]
    assert sorted(found) == [("Ana", "breathy"), ("Ana", "modal"), ("flow", "breathy"), ("flow", "modal")]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ("ana/a.wav", r"a\.wav must name one of breathy"),
        ("breathy/a.wav", "below its speaker's folder"),
        ("ana/breathy/pressed.wav", "must name one"),
        ("ana/modal.wav,rui/modal.wav", "two types"),
        ("ana/modal.wav,rui/modal.wav,rui/pressed.wav", "only one speaker .* has pressed"),
    ],
)
def test_a_folder_that_cannot_teach_phonation_is_refused(tmp_path, names, message):
    with pytest.raises(UserError, match=message):
        read_phonation_corpus(phonation_folder(tmp_path, names))
