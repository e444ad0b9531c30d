import pytest

from twosec.errors import UserError
from twosec.io.conf import load_settings
from twosec.io.folders import shipped
from twosec.system.conf import SystemSettings
from twosec.system.expert_conf import BackgroundFeatureSettings, ExpertSettings

NEED_FILES = ("embedding", "embedding-vectors", "neural")
CONFS = [path for path in sorted(shipped("conf", "systems").glob("*.conf")) if path.stem not in NEED_FILES]


def read(tmp_path, text, kind=SystemSettings):
    (tmp_path / "my.conf").write_text(text)
    return load_settings(kind, tmp_path / "my.conf")


@pytest.mark.parametrize("conf", CONFS, ids=lambda path: path.stem)
def test_a_shipped_conf_survives_being_saved_as_text(conf):
    for system in load_settings(ExpertSettings, conf).systems:
        assert SystemSettings.from_text(system.as_text()) == system


def test_an_option_sets_every_part_or_the_one_that_it_names(tmp_path):
    text = "--parts=a,b,c\n--backend=jfa\n--model.relevance=5\n--b.model.relevance=7\n--c.features.num-ceps=9"
    settings = read(tmp_path, f"--sample-frequency=8000\n{text}")
    assert [part.model.relevance for part in settings.parts] == [5, 7, 5]
    assert [(cepstra.num_ceps, cepstra.sample_frequency) for cepstra in settings.front_ends] == [
        (13, 8000),
        (9, 8000),
    ]


def test_features_go_stale_with_their_options_only(tmp_path):
    def stamp(text):
        return read(tmp_path, text, BackgroundFeatureSettings).as_text()

    assert stamp("") == stamp("--backend=jfa\n--norm.kind=s\n--calibration.speakers=9")
    for text in ("--features.num-ceps=9", "--augment.copies=1", "--seed=1", "--max-pause=1"):
        assert stamp("") != stamp(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n--backend=svm", "my.conf:2: --backend is one of .*gmm-svm"),
        ("--front-end=mfcc", "my.conf:1: --front-end is one of .*cepstra"),
        ("--model.relevence=3", "did you mean --model.relevance"),
        ("--backend=vq\n--model.relevance=3", "my.conf:2: unknown option"),
        ("--parts=a,b\n--c.backend=vq", "my.conf:2: unknown option"),
        ("--parts=a,model", "aren't options"),
        ("--features.sample-frequency=8000", "set it with --sample-frequency"),
        ("--augment.speaker-speeds=0.9,1", "must differ from 1"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)
