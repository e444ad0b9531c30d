import re
import shutil

import numpy as np
import soundfile
from programs import ENVIRONMENT, ROOT, noise_data_dir, run, write_tables

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.io.archive import Archive
from twosec.io.audio import write_audio
from twosec.io.formats.trials import TrialTable, write_scores, write_trials

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("egs/*/*.md")]
EXAMPLE_FILE = re.compile(r"`(\S+)`:\n\n```\w+\n(.*?)```", re.S)


def test_the_settings_reference_is_current():
    assert (ROOT / "docs/settings.md").read_text() == run("docs/make_settings.py"), (
        "run docs/make_settings.py"
    )


def test_links_and_named_tools_exist():
    missing = []
    for page in PAGES:
        text = page.read_text()
        missing += [
            (page.name, link)
            for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)
            if not (page.parent / link).exists()
        ]
        tools = re.findall(r"(?<![\w/])(?:steps|utils|bench)/\w+\.py", text)
        examples = dict(re.findall(EXAMPLE_FILE, text))
        missing += [
            (page.name, tool) for tool in tools if not (ROOT / tool).exists() and tool not in examples
        ]
    assert not missing


def test_links_to_sections_find_their_headings():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#([^)]+)\)", page.read_text()):
            headings = re.findall(r"^#+ (.*)", (page.parent / name if name else page).read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings], (
                page
            )


def test_the_example_tool_works(tmp_path):
    (tool := tmp_path / "count.py").write_text(
        re.search(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S)[1]
    )
    tool.chmod(0o755)
    run(tool, noise_data_dir(tmp_path / "data", 3), tmp_path / "counts")
    assert (tmp_path / "counts").read_text() == "s0 2\ns1 1\n"


def test_the_example_feature_works_as_a_tool_and_in_a_system(tmp_path):
    for folder in ("src", "conf"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "steps").mkdir()
    for name, code in re.findall(EXAMPLE_FILE, (ROOT / "docs/extending.md").read_text()):
        (tmp_path / name).write_text(code)
    (tool := tmp_path / "steps/compute_centroid.py").chmod(0o755)
    data, copy = (
        noise_data_dir(tmp_path / "data"),
        {"env": ENVIRONMENT | {"PYTHONPATH": str(tmp_path / "src")}},
    )
    soundfile.write(tmp_path / "wav/0.wav", 0.5 * np.sin(2 * np.pi * 1500 * np.arange(8000) / 16000), 16000)

    run(tool, "--nj=1", data, tmp_path / "centroid", **copy)
    np.testing.assert_allclose(Archive(tmp_path / "centroid")["s0-0"], np.full((48, 1), 1.5), atol=0.01)
    system = ("--nj=1", "--system", tmp_path / "conf/systems/centroid.conf")
    assert " frames in " in run("steps/compute_system_feats.py", *system, data, tmp_path / "system", **copy)


def test_the_python_page_runs(tmp_path, monkeypatch, home):
    monkeypatch.chdir(tmp_path)
    rng, keys = np.random.default_rng(0), ("ana1", "ana2", "rui1", "rui2")
    voices = {"ana": draw_voice("f", rng), "rui": draw_voice("m", rng)}
    for key in keys:
        write_audio(
            tmp_path / f"{key}.wav", speak(voices[key[:3]], random_sentence(8, rng), 16000, rng), 16000
        )
    tables = {"wav_scp": "{0} {0}.wav\n", "utt2spk": "{0} {0}\n"}
    write_tables(tmp_path / "all", **{name: "".join(map(line.format, keys)) for name, line in tables.items()})
    run("steps/compute_mfcc.py", "--nj=1", "all", "exp/mfcc")
    (tmp_path / "exp/best/scores").mkdir(parents=True)
    shutil.copy(ROOT / "src/twosec/shipped_model/wideband.npz", "exp/best/system.npz")
    ids, is_target = [f"s{number}" for number in range(30)], np.eye(30, dtype=bool)
    for name in ("dev", "test"):
        write_trials(
            write_tables(tmp_path / "data" / name) / "trials", TrialTable.from_grid(ids, ids, is_target)
        )
        scores = rng.normal(5, 1, is_target.shape) + 3 * is_target
        write_scores(f"exp/best/scores/{name}", TrialTable.from_grid(ids, ids, scores))

    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)
    exec("\n".join(blocks), notebook := {})
    assert 0.5 < notebook["hnr"] < 40 and notebook["joined"].shape[1] == 20 + 84 + 4
