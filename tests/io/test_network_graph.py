"""The faster graph of a CAM++ gives the vectors of the graph that it came from, or is not used."""

import numpy as np
import onnxruntime
import pytest
from networks import write_network

from twosec.io.network import Network, load_network

POOL = "AveragePool<kernel_shape=[100], strides=[100], ceil_mode=1>"
POOLINGS = {
    "plain": f"pooled = {POOL}(x)",
    "padded by nothing, as older PyTorch exports it": f"""
        none = Constant<value=int64[6] {{0, 0, 0, 0, 0, 0}}>()
        padded = Pad(x, none)
        pooled = {POOL}(padded)""",
}
GATED_LAYER = """
    bands = Transpose<perm=[0, 2, 1]>(feats)
    taps = Constant<value=int64[1] {{2}}>()
    x = Relu(bands)
    local = Conv<kernel_shape=[3], pads=[2, 2], dilations=[2]>(x, local_weights)
    mean = ReduceMean<axes=[-1]>(x)
    {pooling}
    last = Constant<value=int64[1] {{3}}>()
    column = Unsqueeze(pooled, last)
    hundred = Constant<value=int64[4] {{1, 1, 1, 100}}>()
    repeated = Expand(column, hundred)
    flat = Constant<value=int64[3] {{0, 0, -1}}>()
    joined = Reshape(repeated, flat)
    shape = Shape(x)
    frames = Gather(shape, taps)
    zero = Constant<value=int64[1] {{0}}>()
    segments = Slice(joined, zero, frames, taps)
    context = Add(mean, segments)
    mixed = Conv(context, gate_weights)
    gate = Sigmoid(mixed)
    gated = Mul(local, gate)
    both = Concat<axis=1>(x, gated)
    embs = ReduceMean<axes=[2], keepdims=0>(both)
"""


def write_gated(path, pooling=POOLINGS["plain"]):
    write_network(path, GATED_LAYER.format(pooling=pooling), 8, {"framework": "3d-speaker"})
    import onnx

    model, rng = onnx.load(path), np.random.default_rng(0)
    for name, taps in (("local_weights", 3), ("gate_weights", 1)):
        weights = rng.standard_normal((4, 8, taps), np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    onnx.save(model, path)
    return path


def assert_same_vectors(path, bands=8):
    network, plain = load_network.__wrapped__(str(path), ""), Network("plain", path)
    assert network.metadata == plain.metadata
    for frames in (20, 100, 101, 200, 437):
        features = np.random.default_rng(frames).standard_normal((3, frames, bands), np.float32)
        np.testing.assert_allclose(network.embed(features), plain.embed(features), atol=1e-4)


def kept(home):
    (path,) = (home / ".networks").iterdir()
    return path


@pytest.mark.parametrize("pooling", POOLINGS)
def test_gates_are_computed_once_a_segment(home, tmp_path, pooling):
    assert_same_vectors(write_gated(tmp_path / "n.onnx", POOLINGS[pooling]))
    assert b"MatMul" in kept(home).read_bytes() and b"AveragePool" not in kept(home).read_bytes()


def test_campplus_is_rewritten(home, campplus):
    assert_same_vectors(campplus, 80)
    assert kept(home).stat().st_size and onnxruntime.__version__ in kept(home).name


def test_a_graph_that_only_looks_alike_runs_as_it_is(home, tmp_path):
    overlapping = "pooled = AveragePool<kernel_shape=[100], strides=[50], pads=[50, 50]>(x)"
    assert_same_vectors(write_gated(tmp_path / "n.onnx", overlapping))
    assert not kept(home).stat().st_size


def test_a_network_with_no_gates_leaves_nothing_behind(home, tmp_path):
    assert_same_vectors(write_network(tmp_path / "n.onnx", bands=8))
    assert not home.exists()


def test_a_damaged_copy_is_made_again(home, tmp_path):
    assert_same_vectors(path := write_gated(tmp_path / "n.onnx"))
    whole = kept(home).read_bytes()
    kept(home).write_bytes(whole[:100])
    assert_same_vectors(path)
    assert kept(home).read_bytes() == whole


def test_it_needs_no_data_folder(home, tmp_path):
    home.write_text("a file is in the way")
    assert_same_vectors(write_gated(tmp_path / "n.onnx"))
