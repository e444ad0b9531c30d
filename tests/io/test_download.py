import hashlib
import io
import tarfile

import numpy as np
import pytest
from servers import serving

from twosec.errors import UserError
from twosec.io.download import download

CONTENT = np.random.default_rng(0).bytes(300_000)


@pytest.fixture
def server():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name in ("corpus/a", "corpus/b"):
            member = tarfile.TarInfo(name)
            member.size = len(CONTENT)
            tar.addfile(member, io.BytesIO(CONTENT))
    with serving({"/c.tar.gz": packed.getvalue()}) as server:
        server.arguments = f"{server.url}/c.tar.gz", f"sha256:{hashlib.sha256(packed.getvalue()).hexdigest()}"
        yield server


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_cut_connection_is_resumed_and_only_the_wanted_files_are_kept(server, tmp_path):
    server.cuts += [100_000, 50_000]
    download(*server.arguments, tmp_path, {"corpus/b"})
    assert [start for _, _, start in server.requests] == [0, 100_000, 150_000]
    assert files_in(tmp_path) == {"corpus/b": CONTENT}


@pytest.mark.parametrize("resumes", [True, False])
def test_another_call_goes_on_where_a_failed_one_stopped(server, tmp_path, resumes):
    server.cuts += [100_000, 0]
    with pytest.raises(UserError, match=r"can't download .*try again"):
        download(*server.arguments, tmp_path)
    server.resumes = resumes
    download(*server.arguments, tmp_path)
    assert server.requests[-1][2] == (100_000 if resumes else 0)
    assert files_in(tmp_path) == {"corpus/a": CONTENT, "corpus/b": CONTENT}


def test_an_archive_that_is_whole_already_is_only_unpacked(server, tmp_path):
    (tmp_path / ".c.tar.gz").write_bytes(server.files["/c.tar.gz"])
    download(*server.arguments, tmp_path)
    assert set(files_in(tmp_path)) == {"corpus/a", "corpus/b"}


def test_a_wrong_file_is_refused_and_not_resumed(server, tmp_path):
    (tmp_path / ".c.tar.gz").write_bytes(b"other")
    with pytest.raises(UserError, match="not the expected file"):
        download(*server.arguments, tmp_path)
    assert not files_in(tmp_path)
    with pytest.raises(UserError, match="404"):
        download(f"{server.url}/absent.tar.gz", "md5:0", tmp_path)
