"""Describes each quad to the network: the twin of `cues.wgsl` and `drift.wgsl`."""

from typing import NamedTuple

import torch
from torch import Tensor

from filters.locate import Footprint
from filters.quads import CODE_STEPS, GUIDE_PERIODS, code_of, luma, mirror, softsign

DRIFT_RATE = 0.12
FAINT_CONTRAST_SQUARED = 1e-3
MEMORY_GAIN = 3  # so that an 8-bit network sees most of the bits of memory


class Candidates(NamedTuple):
    """History as codes, in the parts that `resolve` mixes."""

    center: Tensor
    lobes: Tensor  # what the cubic's negative lobes add
    residual: Tensor  # the samples minus history at their positions, interpolated
    edge: Tensor  # structure tensor of unit trace: xx, xy, yy
    calm: Tensor  # 1 where history and samples differ by no more than rounding
    drift: Tensor
    contrast: Tensor
    other: Tensor | None  # along the vector of the other layer


def structure(y: Tensor) -> Tensor:
    """The structure tensor of the four 2x2 cells in 3x3 lumas."""
    y = y.unflatten(2, (3, 3))
    falling, rising = y[:, :, 1:, 1:] - y[:, :, :2, :2], y[:, :, :2, 1:] - y[:, :, 1:, :2]
    dx, dy = falling + rising, falling - rising
    xx, xy, yy = ((a * b).sum((2, 3)) for a, b in ((dx, dx), (dx, dy), (dy, dy)))
    return torch.cat([xx, xy, yy], 1) / (xx + yy + 4e-4)


def cubic(fetches: Tensor, lobe_weights: Tensor) -> tuple[Tensor, Tensor]:
    """From five fetches for each pixel: the centre one, and what the negative lobes add."""
    center, outer = fetches[:, :, :4], fetches[:, :, 4:].unflatten(2, (4, 4))
    return center, (lobe_weights.unsqueeze(1) * (outer - center.unsqueeze(2))).sum(2)


def gather(
    where: Footprint, fetches: Tensor, memory: Tensor, drifts: Tensor, guide: Tensor
) -> tuple[Tensor, Candidates]:
    """Turns what was fetched from the previous frame's state into cues and candidates."""
    fetches = fetches.unflatten(2, (-1, memory.shape[2]))
    center, lobes = cubic(fetches[:, :, :20], where.lobe_weights)
    residuals = (where.codes - fetches[:, :, 20:29]) * where.sample_valid
    residual = (where.tent * residuals.unsqueeze(3)).sum(2)

    # No gradient flows from cues to history: dividing by contrast would make it unstable.
    y, seen, errors = luma(where.codes), (center + lobes).detach(), residuals.detach()
    low, high = where.codes.amin(2, True), where.codes.amax(2, True)
    bilinear = (where.tent * y.unsqueeze(3)).sum(2)
    change = ((luma(seen) - bilinear) * where.pixel_valid)[:, 0]
    outside = ((seen - seen.clamp(low, high)).abs() * where.pixel_valid).mean(1)
    error_size, mean_error = errors.abs().mean(1, keepdim=True), errors.mean(2)
    deviations = y - y.mean(2, keepdim=True)
    variance = deviations.square().mean(2)
    contrast = (variance + 0.5 * change.square().mean(1, keepdim=True) + 0.5 * error_size.mean(2) ** 2 + 2.5e-5).sqrt()
    sizes = [
        error_size[:, :, 4],
        error_size.mean(2),
        2 * mean_error.abs().mean(1, keepdim=True),
        (high - low).mean(1) / 3,
    ]
    signed_residual = (luma(residual.detach())[:, 0] / contrast).clamp(-4, 4)
    pull = (residual.detach() * (seen - 0.5 * (low + high))).mean(1)
    valid = where.pixel_valid.amin(2)
    turns = where.guide - guide
    moved = turns - turns.round()
    drift, lumas = (drifts.unflatten(2, (4, -1)).mean(2) - 0.5) * valid, luma(errors)
    evidence = [
        lumas[:, :, 4] * (y[:, :, b] - y[:, :, a]) - deviations[:, :, 4] * (lumas[:, :, b] - lumas[:, :, a])
        for a, b in ((3, 5), (1, 7))
    ]
    drifting = (torch.cat(evidence, 1) / (contrast.square() + FAINT_CONTRAST_SQUARED)).clamp(-1.5, 1.5)
    drifting = torch.where(where.mirrored, -drifting, drifting)
    memories = (mirror(memory.unflatten(1, (-1, 4)), where.mirrored) * valid.unsqueeze(2)).unbind(1)
    learned = len(memories) > 1
    cues = [
        change.abs() / contrast - 0.5,
        (pull / contrast.square()).clamp(-4, 4),
        signed_residual,
        (torch.cat([y[:, :, tap] for tap in (0, 1, 3, 5, 7, 8)], 1) - y[:, :, 4]) / contrast,
        12 * drift.square().sum(1, keepdim=True).sqrt() - 0.5,
        8 * (drift * drifting).sum(1, keepdim=True),
        (torch.cat(sizes, 1) / contrast).clamp(max=4) - 0.5,
        (2 * outside / contrast).clamp(max=4) - 0.25,
        memories[0] * (MEMORY_GAIN if learned else 1),
        2 * (lumas * deviations).mean(2) / contrast.square(),
        0.5 * contrast.log2() + 2.5,
        6 * y.mean(2) - 2,
        -6 * where.lobe_weights.sum(1).mean(1, keepdim=True) - 1,
        torch.where(valid > 0, softsign(3 * GUIDE_PERIODS[0] * moved[:, :1]), -2),
        3 * softsign(0.7 * GUIDE_PERIODS[1] * moved[:, 1:].abs()) * valid,
        where.situation,
    ]
    if learned:
        corners = [y[:, :, tap] - y[:, :, 4] for tap in (2, 6)]
        cues += [
            change / contrast,
            MEMORY_GAIN * memories[1],
            3 * softsign(2 * where.bend),
            (4 * luma(lobes.detach()) * where.pixel_valid)[:, 0] / contrast,
            torch.cat([*corners, lumas[:, :, 4], lumas.mean(2)], 1) / contrast,
            torch.cat([lumas[:, :, tap] for tap in (1, 3, 5, 7)], 1) / contrast,
        ]
    other = None
    if where.other:
        other = torch.add(*cubic(fetches[:, :, 29:], where.other.lobe_weights))
        scale, rival = where.other.present[:, 0] / contrast, other.detach()
        cues += [(luma(rival) - bilinear)[:, 0] * scale, (rival - seen).abs().mean(1) * scale, where.other.cues]
    disagreement = error_size.mean(2) + change.abs().amax(1, keepdim=True) + (1 - valid) * variance.sqrt()
    if learned:
        disagreement = torch.minimum(disagreement, (high - low).sum(1) + 3 * outside.amax(1, keepdim=True))
    calm = (2 - disagreement * (CODE_STEPS / 2.5)).clamp(0, 1)
    drift = torch.lerp(drift, drifting, DRIFT_RATE)
    return torch.cat(cues, 1), Candidates(center, lobes, residual, structure(y), calm, drift, contrast, other)


def ring_cues(ring: Tensor, where: Footprint, contrast: Tensor) -> Tensor:
    """The lumas of the ring of samples around the 3x3."""
    return 0.5 * (luma(code_of(ring))[:, 0] - luma(where.codes)[:, :, 4]) / contrast
