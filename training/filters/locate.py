"""Finds each quad's samples, and where it was a frame ago: the twin of `tile.wgsl` and `reproject.wgsl`."""

from typing import NamedTuple

import torch
from torch import Tensor

from filters.quads import GUIDE_PERIODS, MAX_LIGHT, Frame, code_of, grid_steps, places, ring_steps, softsign

SAME_SURFACE_RENDER_PX = 0.25  # vectors that differ by less are interpolated, not dilated
INNER_TAPS_FIT = 0.92  # places the fetch that stands for Catmull-Rom's two inner taps
DRIFT_REACH_PX = ((3, 1), (-3, -1), (-1, 3), (1, -3))


class Footprint(NamedTuple):
    """What a quad knows before it looks at history."""

    mirrored: Tensor
    nearest: Tensor  # the centre sample
    to_pixel: Tensor  # from the centre sample to each pixel: [batch, 2, 4, ...]
    tent: Tensor  # bilinear weights: [batch, 1, 9, 4, ...]
    tones: Tensor
    codes: Tensor
    history_grid: Tensor  # five fetches for each pixel, one for each sample, then maybe five for its other layer
    memory_grid: Tensor
    drift_grid: Tensor
    lobe_weights: Tensor
    pixel_valid: Tensor
    sample_valid: Tensor
    bend: Tensor  # how far the vectors around each pixel disagree
    guide: Tensor  # the nearest surface's depth and motion, in turns of their periods
    situation: Tensor  # the cues that need no history
    other: "Other | None"


class Other(NamedTuple):
    """Where two layers pass each other: for each pixel, the one that its own vector does not follow."""

    lobe_weights: Tensor
    present: Tensor
    cues: Tensor


def of_highest(rank: Tensor, values: Tensor) -> Tensor:
    """The mean of the values whose rank is the highest along axis 2."""
    chosen = (rank == rank.amax(2, keepdim=True)).float()
    return (chosen * values).sum(2) / chosen.sum(2)


def find_samples(frame: Frame, nearest: Tensor, mirrored: Tensor, steps: Tensor) -> Tensor:
    """The places of the samples at `steps` from each quad's centre sample. Past the picture, its edge repeats."""
    height, width = nearest.shape[2:]
    render_px = torch.stack([2 * width * frame.scale[:, 0], 2 * height * frame.scale[:, 1]], 1).round()
    taps = nearest.unsqueeze(2) + (1 - 2 * mirrored.float().unsqueeze(2)) * steps
    return torch.minimum(taps, render_px[..., None, None, None] - 1).clamp(min=0)


def sample(plane: Tensor, taps: Tensor) -> Tensor:
    """A plane's values at those places."""
    index = (taps[:, 1:] * plane.shape[3] + taps[:, :1]).long()
    return plane.flatten(2).gather(2, index.flatten(2).expand(-1, plane.shape[1], -1)).unflatten(2, index.shape[2:])


def ring_light(frame: Frame, where: Footprint) -> Tensor:
    """The 16 samples around each quad's 3x3."""
    taps = find_samples(frame, where.nearest, where.mirrored, ring_steps(frame.color.device))
    return sample(frame.color, taps).clamp(0, MAX_LIGHT)


def cubic_fetches(was_px: Tensor) -> tuple[list[Tensor], Tensor]:
    """The five bilinear fetches of a Catmull-Rom filter without its corners, and the weights of the outer four."""
    base = (was_px - 0.5).floor() + 0.5
    f = was_px - base
    before, after = -0.5 * f * (1 - f) * (1 - f), -0.5 * f * f * (1 - f)
    middle = was_px + INNER_TAPS_FIT * (before - after)
    on_x = torch.arange(2, device=was_px.device).view(1, 2, 1, 1, 1) == 0
    lobes = [torch.where(axis, base + step, middle) for axis in (on_x, ~on_x) for step in (-1, 2)]
    return [middle, *lobes], torch.stack([before, after], 2).flatten(1, 2)


