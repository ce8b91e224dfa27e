#!/usr/bin/env python3
"""Upscales a sequence in PyTorch, and checks that the shaders did the same: replay.py WEIGHTS SEQUENCE RESULTS"""

import argparse
import json
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import OpenEXR
import torch
from PIL import Image
from torch import Tensor

from display import to_srgb
from filters.quads import Frame, State
from model import Upscaler

LEAST_LIKENESS_DB = 50  # the two round history differently, by a step here and there


def read_exr(path: Path, channels: str) -> Tensor:
    """The channels named by single letters, as a batch of one."""
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return torch.from_numpy(np.stack([file.channels()[name].pixels for name in channels])).float()[None]


def read_frames(folder: Path) -> Iterator[Frame]:
    """The frames of a sequence whose depth is inverted, at exposure 1."""
    description = json.loads((folder / "sequence.json").read_text())
    scale = torch.tensor([description["render_size"]]) / torch.tensor(description["display_size"])
    last_reset = 0
    for index, frame in enumerate(description["frames"]):
        last_reset = index if frame["reset"] else last_reset
        kinds = (("color", "RGB"), ("depth", "Z"), ("motion", "RG"))
        color, depth, motion = (read_exr(folder / f"{kind}/{index:04}.exr", channels) for kind, channels in kinds)
        mask = folder / f"reactive/{index:04}.png"
        reactive = (
            torch.tensor(np.array(Image.open(mask).convert("L")))[None, None] / 255 if mask.exists() else 0 * depth
        )
        jitter, reset, turn = (torch.tensor([value]) for value in (frame["jitter"], frame["reset"], index - last_reset))
        yield Frame(color, depth, motion, reactive, jitter, scale, reset, turn)


@torch.no_grad()
def upscale(model: Upscaler, frames: Iterator[Frame]) -> Iterator[Tensor]:
    """Each frame's picture, as light."""
    state = None
    for frame in frames:
        width, height = (round(frame.color.shape[3 - k] / float(frame.scale[0, k])) for k in range(2))
        light, state = model(frame, state or State.empty(1, height, width, frame.color.device))
        yield light


def main() -> None:
    """Prints how alike the two are, and fails if they differ."""
    parser = argparse.ArgumentParser(description="Checks the library's results against the same model in PyTorch.")
    parser.add_argument("weights", type=Path)
    parser.add_argument("sequence", type=Path, help="of even display size")
    parser.add_argument("results", type=Path, help="from `framelift upscale SEQUENCE --exposure 1`")
    args = parser.parse_args()
    errors = []
    for index, light in enumerate(upscale(Upscaler.load(args.weights), read_frames(args.sequence))):
        ours, theirs = (to_srgb(x / (1 + x)) for x in (light, read_exr(args.results / f"{index:04}.exr", "RGB")))
        errors.append(float((ours - theirs).square().mean()))
    likeness_db = -10 * math.log10(max(*errors, 1e-12))
    print(f"{len(errors)} frames; the least alike is {likeness_db:.1f} dB")
    sys.exit(likeness_db < LEAST_LIKENESS_DB)


if __name__ == "__main__":
    main()
