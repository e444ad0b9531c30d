from programs import result_rows, run

RECIPE = "egs/vowels/run.sh"
QUICK = ("--classifiers=", "--classifier-config=conf/classifiers/knn.conf")


def test_synthetic_voices(tmp_path):
    run(RECIPE, "--work", tmp_path, "--nj=1", *QUICK)
    headline = result_rows(tmp_path, experiment="headline", source="synthetic", trials="30")
    assert [row["system"] for row in headline] == ["mfcc", "nrd", "mfcc+nrd", "mfcc+nrd fused"]
    assert all(float(row["value"]) > 50 for row in headline)
    assert result_rows(tmp_path, experiment="thesis_protocol", system="mfcc13+nrd5")
    assert "synthetic" in (tmp_path / "exp/report.html").read_text()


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
    assert figure(test_set="all", metric="error_reduction") >= 20


def test_recognising_spoken_vowels_does_not_depend_on_the_jobs(corpora, tmp_path):
    for speaker in ("m01", "m02", "m03"):
        (tmp_path / "own" / speaker).mkdir(parents=True)
        for vowel in ("ah", "iy", "uw"):
            (tmp_path / f"own/{speaker}/{vowel}.wav").symlink_to(
                corpora / f"hillenbrand/men/{speaker}{vowel}.wav"
            )
    for jobs in "13":
        run(
            RECIPE,
            "--corpus",
            tmp_path / "own",
            "--work",
            tmp_path / jobs,
            "--nj",
            jobs,
            "--target=vowel",
            *QUICK,
        )
    assert result_rows(tmp_path / "1") == result_rows(tmp_path / "3")
    assert result_rows(tmp_path / "1", experiment="leave_one_speaker_out", system="mfcc13", value="100")
