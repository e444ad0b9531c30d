#!/usr/bin/env python3
"""The figures of egs/forensic/RESULTS.md: matched calls, mismatched cases, and interviews against calls.

Each CASE holds calls/, truth.csv, questioned.wav, answer.txt and reference/, whose speakers are readers of
the LibriSpeech part. The recipe's steps run in one process, so a reference is diarised and embedded once.

Example: bench/forensic.py --model ~/.local/share/twosec/model/system.npz dev-clean noisex92 /tmp/work case?
"""

import argparse
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import forensic_cases as made
import numpy as np

from twosec.evaluation.detection import cllr
from twosec.features.framing import resample
from twosec.features.vad.spans import intersect_spans
from twosec.io.audio import audio_files, read_audio
from twosec.io.data.directory import DataDir
from twosec.io.formats.results import read_csv
from twosec.io.output import OutputDir
from twosec.io.output.fingerprint import file_sha256
from twosec.jobs.pool import Jobs
from twosec.pipeline.screening import screen_data
from twosec.recipes.forensic.case import CALL, KNOWN, QUESTIONED, REFERENCE, TABLES, Case
from twosec.recipes.forensic.comparison import compare_calls
from twosec.recipes.forensic.evidence import rank_candidates, weigh_known
from twosec.recipes.forensic.overlap import matching_speakers
from twosec.recipes.forensic.pairings import Pairing, sort_into_pairings
from twosec.recipes.forensic.pieces import match_conditions, read_pieces
from twosec.recipes.forensic.preparation import CaseFiles, CaseSettings, prepare_case
from twosec.recipes.forensic.results import CaseResults, bounded_validation
from twosec.recipes.forensic.validation import LN_10, validate
from twosec.recipes.forensic.voices import Choices, SpeakerCounts, choose_voices, find_voices
from twosec.system.recogniser import System

SHIPPED = Path(__file__).resolve().parents[1] / "egs/forensic/model/calls.npz"
SUSPECTS_A_CASE = 10


class Folder(OutputDir):
    """An output that is written in place."""

    @property
    def path(self) -> Path:
        self.final.mkdir(parents=True, exist_ok=True)
        return self.final


@dataclass
class Recipe:
    model: Path | None
    work: Path

    def __post_init__(self) -> None:
        paths = {"supervector": SHIPPED, "network": self.model}
        self.systems = {name: System.load(path) for name, path in paths.items() if path}
        self.out = self.work / ("network" if self.model else "shipped")

    def screened(self, name: str, files: CaseFiles) -> Case:
        """Stages 1 and 2, as far as screening."""
        case, voices, turns, chosen, speech = (Folder(self.out / name / str(step)) for step in range(5))
        if not (speech.final / "quality.csv").exists():
            jobs = Jobs(1, "utils/run.py")
            prepare_case(files, CaseSettings(), case)
            find_voices(Case.read(case.final), self.model, SpeakerCounts(), voices, turns, jobs)
            choose_voices(Case.read(voices.final), Choices(), chosen)
            screen_data(Case.read(chosen.final).data, [], speech, jobs)
        return Case.read(speech.final)

    def pairings(self, case: Case) -> list[Pairing]:
        shutil.rmtree((matched := Folder(self.out / "matched")).final, ignore_errors=True)
        match_conditions(case, 0, matched)
        pieces = read_pieces(matched.final)
        paths = {piece.id: matched.final / "wav" / f"{piece.id}.wav" for piece in pieces}
        vectors = {
            name: {key: self._vector(name, path) for key, path in paths.items()} for name in self.systems
        }
        return sort_into_pairings(case, pieces, vectors)

    def _vector(self, name: str, audio: Path) -> np.ndarray:
        if not (kept := Folder(self.work / "vectors" / name).path / f"{file_sha256(audio)}.npy").exists():
            np.save(kept, self.systems[name].embed(read_audio(audio))[None])
        return np.asarray(np.load(kept))


