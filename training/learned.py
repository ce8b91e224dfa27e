"""The upscalers with 8-bit networks: the twin of `crates/framelift-core/src/upscale/learned/`."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from architecture import Architecture
from filters.gather import ring_cues
from filters.locate import Footprint, ring_light
from filters.quads import Frame, mirror
from model import CORE, FIRST_CONTROLS, Upscaler
from network import Weights

FOLDER = CORE / "upscale/learned"


def mirror_pixels(features: Tensor, mirrored: Tensor) -> Tensor:
    """Takes features, each in four channels for the four pixels, from the quad's order to the screen's, or back."""
    return mirror(features.unflatten(1, (-1, 4)), mirrored).flatten(1, 2)


def fold(features: Tensor, multiple: int) -> Tensor:
    """Joins 2x2 quads into a cell, with sixteen channels for each feature, on a grid padded to a `multiple` of cells."""
    height, width = features.shape[2:]
    features = F.pad(features, (0, -width % (2 * multiple), 0, -height % (2 * multiple)))
    return F.pixel_unshuffle(features, 2).unflatten(1, (-1, 4, 4)).transpose(2, 3).flatten(1, 3)


def unfold(cells: Tensor) -> Tensor:
    """The reverse of `fold`, with the padding left on."""
    return F.pixel_shuffle(cells.unflatten(1, (-1, 4, 4)).transpose(2, 3).flatten(1, 3), 2)


class Learned(Upscaler):
    """A head that steers the filters, and maybe an encoder and a context that let it see further."""

    memory_channels = 8
    weight_decay = 0.05

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.networks = Architecture(FOLDER / f"{name}.toml")
        self.sees_ring, self.layered = "ring" in self.networks.defines, "context" in self.networks
        last = self.networks["head"].matrices[-1].data
        last *= 0.1
        last[: len(FIRST_CONTROLS), -1] = torch.tensor(FIRST_CONTROLS)

    def weights(self) -> dict[str, Weights]:
        """See `Upscaler.weights`."""
        return self.networks.weights()

    def steer(
        self, cues: Tensor, frame: Frame, where: Footprint, contrast: Tensor, weights: dict[str, Weights]
    ) -> tuple[Tensor, Tensor | None]:
        """See `Upscaler.steer`."""
        head, ring = self.networks["head"], None
        if "context" not in self.networks:
            return head(cues[:, : head.inputs], weights["head"]), ring
        encoder, context = self.networks["encoder"], self.networks["context"]
        features = encoder(cues[:, : encoder.inputs], weights["encoder"])[:, : context.inputs // 4]
        cells = context(fold(mirror_pixels(features, where.mirrored), context.cell_multiple), weights["context"])
        features = unfold(cells)[..., : cues.shape[2], : cues.shape[3]]
        inputs = [cues, mirror_pixels(features, where.mirrored)]
        if self.sees_ring:
            ring = ring_light(frame, where)
            inputs.append(ring_cues(ring, where, contrast))
        return head(torch.cat(inputs, 1), weights["head"]), ring

    def export(self) -> bytes:
        """See `Trainable.export`."""
        return self.networks.export()

    def load(self, path: Path) -> None:
        """See `Trainable.load`."""
        self.networks.load(path)

    def shipped(self) -> Path:
        """The file that the library builds in."""
        return FOLDER / f"{self.name}.safetensors"
