#!/usr/bin/env python3
"""Upscales a sequence in PyTorch, as the library's shaders do: replay.py WEIGHTS SEQUENCE -o OUT"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import OpenEXR
import torch
from PIL import Image
from torch import Tensor

from filters import Frame, State
from model import Upscaler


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
    """Writes OUT/0000.exr and so on."""
    parser = argparse.ArgumentParser(description="Upscales a sequence of even display size in PyTorch.")
    parser.add_argument("weights", type=Path)
    parser.add_argument("sequence", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for index, light in enumerate(upscale(Upscaler.load(args.weights), read_frames(args.sequence))):
        planes = {name: plane.clamp(max=65504).half().numpy() for name, plane in zip("RGB", light[0], strict=True)}
        with OpenEXR.File({"type": OpenEXR.scanlineimage}, planes) as file:
            file.write(str(args.out / f"{index:04}.exr"))


if __name__ == "__main__":
    main()
