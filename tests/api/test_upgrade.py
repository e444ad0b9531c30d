"""A store that twosec 0.1 wrote with its shipped model. The tiny model of tests/released plays that part."""

import multiprocessing
import shutil
import sqlite3

import pytest
from sounds import narrow, said

from twosec import Model, Store, UserError
from twosec.api import model as model_module
from twosec.api import rows, upgrade
from twosec.api.database import Database

FORK = multiprocessing.get_context("fork")


@pytest.fixture
def old(tmp_path, root, tiny_model, monkeypatch):
    folder = shutil.copytree(root / "tests/released/command", tmp_path / "released")
    monkeypatch.setattr(model_module, "WITHDRAWN_CHECKSUMS", {Model.load(folder / "model").checksum})
    monkeypatch.setattr(model_module, "SHIPPED", tiny_model)
    return folder / "voices.twosec"


def ratios(store):
    return {rank.name: rank.log10_lr for rank in store.identify(said(0), top=None)[0].ranking}


def migrated(old):
    Store(old).migrate(old.with_name("migrated"))
    return Store(old.with_name("migrated"))


def test_it_is_upgraded_once_with_every_speaker(old, command):
    expected = migrated(old)
    assert "is now upgraded" in command("list", old)
    assert "upgraded" not in command("list", old)
    assert Store(old).model.checksum == Model.shipped().checksum
    assert Store(old).speakers() == expected.speakers()
    assert ratios(Store(old)) == pytest.approx(ratios(expected), abs=1e-3)


def test_a_read_only_one_gives_the_new_answers_and_takes_no_change(old, monkeypatch, caplog):
    expected, content, connect = ratios(migrated(old)), old.read_bytes(), sqlite3.connect
    # As a file's mode does, which root ignores.
    monkeypatch.setattr(
        sqlite3, "connect", lambda name, *more, **named: connect(name.replace("=rw", "=ro"), *more, **named)
    )
    store = Store(old)
    assert ratios(store) == pytest.approx(expected, abs=1e-3)
    assert "upgraded in memory" in caplog.text
    with pytest.raises(UserError, match="read-only"):
        store.enroll("Eva", said(5), force=True)
    assert old.read_bytes() == content


def test_a_failure_changes_nothing(old, monkeypatch):
    def fail(*_):
        raise sqlite3.OperationalError("database or disk is full")

    content = old.read_bytes()
    monkeypatch.setattr(Database, "write_model", fail)
    with pytest.raises(UserError, match="disk is full"):
        Store(old).identify(said(0))
    assert old.read_bytes() == content


def test_what_another_writer_did_meanwhile_is_kept(old, monkeypatch):
    def names_then_a_change(names, _):
        yield from names
        with Database(old).transaction(writing=True) as connection:
            speech = rows.read_speech(connection, "Rui")
            rows.delete_speaker(connection, "Rui")
            for name in ("Ana", "Eva"):
                rows.write_speaker(connection, name, speech, Database(old).model().enroll([*speech.values()]))

    before = ratios(migrated(old))
    monkeypatch.setattr(upgrade, "progress", names_then_a_change)
    expected = {"Ana": before["Rui"], "Eva": before["Rui"], "Zé": before["Zé"]}
    assert ratios(Store(old)) == pytest.approx(expected, abs=0.05)


def test_processes_that_open_it_at_once_lose_nothing(old):
    start = FORK.Barrier(3)

    def enrol(number):
        start.wait()
        Store(old).enroll(f"new{number}", said(number), force=True)

    writers = [FORK.Process(target=enrol, args=[number]) for number in range(3)]
    for step in (FORK.Process.start, FORK.Process.join):
        for writer in writers:
            step(writer)
    assert set(ratios(Store(old))) == {"Ana", "Rui", "Zé", "new0", "new1", "new2"}


def test_a_copy_of_the_withdrawn_model_gives_way_to_the_shipped(old, caplog):
    assert Store(old, old.with_name("model")).model.checksum == Model.shipped().checksum
    assert "takes its place" in caplog.text


def test_migrating_in_place_loses_nobody_and_open_stores_follow(store, store_path, tiny_model):
    ratios(store)
    Store(store_path).migrate(model=tiny_model / "telephone.npz")
    assert {rank.band for rank in store.identify(said(0))[0].ranking} == {"telephone"}
    store.enroll("Caller", narrow(said(3)), force=True)
    with pytest.raises(UserError, match="can't take the speech of Caller"):
        store.migrate(model=tiny_model / "wideband.npz")
    assert len(ratios(store)) == 4
