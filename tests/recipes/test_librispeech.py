import shutil

import numpy as np
import pytest
import soundfile
from programs import ROOT, result_rows, run

from twosec.corpora.librispeech import PARTS, corpus_root, reader_sexes
from twosec.corpora.synthetic_chapters import write_chapters
from twosec.errors import UserError
from twosec.io.archive import Archive
from twosec.io.formats.trials import read_scores
from twosec.pipeline.protocol import prepare_protocol, read_protocol

RUN = "egs/librispeech/run.sh"
LISTS = ROOT / "conf/two_second_protocol"
CONF = f"""--config={ROOT}/conf/systems/jfa.conf
--model.ubm.num-gauss=8
--model.voice-rank=4
--model.channel-rank=3
--calibration.speakers=0
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """One test set, one of whose utterances is silent."""
    corpus = tmp_path_factory.mktemp("my corpus")
    write_chapters(corpus, 6, 3, seed=0)
    shutil.rmtree(corpus / "protocol/test_cross")
    soundfile.write(corpus / "audio/s00008-0-2.wav", np.zeros(16000), 16000)
    return corpus


@pytest.mark.usefixtures("slow")
def test_the_recipe_runs_a_users_conf_and_gives_the_same_scores_with_any_jobs_or_trials(corpus, tmp_path):
    (conf := tmp_path / "my system.conf").write_text(CONF)
    common = ("--corpus", corpus, "--systems", conf, "--plots", "false")
    printed = run(RUN, *common, "--work", tmp_path / "a", "--nj", 1)
    [row] = result_rows(tmp_path / "a", experiment="headline", metric="accuracy")
    assert (row["system"], row["source"], row["trials"]) == ("my system", "synthetic", "5")
    assert "s00008-0-2: its audio is digital silence" in printed
    assert "digital silence" in (tmp_path / "a/exp/report.html").read_text()

    protocol = shutil.copytree(corpus / "protocol", tmp_path / "lists")
    (protocol / "test_same/trials").write_text("s00007 s00006-0-2 nontarget\r\ns00008 s00008-0-1 target\r\n")
    run(RUN, *common, "--work", tmp_path / "b", "--nj", 3, "--protocol", protocol, "--stop-stage", 5)
    every, listed = (read_scores(tmp_path / work / "exp/my system/scores/test_same") for work in "ab")
    assert len(every) == 15 and len(listed) == 2
    assert listed.values == pytest.approx(every.values[every.find(listed)], abs=2e-3)

    other = ("--systems", "ivector", "--plots", "false", "--work", tmp_path / "a")
    run(RUN, *other, "--stage", 3)
    assert [row["system"] for row in result_rows(tmp_path / "a", experiment="headline", metric="eer")] == [
        "ivector",
        "my system",
    ]
    conf.write_text(CONF + "--features.num-ceps=12")
    assert "--stage 3" in run(RUN, *common, "--work", tmp_path / "a", "--stage", 4, fails=True)
    run(RUN, *other, "--stage", 6)
    assert {row["system"] for row in result_rows(tmp_path / "a")} == {"ivector"}


def test_a_mistyped_system_is_found_before_any_work(tmp_path):
    assert "gmm-ubm" in run(RUN, "--work", tmp_path, "--systems", "best gmmubm", fails=True)
    assert not (tmp_path / "data/synthetic").exists()


def test_a_protocol_is_checked_before_any_training(corpus, tmp_path):
    protocol = shutil.copytree(corpus / "protocol", tmp_path / "lists")
    shutil.copytree(protocol / "background", protocol / "test_seen")
    prepare_protocol(protocol, corpus, {}, tmp_path / "data")
    assert "in the background too" in (tmp_path / "data/notes.txt").read_text()

    (protocol / "test_same/trials").write_text("s00006 s00006-0-1 target\ns00006 s00006-0-9 target\n")
    with pytest.raises(UserError, match="trials:2: s00006-0-9 is not a test utterance"):
        prepare_protocol(protocol, corpus, {}, tmp_path / "data")
    with pytest.raises(UserError, match="is no protocol"):
        read_protocol(corpus, corpus)


def test_the_two_second_lists_need_just_the_parts_that_can_be_downloaded():
    sets = read_protocol(LISTS, None)
    assert {
        utterance.source.partition("/")[0] for data in sets.values() for utterance in data.utterances
    } == set(PARTS)
    assert not set(sets["background"].by_speaker()) & set(sets["enroll"].by_speaker())


def test_a_download_says_its_size_first_and_names_the_remedy_if_it_fails(tmp_path):
    printed = run("local/download_librispeech.py", "--url", "nowhere://", LISTS, tmp_path / "out", fails=True)
    assert printed.index("about 7.2 GB") < printed.index("dev-clean.tar.gz")


def test_readers_get_their_sex_from_the_corpus(tmp_path):
    (tmp_path / "LibriSpeech").mkdir()
    (tmp_path / "LibriSpeech/SPEAKERS.TXT").write_text(";ID |SEX| NAME\n14 | F | A\n60 | M | |CBW|Simon\n")
    assert reader_sexes(corpus_root(tmp_path)) == {"14": "f", "60": "m"}


def test_swapped_feature_confs_stand_beside_the_first_and_are_paired_with_it(corpus, tmp_path):
    (conf := tmp_path / "small.conf").write_text(CONF)
    common = ("--corpus", corpus, "--systems", conf, "--plots", "false", "--work", tmp_path, "--nj", 1)
    run(RUN, *common, "--stop-stage", 5)
    run(RUN, *common, "--stage", 3, "--mfcc-config", "conf/mfcc_voicebox.conf")
    [paired] = result_rows(tmp_path, experiment="paired", metric="eer_difference")
    assert (paired["system"], paired["baseline"]) == ("small+mfcc_voicebox", "small")
    archives = (
        Archive(tmp_path / f"exp/{name}/trial_feats/test_same/front_end1")
        for name in ("small", paired["system"])
    )
    assert [archive["s00006-0-1"].shape[1] for archive in archives] == [50, 13]


# Identification error and EER, %, as RESULTS.md has them.
HEADLINE = {
    ("gmm-ubm", "test_same"): (0.0, 0.59),
    ("gmm-ubm", "test_cross"): (8.2, 4.70),
    ("ivector", "test_same"): (0.5, 0.90),
    ("ivector", "test_cross"): (15.9, 6.44),
    ("gmm", "test_same"): (2.5, 2.99),
    ("gmm", "test_cross"): (16.1, 6.93),
}


def test_the_headline_figures_on_real_speech(corpora, tmp_path):
    """The margins allow for another machine's rounding, which moves a few trials."""
    run(
        RUN,
        "--corpus",
        corpora / "librispeech",
        "--systems",
        "gmm-ubm ivector gmm",
        "--plots",
        "false",
        "--work",
        tmp_path,
    )
    for (system, test_set), (error, eer) in HEADLINE.items():
        rows = result_rows(tmp_path, experiment="headline", system=system, test_set=test_set)
        figures = {row["metric"]: float(row["value"]) for row in rows}
        assert 100 - figures["accuracy"] == pytest.approx(error, abs=2), (system, test_set)
        assert figures["eer"] == pytest.approx(eer, abs=0.7), (system, test_set)
