"""The pieces of a case with their vectors, sorted into pairings and sides."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np

from twosec.arrays import Floats
from twosec.errors import UserError
from twosec.io.archive import Archive
from twosec.recipes.forensic.case import KNOWN, QUESTIONED, REFERENCE, Case
from twosec.recipes.forensic.pieces import Piece, read_pieces
from twosec.recipes.forensic.reference_population import ReferencePopulation
from twosec.recipes.forensic.scoring import Vectors

VectorsOption = Annotated[Path | None, "an archive from steps/extract_vectors.py"]


@dataclass(frozen=True, eq=False)
class Recordings:
    pieces: list[Piece]
    vectors: Vectors

    @cached_property
    def firsts(self) -> list[Piece]:
        """A piece of each recording, in the order of scores."""
        return list({piece.key: piece for piece in self.pieces}.values())

    @property
    def keys(self) -> list[str]:
        return [piece.key for piece in self.firsts]


@dataclass(frozen=True, eq=False)
class Side:
    case: Recordings
    reference: Recordings


@dataclass(frozen=True, eq=False)
class Pairing:
    sides: list[Side]
    """The known and the questioned; or the calls alone, with any questioned one."""

    @property
    def is_simulated(self) -> bool:
        """Whether over a quarter of a side's recordings, or of their stand-ins, had to be made worse."""
        groups = (group.firsts for side in self.sides for group in (side.case, side.reference))
        return any(4 * sum(piece.is_degraded for piece in group) > len(group) for group in groups)

    @cached_property
    def population(self) -> ReferencePopulation:
        references = [side.reference for side in self.sides]
        is_one_set = len({tuple(piece.id for piece in reference.pieces) for reference in references}) == 1
        if is_one_set:
            references = references[:1]
        return ReferencePopulation([reference.vectors for reference in references])


def read_pairings(
    case: Case, pieces_dir: Path, supervectors: Path | None, network: Path | None
) -> list[Pairing]:
    vector_dirs = {"supervector": supervectors, "network": network}
    archives = {name: Archive(folder) for name, folder in vector_dirs.items() if folder}
    if not archives:
        raise UserError("give --network-vectors, --supervectors or both")
    listed = read_pieces(pieces_dir)
    pieces = [piece for piece in listed if all(piece.id in archive for archive in archives.values())]
    usable = {piece.key for piece in pieces}
    if lost := [key for key in case.having(KNOWN, QUESTIONED) if key not in usable]:
        raise UserError(f"{case.name(lost[0])} can't be used; the earlier stages say why")
    if sum(case.role(key) != REFERENCE for key in usable) < 2:
        raise UserError("fewer than two of the case's recordings can be used; the earlier stages say why")
    return sort_into_pairings(case, pieces, archives)


def sort_into_pairings(
    case: Case, pieces: Sequence[Piece], archives: Mapping[str, Mapping[str, Floats]]
) -> list[Pairing]:
    numbers = {key: number for number, key in enumerate(sorted({piece.key for piece in pieces}))}
    speakers = sorted({*map(case.reference_speaker, case.having(REFERENCE))})
    speaker_of = {key: speakers.index(case.reference_speaker(key)) for key in case.having(REFERENCE)}

    def recordings(pairing: int, side: str, of_reference: bool) -> Recordings:
        chosen = [
            piece
            for piece in sorted(pieces, key=lambda piece: piece.key)
            if (piece.pairing, piece.side, piece.key in speaker_of) == (pairing, side, of_reference)
        ]
        by_system = {
            name: np.vstack(
                [archive[pieces[0].id][:0], *(archive[piece.id] for piece in chosen)], dtype=float
            )
            for name, archive in archives.items()
        }
        keys = [piece.key for piece in chosen]
        labels = [numbers[key] for key in keys], [speaker_of.get(key, -1) for key in keys]
        return Recordings(chosen, Vectors(by_system, *(np.array(values, int) for values in labels)))

    sides = sorted({piece.side for piece in pieces})
    return [
        Pairing([Side(recordings(number, side, False), recordings(number, side, True)) for side in sides])
        for number in sorted({piece.pairing for piece in pieces})
    ]
