"""An 8-bit network, built from the same declaration as its shaders: the twin of `crates/framelift-core/src/neural/`."""

import math
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

VALUE_STEPS = 32  # in one unit of an activation
MOST_STEPS = 127
HEAD_CHANNELS = 16
WINDOW = 8
SCORE_LIMIT = 8  # in stops; within it, softmax needs no running maximum
TAPS = {"dense": 1, "conv": 9, "down": 4, "up": 1, "attend": 1}
WEIGHT_STEPS = {1: 64, 4: 128, 9: 256}  # by taps: more inputs make smaller weights

Weights = list[tuple[Tensor, Tensor]]


@dataclass(frozen=True)
class Layer:
    """One line of a declaration."""

    kind: str
    channels: int
    linear: bool = False
    add: str = ""
    name: str = ""
    shifted: bool = False

    @property
    def weight_steps(self) -> int:
        """In one unit of a weight."""
        return WEIGHT_STEPS[TAPS[self.kind]]


def quantize(values: Tensor, steps: int = VALUE_STEPS, least: int = -MOST_STEPS) -> Tensor:
    """Rounds to eight bits, and lets gradients through."""
    values = values.clamp(least / steps, MOST_STEPS / steps)
    return values + ((values * steps + 0.5).floor() / steps - values).detach()


def attend(x: Tensor, shifted: bool) -> Tensor:
    """Attention within windows, from queries, keys and values side by side. Cells past the edge hold zeros."""
    batch, _, height, width = x.shape
    shift = WINDOW // 2 * shifted
    x = F.pad(x, (shift, -(width + shift) % WINDOW, shift, -(height + shift) % WINDOW))
    rows, columns = x.shape[2] // WINDOW, x.shape[3] // WINDOW
    x = x.reshape(batch, 3, -1, HEAD_CHANNELS, rows, WINDOW, columns, WINDOW).permute(1, 0, 2, 4, 6, 5, 7, 3)
    query, key, value = x.flatten(5, 6)
    scores = (query @ key.mT / math.sqrt(HEAD_CHANNELS)).float().clamp(-SCORE_LIMIT, SCORE_LIMIT)
    y = ((scores * math.log(2)).softmax(-1).to(x.dtype) @ value).unflatten(4, (WINDOW, WINDOW))
    y = y.permute(0, 1, 6, 2, 4, 3, 5).reshape(batch, -1, rows * WINDOW, columns * WINDOW)
    return quantize(y[..., shift : shift + height, shift : shift + width].float()).to(x.dtype)


class Network(nn.Module):
    """A list of layers. Each matrix has a row for each output, and a column for each tap and input, then the bias."""

    def __init__(self, declaration: dict[str, Any]) -> None:
        super().__init__()
        self.inputs: int = declaration["inputs"]
        self.layers = [Layer(**layer) for layer in declaration["layers"]]
        self.per_cell = all(layer.kind == "dense" for layer in self.layers)
        self.cell_multiple = 2 ** sum(layer.kind == "down" for layer in self.layers)
        self.matrices = nn.ParameterList()
        channels = self.inputs
        for layer in self.layers:
            inputs = channels // 3 if layer.kind == "attend" else channels * TAPS[layer.kind]
            gain = 0.3 if layer.add else 1.0
            rows = layer.channels * (4 if layer.kind == "up" else 1)
            self.matrices.append(F.pad(torch.randn(rows, inputs) * gain / inputs**0.5, (0, 1)))
            channels = layer.channels

    def weights(self, precision: torch.dtype) -> Weights:
        """Each layer's rounded weights, and its bias."""
        pairs = zip(self.layers, self.matrices, strict=True)
        return [(quantize(m[:, :-1], layer.weight_steps).to(precision), m[:, -1].contiguous()) for layer, m in pairs]

    def product(self, layer: Layer, weight: Tensor, x: Tensor) -> Tensor:
        """A layer's weighted sums."""
        if self.per_cell:
            return torch.bmm(weight.expand(len(x), -1, -1), x.flatten(2)).unflatten(2, x.shape[2:])
        x = attend(x, layer.shifted) if layer.kind == "attend" else x
        side = math.isqrt(TAPS[layer.kind])
        kernel = weight.view(len(weight), side, side, -1).permute(0, 3, 1, 2)
        x = x.contiguous(memory_format=torch.channels_last)
        return F.conv2d(x, kernel, stride=2 if layer.kind == "down" else 1, padding=side // 3)

    def forward(self, x: Tensor, weights: Weights) -> Tensor:
        """The last layer's sums, which whatever reads them may round."""
        x = quantize(x)
        named: dict[str, Tensor] = {}
        for layer, (weight, bias) in zip(self.layers, weights, strict=True):
            sums = self.product(layer, weight, x.to(weight.dtype)).float() + bias[:, None, None]
            if layer.kind == "up":
                sums = F.pixel_shuffle(sums.unflatten(1, (4, -1)).transpose(1, 2).flatten(1, 2), 2)
            sums = sums + named[layer.add] if layer.add else sums
            x = named[layer.name] = quantize(sums, least=-MOST_STEPS * layer.linear).to(weight.dtype)
        return sums
