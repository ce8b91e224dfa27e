"""The twin of the blend in `generate/learned/head.wgsl`."""

import torch
import torch.nn.functional as F
from torch import Tensor

from generate.cues import DOWN, GROUND, LEFT, MAIN, OTHER, RIGHT, RIVAL, SPECK, STILL, UP, Guesses, motion_of, taxicab

NEGLIGIBLE_SHARE = 0.01
MAIN_LOGIT = 3.0
SPECK_LOGIT = -3.0
FRESH_UI_LOGIT = 5.0
FRESH_DIFFERENCE = 0.2
MOST_SPECK = 1.25
TAP_SCALE = 0.125
SHARPNESS = 0.75
OVERRULED_DIFFERENCE = 0.1
HELD_DIFFERENCE = 0.01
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


def tempered(guesses: Guesses, earlier: Tensor, later: Tensor, outputs: Tensor) -> Tensor:
    """With `trust_in_network` and `fresh_ui`. Training leaves them out, since the network would learn to undo them."""
    has_geometry = guesses.rule[:, 3:] >= 0
    trust = torch.where(has_geometry, 1, 1 - (1 - TRUST_WITHOUT_GEOMETRY) * (1 - ui_share(guesses)))
    marked = (3 * guesses.automatic * guesses.protection[:, 1:2] - 1.7).clamp(0, 1)
    fresh_ui = marked * differs(earlier[:, :3, STILL], later[:, :3, STILL], FRESH_DIFFERENCE)
    return trust * outputs + F.pad(FRESH_UI_LOGIT * fresh_ui, (0, 0, 0, 0, 8, outputs.shape[1] - 9))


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


def ruled_shares(guesses: Guesses) -> Tensor:
    """The rule's, in the same order."""
    rival, still = guesses.rule[:, :2].split(1, 1)
    parts = torch.cat([1 - guesses.time, guesses.time], 1)
    main, none = (1 - rival) * (1 - still) * parts, 0 * still * parts
    return torch.cat([main, none, rival * (1 - still) * parts, none, still * parts.flip(1)], 1)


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
    sure = guesses.verdict[:, :1] * (1 - ui_share(guesses))
    between = inwardness(guesses.time).prod(1, keepdim=True)
    shares = shares_of(outputs, guesses).lerp(ruled_shares(guesses), sure).split(1, 1)
    moves = (1 - sure) * between * (2 * taxicab(motion_of(guesses.main))).clamp(max=1)
    pulls, positions = (TAP_SCALE * moves * outputs[:, 16:24]).split(4, 1), guesses.main.split(2, 1)
    colors = [
        filtered(taps, guesses.shown + at, pull)
        for taps, at, pull in zip((earlier, later), positions, pulls, strict=True)
    ]
    colors += [taps[:, :3, tap] for tap in (OTHER, RIVAL, SPECK) for taps in (earlier, later)]
    colors += [later[:, :3, STILL], earlier[:, :3, STILL]]
    parts = [share * color for share, color in zip(shares, colors, strict=True)]
    asked = MOST_SPECK * (outputs[:, 12:14] + SPECK_LOGIT).sigmoid()
    added = between * through(asked, (asked - NEGLIGIBLE_SHARE).clamp(min=0)) * (guesses.notes[:, 2:3] > 0)
    specks = added[:, :1] * (colors[6] - later[:, :3, GROUND]) + added[:, 1:] * (colors[7] - earlier[:, :3, GROUND])
    return sum(parts) + specks


def differs(a: Tensor, b: Tensor, limit: float) -> Tensor:
    """From 0 at half of `limit` in any channel, to 1 at one and a half."""
    return ((a - b).abs().amax(1, keepdim=True) / limit - 0.5).clamp(0, 1)


def overrule(picture: Tensor, earlier: Tensor, later: Tensor, marks: Tensor) -> Tensor:
    """The twin of `protected_share`. Training leaves it out, so that the network learns to do without it."""
    around = F.avg_pool2d(F.avg_pool2d(F.pad(marks, (1, 1, 1, 1), "replicate"), 2, 1).amax(1, keepdim=True), 2, 1)
    held = marks.amax(1, keepdim=True) * (1 - differs(earlier, later, HELD_DIFFERENCE))
    return picture.lerp(
        later, held.maximum((4 * around - 3).clamp(0, 1) * differs(picture, later, OVERRULED_DIFFERENCE))
    )
