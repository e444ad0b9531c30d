import functools
import hashlib
import http.server
import re
import shutil
import threading

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from programs import result_rows, run

from twosec.corpora.phone_classes import PARTS, PhoneSelection, select_phones
from twosec.errors import UserError
from twosec.io.datadir_reader import read_data_dir
from twosec.io.formats.ctm import Phone
from twosec.io.formats.trials import read_scores
from twosec.recipes.timit.corpus import Sentence, find_sentences, read_phn
from twosec.recipes.timit.selection import TimitSelection, choose_spare_speakers, choose_speakers
from twosec.recipes.timit.short_tests import split_spans
from twosec.recipes.timit.synthetic import write_timit

RUN = "egs/timit/run.sh"
HEADLINE_ONLY = ["--experiments="]
NO_UBM = "--ubm-config="


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora") / "it's a $corpus é"
    write_timit(folder, speakers=4, seed=0)
    return folder


def figures(work, **wanted):
    """The rows without their empty cells, as other rows decide which columns there are."""
    return [{name: text for name, text in row.items() if text} for row in result_rows(work, **wanted)]


def full_timit():
    """The real corpus's numbers of men and women in each dialect region."""
    counts = [(31, 18), (71, 31), (79, 23), (69, 31), (62, 36), (30, 16), (74, 26), (22, 11)]
    return [
        Sentence(f"{sex}{region}-{number}", str(region), "sa1", None, None)
        for region, both in enumerate(counts, 1)
        for sex, count in zip("mf", both, strict=True)
        for number in range(count)
    ]


@pytest.mark.parametrize(
    ("options", "count", "prefixes"),
    [
        ({"populations": "8 20 40"}, 40, {"m1", "m2"}),
        ({"populations": "all"}, 630, {f"{sex}{region}" for sex in "mf" for region in range(1, 9)}),
        ({"populations": "all", "sex": "F", "dialects": "DR6,8"}, 27, {"f6", "f8"}),
        ({"populations": "200"}, 200, {f"m{region}" for region in range(1, 9)}),
    ],
)
def test_choosing_speakers(options, count, prefixes):
    speakers, _ = choose_speakers(full_timit(), TimitSelection().with_text(options))
    assert (len(speakers), {speaker[:2] for speaker in speakers}) == (count, prefixes)


@pytest.mark.parametrize(("options", "count"), [({"populations": "40"}, 120), ({"populations": "all"}, 0)])
def test_spare_speakers_are_never_tested_and_are_of_the_tested_sex(options, count):
    tested, _ = choose_speakers(full_timit(), TimitSelection().with_text(options))
    spare = choose_spare_speakers(full_timit(), tested, seed=0)
    assert len(spare) == count and not set(spare) & set(tested)
    assert all(speaker.startswith("m") for speaker in spare)


