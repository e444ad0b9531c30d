import pytest
from programs import result_rows, run

RECIPE = "egs/vowels/run.sh"
QUICK = ("--classifiers=", "--classifier-config=conf/classifiers/knn.conf")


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
    )

    def figure(**wanted):
        (row,) = result_rows(tmp_path, system="mfcc+nrd", **wanted)
        return float(row["value"])

    assert figure(experiment="thesis_protocol", metric="accuracy") >= 98.4
    assert figure(experiment="headline", test_set="all") == pytest.approx(96.1, abs=1.5)
    assert figure(test_set="all", protocol="leave_one_vowel_out", metric="error_reduction") >= 20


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
