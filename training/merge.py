#!/usr/bin/env python3
"""Averages checkpoints of one model, and rounds the result to eight bits: merge.py MODEL CHECKPOINT... -o FOLDER"""

import argparse
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save
from torch import Tensor

import clips as studio
from descent import write_whole
from filters.quads import State
from learned import Learned
from models import NAMES
from network import Layer, Network, quantize
from scenery import DISPLAY_PX

WATCHED_FRAMES = (1, 6, 13)  # of each clip: young, middling and settled history
DAMPING = 0.01  # a share of an input's mean square; it keeps rounding from relying on what few clips happen to show


def average(model: Learned, checkpoints: list[Path], shares: list[float]) -> int:
    """Sets the model to their weighted mean. Returns the most steps that any has had."""
    states = [load_file(path) for path in checkpoints]
    steps = max(int(state.pop("steps")) for state in states)
    weighted = list(zip(shares, states, strict=True))
    model.load_state_dict({key: sum(k * state[key] for k, state in weighted) / sum(shares) for key in states[0]})
    return steps


def second_moments(model: Learned, clips: studio.Clips) -> dict[int, Tensor]:
    """Of each layer's inputs, with a 1 after them for the bias, by the layer's `id`."""
    moments: dict[int, Tensor] = defaultdict(lambda: torch.zeros((), device=clips.truth.device))

    def watch(product: Callable[..., Tensor], layer: Layer, weight: Tensor, x: Tensor) -> Tensor:
        if index in WATCHED_FRAMES:
            inputs = product(layer, torch.eye(weight.shape[1]).to(weight), x).float().movedim(1, -1).flatten(0, 2)
            inputs = F.pad(inputs, (0, 1), value=1)
            moments[id(layer)] = moments[id(layer)] + inputs.T @ inputs
        return product(layer, weight, x)

    for network in model.networks.values():
        vars(network)["product"] = partial(watch, partial(Network.product, network))
    weights = model.weights()
    for batch in torch.arange(len(clips.length), device=clips.truth.device).split(4):
        state = State.empty(len(batch), model.memory_channels, DISPLAY_PX, DISPLAY_PX, batch.device)
        for index in range(max(WATCHED_FRAMES) + 1):
            turn = torch.full_like(batch, index)
            state = model(clips.at(batch, turn, turn == 0)[0], state, weights)[1]
    return moments


def round_columns(matrix: Tensor, moment: Tensor, steps: int) -> None:
    """Rounds one column at a time; the later ones and the bias make up for it. After Frantar et al., "GPTQ", 2022."""
    damped = moment + DAMPING * moment.diagonal().mean() * torch.eye(len(moment)).to(moment)
    remedy = torch.linalg.cholesky(damped.double().inverse(), upper=True).float()
    for k in range(matrix.shape[1] - 1):
        error = matrix[:, k] - quantize(matrix[:, k], steps)
        matrix[:, k:] -= error[:, None] * remedy[k, k:] / remedy[k, k]


def round_model(model: Learned, moments: dict[int, Tensor]) -> None:
    """Rounds every layer."""
    for network in model.networks.values():
        for layer, matrix in zip(network.layers, network.matrices, strict=True):
            round_columns(matrix, moments[id(layer)], layer.weight_steps)


@torch.no_grad()
def main() -> None:
    """Writes `MODEL.safetensors`, and a `MODEL.checkpoint` from which training can go on."""
    parser = argparse.ArgumentParser(description="Averages checkpoints, of which each was trained on from another.")
    parser.add_argument("model", choices=[name for name in NAMES if name != "temporal"])
    parser.add_argument("checkpoints", type=Path, nargs="+")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder")
    parser.add_argument("--shares", type=float, nargs="+", help="one for each checkpoint; by default, all the same")
    parser.add_argument("--clips", type=int, default=32, help="procedural clips, which show what each layer sees")
    args, device = parser.parse_args(), "cuda" if torch.cuda.is_available() else "cpu"
    shares = args.shares or [1.0] * len(args.checkpoints)
    if len(shares) != len(args.checkpoints) or not all(share > 0 for share in shares) or args.clips < 1:
        parser.error("give one of --shares for each checkpoint; they and --clips must be above 0")
    model = Learned(args.model).to(device)
    steps = average(model, args.checkpoints, shares)
    checkpoint = save({**model.state_dict(), "steps": torch.tensor([steps])})
    round_model(model, second_moments(model, studio.collect(studio.record(args.clips, device, 1), args.clips)))
    args.out.mkdir(parents=True, exist_ok=True)
    write_whole(args.out / f"{args.model}.checkpoint", checkpoint)
    write_whole(args.out / f"{args.model}.safetensors", model.export())


if __name__ == "__main__":
    main()
