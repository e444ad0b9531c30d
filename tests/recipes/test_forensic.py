import csv
import hashlib
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from programs import result_rows, run, write_noise
from sklearn.metrics import adjusted_rand_score

RECIPE = "egs/forensic/run.sh"


def rows(path):
    with path.open() as file:
        return list(csv.reader(file))


def figure(work, system, test_set, metric):
    (row,) = result_rows(work, system=system, test_set=test_set, metric=metric)
    return float(row["value"])


@pytest.fixture(scope="module")
def work(slow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("case $1 é")
    (folder / "few.conf").write_text("--pairs=2\n")
    run(RECIPE, "--work", folder, "--nj", 1, "--thesis-config", folder / "few.conf")
    return folder


def test_the_synthetic_case_is_solved_and_the_figures_are_those_of_the_files(work):
    truth = dict(rows(work / "data/synthetic/truth.csv")[1:])
    header, *pairs = rows(work / "exp/pairs.csv")
    assert header == ["a", "b", "log10_lr"] and len({frozenset(pair[:2]) for pair in pairs}) == 18 * 17 / 2
    ratios = 10 ** np.array([float(pair[2]) for pair in pairs])
    same = np.array([truth[a] == truth[b] for a, b, _ in pairs])
    cost = (np.log2(1 + 1 / ratios[same]).mean() + np.log2(1 + ratios[~same]).mean()) / 2
    assert figure(work, "twosec", "pairs", "cllr") == pytest.approx(cost, abs=1e-4) and cost < 0.6
    assert 1 / 61 < ratios.min() < ratios.max() < 1711  # the reference has 60 and 1710 pairs of the two kinds

    header, *clusters = rows(work / "exp/clusters.csv")
    index = adjusted_rand_score(*zip(*((truth[call], cluster) for call, cluster in clusters), strict=True))
    assert figure(work, "twosec", "clusters", "adjusted_rand_index") == pytest.approx(index, abs=1e-4)
    assert header == ["recording", "cluster"] and index > 0.5  # 0.60, where chance is 0

    header, *candidates = rows(work / "exp/questioned.csv")
    assert header == ["candidate", "log10_lr"] and len(candidates) == 6
    assert candidates[0][0] == (work / "data/synthetic/answer.txt").read_text().strip()
    assert figure(work, "twosec", "calls", "accuracy") > 75  # 83, where chance is 17
    assert {row["source"] for row in result_rows(work)} == {"synthetic"}


def test_the_report_holds_what_an_examiner_needs(work):
    page = (work / "exp/report.html").read_text()
    for name in ("calls/call01.wav", "questioned.wav", "reference/other1/call1.wav", "truth.csv"):
        assert hashlib.sha256((work / "data/synthetic" / name).read_bytes()).hexdigest() in page
    assert page.count("data:image/svg+xml") == 8
    assert all(words in page for words in ("Net speech", "NNge", "identifies nobody", np.__version__))
    assert not any(words in page for words in ("min_cllr", "adjusted_rand", "thesis_nnge<", "No likelihood"))
    assert "Every utterance could be used" in page
    bounds = [figure(work, "twosec", "reference", f"{end}_log10_lr") for end in ("lower", "upper")]
    heights = [float(row[-1]) for row in rows(work / "exp/report_figures/dendrogram.csv")[1:]]
    assert [min(heights), max(heights)] == pytest.approx(bounds, abs=1e-4)
    assert result_rows(work, test_set="reference_2", metric="cllr")  # for candidates with several calls


def test_a_ratio_depends_on_neither_the_truth_nor_the_other_calls_nor_the_files_form(work, tmp_path):
    case, calls = work / "data/synthetic", tmp_path / "calls"
    calls.mkdir()
    first, second, third = (soundfile.read(case / f"calls/call0{n}.wav")[0] for n in (1, 2, 3))
    length = max(len(first), len(second))
    soundfile.write(calls / "tap.wav", np.column_stack([np.resize(x, length) for x in (first, second)]), 8000)
    turns = [(1, len(first) / 8000, "x"), (2, len(second) / 8000, "y")]
    (calls / "tap.rttm").write_text(
        "".join("SPEAKER tap {} 0 {} <NA> <NA> {} <NA>\n".format(*t) for t in turns)
    )
    soundfile.write(calls / "<b>late.flac", np.concatenate([first[:16000], third]), 8000)
    (calls / "<b>late.txt").write_text(f"2\t{2 + len(third) / 8000}\tspeech\n")
    shutil.copy(case / "calls/call04.wav", calls)
    write_noise(calls / "hiss.wav", seconds=3)
    (calls / "empty.wav").touch()
    options = ["--calls", calls, "--reference", case / "reference", "--questioned", case / "questioned.wav"]
    printed = run(RECIPE, *options, "--work", tmp_path, "--nj", 3)

    before = {(a, b): float(value) for a, b, value in rows(work / "exp/pairs.csv")[1:]}
    names = {"tap-A": "call01", "tap-B": "call02", "<b>late": "call03", "call04": "call04"}
    after = {
        tuple(sorted([names[a], names[b]])): float(x) for a, b, x in rows(tmp_path / "exp/pairs.csv")[1:]
    }
    assert len(after) == 6 and after == pytest.approx({pair: before[pair] for pair in after}, abs=1e-3)
    clusters = dict(rows(tmp_path / "exp/clusters.csv")[1:])
    assert {row[0] for row in rows(tmp_path / "exp/questioned.csv")[1:]} == set(clusters.values())
    page = (tmp_path / "exp/report.html").read_text()
    assert "could not be used" in printed and "call-hiss" in page and "call-empty" in page
    assert "<b>" not in page


def test_too_small_a_reference_gives_rankings_and_no_ratios(work, tmp_path):
    case = work / "data/synthetic"
    shutil.copytree(case / "reference/other1", tmp_path / "few/other1")
    options = ["--corpus", case, "--reference", tmp_path / "few", "--experiments", ""]
    assert "no likelihood ratios" in run(RECIPE, *options, "--work", tmp_path, "--nj", 1)
    assert rows(tmp_path / "exp/pairs.csv")[0] == ["a", "b", "score"]
    assert rows(tmp_path / "exp/questioned.csv")[0] == ["candidate", "score"]
    assert not result_rows(tmp_path, metric="cllr") and figure(tmp_path, "twosec", "pairs", "eer") < 16


def test_a_rerun_goes_on_with_the_case_and_honours_the_questioned_calls_rttm(work, tmp_path):
    case = work / "data/synthetic"
    questioned = shutil.copy(case / "questioned.wav", tmp_path)
    lines = (f"SPEAKER {name} 1 0.5 2 <NA> <NA> x <NA>\n" for name in ("questioned", "another"))
    (tmp_path / "all.rttm").write_text("".join(lines))
    common = ["--work", tmp_path / "out", "--stop-stage", 1]
    run(RECIPE, "--calls", case / "calls", "--questioned", questioned, *common)
    assert (tmp_path / "out/data/case/spans").read_text().split()[0] == "questioned-questioned"
    assert "(up to date)" in run(RECIPE, *common) and not (tmp_path / "out/data/synthetic").exists()
    assert "only ever read" in run(RECIPE, "--calls", tmp_path, *common, fails=True)


def test_a_suspect_is_weighed_once_their_voice_is_chosen_and_a_rerun_keeps_the_choice(work, tmp_path):
    case = work / "data/synthetic"
    truth = {speaker: case / f"calls/{call}.wav" for call, speaker in rows(case / "truth.csv")[1:]}
    officer, suspect = (soundfile.read(truth[name])[0] for name in ("speaker2", "speaker1"))
    soundfile.write(tmp_path / "interview.wav", np.concatenate([officer, suspect]), 8000)
    change, end = len(officer) / 8000, (len(officer) + len(suspect)) / 8000
    (tmp_path / "interview.txt").write_text(f"0\t{change}\tlabel 1\n{change}\t{end}\tlabel 2\n")
    (tmp_path / "questioned").mkdir()
    shutil.copy(case / "questioned.wav", tmp_path / "questioned/same.wav")
    shutil.copy(truth["speaker4"], tmp_path / "questioned/other.wav")
    (tmp_path / "case.conf").write_text(
        "--case-number=17/<b>\n--verbal-scale=1.5: some help; 1000000: proof\n"
    )
    files = ["--known", tmp_path / "interview.wav", "--questioned", tmp_path / "questioned"]
    (tmp_path / "who.csv").write_text("name;heard\n" + "".join(f"other{n};{n < 15}\n" for n in range(1, 21)))
    files += ["--select", "heard=true", "--reference-table", tmp_path / "who.csv"]
    files += ["--reference", case / "reference", "--case-config", tmp_path / "case.conf"]
    common = ["--work", out := tmp_path / "out", "--nj", 1]

    asked = run(RECIPE, *files, "--labels", "speakers", *common, fails=True)
    assert "give --known-side one of: label 1, label 2" in asked
    run(RECIPE, "--known-side", "label 2", *common)
    header, *weighed = rows(out / "exp/questioned.csv")
    assert header == ["questioned", "log10_lr"] and [name for name, _ in weighed] == ["other", "same"]
    assert float(weighed[0][1]) < -0.5 and float(weighed[1][1]) > 0.3
    assert "everything is up to date" in run(RECIPE, *common) and not (out / "exp/pairs.csv").exists()
    page = (out / "exp/report.html").read_text()
    assert "17/&lt;b&gt;" in page and "some help for “same speaker”" in page and f"0:0{change:.1f}-" in page
    assert "42 recordings of 14 speakers" in page
    assert (out / "exp/turns/questioned/same.rttm").read_text().startswith("SPEAKER same 1 ")
    assert not [path for path in out.rglob("*") if path.stat().st_mode & 0o077]


def test_strangers_who_share_a_greeting_get_no_ratio(work, tmp_path):
    case = work / "data/synthetic"
    calls = {who: soundfile.read(case / f"calls/{call}.wav")[0] for call, who in rows(case / "truth.csv")[1:]}
    options = ["--reference", case / "reference", "--labels", "speech", "--work", tmp_path / "out"]
    for role, speaker in (("known", "speaker1"), ("questioned", "speaker4")):
        samples = np.concatenate([calls["speaker2"][: 3 * 8000], calls[speaker]])
        soundfile.write(tmp_path / f"{role}.wav", samples, 8000)
        (tmp_path / f"{role}.txt").write_text(f"0\t{len(samples) / 8000}\tspeech\n")
        options += [f"--{role}", tmp_path / f"{role}.wav"]
    assert "such as a greeting" in run(RECIPE, *options, "--stop-stage", 5, "--nj", 1)
    header, weighed = rows(tmp_path / "out/exp/questioned.csv")
    assert weighed[header.index("log10_lr")] == ""


def test_a_case_recording_in_the_reference_is_an_error(work, tmp_path):
    case = work / "data/synthetic"
    shutil.copytree(case / "reference/other1", tmp_path / "reference/other1")
    shutil.copy(case / "calls/call03.wav", tmp_path / "reference/other1")
    options = ["--calls", case / "calls", "--reference", tmp_path / "reference", "--work", tmp_path / "out"]
    assert "is a copy of the case's" in run(RECIPE, *options, fails=True)


def test_other_features_for_the_thesis_stand_beside_the_first_and_change_no_ratio(work):
    before = (work / "exp/pairs.csv").read_bytes()
    confs = ["--mfcc-config", "conf/mfcc_kaldi.conf", "--nrd-config", "conf/nrd_telephone.conf"]
    run(RECIPE, "--work", work, "--nj", 1, "--stage", 3, "--thesis-config", work / "few.conf", *confs)
    assert result_rows(work, experiment="paired", test_set="calls", baseline="thesis_gmm, few_mfcc_voicebox")
    accuracies = result_rows(work, experiment="headline", system="thesis_gmm")
    assert {row["run"] for row in accuracies} == {"few_mfcc_voicebox", "few_mfcc_kaldi+nrd_telephone"}
    assert np.load(work / "exp/feats/mfcc_kaldi+nrd_telephone/feats.1.npy").shape[1] == 13 + 8 * 5
    assert (work / "exp/pairs.csv").read_bytes() == before


@pytest.mark.parametrize("conf", ["mfcc_kaldi", "nrd"])
def test_a_conf_that_would_change_nothing_is_refused(work, tmp_path, conf):
    options = [
        "--calls",
        work / "data/synthetic/calls",
        f"--{conf.split('_')[0]}-config",
        f"conf/{conf}.conf",
    ]
    assert "need --truth" in run(RECIPE, *options, "--work", tmp_path, fails=True)


@pytest.fixture(scope="module")
def real_case(shared, corpora, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real") / "case"
    parts = [corpora / "librispeech/dev-clean", corpora / "noisex92", folder]
    subprocess.run([sys.executable, shared / "degrade.py", "case", *parts], check=True)
    return folder


def test_men_get_no_ratios_from_a_reference_of_women(real_case, corpora, tmp_path):
    lines = (line.split("|") for line in (corpora / "librispeech/SPEAKERS.TXT").read_text().splitlines())
    women = {cells[0].strip() for cells in lines if cells[1:2] == [" F "]}
    calls = [
        (speaker, real_case / f"calls/{call}.wav") for call, speaker in rows(real_case / "truth.csv")[1:]
    ]
    (tmp_path / "calls").mkdir()
    for speaker, path in calls + [(path.parent.name, path) for path in real_case.glob("reference/*/*")]:
        if speaker in women:
            (tmp_path / "reference" / speaker).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / (f"reference/{speaker}" if speaker in women else f"calls/{speaker}.wav"))
    options = ["--calls", tmp_path / "calls", "--reference", tmp_path / "reference"]
    printed = run(RECIPE, *options, "--work", out := tmp_path / "out", "--nj", 1)
    header, *pairs = rows(out / "exp/pairs.csv")
    assert header == ["a", "b", "log10_lr", "score", "no_ratio_because"] and len(pairs) == 15 * 14 / 2
    assert all(not pair[2] and "a reference of the same sex" in pair[4] for pair in pairs)
    assert len({row[1] for row in rows(out / "exp/clusters.csv")[1:]}) == 15
    assert all("same sex" in text for text in (printed, (out / "exp/report.html").read_text()))


def test_an_interview_meets_a_call_through_a_network_and_its_speaker_is_found_in_the_reference(
    real_case, corpora, campplus, tmp_path
):
    speaker = (real_case / "answer.txt").read_text().strip()
    for folder in sorted((real_case / "reference").iterdir())[:12]:
        shutil.copytree(folder, tmp_path / "reference" / folder.name)
    (tmp_path / "reference/planted").mkdir()
    for call, _ in (row for row in rows(real_case / "truth.csv") if row[1] == speaker):
        shutil.copy(real_case / f"calls/{call}.wav", tmp_path / "reference/planted")
    # The calls were made of each chapter's start, so its end is no copy of them.
    chapters = sorted((corpora / "librispeech/dev-clean" / speaker).iterdir())
    interview = soundfile.read(sorted(chapters[0].glob("*.flac"))[-1])[0][-8 * 16000 :]
    soundfile.write(tmp_path / "interview.wav", interview, 16000)
    options = ["--known", tmp_path / "interview.wav", "--questioned", real_case / "questioned.wav"]
    options += ["--reference", tmp_path / "reference", "--network", campplus, "--stop-stage", 5]
    printed = run(RECIPE, *options, "--work", tmp_path / "out", "--nj", 1)
    assert "done to interview: filtered to 300 to 3400 Hz" in printed
    assert printed.count("sounds like") == printed.count("The reference speaker planted sounds like") == 1
    assert float(rows(tmp_path / "out/exp/questioned.csv")[1][1]) > 1


def test_a_case_of_real_speech_has_the_figures_of_results_md(real_case, tmp_path):
    run(RECIPE, "--corpus", real_case, "--work", tmp_path)
    assert figure(tmp_path, "thesis_gmm", "calls", "accuracy") == pytest.approx(34.1, abs=7.5)  # chance is 8
    assert figure(tmp_path, "thesis_nnge", "pairs", "eer") == pytest.approx(18.3, abs=5)
    assert figure(tmp_path, "twosec", "calls", "accuracy") == pytest.approx(90.2, abs=2.5)  # one call
    assert figure(tmp_path, "twosec", "pairs", "cllr") == pytest.approx(0.31, abs=0.03)
    assert figure(tmp_path, "twosec", "pairs", "eer") == pytest.approx(6.9, abs=1)
    assert figure(tmp_path, "twosec", "reference", "cllr") == pytest.approx(0.34, abs=0.03)
    assert figure(tmp_path, "twosec", "clusters", "adjusted_rand_index") == pytest.approx(0.91, abs=0.08)
    assert rows(tmp_path / "exp/questioned.csv")[1][0] == (real_case / "answer.txt").read_text().strip()
    assert {row["source"] for row in result_rows(tmp_path)} == {"case"}
