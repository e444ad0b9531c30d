"""Work in forked processes gives what it gives in one, and no slow step is done twice."""

import logging
import os
import signal
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest
from sounds import said, write
from threadpoolctl import threadpool_limits

import twosec
from twosec.api import blas, workers
from twosec.api.model import Model
from twosec.api.screened import screen_single_speaker
from twosec.api.workers import in_workers
from twosec.errors import UserError
from twosec.system.extraction import Extractor

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked on Linux only")


@pytest.fixture(autouse=True)
def eager(monkeypatch):
    """Even for two items, and beside the threads of pytest's own workers."""
    monkeypatch.setattr(workers, "LEAST_ITEMS_PER_WORKER", 1)
    monkeypatch.setattr(threading, "enumerate", lambda: [threading.main_thread()])


@pytest.fixture
def people(tmp_path):
    for speaker in range(3):
        for take in range(2):
            write(tmp_path / f"people/{speaker}/{take}.wav", said(speaker, take, 4))
    (tmp_path / "people/1/broken.wav").write_bytes(b"RIFF")
    return tmp_path / "people"


def test_results_logs_and_warnings_come_in_order_until_an_error(caplog):
    def work(number):
        logging.getLogger("twosec.part").warning("item %d", number)
        if number == 1:
            warnings.warn("odd", stacklevel=1)
        if number == 50:
            raise UserError("no fifty")
        return os.getpid(), np.full(50_000, number)

    results = []
    with pytest.raises(UserError, match="no fifty"), pytest.warns(UserWarning, match="odd"):
        results.extend(in_workers(work, range(100), 3))
    assert [values[-1] for _, values in results] == [*range(50)]
    assert caplog.messages == [f"item {number}" for number in range(51)]
    for pid in {pid for pid, _ in results}:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_killed_worker_is_an_error():
    with pytest.raises(UserError, match="a worker was killed"):
        list(in_workers(lambda number: number == 3 and os.kill(os.getpid(), signal.SIGKILL), range(8), 2))


def test_workers_end_with_a_killed_parent():
    program = """
import os, time
from twosec.api.workers import in_workers
for _ in in_workers(time.sleep, [0.01] * 100_000, 2):
    os.kill(os.getpid(), 9)
"""
    # The output's pipe stays open for as long as any worker lives.
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60).returncode == -9


def test_beside_another_thread_nothing_is_forked(monkeypatch):
    monkeypatch.setattr(threading, "enumerate", lambda: [threading.main_thread(), threading.Thread()])
    assert set(in_workers(lambda _: os.getpid(), range(8), 2)) == {os.getpid()}


def test_answers_do_not_depend_on_the_jobs(people, tmp_path, tiny_model):
    def answers(jobs):
        store = twosec.Store(tmp_path / f"{jobs}.db", tiny_model)
        return (
            store.enroll_folder(people, jobs=jobs),
            store.enroll("again", people / "2", force=True, jobs=jobs),
            store.identify(people, jobs=jobs),
            store.search("1", people, jobs=jobs),
            twosec.diarize(people, model=tiny_model, jobs=jobs),
            twosec.link(people, model=tiny_model, jobs=jobs),
        )

    assert answers(1) == answers(2)


def test_shared_features_give_the_systems_own_scores(tiny_model):
    model, (a, b) = Model.load(tiny_model), (screen_single_speaker(twosec.Clip(said(0, n))) for n in (0, 1))
    voiceprint, alone = model.enroll([a]), model.enroll([b])
    for band in model.bands:
        system = model.system(band)
        np.testing.assert_array_equal(voiceprint[band], system.enroll([(a.samples, a.rate)]))
        assert model.prepare_test(band, b, alone)
        expected = system.score(voiceprint[band][None], [(b.samples, b.rate)]) / np.log(10)
        np.testing.assert_allclose(model.log10_lrs(band, voiceprint[band][None], [b]), expected, atol=1e-4)


def test_each_recording_meets_each_front_end_once(people, store, tiny_model, monkeypatch):
    computed, compute = [], Extractor.for_expert
    monkeypatch.setattr(Extractor, "for_expert", lambda *given: computed.append(1) or compute(*given))
    twosec.link(people, model=tiny_model, jobs=1)
    assert len(computed) == 6 * len(store.model.bands)
    store.enroll("Eva", said(5, 0), said(5, 1), jobs=1)
    assert len(computed) == 8 * len(store.model.bands)


def test_blas_has_one_thread_until_the_last_of_overlapping_calls_ends(monkeypatch):
    def threads():
        return {each["num_threads"] for each in blas._libraries().info() if each["user_api"] == "blas"}

    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    with threadpool_limits(2):
        first, second = blas.one_blas_thread(), blas.one_blas_thread()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
