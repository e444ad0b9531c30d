"""What each makers' networks are fed, against kaldi-native-fbank."""

import numpy as np
import pytest
from conftest import require
from networks import THREE_D_SPEAKER, write_network
from sounds import RATE, narrow, said

from twosec.errors import UserError
from twosec.features.framing import resample
from twosec.io.conf import Assignment
from twosec.system.expert_conf import ExpertSettings
from twosec.system.front_ends.base import Speech

ECHO = "embs = Flatten(feats)"
WESPEAKER = {"framework": "wespeaker", "sample_rate": "16000", "normalize_samples": "0"}
NEMO = {
    "framework": "nemo",
    "sample_rate": "16000",
    "feature_normalize_type": "per_feature",
    "window_size_ms": "20",
    "window_stride_ms": "10",
    "window_type": "hann",
    "feat_dim": "64",
}


def front_end(network, **options):
    options = {"front-end": "network", "backend": "embedding", "use-network": network} | options
    lines = [Assignment(name.replace("_", "-"), str(value)) for name, value in options.items()]
    return ExpertSettings.from_assignments(lines).systems[0].front_ends[0]


def reference(samples, bands=80, frame=None, mel=None, log=True):
    try:
        import kaldi_native_fbank as peer
    except ImportError:
        require(False, "needs the peers extra")
    options = peer.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins, options.use_log_fbank = 0, bands, log
    for group, values in ((options.frame_opts, frame), (options.mel_opts, mel)):
        for name, value in (values or {}).items():
            setattr(group, name, value)
    bank = peer.OnlineFbank(options)
    bank.accept_waveform(RATE, samples)
    bank.input_finished()
    return np.array([bank.get_frame(number) for number in range(bank.num_frames_ready)])


@pytest.mark.parametrize(
    ("metadata", "scale", "window"), [(THREE_D_SPEAKER, 1, "povey"), (WESPEAKER, 32768, "hamming")]
)
def test_metadata_gives_the_makers_filterbank_and_floor(tmp_path, metadata, scale, window):
    echo = front_end(write_network(tmp_path / "n.onnx", ECHO, metadata=metadata))
    with_empty_band = resample(*narrow(said(0)), RATE)
    for samples in (said(0)[0], with_empty_band):
        bands = reference(scale * samples, frame={"window_type": window})
        fed = echo.compute(Speech(samples, RATE)).reshape(-1, 80)
        np.testing.assert_allclose(fed, bands - bands.mean(axis=0), atol=0.02)


def test_nemo_gets_slaneys_bands_first_and_its_second_output_is_the_vector(tmp_path):
    signature = "(float[B, 64, T] feats, int64[B] length) => (int64[B] logits, float[B, D] embs)"
    path = write_network(tmp_path / "n.onnx", f"logits = Identity(length)\n{ECHO}", 64, NEMO, signature)
    frame = {"window_type": "hanning", "frame_length_ms": 20, "remove_dc_offset": False}
    bands = np.log(reference(said(0)[0], 64, frame, {"is_librosa": True, "low_freq": 0}, log=False) + 2**-24)
    fed = front_end(path).compute(Speech(*said(0))).reshape(64, -1).T
    np.testing.assert_allclose(fed, (bands - bands.mean(axis=0)) / bands.std(axis=0), atol=0.01)


def test_a_network_that_says_nothing_of_its_input_needs_a_conf(tmp_path, root):
    bare, conf = write_network(tmp_path / "bare.onnx"), root / "conf/fbank_wespeaker.conf"
    with pytest.raises(UserError, match=r"no metadata.*--network-config"):
        front_end(bare)
    assert front_end(bare, network_config=conf).window_type == "hamming"
    labelled = write_network(tmp_path / "labelled.onnx", metadata=THREE_D_SPEAKER)
    assert front_end(labelled, **{"features.config": conf}).window_type == "povey"
    assert front_end(labelled, network_config=conf).window_type == "hamming"
    odd = write_network(tmp_path / "odd.onnx", metadata=NEMO | {"feature_normalize_type": "all_features"})
    with pytest.raises(UserError, match="all_features"):
        front_end(odd)


def test_a_telephone_system_gives_the_network_the_rate_that_it_takes(tmp_path):
    path, call = write_network(tmp_path / "n.onnx", metadata=THREE_D_SPEAKER), narrow(said(0))
    np.testing.assert_allclose(
        front_end(path, sample_frequency=8000).compute(Speech(*call)),
        front_end(path).compute(Speech(resample(*call, RATE), RATE)),
    )


@pytest.mark.parametrize("batch", ["B", "1"])
def test_each_window_is_embedded_as_if_it_stood_alone(tmp_path, batch):
    signature = f"(float[{batch}, T, 80] feats) => (float[{batch}, D] embs)"
    path = write_network(tmp_path / "n.onnx", metadata=THREE_D_SPEAKER, signature=signature)
    samples = np.tile(said(0, 0, 8)[0], 2)[: 240 + 160 * 1000]
    windows = front_end(path, **{"features.window-seconds": 1}).compute(Speech(samples, RATE))
    alone = [front_end(path).compute(Speech(samples[n * RATE :][: RATE + 240], RATE))[0] for n in range(10)]
    np.testing.assert_allclose(windows, alone, rtol=1e-4)
