"""Fixtures for what a fresh clone lacks. Tests that use them skip there, and must run in CI."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

import twosec
from twosec.io.output import locked

ROOT = Path(__file__).resolve().parents[1]

# Before any test module copies the environment for the programs that it runs.
EMPTY_HOME = tempfile.TemporaryDirectory(prefix="twosec-home-")
os.environ["TWOSEC_HOME"] = EMPTY_HOME.name

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=1500)
settings.load_profile("seeded")


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("TWOSEC_REQUIRE_ALL") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def slow():
    """For tests that run a whole recipe or training, which would take a plain run past three minutes."""
    require(os.environ.get("TWOSEC_TEST_SLOW"), "is slow: set TWOSEC_TEST_SLOW=1")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def golden():
    return ROOT / "tests" / "golden"


@pytest.fixture(scope="session")
def shared():
    path = Path(os.environ.get("TWOSEC_SHARED", ROOT.parent / "shared"))
    require((path / "corpora").is_dir(), "needs the real corpora: set TWOSEC_SHARED")
    return path


@pytest.fixture(scope="session")
def corpora(shared):
    return shared / "corpora"


@pytest.fixture(scope="session")
def campplus(shared):
    require((path := shared / "networks/campplus.onnx").is_file(), "needs the network in TWOSEC_SHARED")
    return path


@pytest.fixture(scope="session")
def neural_model(tmp_path_factory, campplus, corpora):
    """The folder that `twosec setup` makes from what it would download. Its parent is the TWOSEC_HOME.

    That takes minutes, so it is made once for all workers, or not at all if TWOSEC_TEST_MODEL names one.
    """
    if ready := os.environ.get("TWOSEC_TEST_MODEL"):
        return Path(ready)
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "set-up"
    with locked(folder / "lock", "waiting for twosec setup"), pytest.MonkeyPatch.context() as patch:
        if not (folder / "home/model").exists():
            for part in ("dev-other", "test-other"):
                if not (folder / part).exists():
                    (folder / part).symlink_to((corpora / "librispeech" / part).resolve())
            patch.setenv("TWOSEC_HOME", str(folder / "home"))
            twosec.setup(network=campplus, corpus=folder)
    return folder / "home/model"


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A data folder of this test's own."""
    monkeypatch.setenv("TWOSEC_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def kaldi():
    """The folder of Kaldi's programs."""
    program = shutil.which("compute-mfcc-feats", path=os.environ.get("KALDI_BIN"))
    require(program, "needs Kaldi: set KALDI_BIN")
    return Path(program).parent


@pytest.fixture(scope="session")
def ffmpeg():
    require(program := shutil.which("ffmpeg"), "needs FFmpeg's program")
    return program


@pytest.fixture(scope="session")
def sox():
    require(program := shutil.which("sox"), "needs SoX")
    return program


@pytest.fixture(scope="session")
def old_bash():
    require(program := os.environ.get("TWOSEC_OLD_BASH"), "needs bash 4.4 or older: set TWOSEC_OLD_BASH")
    assert os.access(program, os.X_OK), f"TWOSEC_OLD_BASH is {program}, which can't be run"
    return Path(program).resolve()


@pytest.fixture(scope="session")
def weka():
    """The command that runs a Weka class."""
    jar = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
    require(jar.exists() and shutil.which("java"), "needs Weka and Java: set WEKA_JAR")
    return ["java", "-cp", str(jar)]


@pytest.fixture(scope="session")
def slurm():
    require(os.environ.get("SLURM_CONF") and shutil.which("sbatch"), "needs a Slurm cluster: set SLURM_CONF")


@pytest.fixture(scope="session")
def sge():
    if not os.environ.get("TWOSEC_TEST_SGE"):
        pytest.skip("needs Grid Engine: set TWOSEC_TEST_SGE")