def joined(*parts: tuple[Case, dict[str, str]]) -> Case:
    """Some recordings of each case, with new roles."""
    utterances, tables = [], {table: dict[str, str]() for table in TABLES}
    for case, roles in parts:
        utterances += [replace(voice, recording="") for voice in case.data.utterances if voice.id in roles]
        for table in TABLES:
            tables[table] |= (
                roles if table == "utt2role" else {key: case.data.tables[table][key] for key in roles}
            )
    return Case(DataDir(utterances, tables=tables))


def with_role(case: Case, role: str) -> tuple[Case, dict[str, str]]:
    return case, {key: case.data.tables["utt2role"][key] for key in case.having(role)}


@dataclass
class Bench:
    recipe: Recipe
    part: Path
    folder: Path

    def __post_init__(self) -> None:
        folder = self.folder
        self.truth = {row["recording"]: row["speaker"] for row in read_csv(folder / "truth.csv")}
        self.readers = [self.part / name for name in sorted(set(self.truth.values()))]
        self.made = self.recipe.work / "made" / folder.name
        files = CaseFiles(folder / "calls", folder / "questioned.wav", folder / "reference")
        self.case = self.recipe.screened(folder.name, files)

    def calls(self) -> dict[str, float]:
        (pairing,) = self.recipe.pairings(self.case)
        comparison = compare_calls(self.case, pairing, validation := validate(self.case, pairing))
        results = CaseResults().of_calls(comparison, self.truth)
        first = rank_candidates(self.case, comparison, validation, self.truth)[0]
        trials = bounded_validation(validation.calibrations[1])
        return {result.metric: result.value for result in results} | {
            "foretold": cllr(trials.values, trials.is_target),
            "right first": first.candidate == (self.folder / "answer.txt").read_text().strip(),
            "its log10_lr": first.log10_lr,
            "split or lost": len(set(self.truth) - set(comparison.calls)),
            "refused": len(validation.refusals),
            "reference speakers named": len(matching_speakers(self.case, pairing)),
        }

    def mismatches(self) -> dict[str, float]:
        """Cases in which all the calls are of strangers."""
        clean = self._clean()
        limited = self.recipe.screened(f"{self.folder.name}-limited", CaseFiles(self.made / "limited"))
        cases = {
            "clean calls": joined(with_role(clean, CALL), with_role(self.case, REFERENCE)),
            "clean reference": joined(with_role(limited, CALL), with_role(clean, REFERENCE)),
            "men": self._men_against_women(),
        }
        figures = {}
        for name, case in cases.items():
            (pairing,) = self.recipe.pairings(case)
            comparison = compare_calls(case, pairing, validate(case, pairing))
            ratios = comparison.log10_lrs[np.triu_indices(len(comparison.calls), 1)]
            figures[f"{name}: % with a ratio"] = 100 * np.isfinite(ratios).mean()
            figures[f"{name}: % from 10"] = 100 * (ratios >= 1).mean()
            figures[f"{name}: joined"] = len(comparison.calls) - comparison.clusters.max()
        return figures

    def interviews(self, noises: list[np.ndarray], seed: int, clean: bool) -> list[tuple[float, bool, float]]:
        """Each suspect against their own call and the next one's: log10 ratio, truth and foretold Cllr."""
        suspects = self.readers[:SUSPECTS_A_CASE]
        others = [path for path in sorted(self.part.iterdir()) if len([*path.glob("*/")]) == 1]
        turns = {}
        for place, reader in enumerate(suspects):
            officer, caller = (others[(place + step) % len(others)] for step in (0, 1))
            turns |= made.write_talks(reader, officer, caller, noises, self.made / "talks", seed)
        talks = self.recipe.screened(f"{self.folder.name}-talks", CaseFiles(self.made / "talks"))
        spans = {voice.id: np.array(voice.spans) for voice in talks.data.utterances}

        def voice(file: str) -> str:
            """The one that a listener would choose."""
            keys = [key for key in spans if talks.file(key) == file]
            return max(
                keys, key=lambda key: np.diff(intersect_spans(spans[key], np.array(turns[file]))).sum()
            )

        rows, reference = [], with_role(self._clean() if clean else self.case, REFERENCE)
        for reader, stranger in zip(suspects, [*suspects[1:], suspects[0]], strict=True):
            roles = {voice(f"call{caller.name}"): QUESTIONED for caller in (reader, stranger)}
            case = joined((talks, roles | {voice(f"interview{reader.name}"): KNOWN}), reference)
            pairings = self.recipe.pairings(case)
            validations = [validate(case, pairing) for pairing in pairings]
            for row in weigh_known(case, pairings, validations):
                foretold = np.nan
                if row.calibration:
                    trials = bounded_validation(validations[row.pairing].calibrations[row.calibration])
                    foretold = cllr(trials.values, trials.is_target)
                rows.append(
                    (row.log10_lr, row.questioned.partition("-")[0] == f"call{reader.name}", foretold)
                )
                print(
                    f"  {reader.name} {row.questioned} {row.log10_lr:.2f} {foretold:.2f} {row.refusal}",
                    flush=True,
                )
        return rows

    def _clean(self) -> Case:
        if not (self.made / "clean").exists():
            others = [self.part / path.name for path in sorted((self.folder / "reference").iterdir())]
            made.write_clean_reference(others, self.made / "reference")
            made.write_strangers(self.readers, self.made)
        files = CaseFiles(self.made / "clean", reference=self.made / "reference")
        return self.recipe.screened(f"{self.folder.name}-clean", files)

    def _men_against_women(self) -> Case:
        """A call of each man, and all the calls of the women."""
        lines = (line.split("|") for line in (self.part.parent / "SPEAKERS.TXT").read_text().splitlines())
        women = {cells[0].strip() for cells in lines if cells[1:2] == [" F "]}
        speakers = {key: self.truth.get(self.case.name(key)) for key in self.case.having(CALL)}
        speakers |= {key: self.case.reference_speaker(key) for key in self.case.having(REFERENCE)}
        men = {speaker: key for key, speaker in speakers.items() if speaker and speaker not in women}
        roles = {key: f"{REFERENCE} {speaker}" for key, speaker in speakers.items() if speaker in women}
        return joined((self.case, roles | dict.fromkeys(men.values(), CALL)))


