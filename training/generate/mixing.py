"""The twin of the blend in `generate/learned/head.wgsl`."""

import torch
import torch.nn.functional as F
from torch import Tensor

from generate.cues import DOWN, GROUND, LEFT, MAIN, OTHER, RIGHT, RIVAL, SPECK, STILL, UP, Guesses, motion_of, taxicab

NEGLIGIBLE_SHARE = 0.01
MAIN_LOGIT = 3.0
SPECK_LOGIT = -3.0
MOST_SPECK = 1.25
TAP_SCALE = 0.125
SHARPNESS = 0.75
OVERRULED_DIFFERENCE = 0.1
TRUST_WITHOUT_GEOMETRY = 0.7


def through(values: Tensor, shown: Tensor) -> Tensor:
    """`shown`, with the gradient of `values`: a share that has been dropped can then come back."""
    return values + (shown - values).detach()


def inwardness(time: Tensor) -> Tensor:
    """For the earlier frame, then the later."""
    return (4 * torch.cat([1 - time, time], 1)).clamp(max=1)


def ui_share(guesses: Guesses) -> Tensor:
    """How surely the mask takes each place for UI."""
    return (4 * guesses.automatic * guesses.protection[:, 3:]).clamp(max=1)


def trust(guesses: Guesses) -> Tensor:
    """The twin of `trust_in_network`. Training leaves it out, since the network would learn to undo it."""
    has_geometry = guesses.rule[:, 3:] >= 0
    return torch.where(has_geometry, 1, 1 - (1 - TRUST_WITHOUT_GEOMETRY) * (1 - ui_share(guesses)))


def shares_of(outputs: Tensor, guesses: Guesses) -> Tensor:
    """For both sources of the main guess, the other, the rival and the speck; then for no motion, the later first."""
    holds_ui = ui_share(guesses)
    earlier, later = (inwardness(guesses.time) + 0 * holds_ui).split(1, 1)
    still = (0.5 * torch.cat([later.maximum(holds_ui), earlier], 1) + 1e-9).log()
    nearness = (torch.cat([1 - guesses.time, guesses.time], 1) + 1e-9).log().expand_as(still)
    priors = torch.cat([nearness + MAIN_LOGIT, nearness, nearness, nearness, still], 1)
    shares = (outputs[:, :10] + priors).softmax(1)
    kept = (shares - NEGLIGIBLE_SHARE).clamp(min=0)
    return through(shares, kept / kept.sum(1, keepdim=True))


def filtered(taps: Tensor, position: Tensor, further: Tensor) -> Tensor:
    """The main tap, pulled towards its neighbours."""
    fraction = (position - 0.5) % 1
    own, pulls = (
        taps[:, :3, MAIN],
        (further - (SHARPNESS * fraction * (1 - fraction)).repeat_interleave(2, 1)).split(1, 1),
    )
    return own + sum(pull * (taps[:, :3, tap] - own) for pull, tap in zip(pulls, (RIGHT, LEFT, DOWN, UP), strict=True))


def mix(guesses: Guesses, earlier: Tensor, later: Tensor, outputs: Tensor) -> Tensor:
    """The generated frame."""
    shares, between = shares_of(outputs, guesses).split(1, 1), inwardness(guesses.time).prod(1, keepdim=True)
    moves = between * (2 * taxicab(motion_of(guesses.main))).clamp(max=1)
    pulls, positions = (TAP_SCALE * moves * outputs[:, 16:24]).split(4, 1), guesses.main.split(2, 1)
    colors = [
        filtered(taps, guesses.shown + at, pull)
        for taps, at, pull in zip((earlier, later), positions, pulls, strict=True)
    ]
    colors += [taps[:, :3, tap] for tap in (OTHER, RIVAL, SPECK) for taps in (earlier, later)]
    colors += [later[:, :3, STILL], earlier[:, :3, STILL]]
    parts = [share * color for share, color in zip(shares, colors, strict=True)]
    control = outputs[:, 14:15]
    gain = (1 + moves * control * (0.25 * control.abs() + 0.02)).clamp(0, 4)
    asked = MOST_SPECK * (outputs[:, 12:14] + SPECK_LOGIT).sigmoid()
    added = between * through(asked, (asked - NEGLIGIBLE_SHARE).clamp(min=0)) * (guesses.notes[:, 2:3] > 0)
    specks = added[:, :1] * (colors[6] - later[:, :3, GROUND]) + added[:, 1:] * (colors[7] - earlier[:, :3, GROUND])
    return gain * sum(parts[:6]) + sum(parts[6:]) + specks


def overrule(picture: Tensor, later: Tensor, marks: Tensor) -> Tensor:
    """The twin of `protected_share`. Training leaves it out, so that the network learns to do without it."""
    around = F.avg_pool2d(F.avg_pool2d(F.pad(marks, (1, 1, 1, 1), "replicate"), 2, 1).amax(1, keepdim=True), 2, 1)
    apart = (picture - later).abs().amax(1, keepdim=True)
    return picture.lerp(later, (4 * around - 3).clamp(0, 1) * (apart / OVERRULED_DIFFERENCE - 0.5).clamp(0, 1))
