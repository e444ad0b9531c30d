"""Tiny ONNX graphs that stand in for speaker networks."""

from conftest import require

MEAN_SQUARES = "squares = Mul(feats, feats)\n embs = ReduceMean<axes=[1], keepdims=0>(squares)"
THREE_D_SPEAKER = {
    "framework": "3d-speaker",
    "sample_rate": "16000",
    "normalize_samples": "1",
    "feature_normalize_type": "global-mean",
}


def write_network(path, body=MEAN_SQUARES, bands=80, metadata=None, signature=None):
    """By default it has WeSpeaker's input and output, and gives each band's mean square."""
    try:
        import onnx
    except ImportError:
        require(False, "needs the peers extra")
    signature = signature or f"(float[B, T, {bands}] feats) => (float[B, D] embs)"
    model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["" : 14]> tiny {signature} {{ {body} }}')
    onnx.helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path
