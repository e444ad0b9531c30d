"""The store's file: one SQLite database that only its owner can read.

It holds the model, so its voiceprints stay valid when twosec ships another, and the enrolled speech, so they
can be made again with more speech or another model. Every change is one transaction.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from twosec.api.model import Model
from twosec.errors import UserError

APPLICATION_ID = int.from_bytes(b"2sec")
FORMAT_VERSION = 1
NAME_IN_FOLDER = "voices.twosec"
WAIT_SECONDS = 120

# Blobs come last in a row, so that the other columns can be read without them.
_TABLES = (
    "CREATE TABLE model (file TEXT PRIMARY KEY, content BLOB NOT NULL)",
    """CREATE TABLE recordings (
        speaker TEXT NOT NULL, digest TEXT NOT NULL, speech_seconds REAL NOT NULL,
        description TEXT NOT NULL, flac BLOB NOT NULL, PRIMARY KEY (speaker, digest))""",
    """CREATE TABLE voiceprints (
        speaker TEXT NOT NULL, band TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (speaker, band))""",
)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path / NAME_IN_FOLDER if path.is_dir() else path
        self._address = f"{self.path.absolute().as_uri()}?mode=rw"

    def exists(self) -> bool:
        """A kill during creation leaves an empty file, which is no store yet."""
        if not self.path.exists():
            return False
        with self._connection() as connection:
            connection.execute("BEGIN")
            return self._is_ready(connection)

    def create(self, model: Model) -> None:
        """Unless another writer has done so meanwhile."""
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
            connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            connection.executemany(
                "INSERT INTO model VALUES (?, ?)", ((f, model.read(f)) for f in model.files)
            )
            connection.commit()

    def model(self) -> Model:
        def read(file: str) -> bytes:
            with self.transaction() as connection:
                return bytes(
                    connection.execute("SELECT content FROM model WHERE file = ?", [file]).fetchone()[0]
                )

        with self.transaction() as connection:
            return Model(
                str(self.path), [file for (file,) in connection.execute("SELECT file FROM model")], read
            )

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[sqlite3.Connection]:
        if self.path.exists():
            with self._connection() as connection:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                if self._is_ready(connection):
                    yield connection
                    connection.commit()
                    return
        raise UserError(f"there is no store {self.path}; `twosec enroll` makes one")

    def scrub(self) -> None:
        """Deleted rows are overwritten at once, but SQLite may have left copies where it once moved them."""
        with self._connection() as connection:
            connection.execute("VACUUM")

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(
                sqlite3.connect(self._address, WAIT_SECONDS, isolation_level=None, uri=True)
            ) as opened:
                opened.execute("PRAGMA secure_delete = ON")
                yield opened
        except sqlite3.OperationalError as error:
            reason = error if os.access(self.path, os.R_OK) else "permission denied"
            raise UserError(f"can't use the store {self.path}: {reason}") from None
        except sqlite3.DatabaseError as error:
            raise UserError(f"{self.path} is not a twosec store, or is damaged ({error})") from None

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
