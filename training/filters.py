"""The fixed filters of the temporal upscaler: the twin of `crates/framelift-core/src/upscale/temporal/*.wgsl`.

The unit of work is a quad of 2x2 display pixels with the 3x3 samples around it. Each quad is mirrored so that its
centre sample lies right of and below its centre, which spares the network from learning everything four times.

Tensors are [batch, channel, ..., quad row, quad column]. An axis of 9 holds the samples, and one of 4 the pixels.
Light x is blended as its tone, x / (1 + x), and stored and compared as its code, sqrt(x) / (1 + sqrt(x)).
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

MEMORY = 4  # recurrent channels: one for each pixel
CUES = 44
CONTROLS = 21
MAX_LIGHT = 2.5e5
CODE_STEPS = 1023
SAME_SURFACE_RENDER_PX = 0.25  # vectors that differ by less are interpolated, not dilated
INNER_TAPS_FIT = 0.92  # places the fetch that stands for Catmull-Rom's two inner taps
GUIDE_PERIODS = (8, 64)  # of depth in stops, and of motion in pixels
DRIFT_RATE = 0.12
DRIFT_REACH_PX = ((3, 1), (-3, -1), (-1, 3), (1, -3))
FAINT_CONTRAST_SQUARED = 1e-3
NARROWEST = 1.6  # such a bell still reaches the nearest sample
UNSEEN_TONE = 0.9  # history may be no brighter than this, or than the samples around it


class Frame(NamedTuple):
    """A batch of inputs. Planes may be padded on the right and below."""

    color: Tensor  # exposed light
    nearness: Tensor
    motion: Tensor
    reactive: Tensor
    jitter: Tensor
    scale: Tensor  # render pixels in a display pixel
    reset: Tensor
    turn: Tensor  # the frame's number, for dithering


class State(NamedTuple):
    """What one frame leaves for the next."""

    history: Tensor
    memory: Tensor
    drift: Tensor  # the running evidence of motion that the vectors leave out
    guide: Tensor

    @staticmethod
    def empty(batch: int, height: int, width: int, device: torch.device) -> "State":
        """The state before the first frame, for an even display size."""
        shapes = [(3, height, width)] + [(channels, height // 2, width // 2) for channels in (MEMORY, 2, 2)]
        return State(*(torch.zeros(batch, *shape, device=device) for shape in shapes))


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


class Candidates(NamedTuple):
    """History as codes, in the parts that `resolve` mixes."""

    center: Tensor
    lobes: Tensor  # what the cubic's negative lobes add
    residual: Tensor  # the samples minus history at their positions, interpolated
    edge: Tensor  # structure tensor of unit trace: xx, xy, yy
    calm: Tensor  # 1 where history and samples differ by no more than rounding
    drift: Tensor


def code_of(light: Tensor) -> Tensor:
    """Light as history stores it."""
    root = (light + 1e-12).sqrt()
    return root / (1 + root)


def tone_of(code: Tensor) -> Tensor:
    """The tone of the light with this code."""
    return code * code / (code * code + (1 - code) * (1 - code))


def luma(color: Tensor) -> Tensor:
    """Keeps the channel axis."""
    return 0.25 * color[:, 0:1] + 0.5 * color[:, 1:2] + 0.25 * color[:, 2:3]


def grid_steps(side: int, device: torch.device) -> Tensor:
    """The (x, y) of each cell of a square about its centre, as [1, 2, side * side, 1, 1]."""
    index = torch.arange(side * side, device=device)
    return (torch.stack([index % side, index // side]) - (side - 1) / 2).view(1, 2, -1, 1, 1)


def places(height: int, width: int, device: torch.device) -> Tensor:
    """Each cell's (x, y), as [1, 2, height, width]."""
    y, x = torch.meshgrid(torch.arange(height, device=device), torch.arange(width, device=device), indexing="ij")
    return torch.stack([x, y])[None].float()


def mirror(pixels: Tensor, mirrored: Tensor) -> Tensor:
    """Takes [batch, channel, 4, ...] from the screen's order to the quad's, or back."""
    square = pixels.unflatten(2, (2, 2))
    square = torch.where(mirrored[:, 0, None, None, None], square.flip(3), square)
    return torch.where(mirrored[:, 1, None, None, None], square.flip(2), square).flatten(2, 3)


def rounded(values: Tensor, steps: int, dither: Tensor | float = 0.0) -> Tensor:
    """Rounds as an image does, and lets gradients through."""
    return values + ((values * steps + dither).round() / steps - values).detach()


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


def softsign(x: Tensor) -> Tensor:
    """Like tanh, at half the cost."""
    return x / (1 + x.abs())


def sigmoid(x: Tensor) -> Tensor:
    """To base 2, as GPUs have it."""
    return (x * math.log(2)).sigmoid()


