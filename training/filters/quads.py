"""What the stages share: a frame, the state, and the forms of colour."""

from typing import NamedTuple

import torch
from torch import Tensor

MAX_LIGHT = 2.5e5
CODE_STEPS = 1023
GUIDE_PERIODS = (8, 64)  # of depth in stops, and of motion in pixels


class Frame(NamedTuple):
    """A batch of inputs. Planes may be padded on the right and below."""

    color: Tensor  # exposed light
    nearness: Tensor
    motion: Tensor
    reactive: Tensor
    jitter: Tensor
    scale: Tensor  # render pixels in a display pixel
    reset: Tensor
    turn: Tensor  # the frame's number, for dithering


class State(NamedTuple):
    """What one frame leaves for the next."""

    history: Tensor
    memory: Tensor  # recurrent channels, in fours for the four pixels
    drift: Tensor  # the running evidence of motion that the vectors leave out
    guide: Tensor

    @staticmethod
    def empty(batch: int, memory: int, height: int, width: int, device: torch.device) -> "State":
        """The state before the first frame, for an even display size."""
        shapes = [(3, height, width)] + [(channels, height // 2, width // 2) for channels in (memory, 2, 2)]
        return State(*(torch.zeros(batch, *shape, device=device) for shape in shapes))


def code_of(light: Tensor) -> Tensor:
    """Light as history stores it."""
    root = (light + 1e-12).sqrt()
    return root / (1 + root)


def tone_of(code: Tensor) -> Tensor:
    """The tone of the light with this code."""
    return code * code / (code * code + (1 - code) * (1 - code))


def luma(color: Tensor) -> Tensor:
    """Keeps the channel axis."""
    return 0.25 * color[:, 0:1] + 0.5 * color[:, 1:2] + 0.25 * color[:, 2:3]


def grid_steps(side: int, device: torch.device) -> Tensor:
    """The (x, y) of each cell of a square about its centre, as [1, 2, side * side, 1, 1]."""
    index = torch.arange(side * side, device=device)
    return (torch.stack([index % side, index // side]) - (side - 1) / 2).view(1, 2, -1, 1, 1)


def ring_steps(device: torch.device) -> Tensor:
    """The (x, y) of the 16 cells around a 3x3, in rows."""
    index = torch.arange(16, device=device)
    beside = (index >= 5) & (index < 11)
    x = torch.where(beside, (index - 5) % 2 * 4, index % 11) - 2
    y = torch.where(beside, (index - 5) // 2 - 1, index // 11 * 4 - 2)
    return torch.stack([x, y]).view(1, 2, -1, 1, 1).float()


def places(height: int, width: int, device: torch.device) -> Tensor:
    """Each cell's (x, y), as [1, 2, height, width]."""
    y, x = torch.meshgrid(torch.arange(height, device=device), torch.arange(width, device=device), indexing="ij")
    return torch.stack([x, y])[None].float()


def mirror(pixels: Tensor, mirrored: Tensor) -> Tensor:
    """Takes [batch, channel, 4, ...] from the screen's order to the quad's, or back."""
    square = pixels.unflatten(2, (2, 2))
    square = torch.where(mirrored[:, 0, None, None, None], square.flip(3), square)
    return torch.where(mirrored[:, 1, None, None, None], square.flip(2), square).flatten(2, 3)


def softsign(x: Tensor) -> Tensor:
    """Like tanh, at half the cost."""
    return x / (1 + x.abs())
