"""Archives, models and results: what users keep."""

import pickle
import resource
import subprocess
from contextlib import suppress

import kaldi_native_io
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from programs import run

from twosec.errors import UserError
from twosec.io.archive import Archive, ArchiveWriter, write_index
from twosec.io.formats.kaldi_ark import read_ark, write_ark
from twosec.io.formats.model_file import load_arrays, save_arrays
from twosec.io.formats.results import Result, read_results, write_results

MATRICES = {
    key: np.random.default_rng(n).normal(size=(n, 3)).astype(np.float32) for key, n in [("a", 40), ("b", 1)]
}


def write_archive(folder):
    folder.mkdir(exist_ok=True)
    with ArchiveWriter(folder / "f[1].npy") as writer:
        for key, matrix in MATRICES.items():
            writer.add(key, matrix)
    write_index(folder, {folder / "f[1].npy": writer.rows})
    return folder


def assert_same(found, tolerance=0.0):
    assert list(found) == list(MATRICES)
    for key, matrix in MATRICES.items():
        np.testing.assert_allclose(found[key], matrix, atol=tolerance, rtol=0)


def test_an_archive_is_plain_npy_with_inclusive_rows(tmp_path):
    write_archive(tmp_path)
    assert (
        tmp_path / "feats.scp"
    ).read_text() == f"a {tmp_path}/f[1].npy[0:39]\nb {tmp_path}/f[1].npy[40:40]\n"
    np.testing.assert_array_equal(
        np.load(tmp_path / "f[1].npy", mmap_mode="r"), np.vstack([*MATRICES.values()])
    )
    assert_same(Archive(tmp_path))


def test_a_cut_archive_is_an_error_with_its_line(tmp_path):
    npy = write_archive(tmp_path) / "f[1].npy"
    npy.write_bytes(npy.read_bytes()[:200])
    with pytest.raises(UserError, match=r"feats\.scp:2: can't read the features of b"):
        Archive(tmp_path)["b"]


def test_nan_never_enters_an_archive(tmp_path):
    with ArchiveWriter(tmp_path / "f.npy") as writer, pytest.raises(UserError, match="NaN"):
        writer.add("a", np.full((2, 2), np.nan))


def test_export_and_import_go_round(tmp_path):
    run("utils/export_ark.py", write_archive(tmp_path / "ours"), tmp_path / "ark")
    with kaldi_native_io.SequentialFloatMatrixReader(f"scp:{tmp_path}/ark/feats.scp") as reader:
        assert_same({key: matrix.copy() for key, matrix in reader})
    assert_same(Archive(tmp_path / "ark"))
    run("utils/import_ark.py", tmp_path / "ark/feats.ark", tmp_path / "back")
    assert_same(Archive(tmp_path / "back"))


@pytest.mark.parametrize(
    ("form", "options", "tolerance"),
    [("ark", [], 0), ("ark,t", [], 1e-5), ("ark", ["--compress=true"], 0.05)],
)
def test_kaldi_reads_our_arks_and_we_read_its(kaldi, tmp_path, form, options, tolerance):
    write_ark(tmp_path / "in.ark", MATRICES.items())
    copy = [kaldi / "copy-feats", *options, "ark:in.ark", f"{form},scp:{tmp_path}/out.ark,feats.scp"]
    subprocess.run(copy, cwd=tmp_path, check=True, capture_output=True)
    assert_same(Archive(tmp_path), tolerance)
    assert_same(dict(read_ark(tmp_path / "out.ark")), tolerance)


def test_kaldis_row_and_column_ranges(tmp_path):
    offset = write_ark(tmp_path / "f.ark", MATRICES.items())["a"]
    (tmp_path / "feats.scp").write_text(f"part {tmp_path}/f.ark:{offset}[2:5,1:2]\n")
    np.testing.assert_array_equal(Archive(tmp_path)["part"], MATRICES["a"][2:6, 1:3])


