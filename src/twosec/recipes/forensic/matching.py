"""The plan that brings a case's recordings and its reference to like conditions and lengths.

A pairing is what one calibration serves: the calls against each other, or the known recordings against
questioned ones that are alike. Each of its sides has case recordings, and reference recordings that stand in
for them. Nothing can be made better, so whichever is better is made worse.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twosec.recipes.forensic.acoustics import LINE_EDGE_DB, Acoustics, Band, Simulation, filter_order
from twosec.recipes.forensic.case import CALL, KNOWN, QUESTIONED, REFERENCE, Case
from twosec.recipes.forensic.reference_population import MIN_CALIBRATION_SPEAKERS

# Lengths and SNRs that differ by less than these are alike.
LENGTH_FACTOR, SNR_MARGIN_DB = 1.5, 6.0
# Above this SNR, noise no longer moves a vector.
QUIET_DB = 28.0
SNR_STEP_DB = 3
FEW_RECORDINGS = 4
# A line's codec can't be measured, so the reference gets both a mobile's and a landline's.
REFERENCE_CODECS, CASE_CODEC = ("gsm", "gsm", "alaw"), "gsm"


class Use(NamedTuple):
    """What is done with a recording on one side of a pairing."""

    pairing: int
    side: str
    """The role of that side's case recordings."""
    key: str
    simulation: Simulation
    seconds: int
    """It is cut to this length, unless that is 0."""
    pieces: int
    """Then it is split into so many."""


