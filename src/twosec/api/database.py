"""The store's file: one SQLite database that only its owner can read.

It holds the model, so its voiceprints stay valid when twosec ships another, and the enrolled speech, so they
can be made again with more speech or another model. Every change is one transaction.
"""

import json
import os
import sqlite3
import uuid
import weakref
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from twosec.api.model import Model
from twosec.errors import UserError

APPLICATION_ID = int.from_bytes(b"2sec")
FORMAT_VERSION = 2
NAME_IN_FOLDER = "voices.twosec"
WAIT_SECONDS = 120
ABOUT_FILE = "about.json"
"""Among the model's files since format 2. It names the model, which then needs no hashing."""

# Blobs come last in a row, so that the other columns can be read without them.
_TABLES = (
    "CREATE TABLE model (file TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE recordings (
        speaker TEXT NOT NULL, digest TEXT NOT NULL, speech_seconds REAL NOT NULL,
        description TEXT NOT NULL, flac BLOB NOT NULL, PRIMARY KEY (speaker, digest))""",
    """CREATE TABLE voiceprints (
        speaker TEXT NOT NULL, band TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (speaker, band))""",
)


class ModelChanged(UserError):
    pass


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path / NAME_IN_FOLDER if path.is_dir() else path
        self._address = f"{self.path.absolute().as_uri()}?mode=rw"
        self._model: Model | None = None
        self._memory: sqlite3.Connection | None = None

    def exists(self) -> bool:
        """A kill during creation leaves an empty file, which is no store yet."""
        if not self.path.exists():
            return False
        with self._connection() as connection:
            connection.execute("BEGIN")
            return self._is_ready(connection)

    def create(self, model: Model) -> None:
        """Unless another writer has done so meanwhile."""
        contents = self.contents(model)
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        with self._connection() as connection:
            connection.execute("PRAGMA page_size = 16384")
            connection.execute("BEGIN IMMEDIATE")
            if self._is_ready(connection):
                return
            self.path.chmod(0o600)
            for table in _TABLES:
                connection.execute(table)
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.write_model(connection, contents)
            connection.commit()

    @staticmethod
    def contents(model: Model) -> dict[str, bytes]:
        about = {"checksum": model.checksum, "origin": model.origin, "title": model.title}
        return {file: model.read(file) for file in model.files} | {ABOUT_FILE: json.dumps(about).encode()}

    @staticmethod
    def write_model(connection: sqlite3.Connection, contents: Mapping[str, bytes]) -> None:
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        connection.execute("DELETE FROM model")
        connection.executemany("INSERT INTO model VALUES (?, ?)", contents.items())

    def model(self) -> Model:
        """The same object, until the store gets another model."""

        def read(file: str) -> bytes:
            with self.transaction() as connection:
                self._require_checksum(connection, about.get("checksum"))
                return _read_file(connection, file)

        with self.transaction() as connection:
            about = _read_about(connection)
            files = [file for (file,) in connection.execute("SELECT file FROM model") if file != ABOUT_FILE]
        if self._model is None or (about and about["checksum"] != self._model.checksum):
            self._model = Model(str(self.path), files, read, about.get("origin", "from twosec 0.1"))
            if about:
                self._model.checksum, self._model.title = about["checksum"], about["title"]
        return self._model

    @staticmethod
    def stored_checksum(connection: sqlite3.Connection) -> str | None:
        """Its model's. Format 1 keeps none."""
        return _read_about(connection).get("checksum")

    @contextmanager
    def transaction(
        self, writing: bool = False, model: Model | None = None, in_memory_too: bool = False
    ) -> Iterator[sqlite3.Connection]:
        """Voiceprints are read or written only for a `model`, which the store must still hold."""
        if writing and self._memory and not in_memory_too:
            raise UserError(f"can't change the store {self.path}: it is read-only")
        if self.path.exists():
            with self._connection() as connection:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                if self._is_ready(connection):
                    if model and self.stored_checksum(connection):
                        self._require_checksum(connection, model.checksum)
                    yield connection
                    connection.commit()
                    return
        raise UserError(f"there is no store {self.path}; `twosec enroll` makes one")

    def is_writable(self) -> bool:
        """Only a write can tell, as the folder must take a journal too. It is rolled back."""
        with self._connection() as connection:
            try:
                connection.execute("BEGIN IMMEDIATE")
                connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
                    return False
                raise
        return True

    def copy_to_memory(self) -> None:
        """From now on, this object reads the copy. It lasts as long as one connection to it stays open."""
        address = f"file:{uuid.uuid4().hex}?mode=memory&cache=shared"
        memory = sqlite3.connect(address, uri=True, check_same_thread=False)
        weakref.finalize(self, memory.close)
        with self._connection() as connection:
            connection.backup(memory)
        self._address, self._memory = address, memory

    def scrub(self) -> None:
        """Deleted rows are overwritten at once, but SQLite may have left copies where it once moved them."""
        with self._connection() as connection:
            connection.execute("VACUUM")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(
                sqlite3.connect(self._address, timeout=WAIT_SECONDS, isolation_level=None, uri=True)
            ) as opened:
                opened.execute("PRAGMA secure_delete = ON")
                yield opened
        except sqlite3.OperationalError as error:
            reason = error if os.access(self.path, os.R_OK) else "permission denied"
            raise UserError(f"can't use the store {self.path}: {reason}") from None
        except sqlite3.DatabaseError as error:
            raise UserError(f"{self.path} is not a twosec store, or is damaged ({error})") from None

    def _require_checksum(self, connection: sqlite3.Connection, checksum: str | None) -> None:
        if self.stored_checksum(connection) != checksum:
            raise ModelChanged(f"another process has just given {self.path} a new model; try again")

    def _is_ready(self, connection: sqlite3.Connection) -> bool:
        (application,), (version,), (tables,) = (
            connection.execute(query).fetchone()
            for query in (
                "PRAGMA application_id",
                "PRAGMA user_version",
                "SELECT count(*) FROM sqlite_master",
            )
        )
        # SQLite takes a file of one byte for an empty one.
        if not (application or tables or self.path.stat().st_size):
            return False
        if application != APPLICATION_ID:
            raise UserError(f"{self.path} is not a twosec store")
        if version > FORMAT_VERSION:
            raise UserError(
                f"{self.path} has format version {version} and this twosec reads up to {FORMAT_VERSION}; "
                "upgrade twosec"
            )
        return True


def _read_file(connection: sqlite3.Connection, file: str) -> bytes:
    """Empty if the model has no such file."""
    (content,) = connection.execute("SELECT content FROM model WHERE file = ?", [file]).fetchone() or [b""]
    return bytes(content)


def _read_about(connection: sqlite3.Connection) -> dict[str, str]:
    try:
        return dict(json.loads(_read_file(connection, ABOUT_FILE) or "{}"))
    except ValueError:
        raise sqlite3.DatabaseError(f"its {ABOUT_FILE} can't be read") from None
