"""The networks that one TOML file declares, and their model file."""

import tomllib
import zlib
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from network import Network, Weights, quantize

FORMAT_VERSION = "1"


class Architecture(torch.nn.ModuleDict):
    """Each network by the name of its part."""

    def __init__(self, path: Path) -> None:
        declaration = tomllib.loads(path.read_text())
        effect, defines = declaration.pop("effect"), declaration.pop("defines", [])
        super().__init__({part: Network(declaration[part]) for part in declaration})
        self.effect, self.name, self.defines = effect, path.stem, defines

    def weights(self) -> dict[str, Weights]:
        """Rounded to eight bits, which a brain float holds exactly."""
        precision = torch.bfloat16 if next(self.parameters()).is_cuda else torch.float32
        return {part: network.weights(precision) for part, network in self.items()}

    def export(self) -> bytes:
        """The model file; `docs/models.md` has its format."""
        tensors = {}
        for part, network in sorted(self.items()):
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
        for part, network in self.items():
            for k, (layer, matrix) in enumerate(zip(network.layers, network.matrices, strict=True)):
                matrix.data[:, :-1] = tensors[f"{part}.{k}.weight"] / layer.weight_steps
                matrix.data[:, -1] = tensors[f"{part}.{k}.bias"]
