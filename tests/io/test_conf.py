from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from hypothesis import given
from hypothesis import strategies as st

from twosec.errors import UserError
from twosec.features.spectral.cepstra import CepstraSettings
from twosec.io.conf import load_settings, write_conf
from twosec.models.gmm.training import GmmSettings
from twosec.settings import Settings, option


@dataclass(frozen=True)
class Nested(Settings):
    sizes: tuple[int, ...] = option((1,), "", minimum=1)
    name: str = option("", "")
    ubm: GmmSettings = field(default_factory=GmmSettings)


def load(tmp_path, text, cls=CepstraSettings):
    (tmp_path / "x.conf").write_bytes(text.encode())
    return load_settings(cls, tmp_path / "x.conf")


@pytest.mark.parametrize(
    "text",
    [
        "--num-ceps=20\n--use-energy=false\n--window-type=hamming\n",
        "\ufeff# title\r\n\r\n--num-ceps=20\t# why\r\n  --use-energy=False\r\n--window-type=Hamming",
        "--num-ceps=5\r--NUM_CEPS = 20\r--use-energy f\r--window-type='hamming'",
    ],
)
def test_confs_as_people_type_them(tmp_path, text):
    assert load(tmp_path, text) == CepstraSettings(num_ceps=20, use_energy=False, window_type="hamming")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--num-cepz=3", "unknown option --num-cepz; did you mean --num-ceps?"),
        ("--num-ceps=many", "--num-ceps takes a whole number, not 'many'"),
        ("--dither=0,5", "--dither takes a number such as 0.5"),
        ("--dither=nan", "--dither takes a number"),
        ("--num-ceps=-1", "--num-ceps is at least 0"),
        ("--window-type=round", "--window-type is one of povey"),
        ("--norm-vars=true", "--norm-vars=true needs --norm-means=true"),
        ("num-ceps: 3", "expected `--name=value`"),
        ("--config=x.conf", "x.conf includes itself"),
    ],
)
def test_faults_name_their_line(tmp_path, line, message):
    with pytest.raises(UserError) as error:
        load(tmp_path, f"# title\n{line}\n")
    assert f"x.conf:2: {message}" in str(error.value)


def test_an_included_conf_stands_in_its_place(tmp_path):
    (tmp_path / "base.conf").write_text("--num-ceps=20\n--dither=1\n")
    assert load(tmp_path, "--dither=3\n--config=base.conf\n--num-ceps=9") == CepstraSettings(
        num_ceps=9, dither=1
    )


def test_written_settings_read_back(tmp_path):
    settings = Nested((2, 3), "a#b c", GmmSettings(num_gauss=7, tolerance=1e-7))
    write_conf(tmp_path / "x.conf", settings)
    assert "--ubm.num-gauss=7\n" in (tmp_path / "x.conf").read_text()
    assert load_settings(Nested, tmp_path / "x.conf") == settings


def test_utf16_is_refused_with_the_remedy(tmp_path):
    (tmp_path / "x.conf").write_text("--num-ceps=20", encoding="utf-16")
    with pytest.raises(UserError, match="save it as UTF-8"):
        load_settings(CepstraSettings, tmp_path / "x.conf")


@given(
    st.lists(
        st.sampled_from([*"-=# \n,.'0", "--", "sizes", "ubm.", "num-gauss", "config", "1e999"])
        | st.text(max_size=3)
    )
)
def test_fuzzed_confs_give_settings_or_a_clear_error(tmp_path_factory, pieces):
    with suppress(UserError):
        assert min(load(tmp_path_factory.getbasetemp(), "--" + "".join(pieces), Nested).sizes, default=1) >= 1
