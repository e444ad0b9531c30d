"""A telephone case of synthetic voices: calls, their truth, a questioned call and a reference population."""

from pathlib import Path

from twosec.corpora.phone_sounds import random_sentence
from twosec.corpora.provenance import mark_as_synthetic
from twosec.corpora.synthesiser import speak
from twosec.corpora.voices import draw_voice
from twosec.features.augment.channels import TELEPHONE_RATE
from twosec.features.augment.degradation import DegradationSettings, degrade
from twosec.io.audio import write_audio
from twosec.io.formats.results import write_csv
from twosec.progress import progress
from twosec.seeds import rng_for

LINES = DegradationSettings(
    noise=("coloured",), snr=(15, 30), handset_db=3, telephone_band=True, codec=("gsm",)
)
CALLS_PER_SPEAKER = (4, 3, 3, 3, 3, 2)
CALLS_PER_REFERENCE_SPEAKER = 3
SECONDS = (4.0, 7.0)


def write_case(folder: Path, reference_speakers: int, seed: int) -> None:
    """The questioned call is of the first speaker, as answer.txt says."""
    speakers = [f"speaker{number}" for number, count in enumerate(CALLS_PER_SPEAKER, 1) for _ in range(count)]
    order = rng_for(seed, "calls").permutation(speakers).tolist()
    truth = {f"call{number:02d}": speaker for number, speaker in enumerate(order, 1)}
    plan = {f"calls/{call}": speaker for call, speaker in truth.items()} | {"questioned": speakers[0]}
    for number in range(1, reference_speakers + 1):
        for call in range(1, CALLS_PER_REFERENCE_SPEAKER + 1):
            plan[f"reference/other{number}/call{call}"] = f"other{number}"
    for name, speaker in progress(plan.items(), "calls"):
        voice = draw_voice("mf"[int(speaker[-1]) % 2], rng_for(seed, "voice", speaker))
        rng = rng_for(seed, name)
        samples = speak(voice.varied(rng), random_sentence(rng.uniform(*SECONDS), rng), TELEPHONE_RATE, rng)
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_audio(folder / f"{name}.wav", degrade(samples, TELEPHONE_RATE, LINES, rng), TELEPHONE_RATE)
    write_csv(folder / "truth.csv", ("recording", "speaker"), truth.items())
    (folder / "answer.txt").write_text(f"{speakers[0]}\n")
    mark_as_synthetic(folder)
