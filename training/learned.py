"""The upscalers with 8-bit networks: the twin of `crates/framelift-core/src/upscale/learned/`."""

import tomllib
import zlib
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save
from torch import Tensor

from filters.gather import ring_cues
from filters.locate import Footprint, ring_light
from filters.quads import Frame, mirror
from model import CORE, FIRST_CONTROLS, Upscaler
from network import Network, Weights, quantize

FOLDER = CORE / "upscale/learned"
FORMAT_VERSION = "1"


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
        declaration = tomllib.loads((FOLDER / f"{name}.toml").read_text())
        self.effect: str = declaration.pop("effect")
        self.sees_ring, self.layered = "ring" in declaration.pop("defines", []), "context" in declaration
        self.networks = torch.nn.ModuleDict({part: Network(declaration[part]) for part in declaration})
        last = self.networks["head"].matrices[-1].data
        last *= 0.1
        last[: len(FIRST_CONTROLS), -1] = torch.tensor(FIRST_CONTROLS)

    def weights(self) -> dict[str, Weights]:
        """Rounded to eight bits, which a brain float holds exactly."""
        precision = torch.bfloat16 if next(self.parameters()).is_cuda else torch.float32
        return {part: network.weights(precision) for part, network in self.networks.items()}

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
        """The model file; `docs/models.md` has its format."""
        tensors = {}
        for part, network in sorted(self.networks.items()):
            for k, (layer, matrix) in enumerate(zip(network.layers, network.matrices, strict=True)):
                weight = quantize(matrix.data[:, :-1], layer.weight_steps) * layer.weight_steps
                tensors[f"{part}.{k}.weight"] = weight.round().to("cpu", torch.int8).contiguous()
                tensors[f"{part}.{k}.bias"] = matrix.data[:, -1].cpu().contiguous()
        checksum = zlib.crc32(b"".join(tensors[name].numpy().tobytes() for name in sorted(tensors)))
        about = {"framelift": FORMAT_VERSION, "effect": self.effect, "architecture": self.name}
        return save(tensors, {**about, "crc32": f"{checksum:08x}"})

    def load(self, path: Path) -> None:
        """Reads what `export` wrote."""
        tensors = load_file(path)
        for part, network in self.networks.items():
            for k, (layer, matrix) in enumerate(zip(network.layers, network.matrices, strict=True)):
                matrix.data[:, :-1] = tensors[f"{part}.{k}.weight"] / layer.weight_steps
                matrix.data[:, -1] = tensors[f"{part}.{k}.bias"]

    def shipped(self) -> Path:
        """The file that the library builds in."""
        return FOLDER / f"{self.name}.safetensors"
