"""The recurrent step that joins an upscaler's network to the filters."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

import torch.nn.functional as F
from torch import Tensor

from descent import Trainable
from filters.gather import gather
from filters.locate import Footprint, locate
from filters.quads import Frame, State
from filters.resolve import resolve

CORE = Path(__file__).resolve().parents[1] / "crates/framelift-core/src"
# An untrained model starts as a plain accumulator: the biases of renew, accept, correct, remember, then the quad's.
FIRST_CONTROLS = (-3.0,) * 4 + (-2.0,) * 4 + (0.0,) * 8 + (-3.0, 0.0, -1.0, -1.5, 0.0)


class Upscaler(Trainable):
    """One frame of upscaling, at any ratio."""

    memory_channels: int
    layered = False  # whether it also fetches history along the other layer's vector

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.stages = (locate, gather, self.steer, resolve)

    @abstractmethod
    def weights(self) -> Any:
        """The parameters as `steer` takes them, prepared once for many frames."""

    @abstractmethod
    def steer(
        self, cues: Tensor, frame: Frame, where: Footprint, contrast: Tensor, weights: Any
    ) -> tuple[Tensor, Tensor | None]:
        """The controls of the filters, and the light of the ring of samples around the 3x3 if they reach it."""

    def forward(self, frame: Frame, state: State, weights: Any) -> tuple[Tensor, State]:
        """The picture as exposed light, and the next state."""
        locate, gather, steer, resolve = self.stages
        height, width = state.memory.shape[2:]
        where = locate(frame, height, width, self.layered)
        fetches = F.grid_sample(state.history, where.history_grid, "bilinear", "border", False)
        memory = F.grid_sample(state.memory, where.memory_grid, "bilinear", "border", False)
        guide = F.grid_sample(state.guide, where.memory_grid, "nearest", "border", False)
        drifts = F.grid_sample(state.drift, where.drift_grid, "bilinear", "border", False)
        cues, found = gather(where, fetches, memory, drifts, guide)
        controls, ring = steer(cues, frame, where, found.contrast, weights)
        return resolve(where, found, controls, ring, frame)
