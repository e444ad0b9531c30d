"""Which files of a folder are audio. A suffix can include a file, but only its content can leave one out."""

from pathlib import Path
from typing import Literal, NamedTuple

from twosec.io.audio.streams import HEADER_BYTES, Stream, signature_of
from twosec.io.folders import visible_files

AUDIO_SUFFIXES = frozenset(
    {
        *(".wav", ".wave", ".w64", ".flac", ".sph", ".nist", ".aif", ".aiff", ".aifc", ".au", ".caf"),
        *(".mp2", ".mp3", ".aac", ".m4a", ".m4b", ".ogg", ".oga", ".opus", ".spx", ".wma", ".ac3"),
        *(".amr", ".awb", ".3ga", ".gsm", ".g722", ".g729", ".sln", ".weba", ".mka"),
        *(".mp4", ".m4v", ".mov", ".3gp", ".webm", ".mkv", ".avi", ".wmv", ".mpg", ".mts"),
    }
)

# PDF, JPEG, PNG, NumPy, SQLite, and the old Office format, which Thumbs.db has too.
_OTHER_SIGNATURES = (
    b"%PDF",
    b"\xff\xd8\xff",
    b"\x89PNG",
    b"\x93NUMPY",
    b"SQLite format",
    b"\xd0\xcf\x11\xe0",
)
# Any other zip file may hold recordings.
_ZIPPED_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".npz")
_TEXT_BYTES = bytes([*b"\t\n\f\r\x1a", *range(32, 256)])


class Survey(NamedTuple):
    audio: list[Path]
    doubtful: list[Path]
    """Files and folders that can't be read, or are in no known format, and so could hold audio."""


def survey_folder(folder: Path | str) -> Survey:
    """In and below the folder, sorted, without hidden files such as macOS's `._a.wav`."""
    unreadable: list[Path] = []
    kinds = {path: _kind(path) for path in visible_files(folder, unreadable)}
    audio, doubtful = ([path for path in kinds if kinds[path] == kind] for kind in ("audio", "doubtful"))
    return Survey(audio, sorted(doubtful + unreadable))


def audio_files(folder: Path | str) -> list[Path]:
    """For corpora, where a subfolder that can't be read is an error."""
    return [path for path in visible_files(folder) if _kind(path) == "audio"]


def _kind(path: Path) -> Literal["audio", "doubtful", "other"]:
    if path.suffix.lower() in AUDIO_SUFFIXES:
        return "audio"
    try:
        if not path.is_file():  # a broken link, or a pipe, which would block
            return "doubtful"
        with path.open("rb", buffering=0) as file:
            if _is_document(file.read(HEADER_BYTES), path.suffix.lower()):
                return "other"
            from twosec.io.audio.ffmpeg import has_audio

            found = has_audio(file.fileno(), Stream(0, path.stat().st_size, "ffmpeg"), str(path))
    except OSError:
        return "doubtful"
    return "doubtful" if found is None else "audio" if found else "other"


def _is_document(header: bytes, suffix: str) -> bool:
    if header.startswith(b"PK"):
        return suffix in _ZIPPED_DOCUMENTS
    return not signature_of(header) and (header.startswith(_OTHER_SIGNATURES) or _is_text(header))


def _is_text(header: bytes) -> bool:
    if header.startswith((b"\xff\xfe", b"\xfe\xff")) and b"\0" in header:  # UTF-16
        return True
    # Raw mu-law has no control bytes either, while it is quiet.
    return (
        not header.translate(None, _TEXT_BYTES)
        and header.decode(errors="replace").count("\ufffd") <= len(header) / 4
    )
