"""The temporal upscaler's perceptron, whose weights the library's build turns into instructions."""

from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save
from torch import Tensor, nn

from filters.locate import Footprint
from filters.quads import Frame
from model import CORE, FIRST_CONTROLS, Upscaler

WIDTHS = (44, 16, 16, len(FIRST_CONTROLS))


class Temporal(Upscaler):
    """A perceptron on each quad."""

    memory_channels = 4
    weight_decay = 0.02

    def __init__(self) -> None:
        super().__init__("temporal")
        self.layers = nn.ParameterList(
            F.pad(torch.randn(outputs, inputs) * gain / inputs**0.5, (0, 1))
            for (inputs, outputs), gain in zip(pairwise(WIDTHS), (1.0, 1.4, 0.05), strict=True)
        )
        self.layers[-1].data[:, -1] = torch.tensor(FIRST_CONTROLS)

    def weights(self) -> list[Tensor]:
        """As they are."""
        return list(self.layers)

    def steer(
        self, cues: Tensor, frame: Frame, where: Footprint, contrast: Tensor, weights: list[Tensor]
    ) -> tuple[Tensor, None]:
        """See `Upscaler.steer`."""
        x = cues.flatten(2)
        for k, layer in enumerate(weights):
            x = torch.baddbmm(layer[None, :, -1:], layer[None, :, :-1].expand(len(x), -1, -1), x)
            # In so narrow a layer, no unit may die.
            x = F.leaky_relu(x, 0.125) if k + 1 < len(weights) else x
        return x.unflatten(2, cues.shape[2:]), None

    def export(self) -> bytes:
        """Floats."""
        return save(self.state_dict())

    def load(self, path: Path) -> None:
        """Reads what `export` wrote."""
        self.load_state_dict(load_file(path))

    def shipped(self) -> Path:
        """The file that the library builds in."""
        return CORE / "upscale/temporal/weights.safetensors"