def structure(y: Tensor) -> Tensor:
    """The structure tensor of the four 2x2 cells in 3x3 lumas."""
    y = y.unflatten(2, (3, 3))
    falling, rising = y[:, :, 1:, 1:] - y[:, :, :2, :2], y[:, :, :2, 1:] - y[:, :, 1:, :2]
    dx, dy = falling + rising, falling - rising
    xx, xy, yy = ((a * b).sum((2, 3)) for a, b in ((dx, dx), (dx, dy), (dy, dy)))
    return torch.cat([xx, xy, yy], 1) / (xx + yy + 4e-4)


def gather(
    where: Footprint, fetches: Tensor, memory: Tensor, drifts: Tensor, guide: Tensor
) -> tuple[Tensor, Candidates]:
    """Turns what was fetched from the previous frame's state into cues and candidates."""
    fetches = fetches.unflatten(2, (29, -1))
    center, outer = fetches[:, :, :4], fetches[:, :, 4:20].unflatten(2, (4, 4))
    lobes = (where.lobe_weights.unsqueeze(1) * (outer - center.unsqueeze(2))).sum(2)
    residuals = (where.codes - fetches[:, :, 20:]) * where.sample_valid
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
    cues = [
        change.abs() / contrast - 0.5,
        (pull / contrast.square()).clamp(-4, 4),
        signed_residual,
        (torch.cat([y[:, :, tap] for tap in (0, 1, 3, 5, 7, 8)], 1) - y[:, :, 4]) / contrast,
        12 * drift.square().sum(1, keepdim=True).sqrt() - 0.5,
        8 * (drift * drifting).sum(1, keepdim=True),
        (torch.cat(sizes, 1) / contrast).clamp(max=4) - 0.5,
        (2 * outside / contrast).clamp(max=4) - 0.25,
        mirror(memory[:, None], where.mirrored)[:, 0] * valid,
        2 * (lumas * deviations).mean(2) / contrast.square(),
        0.5 * contrast.log2() + 2.5,
        6 * y.mean(2) - 2,
        -6 * where.lobe_weights.sum(1).mean(1, keepdim=True) - 1,
        torch.where(valid > 0, softsign(3 * GUIDE_PERIODS[0] * moved[:, :1]), -2),
        3 * softsign(0.7 * GUIDE_PERIODS[1] * moved[:, 1:].abs()) * valid,
        where.situation,
    ]
    disagreement = error_size.mean(2) + change.abs().amax(1, keepdim=True) + (1 - valid) * variance.sqrt()
    calm = (2 - disagreement * (CODE_STEPS / 2.5)).clamp(0, 1)
    return torch.cat(cues, 1), Candidates(
        center, lobes, residual, structure(y), calm, torch.lerp(drift, drifting, DRIFT_RATE)
    )


def resolve(where: Footprint, found: Candidates, controls: Tensor, frame: Frame) -> tuple[Tensor, State]:
    """Mixes the candidates as the network asks. Returns the picture as exposed light, and the next state."""
    renew, accept, correct, remember = controls[:, :16].unflatten(1, (4, 4)).split(1, 1)
    clip, narrow, stretch, crisp = sigmoid(controls[:, 16:20]).unsqueeze(2).split(1, 1)
    sharpen, calm = controls[:, 20:, None], found.calm.unsqueeze(2)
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
    code = code + softsign(correct) * found.residual
    code = torch.lerp(code, code.clamp(where.codes.amin(2, True), where.codes.amax(2, True)), clip)
    tone = torch.minimum(tone_of(code.clamp(0, 1)), high.clamp(min=UNSEEN_TONE))
    tone = torch.lerp(tone, spatial, torch.maximum(sigmoid(renew), torch.maximum(1 - where.pixel_valid, calm)))
    tone = torch.lerp(tone, nearest, sigmoid(accept - 3.6 * distance_px) * (1 - calm))
    # The offset keeps the root's slope finite, and is far below one step of history.
    root = ((tone + 1e-8) / (1 - tone).clamp(min=1 / MAX_LIGHT)).sqrt()
    root = F.pixel_shuffle(mirror(root, where.mirrored).flatten(1, 2), 2)
    place = places(*root.shape[2:], root.device).long()
    phase = 3242174889 * place[:, :1] + 2447445414 * place[:, 1:] + 2654435769 * frame.turn.view(-1, 1, 1, 1)
    history = rounded(root / (1 + root), CODE_STEPS, (phase & 0xFFFFFFFF) / 2**32 - 0.5)
    memory = rounded(mirror(softsign(remember), where.mirrored)[:, 0], 127)
    drift = rounded((0.5 + found.drift).clamp(0, 1), 255)
    return root * root, State(history, memory, drift, rounded(where.guide, 255))
