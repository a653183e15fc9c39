"""Make the pairs that a face network learns from: a genuine crop and a fake, degraded alike."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image
from tqdm import tqdm, trange

from detection.engine.datasets import DatasetError, Sample
from detection.engine.encoders.base import FaceEncoder
from detection.engine.faces.cameras import Link, relight, wear
from detection.engine.faces.finder import Face, crop
from detection.engine.faces.forgeries import Portrait, forge
from detection.engine.files import atomically
from detection.engine.networks.dinov2 import PATCH_PX
from detection.engine.training.portraits import read_portraits

FOUND_EVERY = 9  # One pair in so many has one of the data's own fakes, not a forgery of ours.


@dataclass(frozen=True)
class Pairs:
    """A table on disk, since it can be far larger than memory."""

    samples: Sequence[Sample]
    rows: np.ndarray

    @classmethod
    def make(
        cls,
        parts: Sequence[Sequence[Sample]],
        encoder: FaceEncoder,
        *,
        count: int,
        seed: int,
        path: Path,
    ) -> Pairs:
        """A face is lent only within its own part, so that a part can be left out whole."""
        samples = [sample for part in parts for sample in part]
        if not path.exists():
            forger = Forger(parts, encoder, seed)
            fields = [
                ("found", "?"),
                ("samples", "i4", 2),
                ("crops", "u1", (2, encoder.size_px, encoder.size_px, 3)),
                ("mask", "u1", (encoder.size_px // PATCH_PX,) * 2),
            ]
            with atomically(path) as draft:
                rows = np.lib.format.open_memmap(draft, "w+", np.dtype(fields), (count,))
                for number in trange(count, desc="Making pairs", mininterval=5):
                    rows[number] = forger.pair(number)
        return cls(samples, np.load(path, mmap_mode="r"))

    def chances(self, allowed: Collection[Sample], found_weight: float) -> np.ndarray:
        """Of drawing each row, which is none unless both its faces come from `allowed`."""
        usable = np.array([sample in allowed for sample in self.samples])
        found, usable = self.rows["found"], usable[self.rows["samples"]].all(1)
        ours, theirs = usable & ~found, usable & found
        if not ours.any():
            raise DatasetError("There are too few faces to tune on some and check on others.")
        weights = ours / ours.sum() + theirs * found_weight / max(1, theirs.sum())
        return weights / weights.sum()


class Album:
    """The portraits of one class, and the number of the sample that each came from."""

    def __init__(
        self, samples: Sequence[Sample], found: Sequence[list[Portrait]], *, fake: bool
    ) -> None:
        numbers = [n for n, sample in enumerate(samples) if sample.picture is fake]
        self.portraits = [portrait for n in numbers for portrait in found[n]]
        self.owners = [n for n in numbers for _ in found[n]]
        if not self.owners:
            raise DatasetError(f"No face was found in the {'fake' if fake else 'real'} pictures.")
        # Frames of one clip teach less than as many people would, but more than one of them.
        sizes = Counter(samples[n].group for n in self.owners)
        weights = np.array([sizes[samples[n].group] ** -0.35 for n in self.owners])
        self._chances = weights / weights.sum()

    def draw(self, rng: Generator) -> int:
        return int(rng.choice(len(self.owners), p=self._chances))


class Forger:
    def __init__(self, parts: Sequence[Sequence[Sample]], encoder: FaceEncoder, seed: int) -> None:
        self.encoder, self.seed = encoder, seed
        samples = [sample for part in parts for sample in part]
        found = [read_portraits(s.path) for s in tqdm(samples, "Finding faces", mininterval=5)]
        self.genuine, self.fakes = (Album(samples, found, fake=fake) for fake in (False, True))
        self._part_of = [number for number, part in enumerate(parts) for _ in part]
        self._donors: list[list[Portrait]] = [[] for _ in parts]
        for owner, portrait in zip(self.genuine.owners, self.genuine.portraits, strict=True):
            self._donors[self._part_of[owner]].append(portrait)

    def pair(self, number: int) -> tuple[bool, tuple[int, int], np.ndarray, np.ndarray]:
        """Whether the fake was found, whose faces they are, their crops, and what was changed."""
        rng, found = np.random.default_rng([self.seed, number]), (number + 1) % FOUND_EVERY == 0
        chosen, light, camera = self.genuine.draw(rng), *rng.integers(2**31, size=2)
        owner = other = self.genuine.owners[chosen]

        def filmed(portrait: Portrait) -> Portrait:
            lit = relight(portrait, np.random.default_rng(light))
            return wear(lit, np.random.default_rng(camera))

        real = filmed(self.genuine.portraits[chosen])
        face = real.face
        if found:
            chosen = self.fakes.draw(rng)
            other, (fake, face) = self.fakes.owners[chosen], filmed(self.fakes.portraits[chosen])
            mask = Image.new("L", fake.size, 255)
        else:
            fake, mask = forge(real, self._donors[self._part_of[owner]], rng)

        link = Link.draw(rng, largest_px=min(real.face.size, face.size))
        slip, side, margin = rng.normal(0, 0.035, 4), self.encoder.size_px, self.encoder.margin
        framed = [Face(each.box + each.size * slip, each.landmarks) for each in (real.face, face)]
        crops = [
            crop(*link.carry(Portrait(picture, frame)), size_px=side, margin=margin)
            for picture, frame in zip((real.picture, fake), framed, strict=True)
        ]
        patches = crop(mask, framed[1], size_px=side // PATCH_PX, margin=margin)
        return found, (owner, other), np.array(crops), np.asarray(patches)
