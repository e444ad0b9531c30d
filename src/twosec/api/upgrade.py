"""Giving a store another model in place: everyone is enrolled again from their stored speech."""

import logging
from collections.abc import Set
from contextlib import suppress
from sqlite3 import Connection

from twosec.api import rows
from twosec.api.database import Database, ModelChanged
from twosec.api.model import WITHDRAWN_MODEL, Model, Voiceprint
from twosec.api.screened import Screened
from twosec.errors import UnusableAudio, UserError
from twosec.progress import progress

log = logging.getLogger("twosec")


def current_model(database: Database) -> Model:
    """The store's model, once a withdrawn one has given way to the shipped."""
    with suppress(ModelChanged):  # another process has upgraded it since we looked
        if database.model().is_withdrawn:
            _upgrade(database)
    return database.model()


def replace_model(database: Database, model: Model, only_withdrawn: bool = False) -> bool:
    """One transaction, which holds no lock during the slow part. False if there was nothing left to do."""

    def is_due(connection: Connection) -> bool:
        held = database.stored_checksum(connection)
        # Only a store of format 1 keeps no checksum, and only such a store can hold a withdrawn model.
        return held is None if only_withdrawn else held != model.checksum

    with database.transaction() as connection:
        names = list(rows.bands_by_speaker(connection)) if is_due(connection) else []
    prepared: dict[str, tuple[Set[str], Voiceprint]] = {}
    for name in progress(names, "speakers"):
        with database.transaction() as connection:
            speech = rows.read_speech(connection, name)
        prepared[name] = set(speech), _voiceprint(model, name, speech)
    contents = database.contents(model)
    with database.transaction(writing=True, in_memory_too=only_withdrawn) as connection:
        if not is_due(connection):
            return False
        for name in rows.bands_by_speaker(connection):
            digests, voiceprint = prepared.get(name, (None, {}))
            if digests != rows.read_digests(connection, name):  # another writer was here meanwhile
                voiceprint = _voiceprint(model, name, rows.read_speech(connection, name))
            rows.write_voiceprint(connection, name, voiceprint)
        database.write_model(connection, contents)
    return True


def _upgrade(database: Database) -> None:
    outcome = "It is now upgraded from its stored speech, with every speaker."
    if not database.is_writable():
        database.copy_to_memory()
        outcome = "It is read-only, so it is upgraded in memory each time; a writable copy needs that once."
    if replace_model(database, Model.shipped(), only_withdrawn=True):
        log.warning("%s held %s. %s", database.path, WITHDRAWN_MODEL, outcome)


def _voiceprint(model: Model, name: str, speech: dict[str, Screened]) -> Voiceprint:
    try:
        if (voiceprint := model.enroll(list(speech.values()))) or not speech:
            return voiceprint
        reason = "it is for wideband only"
    except UnusableAudio as error:
        reason = str(error)
    raise UserError(
        f"{model.name} can't take the speech of {name} ({reason}), so the store is left as it was"
    )
