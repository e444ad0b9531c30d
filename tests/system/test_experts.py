import numpy as np
import pytest

from twosec.corpora.synthetic_chapters import write_chapters
from twosec.errors import UserError
from twosec.evaluation.detection import eer
from twosec.features.augment.channels import telephone_band
from twosec.features.augment.degradation import DegradationSettings, degrade
from twosec.features.framing import resample
from twosec.io.conf import load_settings
from twosec.io.data.utterance_audio import load_utterances
from twosec.jobs.pool import Jobs
from twosec.pipeline.protocol import read_protocol
from twosec.pipeline.training import train_system
from twosec.system.conditioning import condition
from twosec.system.expert_conf import BackgroundFeatureSettings, ExpertSettings
from twosec.system.recogniser import System

SMALL = """
--augment.speaker-speeds=
--model.num-gauss=8
--model.channel-rank=4
--calibration.speakers=0
--precision=float32
--noisy.augment.enroll-copies=2
--phone.augment.enroll-copies=1
"""
CONDITIONS = [
    DegradationSettings(),
    DegradationSettings(noise=("white",), snr=(4.0,)),
    DegradationSettings(telephone_band=True, codec=("alaw",)),
]


def settings_of(root, folder, text, kind=ExpertSettings):
    (folder / "my.conf").write_text(f"--config={root}/conf/systems/robust.conf\n{text}")
    return load_settings(kind, folder / "my.conf")


@pytest.fixture(scope="module")
def trained(root, tmp_path_factory):
    """The system, six speakers' models, their tests in each condition, and which trials are targets."""
    folder = tmp_path_factory.mktemp("experts")
    write_chapters(folder, background=10, enrolled=6, seed=0)
    sets = read_protocol(folder / "protocol", folder)
    system, _ = train_system(settings_of(root, folder, SMALL), sets["background"], Jobs())
    enrolment, tests = (list(load_utterances(sets[name].utterances, {})) for name in ("enroll", "test_same"))
    rng = np.random.default_rng(0)
    sounds = [
        [(degrade(resample(*audio, 8000), 8000, settings, rng), 8000) for _, audio in tests]
        for settings in CONDITIONS
    ]
    is_target = np.equal.outer(
        *([utterance.speaker for utterance, _ in loaded] for loaded in (enrolment, tests))
    )
    return system, np.stack([system.enroll([audio]) for _, audio in enrolment]), sounds, is_target


def test_the_gate_sends_each_condition_to_its_expert(trained):
    system, _, sounds, _ = trained
    for expert, tests in enumerate(sounds):
        chosen = [system.features(condition(sound, system.settings.shared)).expert for sound in tests]
        assert np.mean(np.equal(chosen, expert)) > 0.8


def test_speakers_are_told_apart_in_each_condition(trained):
    system, models, sounds, is_target = trained
    assert max(eer(system.score(models, tests), is_target) for tests in sounds) < 0.2


def test_a_test_gets_the_score_of_its_expert_alone(trained):
    system, models, (_, _, calls), _ = trained
    phone = System(system.experts[-1:])
    alone = phone.score(models[:, -phone.model_size - 1 : -1], calls[:2])
    np.testing.assert_allclose(system.score(models, calls[:2]), alone, atol=2e-3)


def test_a_clean_test_meets_a_speaker_from_calls_over_the_line(trained):
    system, models, (clean, _, calls), is_target = trained
    callers = np.stack([system.enroll([call]) for call in calls[::2]])
    assert callers[:, -1].all() and models[:, -1].mean() < 0.2
    scores, phone = system.score(np.vstack([callers, models]), clean[1::2]), System(system.experts[-1:])
    banded = [(telephone_band(*sound), 8000) for sound in clean[1::2]]
    np.testing.assert_allclose(
        scores[:6], phone.score(callers[:, -phone.model_size - 1 : -1], banded), atol=0.1
    )
    np.testing.assert_allclose(scores[6:], system.score(models, clean[1::2]), atol=2e-3)
    assert eer(scores[:6], is_target[:, 1::2]) < 0.25


def test_only_speech_with_nothing_above_the_band_can_be_a_call(trained):
    system, _, (_, _, calls), _ = trained
    upsampled = resample(*calls[0], 16000)
    whistle = 0.2 * upsampled.std() * np.sin(2.5 * np.arange(len(upsampled)))  # 6.4 kHz
    assert [system.enroll([(samples, 16000)])[-1] for samples in (upsampled, upsampled + whistle)] == [1, 0]


def test_a_score_depends_on_neither_company_nor_gain_nor_saving(trained, tmp_path):
    system, models, sounds, _ = trained
    mixed = [tests[place] for place in range(2) for tests in sounds]
    together = system.score(models, mixed)
    system.save(tmp_path / "system.npz")
    loaded = System.load(tmp_path / "system.npz")
    for column, (samples, rate) in enumerate(mixed):
        alone = loaded.score(models[2:3], [(2 * samples, rate)])
        assert alone[0, 0] == pytest.approx(together[2, column], abs=2e-3)
    with pytest.raises(UserError, match="another system"):
        system.score(models[:, 1:], mixed[:1])


def test_options_reach_every_expert_or_one(root, tmp_path):
    settings = settings_of(root, tmp_path, "--weight=7\n--phone.pitch.weight=9\n")
    weights = {name: [part.weight for part in expert.parts] for name, expert in settings.by_name().items()}
    assert weights == {"quiet": [7] * 4, "noisy": [7] * 4, "phone": [7, 7, 7, 9]}


def test_only_what_shapes_features_makes_them_stale(root, tmp_path):
    plain, cohort, snr = (
        settings_of(root, tmp_path, text, BackgroundFeatureSettings).as_text()
        for text in ("", "--norm.cohort=7", "--noisy.augment.snr=3")
    )
    assert plain == cohort != snr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("--experts=my.conf", "my.conf:2: --experts takes two"),
        ("--experts=my.conf,absent.conf", "there is no conf"),
        ("--noisy.sample-frequency=16000", "one --sample-frequency"),
        ("--nosy.norm.cohort=7", "my.conf:2: unknown option"),
    ],
)
def test_a_wrong_conf_says_what_is_wrong(root, tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        settings_of(root, tmp_path, text)
