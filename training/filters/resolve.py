"""Mixes history and samples as the network asks: the twin of `spatial.wgsl`, `blend.wgsl`, `store.wgsl` and `learned/`."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from filters.gather import Candidates
from filters.locate import Footprint
from filters.quads import (
    CODE_STEPS,
    MAX_LIGHT,
    Frame,
    State,
    grid_steps,
    mirror,
    places,
    softsign,
    tone_of,
)

NARROWEST = 1.6  # such a bell still reaches the nearest sample
OVERSHOOT, LEAST_SHARE, DARK_TONE = 0.25, 0.25, 0.0625
UNSEEN_TONE = 0.9  # history may be no brighter than this, or than the samples around it


def rounded(values: Tensor, steps: int, dither: Tensor | float = 0.0) -> Tensor:
    """Rounds as an image does, and lets gradients through."""
    return values + ((values * steps + dither).round() / steps - values).detach()


def sigmoid(x: Tensor) -> Tensor:
    """To base 2, as GPUs have it."""
    return (x * math.log(2)).sigmoid()


def refine(tone: Tensor, where: Footprint, found: Candidates, controls: Tensor, ring: Tensor | None) -> Tensor:
    """Brightens or darkens each pixel, and adds a free filter over the samples around the centre one."""
    gain, taps = controls[:, None, :4], controls[:, None, 4:]
    change = 2 * found.contrast.unsqueeze(2) * gain * tone * (1 - tone)
    if taps.shape[2]:
        others = [where.tones[:, :, :4], where.tones[:, :, 5:], *([] if ring is None else [ring / (1 + ring)])]
        differences = (torch.cat(others, 2) - where.tones[:, :, 4:5]).unsqueeze(3)
        gain = 0.125 * (tone.detach() / DARK_TONE).clamp(max=1).sqrt()
        change = change + gain * (taps.unflatten(2, (-1, 4)) * differences).sum(2)
    darkest, brightest = where.tones.amin(2, True), where.tones.amax(2, True)
    low, high = torch.minimum(tone, darkest), torch.maximum(tone, brightest)
    room = OVERSHOOT * (high - low)
    least, most = (
        torch.maximum(low - room, LEAST_SHARE * low),
        torch.minimum(high + room, brightest.clamp(min=UNSEEN_TONE)),
    )
    return (tone + change * (1 - found.calm.unsqueeze(2))).clamp(least, most)


def resolve(
    where: Footprint, found: Candidates, controls: Tensor, ring: Tensor | None, frame: Frame
) -> tuple[Tensor, State]:
    """Mixes the candidates as the network asks. Returns the picture as exposed light, and the next state."""
    renew, accept, correct, remember = controls[:, :16].unflatten(1, (4, 4)).split(1, 1)
    clip, narrow, stretch, crisp = sigmoid(controls[:, 16:20]).unsqueeze(2).split(1, 1)
    sharpen, calm = controls[:, None, 20:24], found.calm.unsqueeze(2)
    tones = where.tones.unsqueeze(3)
    low, high = where.tones.amin(2, True), where.tones.amax(2, True)
    steps = grid_steps(3, controls.device).unsqueeze(3)
    to_pixel = where.to_pixel.unsqueeze(2)
    x, y = (steps - to_pixel).split(1, 1)

    xx, xy, yy = found.edge[:, :, None, None].split(1, 1)
    across = xx * x * x + 2 * xy * x * y + yy * y * y
    kernel = (1 - NARROWEST * narrow.unsqueeze(2) * torch.lerp(x * x + y * y, across, stretch.unsqueeze(2))).relu() ** 4
    bell = (kernel * tones).sum(2) / kernel.sum(2)
    lagrange = torch.where(steps == 0, 1 - to_pixel * to_pixel, 0.5 * to_pixel * (to_pixel + steps))
    quadratic = (lagrange[:, :1] * lagrange[:, 1:] * tones).sum(2)
    spatial = torch.lerp(bell, quadratic, 1.5 * crisp * (1 - calm) + calm).clamp(low, high)
    nearest_step = where.to_pixel.round()
    is_nearest = steps == nearest_step.unsqueeze(2)
    nearest = ((is_nearest[:, :1] & is_nearest[:, 1:]) * tones).sum(2)
    distance_px = ((where.to_pixel - nearest_step) / frame.scale[..., None, None, None]).square().sum(1, keepdim=True)

    code = found.center + (1 + sharpen.clamp(-1, 1)) * found.lobes
    if where.other and found.other is not None:
        code = torch.lerp(code, found.other, sigmoid(controls[:, None, -16:-12] - 3) * where.other.present)
        clip = sigmoid(controls[:, None, 16:17] + controls[:, None, -12:-8])
        controls = controls[:, :-16]
    code = code + softsign(correct) * found.residual
    code = torch.lerp(code, code.clamp(where.codes.amin(2, True), where.codes.amax(2, True)), clip)
    tone = torch.minimum(tone_of(code.clamp(0, 1)), high.clamp(min=UNSEEN_TONE))
    tone = torch.lerp(tone, spatial, torch.maximum(sigmoid(renew), torch.maximum(1 - where.pixel_valid, calm)))
    tone = torch.lerp(tone, nearest, sigmoid(accept - 3.6 * distance_px) * (1 - calm))
    if controls.shape[1] > 24:
        remember = torch.cat([remember, controls[:, None, 24:28]], 1)
        tone = refine(tone, where, found, controls[:, 28:], ring)
    # The offset keeps the root's slope finite, and is far below one step of history.
    root = ((tone + 1e-8) / (1 - tone).clamp(min=1 / MAX_LIGHT)).sqrt()
    root = F.pixel_shuffle(mirror(root, where.mirrored).flatten(1, 2), 2)
    place = places(root.shape[2], root.shape[3], root.device).long()
    phase = 3242174889 * place[:, :1] + 2447445414 * place[:, 1:] + 2654435769 * frame.turn.view(-1, 1, 1, 1)
    history = rounded(root / (1 + root), CODE_STEPS, (phase & 0xFFFFFFFF) / 2**32 - 0.5)
    memory = rounded(mirror(softsign(remember), where.mirrored).flatten(1, 2), 127)
    drift = rounded((0.5 + found.drift).clamp(0, 1), 255)
    return root * root, State(history, memory, drift, rounded(where.guide, 255))
