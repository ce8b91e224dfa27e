"""The temporal upscaler's network, and the recurrent step that joins it to the filters."""

from itertools import pairwise
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from filters.gather import CUES, gather
from filters.locate import locate
from filters.quads import Frame, State
from filters.resolve import CONTROLS, resolve

HIDDEN = (16, 16)
# An untrained model starts as a plain accumulator: the biases of renew, accept, correct, remember, then the quad's.
FIRST_CONTROLS = (-3.0,) * 4 + (-2.0,) * 4 + (0.0,) * 8 + (-3.0, 0.0, -1.0, -1.5, 0.0)


class Upscaler(nn.Module):
    """One frame of upscaling, at any ratio."""

    def __init__(self, hidden: tuple[int, ...] = HIDDEN) -> None:
        super().__init__()
        widths = (CUES, *hidden, CONTROLS)
        gains = (1.0, *(1.4 for _ in hidden[1:]), 0.05)
        # Each matrix's last column is its bias.
        self.layers = nn.ParameterList(
            F.pad(torch.randn(outputs, inputs) * gain / inputs**0.5, (0, 1))
            for (inputs, outputs), gain in zip(pairwise(widths), gains, strict=True)
        )
        self.layers[-1].data[:, -1] = torch.tensor(FIRST_CONTROLS)
        self.stages = (locate, gather, resolve)  # training swaps in compiled ones

    @staticmethod
    def load(path: Path) -> "Upscaler":
        """Reads what `save` wrote."""
        tensors = load_file(path)
        model = Upscaler(tuple(len(tensors[f"layers.{k}"]) for k in range(len(tensors) - 1)))
        model.load_state_dict(tensors)
        return model

    def save(self, path: Path) -> None:
        """Writes the weights as the library's build reads them."""
        partial = path.with_suffix(".partial")
        save_file(self.state_dict(), partial)
        partial.replace(path)

    def network(self, cues: Tensor) -> Tensor:
        """The perceptron, on each quad."""
        x = cues.flatten(2)
        for k, layer in enumerate(self.layers):
            x = torch.baddbmm(layer[None, :, -1:], layer[None, :, :-1].expand(len(x), -1, -1), x)
            # In so narrow a layer, no unit may die.
            x = F.leaky_relu(x, 0.125) if k + 1 < len(self.layers) else x
        return x.unflatten(2, cues.shape[2:])

    def forward(self, frame: Frame, state: State) -> tuple[Tensor, State]:
        """The picture as exposed light, and the next state."""
        locate, gather, resolve = self.stages
        where = locate(frame, *state.memory.shape[2:])
        fetches = F.grid_sample(state.history, where.history_grid, "bilinear", "border", False)
        memory = F.grid_sample(state.memory, where.memory_grid, "bilinear", "border", False)
        guide = F.grid_sample(state.guide, where.memory_grid, "nearest", "border", False)
        drifts = F.grid_sample(state.drift, where.drift_grid, "bilinear", "border", False)
        cues, candidates = gather(where, fetches, memory, drifts, guide)
        return resolve(where, candidates, self.network(cues), frame)
