"""Trains one model, a step at a time."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.distributed as peers
from safetensors.torch import load_file, save
from torch import Tensor

from clips import Clips
from filters.quads import State
from loss import frame_loss
from model import Upscaler
from scenery import DISPLAY_PX

UNROLL = 8
PLAYLIST_STEPS = 6000
FROZEN_LOOPS = 4  # so that the model meets history far older than a clip
MOMENTUM = 0.92


@dataclass(frozen=True)
class Recipe:
    """How to train."""

    batch: int = 16
    rate: float = 0.015
    flicker_weight: float = 0.25
    pulse_weight: float = 0.05
    ghost_weight: float = 1.5
    smear_weight: float = 0.1


# Smaller networks need firmer orders about what a mean hardly shows.
RECIPES = {
    "temporal": Recipe(batch=32, rate=0.02, flicker_weight=0.5, ghost_weight=3),
    "lite": Recipe(ghost_weight=4, smear_weight=0.2),
}


def orthogonalize(matrix: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Jordan et al., "Muon", 2024."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalize(matrix.T).T
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def playlist(clips: Clips, batch: int) -> Tensor:
    """For each step and batch slot: the clip, its first frame, and whether that frame is a reset."""
    frozen, lengths, slots = clips.frozen.tolist(), clips.length.tolist(), []
    for _ in range(batch):
        steps: list[tuple[int, int, bool]] = []
        while len(steps) < PLAYLIST_STEPS:
            clip = random.randrange(len(frozen))
            loops = random.randint(1, FROZEN_LOOPS) if frozen[clip] else 1
            firsts = list(range(0, lengths[clip] - UNROLL + 1, UNROLL)) * loops
            start = random.choice((0, 0, 0, 1))  # slots fall out of step, so that each batch mixes ages
            steps += [(clip, first, k == 0) for k, first in enumerate(firsts[start:])]
        slots.append(steps[:PLAYLIST_STEPS])
    return torch.tensor(slots).permute(1, 2, 0)


def write_whole(path: Path, contents: bytes) -> None:
    """Never leaves half a file under the name."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(contents)
    partial.replace(path)


class Trainer:
    """Each batch slot plays clips, UNROLL frames a step, and keeps its state in between."""

    def __init__(self, model: Upscaler, clips: Clips, recipe: Recipe) -> None:
        device = clips.truth.device
        self.model, self.clips, self.recipe = model.to(device), clips, recipe
        self.playlist = playlist(clips, recipe.batch).to(device)
        self.steps = torch.zeros(1, dtype=torch.long, device=device)
        self.earlier_steps = 0
        self.rate, self.mean_losses = torch.zeros((), device=device), torch.zeros(5, device=device)
        usual = torch.tensor([1, recipe.flicker_weight, recipe.pulse_weight, recipe.ghost_weight, 0], device=device)
        # Smearing a sign would lessen its flicker.
        sign = torch.tensor([1, 0, 0, 0, recipe.smear_weight], device=device)
        self.loss_weights = torch.where(clips.ticker[:, None], sign, usual)
        self.state = State.empty(recipe.batch, model.memory_channels, DISPLAY_PX, DISPLAY_PX, device)
        self.last = self.state.history.repeat(1, 3, 1, 1)
        self.matrices = list(model.parameters())
        self.gradient = torch.zeros(sum(matrix.numel() for matrix in self.matrices), device=device)
        self.momentum = torch.zeros_like(self.gradient)
        self.frame_loss: Callable[..., tuple[Tensor, Tensor]] = frame_loss
        # Neither half has work on the host, so that a CUDA graph can hold it.
        self.halves: list[Callable[[], None]] = [self.find_gradient, self.update]
        self.stream = torch.cuda.Stream() if device.type == "cuda" else None

    def find_gradient(self) -> None:
        """Plays the next frames of each slot."""
        clip, first, fresh = self.playlist[self.steps % PLAYLIST_STEPS][0]
        # Inputs that always want gradients spare a second compilation for the first frame.
        history, memory, last = (x.detach().requires_grad_() for x in (*self.state[:2], self.last))
        state, weights = self.state._replace(history=history, memory=memory), self.model.weights()
        losses, curve = 0 * self.loss_weights[clip], self.clips.curve[clip]
        for k in range(UNROLL):
            frame, truth = self.clips.at(clip, first + k, fresh > k)
            light, state = self.model(frame, state, weights)
            loss, last = self.frame_loss(light, truth, curve, last, frame.reset)
            losses = losses + loss / UNROLL
        gradients = torch.autograd.grad((losses * self.loss_weights[clip]).sum(1).mean(), self.matrices)
        with torch.no_grad():
            # A rare clip's gradient is huge or not finite; it must not set the direction for dozens of steps.
            gradient = torch.cat([gradient.flatten() for gradient in gradients]).nan_to_num(0, 0, 0)
            self.gradient.copy_(gradient * (0.05 / gradient.norm()).clamp(max=1))
            for kept, new in zip((*self.state, self.last), (*state, last), strict=True):
                kept.copy_(new)
            self.mean_losses.lerp_(losses.mean(0), (1 / (self.steps + 1)).clamp(min=0.002))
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
            self.rate.fill_(self.recipe.rate * min(0.05 + progress / 0.02, 1 - progress))
            find_gradient()
            if peers.is_initialized():
                peers.all_reduce(self.gradient)
            update()

    def capture(self) -> None:
        """Turns each half of a step into a CUDA graph of fused kernels."""
        plain = self.model.stages
        self.model.stages = tuple(torch.compile(stage, dynamic=False) for stage in plain)
        self.frame_loss = torch.compile(frame_loss, dynamic=False)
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
