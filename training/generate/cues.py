"""The twin of `generate/learned/cues.wgsl`, for blocks of one pixel and the later frame's UI."""

from typing import NamedTuple

import torch
from torch import Tensor

# The taps of each frame, in the order of `places`.
MAIN, OTHER, RIVAL, SPECK, GROUND, STILL, COUNTERPART, RIGHT, LEFT, DOWN, UP = range(11)


class Guesses(NamedTuple):
    """Each is [batch, channel, height, width], or broadcasts to that. Sources are offsets from `shown`."""

    main: Tensor
    other: Tensor
    rival: Tensor
    speck: Tensor
    ground: Tensor
    seen: Tensor
    notes: Tensor
    rule: Tensor
    verdict: Tensor  # how far the rule's shares replace the network's, then the gain and the offset that relight the earlier frame
    protection: Tensor
    shown: Tensor
    size: Tensor
    time: Tensor
    automatic: Tensor


def motion_of(sources: Tensor) -> Tensor:
    """From the later source to the earlier."""
    return sources[:, :2] - sources[:, 2:]


def taxicab(vectors: Tensor) -> Tensor:
    """Their length."""
    return vectors.abs().sum(1, keepdim=True)


def places(guesses: Guesses) -> Tensor:
    """Where each frame is tapped, as [2, batch, tap, height, width, 2] for `grid_sample`."""
    main, motion = guesses.main, motion_of(guesses.main)
    x, y = (torch.arange(4, device=main.device).view(4, 1, 1) % 2 == axis for axis in (0, 1))
    around = (main + 1.0 * x, main - 1.0 * x, main + 1.0 * y, main - 1.0 * y)
    offsets = torch.stack([*guesses[:5], 0 * main, torch.cat([motion, -motion], 1), *around], 1).unflatten(2, (2, 2))
    grid = (offsets + guesses.shown[:, None, None]) * (2 / guesses.size) - 1
    return grid.permute(2, 0, 1, 4, 5, 3).contiguous()


def squash(differences: Tensor) -> Tensor:
    """Of colours."""
    return 3 * differences / (differences.abs() + 0.1)


def squash_motion(motions_px: Tensor) -> Tensor:
    """Of motions."""
    return 3 * motions_px / (motions_px.abs() + 6)


def off_screen(guesses: Guesses, sources: Tensor) -> Tensor:
    """For both sources."""
    position = sources.unflatten(1, (2, 2)) + guesses.shown[:, None]
    return 1 - (torch.minimum(position, guesses.size - position).amin(2) + 0.5).clamp(0, 1)


def cues(guesses: Guesses, earlier: Tensor, later: Tensor) -> Tensor:
    """The network's 80 inputs. The frames' taps are [batch, 4, tap, height, width]: colour, then UI."""

    def tones(taps: Tensor, tap: int) -> Tensor:
        red, green, blue = taps[:, :3, tap].unbind(1)
        return torch.stack([0.3 * red + 0.55 * green + 0.15 * blue, red - 0.5 * (green + blue)], 1)

    def both(tap: int) -> Tensor:
        return torch.cat([tones(earlier, tap), tones(later, tap)], 1)

    def swapped(tap: int) -> Tensor:
        return torch.cat([tones(later, tap), tones(earlier, tap)], 1)

    def mismatch(tap: int) -> Tensor:
        return squash((earlier[:, :3, tap] - later[:, :3, tap]).abs().mean(1, keepdim=True))

    gain, offset = guesses.verdict[:, 1:3, None].split(1, 1)
    earlier = torch.cat([earlier[:, :3] * gain + offset, earlier[:, 3:]], 1)
    time, ones = guesses.time, torch.ones_like(guesses.main[:, :1])
    mean = torch.lerp(tones(earlier, MAIN), tones(later, MAIN), time)
    means, motion = mean.repeat(1, 2, 1, 1), motion_of(guesses.main)
    slips = [motion_of(sources) - motion for sources in (guesses.other, guesses.rival, guesses.speck)]
    around = [
        tones(taps, tap)[:, :1] - tones(taps, MAIN)[:, :1] for taps in (earlier, later) for tap in range(RIGHT, UP + 1)
    ]
    uncovered, nearer, strength, likeness = guesses.notes.split(1, 1)
    earlier_ui, later_ui, veil_and_mask = (2 * guesses.automatic * guesses.protection).split([1, 1, 2], 1)
    bend = torch.lerp(guesses.main[:, :2], guesses.main[:, 2:], time)
    rows = [
        [squash(tones(later, MAIN) - tones(earlier, MAIN)), 4 * mean[:, :1] - 2, 4 * mean[:, 1:]],
        [squash(both(tap) - means) for tap in (OTHER, RIVAL, SPECK)],
        [squash(it) for it in (swapped(STILL) - means, both(SPECK) - swapped(GROUND), *around)],
        [*map(mismatch, (MAIN, OTHER, RIVAL, SPECK)), squash(swapped(STILL) - both(COUNTERPART)), 2 - 2 * guesses.seen],
        [2 * uncovered, 3 * nearer, 6 * strength, 2 * likeness],
        [2 * guesses.rule[:, :3], guesses.rule[:, 3:], later_ui, earlier_ui, veil_and_mask],
        [2 * guesses.automatic * taps[:, 3:, tap] for tap in (MAIN, RIVAL) for taps in (earlier, later)],
        [mismatch(STILL), guesses.automatic * ones, (4 * time - 2) * ones, squash_motion(8 * taxicab(bend))],
        [squash_motion(it) for it in (*slips, motion, *(2 * taxicab(it) for it in (*slips, motion)))],
        [2 * off_screen(guesses, sources) for sources in (guesses.rival, guesses.speck)],
    ]
    return torch.cat([cue for row in rows for cue in row], 1)
