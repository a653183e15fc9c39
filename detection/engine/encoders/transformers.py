"""MAVDFormer's two encoders: a ViT for faces, and an Audio Spectrogram Transformer for voices."""

import warnings
from dataclasses import dataclass
from typing import Any

import librosa
import numpy as np

from detection.engine.encoders.backbones import Backbone
from detection.engine.encoders.base import Exported, VoiceEncoder
from detection.engine.encoders.pictures import PictureNetwork
from detection.engine.media.sound import RATE_HZ

VIT = Backbone(
    "google/vit-base-patch16-224", "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3", "Apache-2.0"
)
AST = Backbone(
    "MIT/ast-finetuned-audioset-10-10-0.4593",
    "f826b80d28226b62986cc218e5cec390b1096902",
    "BSD-3-Clause",
)
WIDTH, BLOCKS = 768, 12
MELS, FFT, FRAME, HOP = 128, 512, 400, 160
AUDIOSET_MEAN, AUDIOSET_DEVIATION = -4.2677, 4.569

with warnings.catch_warnings(action="ignore"):  # One low band is empty, as it was for the AST.
    FILTERS = librosa.filters.mel(sr=RATE_HZ, n_fft=FFT, n_mels=MELS, fmin=20, htk=True, norm=None)


@dataclass(frozen=True, eq=False, kw_only=True)
class Vit(PictureNetwork):
    name = "vit"
    backbone = VIT
    version = 2

    size_px: int = 224
    margin: float = 1.0
    looks: int = 20
    blocks: int = BLOCKS

    def network(self) -> Any:
        from detection.engine.networks.transformers import vit

        return vit(VIT.weights(), self.blocks)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ast(Exported, VoiceEncoder):
    name = "ast"
    backbone = AST
    version = 3
    quantised = False  # In int8, twelve blocks move the AUC of voices by almost 0.01.

    blocks: int = BLOCKS

    def network(self) -> Any:
        from detection.engine.networks.transformers import Spectrogram

        frames = round(self.window_s * RATE_HZ / HOP)
        return Spectrogram(self.backbone.weights(), self.blocks, mels=MELS, frames=frames)

    def example(self) -> np.ndarray:
        return np.zeros((100, MELS), np.float32)

    def embed(self, samples: np.ndarray) -> np.ndarray:
        return self.run(log_mel(samples[: round(self.window_s * RATE_HZ)]))


@dataclass(frozen=True, eq=False, kw_only=True)
class AstFromVit(Ast):
    """Started from a picture network's weights, as the AST's authors started theirs."""

    name = "ast-from-vit"
    backbone = VIT


def log_mel(samples: np.ndarray) -> np.ndarray:
    """A row for each 10 ms, framed and scaled as the published AST expects."""
    samples = np.pad(samples, (0, max(0, RATE_HZ // 4 - len(samples))))  # Enough for one patch.
    emphasised = samples[1:] - 0.97 * samples[:-1]
    spectrum = librosa.stft(emphasised, n_fft=FFT, win_length=FRAME, hop_length=HOP, center=False)
    levels = np.log(np.maximum(FILTERS @ np.abs(spectrum) ** 2, np.finfo(np.float32).eps)).T
    return ((levels - AUDIOSET_MEAN) / (2 * AUDIOSET_DEVIATION)).astype(np.float32, order="C")
