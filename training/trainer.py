"""Trains an upscaler on clips."""

import random
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from clips import Clips
from descent import Descent
from filters.quads import State
from loss import frame_loss
from model import Upscaler
from scenery import DISPLAY_PX

UNROLL = 8
PLAYLIST_STEPS = 6000
FROZEN_LOOPS = 4  # so that the model meets history far older than a clip


@dataclass(frozen=True)
class Recipe:
    """How to train."""

    batch: int = 16
    rate: float = 0.015
    flicker_weight: float = 0.25
    pulse_weight: float = 0.05
    ghost_weight: float = 1.5
    smear_weight: float = 0.05
    mask_weight: float = 0.25


# Smaller networks need firmer orders about what a mean hardly shows.
RECIPES = {
    "temporal": Recipe(batch=32, rate=0.02, flicker_weight=0.5, ghost_weight=3, smear_weight=0.1),
    "lite": Recipe(ghost_weight=4, smear_weight=0.12, mask_weight=0.1),
}


def playlist(clips: Clips, batch: int) -> Tensor:
    """For each step and batch slot: the clip, its first frame, and whether that frame is a reset."""
    frozen, lengths, slots = clips.frozen.tolist(), clips.length.tolist(), []
    for _ in range(batch):
        steps: list[tuple[int, int, bool]] = []
        while len(steps) < PLAYLIST_STEPS:
            clip = random.randrange(len(frozen))
            loops = random.randint(1, FROZEN_LOOPS) if frozen[clip] else 1
            firsts = list(range(0, lengths[clip] - UNROLL + 1, UNROLL)) * loops
            start = random.choice((0, 0, 0, 1))  # slots fall out of step, so that each batch mixes ages
            steps += [(clip, first, k == 0) for k, first in enumerate(firsts[start:])]
        slots.append(steps[:PLAYLIST_STEPS])
    return torch.tensor(slots).permute(1, 2, 0)


class Trainer(Descent):
    """Each batch slot plays clips, UNROLL frames a step, and keeps its state in between."""

    model: Upscaler

    def __init__(self, model: Upscaler, clips: Clips, recipe: Recipe) -> None:
        device = clips.truth.device
        super().__init__(model, device, recipe.rate, ("error", "flicker", "pulse", "ghost", "smear"))
        self.clips = clips
        self.playlist = playlist(clips, recipe.batch).to(device)
        usual = torch.tensor([1, recipe.flicker_weight, recipe.pulse_weight, recipe.ghost_weight, 0], device=device)
        # Smearing a sign would lessen its flicker.
        sign = torch.eye(len(usual), device=device)[0].repeat(len(clips.mask), 1)
        # With a mask, the host asks for less history.
        sign[:, -1] = recipe.smear_weight * clips.ticker + recipe.mask_weight * clips.mask.square()
        self.loss_weights = torch.where(clips.sliding[:, None], sign, usual)
        self.state = State.empty(recipe.batch, model.memory_channels, DISPLAY_PX, DISPLAY_PX, device)
        self.last = self.state.history.repeat(1, 3, 1, 1)
        self.frame_loss: Callable[..., tuple[Tensor, Tensor]] = frame_loss

    def find_gradient(self) -> None:
        """Plays the next frames of each slot."""
        clip, first, fresh = self.playlist[self.steps % PLAYLIST_STEPS][0]
        # Inputs that always want gradients spare a second compilation for the first frame.
        history, memory, last = (x.detach().requires_grad_() for x in (*self.state[:2], self.last))
        state, weights = self.state._replace(history=history, memory=memory), self.model.weights()
        losses, curve = 0 * self.loss_weights[clip], self.clips.curve[clip]
        for k in range(UNROLL):
            frame, truth = self.clips.at(clip, first + k, fresh > k)
            light, state = self.model(frame, state, weights)
            loss, last = self.frame_loss(light, truth, curve, last, frame.reset)
            losses = losses + loss / UNROLL
        self.learn_from((losses * self.loss_weights[clip]).sum(1).mean(), losses.mean(0))
        with torch.no_grad():
            for kept, new in zip((*self.state, self.last), (*state, last), strict=True):
                kept.copy_(new)

    def capture(self) -> None:
        """See `Descent.capture`."""
        self.frame_loss = torch.compile(frame_loss, dynamic=False)
        super().capture()