def other_layer(nearness: Tensor, motion: Tensor, tent: Tensor, vector: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The nearest or the farthest sample's vector, whichever is less like each pixel's; how much less; and two cues."""
    near, far = (of_highest(rank, motion).unsqueeze(2) for rank in (nearness, -nearness))
    to_near, to_far = ((layer - vector).abs().sum(1, keepdim=True) for layer in (near, far))
    is_near, gap = to_near > to_far, torch.maximum(to_near, to_far)
    moves_as_near = (motion - near).abs().sum(1, keepdim=True) < (motion - far).abs().sum(1, keepdim=True)
    near_share = (tent * moves_as_near.unsqueeze(3)).sum(2)
    cues = [2 * softsign(gap) * torch.where(is_near, 1, -1), 2 * torch.where(is_near, near_share, 1 - near_share)]
    return torch.where(is_near, near, far), gap, torch.cat(cues, 1)


def locate(frame: Frame, height: int, width: int, layered: bool) -> Footprint:
    """Finds each quad's samples, and where its pixels and samples were a frame ago."""
    device = frame.color.device
    scale, jitter = frame.scale[..., None, None], frame.jitter[..., None, None]
    center_px = 2 * places(height, width, device) + 1
    center = center_px * scale + jitter - 0.5
    nearest = (center + 0.5).floor()
    mirrored, offset = nearest < center, (nearest - center).abs()
    sign = 1 - 2 * mirrored.float().unsqueeze(2)
    tap_steps, pixel_steps = grid_steps(3, device), grid_steps(2, device)

    scale, jitter = scale.unsqueeze(2), jitter.unsqueeze(2)
    display_px = torch.stack([scale.new_full((), 2 * width), scale.new_full((), 2 * height)]).view(1, 2, 1, 1, 1)
    taps = find_samples(frame, nearest, mirrored, tap_steps)
    light = sample(frame.color, taps).clamp(0, MAX_LIGHT)
    nearness, motion = sample(frame.nearness, taps), sample(frame.motion, taps)
    to_pixel = pixel_steps * scale - offset.unsqueeze(2)
    tent = (1 - (to_pixel.unsqueeze(2) - tap_steps.unsqueeze(3)).abs()).relu()
    tent = tent[:, :1] * tent[:, 1:]
    toward = torch.where((pixel_steps > 0) & (to_pixel > 0), 1, -1).unsqueeze(2)
    around = ((tap_steps.unsqueeze(3) == toward) | (tap_steps.unsqueeze(3) == 0)).all(1, keepdim=True)
    rank, vectors = torch.where(around, nearness.unsqueeze(3), -1), motion.unsqueeze(3)
    front, smooth = of_highest(rank, vectors), (tent * vectors).sum(2)
    bend = (smooth - front).abs().sum(1, keepdim=True)
    vector = torch.where(bend < SAME_SURFACE_RENDER_PX, smooth, front)

    pixel_px = center_px.unsqueeze(2) + sign * pixel_steps
    was_px = pixel_px + vector / scale
    sample_was_px = (taps + 0.5 - jitter + motion) / scale
    fetches, lobe_weights = cubic_fetches(was_px)
    fetches.append(sample_was_px)

    def valid(position_px: Tensor) -> Tensor:
        inside = (position_px > 0) & (position_px < display_px)
        return (inside[:, :1] & inside[:, 1:] & ~frame.reset.view(-1, 1, 1, 1, 1)).float()

    other = None
    if layered:
        other_vector, gap, other_cues = other_layer(nearness, motion, tent, vector)
        other_px = pixel_px + other_vector / scale
        other_fetches, other_weights = cubic_fetches(other_px)
        present = valid(other_px) * (gap > SAME_SURFACE_RENDER_PX)
        fetches, other = fetches + other_fetches, Other(other_weights, present, (other_cues * present).flatten(1, 2))

    on_x = torch.arange(2, device=device).view(1, 2, 1, 1) == 0
    pixel_nearness = rank.amax(2)
    quad_vector_px = of_highest(pixel_nearness, front) / scale[:, :, 0]
    log_nearness = (pixel_nearness.amax(2) + 1e-7).log2()
    was_uv = (center_px + quad_vector_px) / display_px[:, :, 0]
    reaches = [was_uv + torch.where(on_x, *reach) / display_px[:, :, 0] for reach in DRIFT_REACH_PX]
    slanted_px = 0.85 * quad_vector_px[:, :1] + 0.53 * quad_vector_px[:, 1:]
    situation = [
        0.35 * (1 + 4 * quad_vector_px.abs().sum(1, keepdim=True)).log2() - 1,
        softsign(3 * (log_nearness - (nearness[:, :, 4] + 1e-7).log2())),
        2 * sample(frame.reactive, taps)[:, :, 4],
        8 * offset - 2,
        (4 * scale[:, :1, 0] - 2.5).clamp(min=-1.5).expand_as(log_nearness),
    ]
    return Footprint(
        mirrored=mirrored,
        nearest=nearest,
        to_pixel=to_pixel,
        tent=tent,
        tones=light / (1 + light),
        codes=code_of(light),
        history_grid=(torch.cat(fetches, 2) / display_px * 2 - 1).permute(0, 2, 3, 4, 1).flatten(1, 2).contiguous(),
        memory_grid=(2 * was_uv - 1).permute(0, 2, 3, 1).contiguous(),
        drift_grid=(2 * torch.cat(reaches, 2) - 1).permute(0, 2, 3, 1).contiguous(),
        lobe_weights=lobe_weights,
        pixel_valid=valid(was_px),
        sample_valid=valid(sample_was_px),
        bend=bend[:, 0],
        guide=torch.cat([log_nearness / GUIDE_PERIODS[0], slanted_px / GUIDE_PERIODS[1]], 1).remainder(1),
        situation=torch.cat(situation, 1),
        other=other,
    )
