"""GMM sweep 1. gmm_sweep/ has the models that version 0.1.0 trained on `write_inputs`, and its results."""

from pathlib import Path

import numpy as np
import pytest
from programs import run, write_tables

from twosec.io.formats.results import read_results

RELEASED = Path(__file__).with_name("gmm_sweep")
TRAINING = ("--gaussians=1,3", "--variants=plain,mean_subtraction")


def write_inputs(folder):
    """Four speakers whose frames overlap, so that accuracy is well under 100 %."""
    keys = [f"s{speaker}-{take}" for speaker in range(4) for take in range(2)]
    frames = (
        np.sin(np.arange(8 * 30 * 2) ** 2).reshape(8, 30, 2) + np.repeat(np.arange(4), 2)[:, None, None] / 3
    )
    (folder / "feats").mkdir()
    np.save(folder / "feats/feats.npy", frames.reshape(-1, 2).astype(np.float32))
    index = (f"{key} {folder}/feats/feats.npy[{30 * n}:{30 * n + 29}]\n" for n, key in enumerate(keys))
    write_tables(folder / "feats", feats_scp="".join(index))
    for name, part in {"train": keys[::2], "test": keys[1::2]}.items():
        write_tables(
            folder / name,
            wav_scp="".join(f"{key} unused.wav\n" for key in part),
            utt2spk="".join(f"{key} {key[:2]}\n" for key in part),
        )


def test_released_models_give_the_released_answers(tmp_path):
    write_inputs(tmp_path)
    run(
        "steps/score_gmm_sweep.py",
        "--nj=1",
        "--test-vectors=3",
        RELEASED,
        "test",
        "feats",
        "out",
        cwd=tmp_path,
    )
    now, then = (read_results(folder / "results.csv") for folder in (tmp_path / "out", RELEASED))
    assert len(then) == 9 and all(abs(row.value) < 90 for row in then)
    for new, old in zip(now, then, strict=True):
        assert (new.metric, new.trials) == (old.metric, old.trials)
        assert old.parameters.items() <= new.parameters.items()
        assert (new.value, new.low, new.high) == pytest.approx((old.value, old.low, old.high))


def test_training_gives_the_released_models(tmp_path):
    write_inputs(tmp_path)
    run("steps/train_gmm_sweep.py", "--nj=1", *TRAINING, "train", "feats", "out", cwd=tmp_path)
    with np.load(tmp_path / "out/gmms.npz") as now, np.load(RELEASED / "gmms.npz") as then:
        assert now.files == then.files and now["points"].tolist() == then["points"].tolist()
        for point in range(4):
            assert now[f"gmms{point}"] == pytest.approx(then[f"gmms{point}"], abs=1e-3)
