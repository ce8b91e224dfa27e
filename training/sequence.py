"""Reads captured sequences, as `docs/sequences.md` defines them, and cuts training clips from them."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import OpenEXR
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

import display
from clips import Clips
from filters.quads import Frame
from scenery import DISPLAY_PX, FRAMES

SHORTEST_SHOT = 8  # frames between resets


def read_exr(path: Path, channels: str) -> Tensor:
    """The channels named by single letters, as a batch of one."""
    with OpenEXR.File(str(path), separate_channels=True) as file:
        return torch.from_numpy(np.stack([file.channels()[name].pixels for name in channels])).float()[None]


def read_png(path: Path, mode: str) -> Tensor:
    """Bytes, as a batch of one."""
    return torch.from_numpy(np.atleast_3d(np.array(Image.open(path).convert(mode)))).permute(2, 0, 1)[None]


class Sequence:
    """Frames to upscale, at exposure 1."""

    def __init__(self, folder: Path) -> None:
        description = json.loads((folder / "sequence.json").read_bytes())
        if missing := {"frames", "display_size", "render_size", "depth"} - description.keys():
            raise ValueError(f"{folder / 'sequence.json'} has no {', '.join(sorted(missing))}")
        self.folder, self.entries = folder, description["frames"]
        self.display_size: list[int] = description["display_size"]
        self.scale = torch.tensor([description["render_size"]]) / torch.tensor(self.display_size)
        self.depth = description["depth"]
        resets = [0, *(k for k, entry in enumerate(self.entries) if k and entry.get("reset"))]
        self.shots = [range(*ends) for ends in zip(resets, [*resets[1:], len(self.entries)], strict=True)]

    def nearness(self, depth: Tensor) -> Tensor:
        """The near plane's distance over the surface's."""
        far_nearness = 0 if self.depth["infinite"] else self.depth["near"] / self.depth["far"]
        return far_nearness + (1 - far_nearness) * (depth if self.depth["inverted"] else 1 - depth)

    def frame(self, index: int) -> Frame:
        """One frame, as a batch of one."""
        kinds = (("color", "RGB"), ("depth", "Z"), ("motion", "RG"))
        color, depth, motion = (read_exr(self.folder / f"{kind}/{index:04}.exr", letters) for kind, letters in kinds)
        mask = self.folder / f"reactive/{index:04}.png"
        reactive = read_png(mask, "L") / 255 if mask.exists() else 0 * depth
        turn = torch.tensor([next(index - shot.start for shot in self.shots if index in shot)])
        jitter = torch.tensor([self.entries[index]["jitter"]])
        return Frame(color, self.nearness(depth), motion, reactive, jitter, self.scale, turn == 0, turn)

    def truth(self, index: int) -> Tensor:
        """The anti-aliased picture, as sRGB bytes after x / (1 + x)."""
        return read_png(self.folder / f"reference/{index:04}.png", "RGB")


def cut(sequence: Sequence, indices: range, count: int) -> Iterator[Clips]:
    """Clips of these frames, each at a random place."""
    frames = [sequence.frame(index) for index in indices]
    planes = torch.cat([torch.cat(frame[:4], 1).nan_to_num(0).clamp(-6e4, 6e4).half() for frame in frames])
    truth, jitter = torch.cat([sequence.truth(index) for index in indices]), torch.cat([f.jitter for f in frames])
    curve, no, spare = torch.tensor([[1.0, *display.CURVES[0]]]), torch.tensor([False]), FRAMES - len(indices)
    for _ in range(count):
        x, y = (random.randint(0, side - DISPLAY_PX) for side in sequence.display_size)
        corner = torch.tensor([x, y]) * sequence.scale
        left, top = corner[0].round().int().tolist()
        window = planes[..., top : top + DISPLAY_PX, left : left + DISPLAY_PX]
        window = F.pad(window, (0, DISPLAY_PX - window.shape[3], 0, DISPLAY_PX - window.shape[2]), "replicate")
        shown = truth[..., y : y + DISPLAY_PX, x : x + DISPLAY_PX].repeat(1, 2, 1, 1)
        # The window's corner lies between samples, which is a further jitter.
        fields = (window, shown, jitter + corner - corner.round())
        window, shown, shifts = (torch.cat([field, field.new_zeros(spare, *field.shape[1:])])[None] for field in fields)
        yield Clips(window, shown, shifts, sequence.scale, curve, no, no, no.float(), no, torch.tensor([len(indices)]))


def captured(folders: list[Path], count: int, device: str) -> Iterator[Clips]:
    """`count` clips, spread evenly over the sequences. What is wrong with them is raised before any is read."""
    spans = []
    for sequence in map(Sequence, folders):
        if min(sequence.display_size) < DISPLAY_PX:
            raise ValueError(f"{sequence.folder} is smaller than {DISPLAY_PX}x{DISPLAY_PX}")
        if not (sequence.folder / "reference").is_dir():
            raise ValueError(f"{sequence.folder} has no reference/ folder, with the truth to learn from")
        runs = [shot[first : first + FRAMES] for shot in sequence.shots for first in range(0, len(shot), FRAMES)]
        if max(map(len, runs), default=0) < SHORTEST_SHOT:
            raise ValueError(f"{sequence.folder} has no {SHORTEST_SHOT} frames in a row without a reset")
        spans += [(sequence, run) for run in runs if len(run) >= SHORTEST_SHOT]
    shares = [len(range(k, count, len(spans))) for k in range(len(spans))]
    clips = (clip for span, share in zip(spans, shares, strict=True) if share for clip in cut(*span, share))
    return (Clips(*(field.to(device) for field in clip)) for clip in clips)
