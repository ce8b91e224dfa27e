#!/usr/bin/env python3
"""Upscales a sequence in PyTorch, and checks that the shaders did the same: replay.py MODEL SEQUENCE RESULTS..."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from display import to_srgb
from filters.quads import Frame, State
from model import Upscaler
from models import NAMES, create
from sequence import Sequence, read_exr

LEAST_LIKENESS_DB = 50  # the two round history and activations differently, by a step here and there
MOST_PSNR_GAP_DB = 0.075  # so that any two paths agree within twice this


@torch.no_grad()
def upscale(model: Upscaler, sequence: Sequence) -> Iterator[Tensor]:
    """Each frame's picture, as light."""
    device, (width, height) = next(model.parameters()).device, sequence.display_size
    state, weights = State.empty(1, model.memory_channels, height, width, device), model.weights()
    for index in range(len(sequence.entries)):
        light, state = model(Frame(*(field.to(device) for field in sequence.frame(index))), state, weights)
        yield light


def psnr(a: Tensor, b: Tensor) -> Tensor:
    """For each frame."""
    return -10 * ((a - b).square().mean((1, 2, 3)) + 1e-12).log10()


def agrees(folder: Path, ours: Tensor, theirs: Tensor, truth: Tensor) -> bool:
    """Whether the results in a folder are PyTorch's; it prints how nearly."""
    likeness_db, gap_db = float(psnr(ours, theirs).min()), float((psnr(theirs, truth) - psnr(ours, truth)).mean())
    print(f"{folder}: the least alike of {len(ours)} frames is {likeness_db:.1f} dB; PSNR {gap_db:+.3f} dB")
    return likeness_db >= LEAST_LIKENESS_DB and abs(gap_db) < MOST_PSNR_GAP_DB


def main() -> None:
    """Prints how alike the two are, and fails if they differ."""
    parser = argparse.ArgumentParser(description="Checks the library's results against the same model in PyTorch.")
    parser.add_argument("model", choices=NAMES)
    parser.add_argument("sequence", type=Path, help="of even display size, with its truth")
    parser.add_argument("results", type=Path, nargs="+", help="from `framelift upscale SEQUENCE --exposure 1`")
    parser.add_argument("--weights", type=Path, help="the default is the shipped file")
    args = parser.parse_args()
    model, sequence = create(args.model), Sequence(args.sequence)
    model.load(args.weights or model.shipped())
    ours = torch.cat([to_srgb(light / (1 + light)) for light in upscale(model, sequence)])
    truth = torch.cat([sequence.truth(index) for index in range(len(ours))]) / 255
    failed = False
    for folder in args.results:
        light = torch.cat([read_exr(folder / f"{index:04}.exr", "RGB") for index in range(len(ours))])
        theirs = to_srgb(light / (1 + light))
        failed |= not agrees(folder, ours, theirs, truth)
    sys.exit(failed)


if __name__ == "__main__":
    main()