def print_table(columns: list[dict[str, float]]) -> None:
    for name in columns[0]:
        values = [column[name] for column in columns]
        print(
            f"| {name} | {' | '.join(f'{value:.3g}' for value in [*values, np.mean(values)])} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("part", "noises", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument(
        "--model", type=Path, help="the system.npz of `twosec setup`; else the shipped one alone"
    )
    parser.add_argument("--figures", default="calls,mismatches,interviews")
    parser.add_argument("--clean", action="store_true", help="interviews get a wideband reference, not calls")
    options = parser.parse_args()
    recipe = Recipe(options.model, options.work.absolute())
    benches = [Bench(recipe, options.part, folder) for folder in options.cases]
    if "calls" in options.figures:
        print_table([bench.calls() for bench in benches])
    if "mismatches" in options.figures:
        print_table([bench.mismatches() for bench in benches])
    if "interviews" in options.figures:
        noises = [resample(*read_audio(path), made.CALL_RATE) for path in audio_files(options.noises)]
        rows = [
            row for seed, bench in enumerate(benches) for row in bench.interviews(noises, seed, options.clean)
        ]
        ratios, is_target, foretold = np.transpose(rows)
        cost = cllr(np.nan_to_num(ratios) * LN_10, is_target > 0)
        print(
            f"{len(rows)} ratios, {np.isnan(ratios).sum()} refused: "
            f"Cllr {cost:.3f}, foretold {np.nanmean(foretold):.3f}"
        )


if __name__ == "__main__":
    main()
