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


def test_sung_vowels_reach_the_thesis_and_gain_from_nrd_with_any_number_of_jobs(corpora, tmp_path):
    for jobs in "13":
        run(
            RECIPE,
            "--corpus",
            corpora / "vocalset",
            "--work",
            tmp_path / jobs,
            "--nj",
            jobs,
            "--classifiers=",
        )
    assert result_rows(tmp_path / "1") == result_rows(tmp_path / "3")

    def figure(**wanted):
        (row,) = result_rows(tmp_path / "1", system="mfcc+nrd", **wanted)
        return float(row["value"])

    assert figure(experiment="thesis_protocol", metric="accuracy") >= 98.4
    assert figure(test_set="all", metric="error_reduction") >= 20
