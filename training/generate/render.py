"""Draws a world at any moment, with depth and motion as an engine writes them."""

import random
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

import textures
from generate.world import ART_HALF, COLORS, HEIGHT, MASKS, MASKS_EACH, SIGNS, WIDTH, Sheet, World

SAMPLES = 3  # along each side of a pixel; the middle one gives depth and motion
GAMMA = 2.2


class Drawing(NamedTuple):
    """One moment."""

    light: Tensor
    nearness: Tensor  # of each sample; one over its depth
    winners: Tensor  # the sheet that each sample shows


def mirrored(coordinates: Tensor) -> Tensor:
    """Folds a plane into the square from -1 to 1."""
    return 1 - ((coordinates + 1).remainder(4) - 2).abs()


class Renderer:
    """Holds the art."""

    def __init__(self, device: str, variety: float = 1) -> None:
        self.device = device

        def bank(painters: tuple[textures.Painter, ...], count: int) -> Tensor:
            # With little variety, pictures repeat.
            shuffled = tuple(random.sample(painters, len(painters)))
            painted = textures.paint(shuffled, max(int(count * variety), 1), random.getrandbits(31))
            return torch.from_numpy(painted).to(device)[torch.arange(count) % len(painted)] / 255

        colors = torch.cat([bank(textures.COLORS, COLORS), bank(textures.SIGNS, SIGNS)])
        self.masks = torch.cat([bank(painters, MASKS_EACH) for painters in MASKS.values()])
        self.colors = colors / colors.mean((2, 3), keepdim=True) - 1
        x, y = ((torch.arange(side * SAMPLES, device=device) + 0.5) / SAMPLES for side in (WIDTH, HEIGHT))
        self.pixels = torch.stack([*torch.meshgrid(x, y, indexing="xy"), torch.ones(len(y), len(x), device=device)], -1)

    def tensor(self, values: object) -> Tensor:
        """Numbers on the device."""
        return torch.from_numpy(np.array(values, np.float32)).to(self.device, non_blocking=True)

    def locate(self, world: World, sheet: Sheet, time: float, pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The sheet's coordinates at each of `pixels`, its nearness there, and how far inside its outline they are."""
        rows = self.tensor(np.linalg.inv(world.to_pixels(sheet, time)).T)
        point = torch.addcmul(torch.addcmul(rows[2], pixels[..., :1], rows[0]), pixels[..., 1:2], rows[1])
        nearness = point[..., 2]
        place = point[..., :2] / nearness.clamp(min=1e-5)[..., None]
        height, across, down, speed = sheet.ripple
        if height:
            place = place + height * (place.flip(-1) * self.tensor([across, down]) + speed * time).sin()
        x, y = (place / self.tensor(sheet.extent)).abs().unbind(-1)
        return place, nearness, 1 - (torch.hypot(x, y) if sheet.roundness else torch.maximum(x, y))

    def mask_at(self, mask: Tensor, place: Tensor) -> Tensor:
        """From 0 to 1."""
        return F.grid_sample(mask[None], place[None], padding_mode="reflection", align_corners=False)[0, 0]

    def draw(self, world: World, time: float) -> Drawing:
        """The picture in linear light."""
        nearest = torch.zeros_like(self.pixels[..., 0])
        places, winners = torch.zeros_like(self.pixels[..., :2]), torch.zeros_like(nearest, dtype=torch.long)
        for index, sheet in enumerate(world.sheets):
            place, nearness, inside = self.locate(world, sheet, time, self.pixels)
            wins = (nearness > nearest) & (inside > 0)
            if sheet.mask >= MASKS_EACH:
                wins &= self.mask_at(self.masks[sheet.mask], place) > 0.5
            nearest, places = torch.where(wins, nearness, nearest), torch.where(wins[..., None], place, places)
            winners.masked_fill_(wins, index)
        light = F.avg_pool2d(self.shade(world, time, places, winners) ** GAMMA, SAMPLES)
        pixels = self.pixels[1::SAMPLES, 1::SAMPLES]
        for veil in world.veils:
            place, nearness, inside = self.locate(world, veil.sheet, time, pixels)
            cover = self.mask_at(self.masks[veil.sheet.mask], place) * (inside > 0) * (nearness > 0)
            for _ in range(2):
                cover = F.avg_pool2d(cover[None], 2 * veil.softness + 1, 1, veil.softness, count_include_pad=False)[0]
            cover = cover * F.avg_pool2d((nearest * veil.behind < 1)[None].float(), SAMPLES)[0]
            relief = 1 + veil.relief * (light / (light.mean() + 1e-4) - 1).clamp(max=3)
            light = light * (1 - veil.darkness * cover) + cover * self.tensor(veil.glow)[:, None, None] * relief
        return Drawing(light, nearest, winners)

    def shade(self, world: World, time: float, places: Tensor, winners: Tensor) -> Tensor:
        """Each sample's colour, from the art of the sheet that it shows."""
        sheets = world.sheets
        rows = [[*(s.scroll * time), s.contrast, *(s.tint * (1 + s.flicker * time))] for s in sheets]
        scroll, contrast, tint = self.tensor(rows)[winners].split([2, 1, 3], -1)
        # Detail far finer than a sample would only alias, so it fades as it would in a mipmap.
        steps = (places - places.roll(1, 0)).abs().sum(-1), (places - places.roll(-1, 0)).abs().sum(-1)
        contrast = contrast[..., 0] * (1 + (0.4 * ART_HALF * torch.minimum(*steps)).square()).rsqrt()
        x, y = (0.995 * mirrored(places + scroll)).unbind(-1)
        atlas = torch.cat([self.colors[sheet.texture] for sheet in sheets], 1)[None]
        grid = torch.stack([x, (y + 2 * winners + 1) / len(sheets) - 1], -1)[None]
        detail = F.grid_sample(atlas, grid, padding_mode="border", align_corners=False)[0]
        return (tint.permute(2, 0, 1) * (1 + contrast * detail)).clamp(0.004, 1)

    def guides(self, world: World, time: float, drawing: Drawing, first: tuple[int, int], step: int) -> Tensor:
        """Nearness and motion in pixels, from every `step`-th sample."""
        chosen = (slice(first[1], None, step), slice(first[0], None, step))
        back = [world.to_pixels(it, time - 1) @ np.linalg.inv(world.to_pixels(it, time)) for it in world.sheets]
        pixels = self.pixels[chosen]
        point = (self.tensor(back)[drawing.winners[chosen]] * pixels[..., None, :]).sum(-1)
        motion = (point[..., :2] / point[..., 2:].clamp(min=0.05) - pixels[..., :2]).clamp(-WIDTH, WIDTH)
        return torch.cat([drawing.nearness[chosen][None], motion.permute(2, 0, 1)])