@given(st.lists(st.integers(0, 400), max_size=12, unique=True))
def test_short_tests_take_the_speech_in_order_a_quarter_second_at_a_time(edges):
    spans = np.sort(edges)[: len(edges) // 2 * 2].reshape(-1, 2)

    def centiseconds(spans, scale):
        return [time for start, end in spans for time in range(round(start * scale), round(end * scale))]

    speech = centiseconds(spans, 1)
    pieces = [centiseconds(piece, 100) for piece in split_spans(tuple(map(tuple, spans / 100)), 0.25)]
    assert pieces == [speech[first : first + 25] for first in range(0, len(speech) - 24, 25)]


def test_reuploads_give_the_same_sentences_once_each(corpus, tmp_path):
    for number, path in enumerate(sorted(corpus.rglob("S*.[WP]*"))):
        relative = str(path.relative_to(corpus))
        for name in (f"data/{relative}", f"lisa/timit/{relative.lower()}"):
            (copy := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, copy)
            copy.with_name(f"._{copy.name}").write_text("resource fork")
            copy.with_name(".DS_Store").write_text("finder")
            if path.suffix == ".WAV" and number % 3:
                soundfile.write(f"{copy}.wav", *soundfile.read(path))
    found = find_sentences(tmp_path)
    assert [(sentence.id, sentence.dialect) for sentence in found] == [
        (sentence.id, sentence.dialect) for sentence in find_sentences(corpus)
    ]
    assert {sentence.audio.name.count(".") for sentence in found} == {1}


def test_phone_selection():
    edges = np.array([0, 1000, 1512, 2023, 3000, 4000, 5000]) / 16000
    phones = [Phone(*edges[n : n + 2], label) for n, label in enumerate(["h#", "uh", "iy", "z", "s", "epi"])]
    kept = {
        part: [
            phones[[phone.start for phone in phones].index(start)].label
            for start, _ in select_phones(phones, PhoneSelection(part))
        ]
        for part in PARTS
    }
    assert kept == {"speech": ["uh", "z", "s"], "vowels": ["uh"], "voiced": ["uh", "z"], "unvoiced": ["s"]}


def test_a_bad_label_file_is_named_with_its_line(tmp_path):
    (tmp_path / "SA1.PHN").write_text("0 100 h#\r\n100 0.5 iy\r\n")
    with pytest.raises(UserError, match=r"SA1\.PHN:2: expected"):
        read_phn(tmp_path / "SA1.PHN")


@pytest.mark.usefixtures("slow")
def test_confs_stand_side_by_side_and_stale_work_is_never_used(corpus, tmp_path):
    work, conf = tmp_path / "work dir", tmp_path / "other.conf"
    recipe = functools.partial(run, RUN, "--work", "work dir", *HEADLINE_ONLY, NO_UBM, cwd=tmp_path)
    assert "too few for a population of 8 or 20 or 40" in recipe("--corpus", corpus)
    train = read_data_dir(work / "data/train").by_speaker()
    assert all(len(utterances) == 7 and utterances[0].id.endswith("-sa1") for utterances in train.values())
    assert len(read_scores(work / "exp/gmm_mfcc_voicebox/scores/one_sentence").values) == 4 * 12
    first = figures(work)
    assert {row["source"] for row in first} == {"synthetic"}

    conf.write_text("--num-ceps=10\n")
    printed = recipe("--stage", 3, "--mfcc-config", "other.conf")
    assert re.findall(r"Stage (\d)", printed) == list("3456")
    assert figures(work, system="gmm_mfcc_voicebox") == first
    assert len(result_rows(work, system="gmm_other", experiment="headline")) == 2
    (paired,) = result_rows(work, experiment="paired", test_set="quarter_second")
    assert (paired["system"], paired["baseline"]) == ("gmm_other", "gmm_mfcc_voicebox")
    assert "against the first" in printed

    again = recipe("--mfcc-config", "other.conf", "--nj", 3)
    assert "everything is up to date" in again and "| gmm_other " in again

    conf.write_text("--num-ceps=11\n")
    assert "Start from --stage 3" in recipe("--stage=4", "--mfcc-config=other.conf", fails=True)
    assert "Start from --stage 1" in recipe("--stage", 4, "--sex", "f", fails=True)

    assert "gmm_other_headline is out of date" in recipe()
    conf.write_text("--num-ceps=10  # as it was\n")
    assert "out of date" not in recipe("--mfcc-config", "other.conf", "--stage", 4)

    # Results of other speakers don't stand beside these.
    assert "gmm_other_headline is out of date" in recipe("--sex", "f")
    assert {row["system"] for row in result_rows(work)} == {"gmm_mfcc_voicebox"}


@pytest.mark.usefixtures("slow")
def test_the_experiments_do_not_depend_on_the_number_of_jobs(corpus, tmp_path):
    small = [
        NO_UBM,
        "--corpus",
        corpus,
        "--populations",
        "2,4",
        "--gaussians",
        "4 8",
        "--part-gaussians",
        "4 12",
    ]
    for jobs in (1, 4):
        run(RUN, *small, "--experiments", "gaussians parts", "--nj", jobs, "--work", tmp_path / str(jobs))
    assert result_rows(tmp_path / "1") == result_rows(tmp_path / "4")
    assert len({row["value"] for row in result_rows(tmp_path / "1", experiment="parts")}) > 10
    best = result_rows(
        tmp_path / "1", gaussians="best_on_test", features="vowels", population="4", test_vectors="50"
    )[0]
    alike = {
        name: best[name] for name in ("features", "population", "test_vectors", "train_vectors", "metric")
    }
    assert float(best["value"]) == max(float(row["value"]) for row in result_rows(tmp_path / "1", **alike))
    page = (tmp_path / "1/exp/report.html").read_text()
    assert (
        "synthetic voices" in page
        and "thesis, table 4.2" in page
        and not re.search(r'(src|href)="http', page)
    )


def test_download_checks_its_sum(corpus, tmp_path):
    archive = shutil.make_archive(tmp_path / "served/timit", "zip", corpus)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, open(archive, "rb") as file:  # noqa: PTH123
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = [
            "--corpus=download",
            f"--download-url=http://127.0.0.1:{server.server_port}/timit.zip",
            "--work",
            tmp_path,
            "--stop-stage=1",
        ]
        checksum = f"--download-checksum=md5:{hashlib.file_digest(file, 'md5').hexdigest()}"
        assert "is not the expected file" in run(RUN, *options, fails=True)
        assert not list(tmp_path.glob("data/download/[!.]*"))
        assert "4 speakers" in run(RUN, *options, checksum)
        server.shutdown()
    assert "up to date" in run(RUN, *options, checksum)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--stag", "3"], "did you mean --stage?"),
        (["--stage", "5", "--stop-stage", "2"], "can't be after --stop-stage"),
        (["--corpus", "nowhere"], "the corpus nowhere is not a folder"),
        (["--mfcc-config", "no.conf"], "no.conf does not exist"),
        (["--experiments", "gausians"], "not 'gausians'"),
        (["--stage", "3"], "Start from --stage 0"),
    ],
)
def test_misuse_is_one_line(tmp_path, arguments, message):
    (line,) = run(RUN, "--work", tmp_path, *arguments, fails=True).splitlines()
    assert message in line


