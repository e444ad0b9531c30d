#!/usr/bin/env python3
"""Audio files to network vectors on two cores, beside sherpa-onnx's extractor with the same ONNX file.

MODEL is a folder from `twosec setup`. Each contestant is timed as a whole process, on clips of 2 s and on
whole utterances. sherpa-onnx runs both ways that it can use two cores. It has an environment of its own:

    python3 -m venv /tmp/sherpa && /tmp/sherpa/bin/pip install sherpa-onnx numpy soundfile

Example: bench/network_speed.py --audio /path/to/LibriSpeech /path/to/model /tmp/sherpa/bin/python
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import harness
import numpy as np
import onnx
import onnxruntime

from twosec.io.audio import read_audio, write_audio
from twosec.io.data.directory import DataDir
from twosec.io.data.utterance import Utterance, file_source
from twosec.io.network import NETWORK_FILE, Network, load_network
from twosec.io.network_graph import rewritten
from twosec.models.subspace.vector_scoring import unit_length
from twosec.system.front_ends.base import Speech
from twosec.system.recogniser import System

CORES, COMPARED_FILES, LONGEST_SECONDS = 2, 20, 30
LIBRARY = """
import sys
from pathlib import Path
import numpy as np
from twosec.api.workers import in_workers
from twosec.io.audio import read_audio
from twosec.system.recogniser import System
system, paths = System.load(sys.argv[1]), sorted(Path(sys.argv[2]).glob("*.wav"))
np.save(sys.argv[3], list(in_workers(lambda path: system.embed(read_audio(path)), paths)))
"""
SHERPA = """
import multiprocessing, sys
from pathlib import Path
import numpy as np, sherpa_onnx, soundfile
network, folder, out, threads, processes = sys.argv[1:]
config = sherpa_onnx.SpeakerEmbeddingExtractorConfig(network, num_threads=int(threads))
extractor, paths = sherpa_onnx.SpeakerEmbeddingExtractor(config), sorted(Path(folder).glob("*.wav"))
def embed(path):
    samples, rate = soundfile.read(path, dtype="float32")
    stream = extractor.create_stream()
    stream.accept_waveform(rate, samples)
    stream.input_finished()
    return extractor.compute(stream)
