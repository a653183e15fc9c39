"""What every encoder offers, and how a torch network becomes a fast one."""

import hashlib
import json
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import safetensors.numpy
from PIL import Image

from detection.engine.encoders.backbones import Backbone
from detection.engine.runtime import Session, exported_session

# A model's files choose among these, and can name no other code.
ENCODERS = {
    "mfcc": "detection.engine.encoders.mfcc:Mfcc",
    "ensemble": "detection.engine.encoders.ensemble:Ensemble",
    "whisper": "detection.engine.encoders.whisper:Whisper",
    "efficientnet": "detection.engine.encoders.pictures:EfficientNet",
    "dinov2": "detection.engine.encoders.pictures:Dinov2",
    "vit": "detection.engine.encoders.transformers:Vit",
    "ast": "detection.engine.encoders.transformers:Ast",
    "ast-from-vit": "detection.engine.encoders.transformers:AstFromVit",
    "enhanced-resnet50": "detection.engine.encoders.resnets:Enhanced",
    "measured-resnet18": "detection.engine.encoders.resnets:Measured",
    "mlp": "detection.engine.encoders.tops:Mlp",
    "recurrent": "detection.engine.encoders.tops:Recurrent",
    "fused": "detection.engine.encoders.tops:Fused",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Encoder:
    """Its fields are its settings, and are saved with the model."""

    name: ClassVar[str]
    backbone: ClassVar[Backbone | None] = None
    version: ClassVar[int] = 1  # Raise it when the embedding changes, to retire cached copies.

    tuned: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)

    @property
    def settings(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "tuned"}

    @property
    def members(self) -> tuple[Encoder, ...]:
        """The encoders that this one is made of."""
        return ()

    @property
    def emphasis(self) -> np.ndarray | float:
        """How much each dimension should count with a head that shrinks them all alike."""
        return 1.0

    @cached_property
    def fingerprint(self) -> str:
        """Equal for encoders that give the same embeddings, so it can key a cache."""
        identity = [self.version, self.settings, self.backbone and self.backbone.revision]
        identity += [member.fingerprint for member in self.members]
        content = json.dumps(identity).encode() + safetensors.numpy.save(dict(self.tuned))
        return f"{self.name}-{hashlib.sha256(content).hexdigest()[:16]}"


@dataclass(frozen=True, eq=False, kw_only=True)
class VoiceEncoder(Encoder, ABC):
    window_s: float = 4.0

    @abstractmethod
    def embed(self, samples: np.ndarray) -> np.ndarray:
        """From at most `window_s` of speech at 16 kHz."""


@dataclass(frozen=True, eq=False, kw_only=True)
class FaceEncoder(Encoder, ABC):
    size_px: int
    margin: float  # The crop's side, as a multiple of the face's.
    looks: int  # Pictures taken from a short clip.

    @abstractmethod
    def embed(self, crop: Image.Image) -> np.ndarray: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Exported(Encoder, ABC):
    """Runs its network in ONNX Runtime, from a copy that is exported once and then cached."""

    quantised: ClassVar[bool] = True  # All but its submodules called `exact`.

    @abstractmethod
    def network(self) -> Any:
        """The torch module, before `tuned` is loaded into it."""

    @abstractmethod
    def example(self) -> np.ndarray:
        """An input to trace it with. Speech may vary in length, along the first axis."""

    def run(self, inputs: np.ndarray) -> np.ndarray:
        # One input at a time: int8 takes its scale from the batch, and a score must not
        # depend on what happened to be scored with it.
        return self._session.run(None, {"inputs": inputs})[0].ravel()

    @cached_property
    def _session(self) -> Session:
        exporter = "detection.engine.networks.export:export_encoder"
        return exported_session(self.fingerprint, exporter, self)


def build_encoder(name: str, settings: dict[str, Any], tuned: Mapping[str, np.ndarray]) -> Any:
    return pkgutil.resolve_name(ENCODERS[name])(**settings, tuned=tuned)
