"""What every trainer shares: the optimiser, its CUDA graphs, and checkpoints."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.distributed as peers
from safetensors.torch import load_file, save
from torch import Tensor, nn

MOMENTUM = 0.92
MOST_GRADIENT = 0.05


class Trainable(nn.Module, ABC):
    """A model of the library. Each parameter is a matrix whose last column is a bias."""

    name: str
    weight_decay: float
    stages: tuple[Callable[..., Any], ...]  # training swaps in compiled ones

    @abstractmethod
    def export(self) -> bytes:
        """The weights as the library reads them."""

    @abstractmethod
    def load(self, path: Path) -> None:
        """Reads what `export` wrote."""

    @abstractmethod
    def shipped(self) -> Path:
        """The file that the library builds in."""


def orthogonalize(matrix: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Jordan et al., "Muon", 2024."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def write_whole(path: Path, contents: bytes) -> None:
    """Never leaves half a file under the name."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(contents)
    partial.replace(path)


class Descent(ABC):
    """Trains one model, a step at a time."""

    def __init__(self, model: Trainable, device: torch.device, peak_rate: float, loss_names: tuple[str, ...]) -> None:
        self.model, self.peak_rate, self.loss_names = model.to(device), peak_rate, loss_names
        self.steps = torch.zeros(1, dtype=torch.long, device=device)
        self.earlier_steps = 0
        self.rate, self.mean_losses = torch.zeros((), device=device), torch.zeros(len(loss_names), device=device)
        self.matrices = list(model.parameters())
        self.gradient = torch.zeros(sum(matrix.numel() for matrix in self.matrices), device=device)
        self.momentum = torch.zeros_like(self.gradient)
        # Neither half has work on the host, so that a CUDA graph can hold it.
        self.halves: list[Callable[[], None]] = [self.find_gradient, self.update]
        self.stream = torch.cuda.Stream() if device.type == "cuda" else None

    @abstractmethod
    def find_gradient(self) -> None:
        """Plays a batch, and hands its loss to `learn_from`."""

    def learn_from(self, loss: Tensor, parts: Tensor) -> None:
        """Keeps the gradient of `loss`, and a running mean of its `parts`."""
        gradients = torch.autograd.grad(loss, self.matrices)
        with torch.no_grad():
            # A rare clip's gradient is huge or not finite; it must not set the direction for dozens of steps.
            gradient = torch.cat([gradient.flatten() for gradient in gradients]).nan_to_num(0, 0, 0)
            self.gradient.copy_(gradient * (MOST_GRADIENT / gradient.norm()).clamp(max=1))
            self.mean_losses.lerp_(parts, (1 / (self.steps + 1)).clamp(min=0.002))
            self.steps += 1

    @torch.no_grad()
    def update(self) -> None:
        """Muon, with weight decay."""
        self.momentum.lerp_(self.gradient, 1 - MOMENTUM)
        directions = self.gradient.lerp(self.momentum, MOMENTUM).split([matrix.numel() for matrix in self.matrices])
        for matrix, direction in zip(self.matrices, directions, strict=True):
            change = orthogonalize(direction.view_as(matrix)).add(matrix, alpha=self.model.weight_decay)
            matrix.addcmul_(change, self.rate, value=-1)

    def step(self, progress: float) -> None:
        """One update, with all peers. The learning rate rises briefly, then falls straight to zero."""
        find_gradient, update = self.halves
        with torch.cuda.stream(self.stream):
            self.rate.fill_(self.peak_rate * min(0.05 + progress / 0.02, 1 - progress))
            find_gradient()
            if peers.is_initialized():
                peers.all_reduce(self.gradient)
            update()

    def capture(self) -> None:
        """Turns each half of a step into a CUDA graph of fused kernels."""
        plain = self.model.stages
        self.model.stages = tuple(torch.compile(stage, dynamic=False) for stage in plain)
        torch.cuda.synchronize()
        for k, half in enumerate(self.halves):
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.stream(self.stream):
                half()
                half()
            with torch.cuda.graph(graph, stream=self.stream):
                half()
            self.halves[k] = graph.replay
        self.model.stages = plain

    def save(self, folder: Path) -> None:
        """Writes the model as the library reads it, and a checkpoint with its weights unrounded."""
        write_whole(folder / f"{self.model.name}.safetensors", self.model.export())
        tensors = {**self.model.state_dict(), "steps": self.steps + self.earlier_steps}
        write_whole(folder / f"{self.model.name}.checkpoint", save(tensors))

    def resume(self, checkpoint: Path) -> None:
        """Reads what `save` wrote."""
        tensors = load_file(checkpoint)
        self.earlier_steps = int(tensors.pop("steps"))
        self.model.load_state_dict(tensors)

    def report(self) -> str:
        """How far it has come."""
        steps, size = self.earlier_steps + int(self.steps), sum(float(matrix.data.norm()) for matrix in self.matrices)
        losses = (f"{name} {loss:.5f}" for name, loss in zip(self.loss_names, self.mean_losses.tolist(), strict=True))
        return f"{steps} steps; {', '.join(losses)}; weights sum to {size:.6f}"
