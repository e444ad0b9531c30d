from pathlib import Path

import numpy as np
import pytest

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.errors import UserError
from twosec.features.augment import channels
from twosec.io.conf import load_settings
from twosec.io.data.directory import DataDir
from twosec.recipes.forensic.acoustics import Acoustics, Band, Simulation
from twosec.recipes.forensic.case import Case
from twosec.recipes.forensic.details import CaseDetails, ratio_text
from twosec.recipes.forensic.matching import Matcher
from twosec.recipes.forensic.overlap import shares_audio
from twosec.recipes.forensic.selection import select_speakers

INTERVIEW, CALL = Acoustics(10, 35, 7500, -3, -5, 0), Acoustics(10, 15, 4000, -25, -15, 0)
TABLE = "Reference 2025\nNo.;Name;Gender;Accent\n1;007;Female;north\n2;Rui Sá;M;North\n3;eva;f;south\n"


def spoken(seed, rate=8000):
    voice, sentence = draw_voice("m", np.random.default_rng(0)), random_sentence(3, np.random.default_rng(0))
    rng = np.random.default_rng(seed)
    return speak(voice.varied(rng), sentence, rate, rng)


def planned(known, questioned, reference):
    """The uses of the known, its stand-ins, the questioned and theirs. `reference` is one speaker's."""
    acoustics = {f"{n}/{take}": found for n in range(10) for take, found in enumerate(reference)}
    roles = {key: f"reference {key[0]}" for key in acoustics} | {"k": "known", "q": "questioned"}
    case = Case(DataDir([], tables={"utt2role": roles}))
    uses = list(Matcher(case, acoustics | {"k": known, "q": questioned}).uses())
    return [
        [use for use in uses if use.side == side and (use.key in acoustics) == of_reference]
        for side in ("known", "questioned")
        for of_reference in (False, True)
    ]


def test_like_recordings_are_left_alone():
    assert {use[3:] for uses in planned(CALL, CALL, [CALL] * 2) for use in uses} == {(Simulation(), 0, 1)}


def test_an_interview_is_made_like_a_reference_of_calls_and_split_to_their_length():
    (known,), stand_ins, _, _ = planned(INTERVIEW._replace(seconds=60), CALL, [CALL] * 2)
    assert (known.simulation, known.pieces) == (Simulation(Band.TELEPHONE, 15, "gsm", 6), 6)
    assert {use.simulation for use in stand_ins} == {Simulation()}


def test_a_clean_reference_is_made_like_each_side_and_cut_to_its_length():
    (known,), for_known, _, for_questioned = planned(INTERVIEW, CALL._replace(seconds=3), [INTERVIEW] * 2)
    assert {use[3:] for use in [known, *for_known]} == {(Simulation(Band.TELEPHONE, filter_order=6), 0, 1)}
    assert {(use.simulation.noise_db, use.seconds) for use in for_questioned} == {(15, 3)}
    assert {use.simulation.codec for use in for_questioned} == {"gsm", "alaw"}


def test_of_a_reference_with_both_kinds_each_side_takes_its_own():
    _, for_known, _, for_questioned = planned(INTERVIEW, CALL, [INTERVIEW, CALL])
    assert [{use.key[-1] for use in uses} for uses in (for_known, for_questioned)] == [{"0"}, {"1"}]


def test_a_simulation_gives_the_condition_that_it_names():
    wide = spoken(1, 16000)
    call = Acoustics.measure(
        *Simulation(Band.TELEPHONE, 12, "gsm", 6).apply(wide, 16000, np.random.default_rng(0))
    )
    assert (Acoustics.measure(wide, 16000).band, call.band) == (Band.WIDE, Band.TELEPHONE)
    assert call.snr_db == pytest.approx(12, abs=4)


def test_a_copy_is_found_though_cut_and_coded_and_another_take_is_not_one():
    original = channels.telephone_band(spoken(1), 8000)
    assert shares_audio(original, channels.transcode(0.5 * original[3001:], 8000, "gsm"))
    assert not shares_audio(original, channels.telephone_band(spoken(2), 8000))


@pytest.mark.parametrize(
    ("select", "expected"),
    [("sex=f", {"7", "Eva"}), ("SEX=female, accent=north", {"7"}), ("accent=south,accent=east", {"Eva"})],
)
def test_the_reference_is_narrowed_by_its_table(tmp_path, select, expected):
    (tmp_path / "speakers.csv").write_text(TABLE, "utf-16")
    assert select_speakers(tmp_path / "speakers.csv", select, {"7", "rui_sá", "Eva"}) == expected


def test_a_full_stop_or_wide_letters_cost_no_reference_speaker(tmp_path):
    (tmp_path / "speakers.csv").write_text("name,sex\na,F.\nb,\uff46\nc,female.\nd,m.\n", "utf-8")
    assert select_speakers(tmp_path / "speakers.csv", "sex=f", set("abcd")) == set("abc")


@pytest.mark.parametrize(
    ("select", "speakers", "message"),
    [
        ("f", {"7"}, "COLUMN=VALUE"),
        ("age=30", {"7"}, "header .* with age"),
        ("accent=west", {"7", "eva"}, "accent is north, south"),
        ("sex=f", {"7", "eva", "ana"}, "no row for the reference's ana"),
    ],
)
def test_a_selection_that_cannot_be_made_says_why(tmp_path, select, speakers, message):
    (tmp_path / "speakers.csv").write_text(TABLE)
    with pytest.raises(UserError, match=message):
        select_speakers(tmp_path / "speakers.csv", select, speakers)


@pytest.mark.parametrize(
    ("ratio", "number", "words"),
    [
        (1.99, "1.9", "no support for either proposition"),
        (99.9, "99", "moderate support for “same speaker”"),
        (1000, "1,000 (the bound)", "strong support for “same speaker”"),
        (1 / 5.55, "1/5.5", "weak support for “different speakers”"),
    ],
)
def test_a_ratio_is_never_worded_more_strongly_than_it_is(ratio, number, words):
    assert (ratio_text(np.log10(ratio), -2, 3), CaseDetails().verbal(np.log10(ratio))) == (number, words)


@pytest.mark.parametrize("scale", ["", "10: a; 2: b", "1,000: strong", "2: weak 10: moderate", "0.1: weak"])
def test_a_doubtful_verbal_scale_is_refused(scale):
    with pytest.raises(UserError, match="--verbal-scale"):
        CaseDetails(verbal_scale=scale)


def test_the_conf_to_copy_shows_the_defaults():
    conf = Path(__file__).parents[2] / "egs/forensic/conf/case.conf"
    assert load_settings(CaseDetails, conf) == CaseDetails()