apply = multiprocessing.get_context("fork").Pool(int(processes)).imap if processes != "1" else map
np.save(out, list(apply(embed, paths)))
"""


def write_files(folder, audio, minutes, seconds):
    """Returns their length together. With no `seconds`, each is a whole utterance."""
    (folder / "wav").mkdir(parents=True)
    size, left, utterances = (seconds or LONGEST_SECONDS) * harness.RATE, 60 * minutes, []
    for samples in harness.speech(audio, minutes):
        pieces = [samples[first : first + size] for first in range(0, len(samples) - size + 1, size)]
        for piece in pieces if seconds else [samples[:size]]:
            write_audio(path := folder / "wav" / f"{len(utterances):06d}.wav", piece, harness.RATE)
            utterances.append(Utterance(path.stem, path.stem, file_source(path)))
            if (left := left - len(piece) / harness.RATE) <= 0:
                DataDir(utterances).write(folder)
                return 60 * minutes - left
    sys.exit(f"{audio} has too few recordings of {seconds} s or more")


def session(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def flops_per_second(network):
    """Of the convolutions that a second of speech needs."""
    model = onnx.load_from_string(rewritten(content := network.read_bytes()) or content)
    shapes = {tensor.name: tensor.dims for tensor in model.graph.initializer}
    nodes = [node for node in model.graph.node if node.op_type == "Conv" and node.input[1] in shapes]
    model.graph.output.extend(onnx.ValueInfoProto(name=node.output[0]) for node in nodes)
    given = (running := session(model)).get_inputs()[0]
    outputs = running.run([node.output[0] for node in nodes], {given.name: np.ones((1, 200, 80), np.float32)})
    return sum(
        out.size * np.prod(shapes[node.input[1]][1:]) for node, out in zip(nodes, outputs, strict=True)
    )


def peak_flops():
    """Of one core: the better of a matrix product, and convolutions that stay in the cache."""
    layers, channels, side = 50, 64, 48
    body = " ".join(f"x{n + 1} = Conv<pads=[1, 1, 1, 1]>(x{n}, w)" for n in range(layers))
    shape = f"float[1, {channels}, {side}, {side}]"
    model = onnx.parser.parse_model(
        f'<ir_version: 8, opset_import: ["" : 13]> peak ({shape} x0) => ({shape} x{layers}) {{ {body} }}'
    )
    weights = np.full((channels, channels, 3, 3), 1 / (9 * channels), np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    run = partial(session(model).run, None, {"x0": np.ones((1, channels, side, side), np.float32)})
    seconds = min(harness.time_call(run).seconds for _ in range(20))
    return max(2 * layers * weights.size * (side - 2 / 3) ** 2 / seconds, harness.peak_flops())


def agreement(system, network, folder, sherpa_vectors):
    """Of whole files' vectors, before twosec's windows and back end."""
    whole, plain = replace(system.networks[0], window_seconds=0), Network("plain", network)
    speech = [Speech(*read_audio(path)) for path in sorted(folder.glob("*.wav"))[:COMPARED_FILES]]
    ours = unit_length(np.vstack([*map(whole.compute, speech)]))
    banks = map(whole.filterbank, speech)
    unchanged = unit_length(np.vstack([plain.embed((bank - bank.mean(axis=0))[None]) for bank in banks]))
    if (error := np.abs(ours - unchanged).max()) > 1e-4:
        sys.exit(f"the vectors differ by {error:.1e} from those of the graph as it came")
    # sherpa-onnx's filterbank isn't the makers': it ends at 7.6 kHz, and frames the edges too.
    like_sherpa = replace(whole, high_freq=-400.0, snip_edges=False)
    ours = unit_length(np.vstack([*map(like_sherpa.compute, speech)]))
    cosines = np.vecdot(ours, unit_length(sherpa_vectors[: len(ours)]))
    return f"Within {error:.0e} of the graph as it came; mean cosine with sherpa-onnx's {cosines.mean():.4f}."


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("sherpa", help="a Python that has sherpa-onnx")
    parser.add_argument("--clip-minutes", type=float, default=30, help="of the clips together")
    parser.add_argument("--minutes", type=float, default=60, help="of the whole utterances together")
    options = parser.parse_args()
    harness.use_cores(CORES)
    system_file, network = options.model / "system.npz", options.model / NETWORK_FILE
    system, peak = System.load(system_file), CORES * peak_flops()
    load_network(system.networks[0].network, system.networks[0].sha256)  # its first use rewrites it
    for work, minutes, seconds in (
        ("2 s clips", options.clip_minutes, 2),
        ("utterances", options.minutes, 0),
    ):
        with tempfile.TemporaryDirectory() as name:
            data, wav, out, vectors = (
                Path(name, part) for part in ("data", "data/wav", "out", "vectors.npy")
            )
            length = write_files(data, options.audio, minutes, seconds)

            def tool(data=data, out=out):
                shutil.rmtree(out, ignore_errors=True)
                program = [sys.executable, harness.ROOT / "steps/extract_vectors.py", f"--nj={CORES}"]
                return harness.time_process([*program, system_file, data, out])

            sherpa = [options.sherpa, "-c", SHERPA, network, wav, vectors]
            commands = {
                "twosec, library": [sys.executable, "-c", LIBRARY, system_file, wav, vectors],
                "sherpa-onnx, threads": [*sherpa, CORES, 1],
                "sherpa-onnx, processes": [*sherpa, 1, CORES],
            }
            runs = {name: partial(harness.time_process, command) for name, command in commands.items()}
            timings = harness.race({"twosec, tool": tool} | runs, options.repeats)
            best = timings["twosec, tool"].seconds
            share = flops_per_second(network) * length / best / peak
            speed = f"{length / best:.0f}x real time, at {share:.0%} of the cores' {peak / 1e9:.0f} GFLOPS."
            agreed = agreement(system, network, wav, np.load(vectors))
            harness.report(f"{minutes:g} min of {work}", timings, f"{speed} {agreed}")


if __name__ == "__main__":
    main()
