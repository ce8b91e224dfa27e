#!/usr/bin/env python3
"""Trains the temporal upscaler on clips that it renders itself: train.py -o WEIGHTS"""

import argparse
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
import torch._inductor.config
from torch import Tensor

import clips as studio
import display
from clips import Clips
from filters.quads import State
from model import Upscaler
from scenery import DISPLAY_PX, FRAMES

UNROLL = 8
PLAYLIST_STEPS = 6000
UNSEEN_GHOST = 0.015  # a ghost fainter than this costs nothing more
UNSEEN_SMEAR = 0.1  # the blur of upscaling one frame alone looks like this much of a ghost
STEPS_BETWEEN_SAVES = 1000
FROZEN_LOOPS = 3  # so that the model meets history far older than a clip


@dataclass(frozen=True)
class Recipe:
    """How to train."""

    batch: int = 32
    rate: float = 0.02
    flicker_weight: float = 0.5
    pulse_weight: float = 0.05
    ghost_weight: float = 3.0
    smear_weight: float = 0.1


def frame_loss(light: Tensor, truths: Tensor, curve: Tensor, last: Tensor, reset: Tensor) -> tuple[Tensor, Tensor]:
    """Each clip's RMS error, flicker and pulsing, and its ghost in two measures; and what the next frame's call takes as `last`.

    Pulsing is change in highlights where the truth is steady: a tone curve hides it, but bloom does not.
    The ghost is the share of a vanished thing, or of a sign's earlier place, that is still in the picture.
    """
    truth, haunted = truths.split(3, 1)
    error = display.to_srgb(display.tone_map(light, curve)) - truth
    now = torch.cat([error, (1 + light / 4).log2(), truth], 1)
    flicker, glow, change = ((now - last) * ~reset.view(-1, 1, 1, 1)).split(3, 1)
    pulse, thing = glow * (change.abs() < 0.002), haunted - truth
    pairs = ((error, error), (flicker, flicker), (pulse, pulse), (error, thing), (thing, thing))
    *squares, left, whole = ((a * b).mean((1, 2, 3)) for a, b in pairs)
    ghosts = ((left / (whole + 1e-4) - unseen).relu() for unseen in (UNSEEN_GHOST, UNSEEN_SMEAR))
    return torch.stack([*((square + 1e-5).sqrt() for square in squares), *ghosts], 1), now