def test_options_come_from_a_file_and_the_command_line_wins(corpus, tmp_path):
    (tmp_path / "options").write_text('# mine\r\npopulations="2 3"\r\n--stop-stage=0\r\n')
    printed = run(
        RUN, "--stop-stage", 1, "--config", tmp_path / "options", "--corpus", corpus, "--work", tmp_path
    )
    assert "3 speakers, 21 sentences" in printed and "Stage 2" not in printed


def speakers_of(folder):
    return set(read_data_dir(folder).by_speaker())


@pytest.mark.usefixtures("slow")
def test_a_given_nrd_conf_is_used_and_the_frames_are_the_mfcc_confs(corpus, tmp_path):
    confs = ["--mfcc-config=conf/mfcc_kaldi.conf", "--nrd-config=conf/nrd_thesis.conf"]
    printed = run(RUN, "--corpus", corpus, "--work", tmp_path, "--nj=1", *HEADLINE_ONLY, NO_UBM, *confs)
    assert result_rows(tmp_path, experiment="headline", system="mfcc_kaldi+nrd_thesis")
    used = [path.read_text().split() for path in tmp_path.glob("exp/phase/**/feats.conf")]
    assert len(used) == 2 and all("--frame-length=25" in options for options in used)
    assert re.search(
        r"nrd_thesis\.conf is used with .*--frame-length=25 \(not 0\)", printed.partition("Stage 6")[2]
    )


def test_the_headline_on_real_speakers(corpora, tmp_path):
    command = RUN, "--corpus", corpora / "timit-sample", "--work", tmp_path, *HEADLINE_ONLY
    run(*command)
    assert "everything is up to date" in run(*command)
    rows = result_rows(tmp_path, experiment="headline") + result_rows(tmp_path, experiment="short_tests")
    values = {(row["system"], row["test_set"], row["metric"]): float(row["value"]) for row in rows}
    assert values == {
        ("gmm_mfcc_voicebox", "one_sentence", "accuracy"): pytest.approx(100, abs=2.1),
        ("gmm_mfcc_voicebox", "joined_sentences", "accuracy"): 100,
        ("gmm_mfcc_voicebox", "quarter_second", "accuracy"): pytest.approx(83.3, abs=3),
        ("gmm_mfcc_voicebox", "one_sentence", "eer"): pytest.approx(1.6, abs=1.5),
        ("gmm_mfcc_voicebox", "quarter_second", "eer"): pytest.approx(14.2, abs=2),
        ("gmm-ubm", "one_sentence", "eer"): pytest.approx(3.2, abs=1.5),
        ("gmm-ubm", "quarter_second", "eer"): pytest.approx(10.1, abs=2),
    }
    assert {row["trials"] for row in result_rows(tmp_path, experiment="headline")} == {"48", "16", "384"}
    for fold in ("fold1", "fold2"):
        background = speakers_of(tmp_path / "data/verification" / fold / "background")
        scores = read_scores(tmp_path / "exp/gmm-ubm" / fold / "scores/one_sentence")
        assert sorted(speaker[0] for speaker in background) == list("ffffmmmm")
        assert not background & {*scores.models, *(test.partition("-")[0] for test in scores.tests)}


@pytest.mark.usefixtures("slow")
@pytest.mark.parametrize(("calibration", "most_cllr"), [("--calibration.conditions=0", 0.55), ("", 0.7)])
def test_spare_speakers_train_and_calibrate_the_ubm(root, tmp_path, calibration, most_cllr):
    """Synthetic voices, as the sample has too few. Ratios for any condition are more cautious."""
    write_timit(tmp_path / "voices", speakers=46, seed=0)
    conf = tmp_path / "gmm-ubm.conf"
    conf.write_text((root / "egs/timit/conf/gmm-ubm.conf").read_text() + calibration)
    options = ["--corpus", tmp_path / "voices", "--sex=all", "--dialects=all", "--populations=6"]
    printed = run(RUN, *options, "--ubm-config", conf, "--work", tmp_path, *HEADLINE_ONLY)
    assert "steps/calibrate.py" in printed and "uncalibrated" not in printed
    background = speakers_of(tmp_path / "data/verification/fold1/background")
    assert len(background) == 40 and not background & speakers_of(tmp_path / "data/test")

    def figure(metric):
        (row,) = result_rows(tmp_path, system="gmm-ubm", test_set="one_sentence", metric=metric, sex="")
        return float(row["value"])

    assert figure("accuracy") >= 90 and figure("eer") < 8 and figure("cllr") < most_cllr
