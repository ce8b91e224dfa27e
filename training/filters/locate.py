"""Finds each quad's samples, and where it was a frame ago: the twin of `tile.wgsl` and `reproject.wgsl`."""

from typing import NamedTuple

import torch
from torch import Tensor

from filters.quads import GUIDE_PERIODS, MAX_LIGHT, Frame, code_of, grid_steps, places, softsign

SAME_SURFACE_RENDER_PX = 0.25  # vectors that differ by less are interpolated, not dilated
INNER_TAPS_FIT = 0.92  # places the fetch that stands for Catmull-Rom's two inner taps
DRIFT_REACH_PX = ((3, 1), (-3, -1), (-1, 3), (1, -3))


class Footprint(NamedTuple):
    """What a quad knows before it looks at history."""

    mirrored: Tensor
    offset: Tensor  # of the centre sample from the quad's centre
    to_pixel: Tensor  # from the centre sample to each pixel: [batch, 2, 4, ...]
    tent: Tensor  # bilinear weights: [batch, 1, 9, 4, ...]
    tones: Tensor
    codes: Tensor
    history_grid: Tensor  # five fetches for each pixel, then one for each sample
    memory_grid: Tensor
    drift_grid: Tensor
    lobe_weights: Tensor
    pixel_valid: Tensor
    sample_valid: Tensor
    guide: Tensor  # the nearest surface's depth and motion, in turns of their periods
    situation: Tensor  # the cues that need no history


def of_highest(rank: Tensor, values: Tensor) -> Tensor:
    """The mean of the values whose rank is the highest along axis 2."""
    chosen = (rank == rank.amax(2, keepdim=True)).float()
    return (chosen * values).sum(2) / chosen.sum(2)


def locate(frame: Frame, height: int, width: int) -> Footprint:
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
    taps = torch.minimum(nearest.unsqueeze(2) + sign * tap_steps, (display_px * scale).round() - 1).clamp(min=0)
    index = (taps[:, 1:] * frame.color.shape[3] + taps[:, :1]).long()

    def sample(plane: Tensor) -> Tensor:
        return plane.flatten(2).gather(2, index.flatten(2).expand(-1, plane.shape[1], -1)).unflatten(2, index.shape[2:])

    light, nearness, motion = sample(frame.color).clamp(0, MAX_LIGHT), sample(frame.nearness), sample(frame.motion)
    to_pixel = pixel_steps * scale - offset.unsqueeze(2)
    tent = (1 - (to_pixel.unsqueeze(2) - tap_steps.unsqueeze(3)).abs()).relu()
    tent = tent[:, :1] * tent[:, 1:]
    toward = torch.where((pixel_steps > 0) & (to_pixel > 0), 1, -1).unsqueeze(2)
    around = ((tap_steps.unsqueeze(3) == toward) | (tap_steps.unsqueeze(3) == 0)).all(1, keepdim=True)
    rank, vectors = torch.where(around, nearness.unsqueeze(3), -1), motion.unsqueeze(3)
    front, smooth = of_highest(rank, vectors), (tent * vectors).sum(2)
    same_surface = (smooth - front).abs().sum(1, keepdim=True) < SAME_SURFACE_RENDER_PX
    vector_px = torch.where(same_surface, smooth, front) / scale

    pixel_px = center_px.unsqueeze(2) + sign * pixel_steps
    was_px = pixel_px + vector_px
    sample_was_px = (taps + 0.5 - jitter + motion) / scale
    base = (was_px - 0.5).floor() + 0.5
    f = was_px - base
    before, after = -0.5 * f * (1 - f) * (1 - f), -0.5 * f * f * (1 - f)
    middle = was_px + INNER_TAPS_FIT * (before - after)
    on_x = torch.arange(2, device=device).view(1, 2, 1, 1, 1) == 0
    lobes = [torch.where(axis, base + step, middle) for axis in (on_x, ~on_x) for step in (-1, 2)]
    fetches = torch.cat([middle, *lobes, sample_was_px], 2) / display_px * 2 - 1
    lobe_weights = torch.stack([before, after], 2).flatten(1, 2)

    def valid(position_px: Tensor) -> Tensor:
        inside = (position_px > 0) & (position_px < display_px)
        return (inside[:, :1] & inside[:, 1:] & ~frame.reset.view(-1, 1, 1, 1, 1)).float()

    pixel_nearness = rank.amax(2)
    quad_vector_px = of_highest(pixel_nearness, front) / scale[:, :, 0]
    log_nearness = (pixel_nearness.amax(2) + 1e-7).log2()
    was_uv = (center_px + quad_vector_px) / display_px[:, :, 0]
    reaches = [was_uv + torch.where(on_x[:, :, 0], *reach) / display_px[:, :, 0] for reach in DRIFT_REACH_PX]
    slanted_px = 0.85 * quad_vector_px[:, :1] + 0.53 * quad_vector_px[:, 1:]
    situation = [
        0.35 * (1 + 4 * quad_vector_px.abs().sum(1, keepdim=True)).log2() - 1,
        softsign(3 * (log_nearness - (nearness[:, :, 4] + 1e-7).log2())),
        2 * sample(frame.reactive)[:, :, 4],
        8 * offset - 2,
        (4 * scale[:, :1, 0] - 2.5).clamp(min=-1.5).expand_as(log_nearness),
    ]
    return Footprint(
        mirrored=mirrored,
        offset=offset,
        to_pixel=to_pixel,
        tent=tent,
        tones=light / (1 + light),
        codes=code_of(light),
        history_grid=fetches.permute(0, 2, 3, 4, 1).flatten(1, 2).contiguous(),
        memory_grid=(2 * was_uv - 1).permute(0, 2, 3, 1).contiguous(),
        drift_grid=(2 * torch.cat(reaches, 2) - 1).permute(0, 2, 3, 1).contiguous(),
        lobe_weights=lobe_weights,
        pixel_valid=valid(was_px),
        sample_valid=valid(sample_was_px),
        guide=torch.cat([log_nearness / GUIDE_PERIODS[0], slanted_px / GUIDE_PERIODS[1]], 1).remainder(1),
        situation=torch.cat(situation, 1),
    )