def test_a_pickle_in_an_ark_is_not_loaded(tmp_path):
    (tmp_path / "f.ark").write_bytes(b"a PKL" + pickle.dumps(MATRICES["a"]))
    with pytest.raises(UserError, match="no whole Kaldi matrix"):
        list(read_ark(tmp_path / "f.ark"))


@pytest.fixture(scope="module")
def arks(tmp_path_factory):
    """The bytes of an ark of each of Kaldi's kinds, by the token in it."""
    path, found = tmp_path_factory.mktemp("arks") / "a.ark", {}
    matrix, methods = MATRICES["a"][:9], kaldi_native_io.CompressionMethod
    for token, writer_name, form, *value in [
        ("FM", "FloatMatrix", "ark", matrix),
        ("DM", "DoubleMatrix", "ark", matrix.astype(float)),
        ("FV", "FloatVector", "ark", matrix[0]),
        ("DV", "DoubleVector", "ark", matrix[0].astype(float)),
        ("[", "FloatMatrix", "ark,t", matrix),
        ("CM", "CompressedMatrix", "ark", matrix, methods.kSpeechFeature),
        ("CM2", "CompressedMatrix", "ark", matrix, methods.kTwoByteAuto),
        ("CM3", "CompressedMatrix", "ark", matrix, methods.kOneByteAuto),
    ]:
        with getattr(kaldi_native_io, f"{writer_name}Writer")(f"{form}:{path}") as writer:
            for key in "ab":
                writer.write(key, *value)
        found[token] = path.read_bytes()
    return found


def test_every_kind_of_ark_is_read(arks, tmp_path):
    for token, content in arks.items():
        assert token.encode() in content[:8]
        (path := tmp_path / "| odd, name:1").write_bytes(content)
        expected = MATRICES["a"][: 1 if "V" in token else 9]
        np.testing.assert_allclose(dict(read_ark(path))["b"], expected, atol=0.03)


@given(st.integers(0, 7), st.integers(0, 24) | st.integers(0, 300), st.binary(max_size=4), st.booleans())
@example(0, 8, b"\xff\xff\xff\x3f", False)  # a billion rows
def test_fuzzed_arks_give_matrices_or_a_clear_error(arks, tmp_path_factory, kind, at, junk, cut):
    content = list(arks.values())[kind]
    path = tmp_path_factory.getbasetemp() / "fuzzed.ark"
    path.write_bytes(content[:at] + junk + (b"" if cut else content[at + len(junk) :]))
    with suppress(UserError):
        assert all(matrix.ndim == 2 and matrix.size < len(content) for _, matrix in read_ark(path))


def test_an_ark_that_cannot_be_written_is_a_clear_error(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400, 400))

    ours = write_archive(tmp_path / "ours")
    (line,) = run(
        "utils/export_ark.py", ours, tmp_path / "ark", fails=True, preexec_fn=small_disk
    ).splitlines()
    assert "File too large" in line and not (tmp_path / "ark/feats.ark").exists()


def test_model_files_check_their_kind_and_version(tmp_path):
    path = tmp_path / "model.npz"
    save_arrays(path, "GMM", 2, MATRICES)
    assert int(np.load(path)["format_version"]) == 2
    assert_same(load_arrays(path, "GMM", 3))
    for kind, version, message in [("GMM", 1, "upgrade twosec"), ("PLDA", 2, "not a twosec PLDA")]:
        with pytest.raises(UserError, match=message):
            load_arrays(path, kind, version)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(UserError, match="damaged"):
        load_arrays(path, "GMM", 2)


def test_results_keep_text_as_text_and_read_back(tmp_path):
    results = [Result("x", "=1+1", "a,b", "eer", -1.5, -2.0, 0.0, 7, "'s", {"size": "8", "snr": "-5"})]
    write_results(tmp_path / "results.csv", results)
    assert (tmp_path / "results.csv").read_text().splitlines() == [
        "experiment,system,test_set,metric,value,low,high,trials,source,size,snr",
        "x,'=1+1,\"a,b\",eer,-1.5,-2,0,7,''s,8,-5",
    ]
    assert read_results(tmp_path / "results.csv") == results
