"""Export networks for ONNX Runtime."""

import logging
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic

from detection.engine.encoders.base import Exported, VoiceEncoder
from detection.engine.files import atomically
from detection.engine.networks import mtcnn
from detection.engine.networks.adapters import merge
from detection.engine.networks.levelling import levelled


def eager(encoder: Exported) -> torch.nn.Module:
    """The encoder's network in plain torch, with its tuned weights."""
    network = encoder.network()
    tuned = {name: torch.tensor(value) for name, value in encoder.tuned.items()}
    if unknown := network.load_state_dict(tuned, strict=False).unexpected_keys:
        raise ValueError(f"The {encoder.name} encoder has no weight called {unknown[0]}.")
    merge(network)
    return network.eval()


def export_encoder(encoder: Exported, target: Path) -> None:
    example = torch.from_numpy(encoder.example())
    varying = [0] if isinstance(encoder, VoiceEncoder) else []
    if not encoder.quantised:
        _export(eager(encoder), example, varying, target)
        return
    with TemporaryDirectory() as scratch, atomically(target) as draft:
        exact = Path(scratch, "exact.onnx")
        _export(levelled(eager(encoder)), example, varying, exact)
        spared = [n.name for n in onnx.load(exact).graph.node if "/exact/" in n.name]
        logging.disable(logging.WARNING)  # The quantiser advises through the root logger.
        try:
            # Seven-bit weights: eight overflow on processors that have AVX2 but no VNNI.
            quantize_dynamic(
                exact,
                draft,
                ["MatMul"],
                per_channel=True,
                reduce_range=True,
                nodes_to_exclude=spared,
            )
        finally:
            logging.disable(logging.NOTSET)


def export_mtcnn(stage: str, target: Path) -> None:
    side, varying = {"PNet": (64, [2, 3]), "RNet": (24, [0]), "ONet": (48, [0])}[stage]
    _export(mtcnn.stage(stage), torch.zeros(1, 3, side, side), varying, target)


def _export(network: torch.nn.Module, example: torch.Tensor, varying: list[int], to: Path) -> None:
    with atomically(to) as draft, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            draft,
            input_names=["inputs"],
            dynamic_axes={"inputs": {axis: f"axis{axis}" for axis in varying}},
            opset_version=20,
            dynamo=False,
        )
