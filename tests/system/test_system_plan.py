"""Feature confs in systems, and what a recipe's systems share."""

import shlex

import pytest
from networks import THREE_D_SPEAKER, write_network

from twosec.errors import UserError
from twosec.features.nrd import NrdSettings
from twosec.features.spectral.cepstra import CepstraSettings
from twosec.io.conf import load_settings
from twosec.io.folders import shipped
from twosec.pipeline.system_plan import find_confs, plan_systems
from twosec.system.expert_conf import ExpertSettings
from twosec.system.feature_confs import network_swaps

KALDI, VOICEBOX, NRD = (
    shipped("conf", f"{name}.conf") for name in ("mfcc_kaldi", "mfcc_voicebox", "nrd_telephone")
)


def plan(exp, listing, mfcc=None, nrd=None, network=None):
    return plan_systems(
        [(conf, exp / "data") for conf in find_confs(listing, [exp])],
        mfcc,
        nrd,
        0,
        exp,
        network_swaps(network, None),
    )


def paths(exp, name):
    words = shlex.split((exp / name / "paths.sh").read_text())
    return dict(word.replace(f"{exp}/", "").split("=") for word in words)


def front_ends(exp, name):
    return [
        part.features for part in load_settings(ExpertSettings, exp / name / "system.conf").systems[0].parts
    ]


@pytest.mark.parametrize("conf", [KALDI, VOICEBOX], ids=lambda path: path.stem)
def test_a_swapped_conf_gives_what_compute_mfcc_would_use(tmp_path, conf):
    plan(tmp_path, "ivector", conf)
    (cepstra,) = front_ends(tmp_path, f"ivector+{conf.stem}")
    assert cepstra.as_text() == load_settings(CepstraSettings, conf).as_text() | {"sample-frequency": "16000"}


def test_both_confs_reach_the_parts_of_best_which_keep_their_differences(tmp_path):
    plan(tmp_path, "best", KALDI, NRD)
    mel, _, short, _, source = front_ends(tmp_path, "best+mfcc_kaldi+nrd_telephone")
    assert (mel.num_ceps, mel.delta_order, short.frame_length, short.window_type) == (13, 1, 10, "povey")
    assert (source.num_bands, source.nrd.use_fundamental, source.nrd.high_freq) == (8, False, 3400)


def test_a_conf_that_no_system_would_use_brings_a_system_or_an_error(tmp_path):
    assert "nrd+nrd_telephone is added" in plan(tmp_path, "vq", nrd=NRD)
    assert front_ends(tmp_path, "nrd+nrd_telephone")[0].as_text() == load_settings(NrdSettings, NRD).as_text()
    (tmp_path / "my.conf").write_text(f"--backend=vq\n--nrd-config={NRD}")
    with pytest.raises(UserError, match=r"my\.conf:2: no front end"):
        plan(tmp_path, "my.conf")
    with pytest.raises(
        UserError, match=r"nrd_telephone\.conf:\d: unknown option|nrd\.conf:\d: unknown option"
    ):
        plan(tmp_path, "vq", mfcc=NRD)


def test_a_feature_confs_rate_holds_unless_the_system_names_one(tmp_path):
    (narrow := tmp_path / "narrow.conf").write_text("--sample-frequency=8000")
    plan(tmp_path, "vq", narrow)
    assert front_ends(tmp_path, "vq+narrow")[0].sample_frequency == 8000
    assert "works at 8000 Hz, not at the 16000 Hz of mfcc_kaldi.conf" in plan(tmp_path, "robust", KALDI)


def test_systems_share_just_what_is_the_same(tmp_path):
    plan(tmp_path, "jfa fa gmm-ubm vq")
    plan(tmp_path, "gmm-svm")
    fa, svm, vq = (paths(tmp_path, name) for name in ("fa", "gmm-svm", "vq"))
    assert (fa["feats"], fa["ubm"]) == ("jfa/feats", "jfa/ubm.npz")
    assert (svm["feats"], svm["trial_feats"], svm["ubm"]) == (
        "gmm-ubm/feats",
        "jfa/trial_feats",
        "gmm-svm/ubm.npz",
    )
    assert (vq["feats"], vq["ubm"]) == ("vq/feats", "")


def test_what_an_edited_system_will_write_over_is_no_longer_shared(tmp_path):
    (tmp_path / "my.conf").write_text(text := f"--config={shipped('conf/systems/jfa.conf')}\n")
    plan(tmp_path, "my.conf jfa")
    assert paths(tmp_path, "jfa")["ubm"] == "my/ubm.npz"
    (tmp_path / "my.conf").write_text(text + "--model.ubm.num-gauss=4")
    plan(tmp_path, "jfa my.conf")
    assert [paths(tmp_path, "jfa")[output] for output in ("feats", "ubm")] == ["my/feats", "jfa/ubm.npz"]


def test_variants_are_compared_with_the_first(tmp_path):
    plan(tmp_path, "gmm")
    plan(tmp_path, "vq", VOICEBOX)
    plan(tmp_path, "vq", KALDI)
    assert (tmp_path / "compared").read_text().split() == ["vq+mfcc_voicebox", "vq+mfcc_kaldi", "gmm"]


def test_a_network_reaches_the_systems_that_have_one_or_brings_one(tmp_path):
    network = str(write_network(tmp_path / "mine.onnx", metadata=THREE_D_SPEAKER))
    assert plan(tmp_path, "vq embedding", network=network) == "vq, embedding"
    assert [(part.network, part.window_type) for part in front_ends(tmp_path, "embedding")] == [
        (network, "povey")
    ]
    assert "neural is added" in plan(tmp_path, "vq", network=network)
    assert network in [getattr(part, "network", None) for part in front_ends(tmp_path, "neural")]