def orthogonalize(matrix: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Jordan et al., "Muon", 2024."""
    x = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


def playlist(frozen: list[bool], batch: int) -> Tensor:
    """For each step and batch slot: the clip, its first frame, and whether that frame is a reset."""
    slots = []
    for _ in range(batch):
        steps: list[tuple[int, int, bool]] = []
        while len(steps) < PLAYLIST_STEPS:
            clip = random.randrange(len(frozen))
            firsts = list(range(0, FRAMES, UNROLL)) * (random.randint(1, FROZEN_LOOPS) if frozen[clip] else 1)
            start = random.choice((0, 0, 0, 1))  # slots fall out of step, so that each batch mixes ages
            steps += [(clip, first, k == 0) for k, first in enumerate(firsts[start:])]
        slots.append(steps[:PLAYLIST_STEPS])
    return torch.tensor(slots).permute(1, 2, 0)


class Trainer:
    """One model. Each batch slot plays clips, UNROLL frames a step, and keeps its state in between."""

    def __init__(self, model: Upscaler, clips: Clips, recipe: Recipe) -> None:
        device = clips.truth.device
        self.model, self.clips, self.recipe = model.to(device), clips, recipe
        self.playlist = playlist(clips.frozen.tolist(), recipe.batch).to(device)
        self.steps = torch.zeros(1, dtype=torch.long, device=device)
        self.rate, self.mean_losses = torch.zeros((), device=device), torch.zeros(5, device=device)
        usual = torch.tensor([1, recipe.flicker_weight, recipe.pulse_weight, recipe.ghost_weight, 0], device=device)
        # Smearing a sign would lessen its flicker.
        self.weights = torch.where(
            clips.ticker[:, None], torch.tensor([1, 0, 0, 0, recipe.smear_weight], device=device), usual
        )
        self.state = State.empty(recipe.batch, DISPLAY_PX, DISPLAY_PX, device)
        self.last = self.state.history.repeat(1, 3, 1, 1)
        self.momenta = [torch.zeros_like(layer) for layer in model.layers]
        self.frame_loss: Callable[..., tuple[Tensor, Tensor]] = frame_loss

    def step(self) -> None:
        """One update, with no work on the host, so that a CUDA graph can hold it."""
        clip, first, fresh = self.playlist[self.steps % PLAYLIST_STEPS][0]
        # Inputs that always want gradients spare a second compilation for the first frame.
        history, memory, last = (x.detach().requires_grad_() for x in (*self.state[:2], self.last))
        state, losses, curve = (
            self.state._replace(history=history, memory=memory),
            0 * self.weights[clip],
            self.clips.curve[clip],
        )
        for k in range(UNROLL):
            frame, truth = self.clips.at(clip, first + k, fresh > k)
            light, state = self.model(frame, state)
            loss, last = self.frame_loss(light, truth, curve, last, frame.reset)
            losses = losses + loss / UNROLL
        layers = list(self.model.layers)
        gradients = torch.autograd.grad((losses * self.weights[clip]).sum(1).mean(), layers)
        with torch.no_grad():
            # A rare clip's gradient is huge or not finite; it must not set the direction for dozens of steps.
            gradients = tuple(gradient.nan_to_num(0, 0, 0) for gradient in gradients)
            shrink = (0.05 / torch.stack([gradient.norm() for gradient in gradients]).norm()).clamp(max=1)
            for layer, gradient, momentum in zip(layers, gradients, self.momenta, strict=True):
                momentum.lerp_(shrink * gradient, 0.08)
                layer.sub_(self.rate * (orthogonalize((shrink * gradient).lerp(momentum, 0.92)) + 0.02 * layer))
            for kept, new in zip((*self.state, self.last), (*state, last), strict=True):
                kept.copy_(new)
            self.mean_losses.lerp_(losses.mean(0), 0.002)
            self.steps += 1

    def as_graph(self) -> Callable[[], None]:
        """`step` with fused kernels, as one CUDA graph on the current stream."""
        graph, plain = torch.cuda.CUDAGraph(), self.model.stages
        self.model.stages = tuple(torch.compile(stage, dynamic=False) for stage in plain)
        self.frame_loss = torch.compile(frame_loss, dynamic=False)
        self.step()
        self.step()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            self.step()
        self.model.stages = plain
        return graph.replay

    def set_progress(self, progress: float) -> None:
        """Sets the learning rate: a short rise, then a straight fall to zero."""
        self.rate.fill_(self.recipe.rate * min(0.05 + progress / 0.02, 1 - progress))


def train(trainer: Trainer, seconds: float, out: Path) -> None:
    """Trains for a time, and keeps `out` up to date, so that a run that is cut short is not lost."""
    step = trainer.step
    if trainer.steps.is_cuda:
        torch.backends.cuda.matmul.allow_tf32 = True
        torch._inductor.config.unroll_reductions_threshold = 17
        torch.cuda.synchronize()
        torch.cuda.set_stream(torch.cuda.Stream())  # a graph cannot be captured on the default stream
        step = trainer.as_graph()
    start = time.monotonic()
    while (progress := (time.monotonic() - start) / seconds) < 1:
        trainer.set_progress(progress)
        step()
        if trainer.steps.item() % STEPS_BETWEEN_SAVES == 0:
            trainer.model.save(out)
    trainer.model.save(out)


def main() -> None:
    """Writes the weights."""
    parser = argparse.ArgumentParser(description="Trains the temporal upscaler on procedural clips.")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a safetensors file")
    parser.add_argument("--resume", type=Path, help="weights to go on from")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clips", type=int, default=1280, help="each takes 32 MB of the GPU's memory at the peak")
    parser.add_argument("--batch", type=int, default=Recipe.batch)
    parser.add_argument("--rate", type=float, default=Recipe.rate)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if not args.out.parent.is_dir():
        parser.error(f"there is no folder {args.out.parent}")
    random.seed(args.seed)
    torch.manual_seed(args.seed)
    model = Upscaler.load(args.resume) if args.resume else Upscaler()
    clips = studio.record(args.clips, "cuda" if torch.cuda.is_available() else "cpu")
    trainer = Trainer(model, clips, Recipe(args.batch, args.rate))
    train(trainer, args.seconds, args.out)
    error, flicker, pulse, *_ = trainer.mean_losses.tolist()
    print(f"{trainer.steps.item()} steps: error {error:.5f}, flicker {flicker:.5f}, pulse {pulse:.5f}")


if __name__ == "__main__":
    main()
