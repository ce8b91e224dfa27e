"""What an upscaler is judged by."""

import torch
from torch import Tensor

import display

UNSEEN_GHOST = 0.015  # a ghost fainter than this costs nothing more
UNSEEN_SMEAR = 0.1  # the blur of upscaling one frame alone looks like this much of a ghost


def frame_loss(light: Tensor, truths: Tensor, curve: Tensor, last: Tensor, reset: Tensor) -> tuple[Tensor, Tensor]:
    """Each clip's RMS error, flicker and pulsing, and its ghost in two measures; and what the next frame's call takes as `last`.

    Pulsing is change in highlights where the truth is steady: a tone curve hides it, but bloom does not.
    The ghost is the share of a vanished thing, or of a sign's earlier place, that is still in the picture.
    """
    truth, haunted = truths.split(3, 1)
    error = display.to_srgb(display.tone_map(light, curve)) - truth
    now = torch.cat([error, (1 + light / 4).log2(), truth], 1)
    flicker, glow, change = ((now - last) * ~reset.view(-1, 1, 1, 1)).split(3, 1)
    pulse, thing = glow * (change.abs() < 0.002), haunted - truth
    pairs = ((error, error), (flicker, flicker), (pulse, pulse), (error, thing), (thing, thing))
    *squares, left, whole = ((a * b).mean((1, 2, 3)) for a, b in pairs)
    ghosts = ((left / (whole + 1e-4) - unseen).relu() for unseen in (UNSEEN_GHOST, UNSEEN_SMEAR))
    return torch.stack([*((square + 1e-5).sqrt() for square in squares), *ghosts], 1), now