@dataclass(frozen=True)
class Matcher:
    case: Case
    acoustics: Mapping[str, Acoustics]

    def uses(self) -> Iterator[Use]:
        for number, sides in enumerate(self._pairings(), 1):
            stand_ins = {side: self._stand_ins(keys) for side, keys in sides.items()}
            if len({tuple(keys) for keys in stand_ins.values()}) == 1:
                stand_ins = {side: self._with_repeats(keys) for side, keys in stand_ins.items()}
            line = self._common_line([*sides.values()], [*filter(None, stand_ins.values())])
            for side, keys in sides.items():
                for use in self._side_uses(keys, self._long_enough(stand_ins[side], keys), line):
                    yield Use(number, side, *use)

    def _common_line(self, sides: Sequence[list[str]], stand_ins: Sequence[list[str]]) -> Simulation:
        """What brings a recording to the narrowest band of these groups."""
        groups = [*sides, *stand_ins]
        if lines := [keys for keys in groups if self._band(keys) == Band.TELEPHONE]:
            bass_db = min(np.median([self.acoustics[key].bass_db for key in keys]) for keys in lines)
            return Simulation(Band.TELEPHONE, filter_order=filter_order(float(bass_db)))
        is_narrow = any(map(self._band, groups)) or any(
            self.acoustics[key].band for keys in sides for key in keys
        )
        return Simulation(Band.NARROW if is_narrow else Band.WIDE)

    def _pairings(self) -> list[dict[str, list[str]]]:
        if not (known := self._having(KNOWN)):
            return [{CALL: self._having(CALL, QUESTIONED)}]
        longest = max((self.acoustics[key].seconds for key in self._having(REFERENCE)), default=1)
        alike: dict[tuple[float, ...], list[str]] = defaultdict(list)
        for key in self._having(QUESTIONED):
            found = self.acoustics[key]
            octave = round(math.log2(min(found.seconds, longest)))
            alike[found.band, octave, min(found.snr_db, 20) // 10].append(key)
        return [{KNOWN: known, QUESTIONED: keys} for keys in alike.values()]

    def _having(self, *roles: str) -> list[str]:
        return [key for key in self.case.having(*roles) if key in self.acoustics]

    def _stand_ins(self, keys: Sequence[str]) -> list[str]:
        """Of a reference with both interviews and calls, those of the same kind as these."""
        reference, is_wide = self._having(REFERENCE), self._band(keys) == Band.WIDE
        alike = [key for key in reference if (self.acoustics[key].band == Band.WIDE) == is_wide]
        speakers = {*map(self.case.reference_speaker, alike)}
        return alike if len(speakers) >= MIN_CALIBRATION_SPEAKERS else reference

    def _with_repeats(self, keys: list[str]) -> list[str]:
        """Recordings that stand in for both sides must be two or more of a speaker, or else all are used."""
        return keys if self._has_repeats(keys) else self._having(REFERENCE)

    def _long_enough(self, stand_ins: list[str], keys: Sequence[str]) -> list[str]:
        """Without those much shorter than the case's and than the usual stand-in, if enough remain."""
        lengths = [self.acoustics[key].seconds for key in stand_ins]
        least = min(np.median(lengths or 0), *(self.acoustics[key].seconds for key in keys)) / LENGTH_FACTOR
        kept = [key for key, seconds in zip(stand_ins, lengths, strict=True) if seconds >= least]
        return kept if self._has_repeats(kept) else stand_ins

    def _has_repeats(self, keys: Sequence[str]) -> bool:
        counts = Counter(map(self.case.reference_speaker, keys))
        return sum(count > 1 for count in counts.values()) >= MIN_CALIBRATION_SPEAKERS

    def _band(self, keys: Sequence[str]) -> Band:
        """The band of the worst quarter."""
        return sorted(self.acoustics[key].band for key in keys)[3 * len(keys) // 4]

    def _side_uses(
        self, keys: Sequence[str], stand_ins: Sequence[str], line: Simulation
    ) -> Iterator[tuple[str, Simulation, int, int]]:
        groups = keys, stand_ins or keys
        seconds, reference_seconds = ([self.acoustics[key].seconds for key in group] for group in groups)
        snrs, reference_snrs = ([self.acoustics[key].snr_db for key in group] for group in groups)
        has_lines = any(self._band(group) == Band.TELEPHONE for group in groups)

        def simulation(key: str, group: Sequence[str], snr_db: float | None, codec: str) -> Simulation:
            found = self.acoustics[key]
            noise_db = None if snr_db is None else _noise_to_add(found.snr_db, snr_db)
            # Among calls, one with a little bass is more often a deep voice than no call.
            has_bass = line.band == Band.TELEPHONE and found.bass_db > LINE_EDGE_DB
            if found.band > Band.WIDE and self._band(group) >= line.band and not has_bass:
                return Simulation(noise_db=noise_db)
            if not has_lines:
                return replace(line, noise_db=noise_db)
            return replace(line, noise_db=noise_db, codec=codec, handset=group is stand_ins)

        usual_snr, usual_seconds = np.median(reference_snrs), np.median(reference_seconds)
        is_quieter = _is_noisier(usual_snr, np.median(snrs))
        if len(keys) < FEW_RECORDINGS:  # noise costs evidence, and the quietest stand-ins may cover these
            is_quieter = is_quieter and bool(np.median(snrs) > np.quantile(reference_snrs, 0.9))
        for key, snr_db, length in zip(keys, snrs, seconds, strict=True):
            stands_out = _is_noisier(max(reference_snrs), snr_db)
            target = usual_snr if stand_ins and (is_quieter or stands_out) else None
            is_long = stand_ins and length > LENGTH_FACTOR * np.quantile(reference_seconds, 0.75)
            yield (
                key,
                simulation(key, keys, target, CASE_CODEC),
                0,
                round(length / usual_seconds) if is_long else 1,
            )

        is_noisier = _is_noisier(np.median(snrs), usual_snr)
        is_shorter = LENGTH_FACTOR * np.median(seconds) < usual_seconds
        for place, key in enumerate(stand_ins):
            model = place % len(keys)  # each imitates one of the case's recordings
            its_snr = SNR_STEP_DB * round(snrs[model] / SNR_STEP_DB) if is_noisier else None
            codec = REFERENCE_CODECS[place // len(keys) % len(REFERENCE_CODECS)]
            is_cut = is_shorter and seconds[model] < self.acoustics[key].seconds
            yield (
                key,
                simulation(key, stand_ins, its_snr, codec),
                max(round(seconds[model]), 1) * bool(is_cut),
                1,
            )


def _is_noisier(snr_db: float | np.floating, other_db: float | np.floating) -> bool:
    return bool(snr_db < min(other_db - SNR_MARGIN_DB, QUIET_DB))


def _noise_to_add(snr_db: float, wanted_db: float) -> int | None:
    if wanted_db > snr_db - 1:
        return None
    return round(-10 * math.log10(10 ** (-wanted_db / 10) - 10 ** (-snr_db / 10)))
