"""Invents what the training clips show: layers of textured planes in perspective, and effects with no vectors."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

import textures

FRAMES = 48
DISPLAY_PX = 128
CUT_OUT_LAYERS = 4
TEXEL = 2 / textures.SIZE  # in the coordinates of `grid_sample`


@dataclass
class Layer:
    """A textured plane, for each clip of a batch."""

    to_texture: Tensor  # [clip, frame + 1, 3, 3]: display pixels to homogeneous texture coordinates
    texture: Tensor
    shown: Tensor  # [clip, frame]
    reactive: Tensor


@dataclass
class Plane:
    """An opaque layer, which writes depth and motion."""

    layer: Layer
    nearness: Tensor
    outline: Tensor  # a threshold on slow waves over the plane: how much of it exists
    scroll: Tensor  # texture motion that the vectors leave out


@dataclass
class Scene:
    """A batch of clips, back to front."""

    planes: list[Plane]
    shadow: Layer
    overlays: list[Layer]
    brightness: Tensor  # [clip, frame]
    frozen: Tensor  # nothing changes, so the clip can be played in a loop


class Inventor:
    """Draws scenes at random."""

    def __init__(self, device: str, batch: int, pictures: int) -> None:
        self.device, self.batch = device, batch
        kinds = (textures.COLORS, textures.CUT_OUTS, textures.SHADOWS, textures.PARTICLES, textures.DECALS, textures.SIGNS)
        counts = (pictures, pictures // 2, pictures // 8, pictures // 4, pictures // 4, pictures // 8)
        self.colors, self.cut_outs, self.shadows, self.particles, self.decals, self.signs = (
            torch.from_numpy(textures.paint(kind, count, int(torch.randint(2**31, ())))).to(device)
            for kind, count in zip(kinds, counts, strict=True)
        )
        self.time = torch.arange(-1, FRAMES, device=device) - FRAMES / 2

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """One value, or one `shape`, for each clip."""
        return low + (high - low) * torch.rand(self.batch, *(shape or (1,)), device=self.device)

    def log_uniform(self, low: float, high: float, *shape: int) -> Tensor:
        """As `uniform`, for scales."""
        return self.uniform(math.log(low), math.log(high), *shape).exp()

    def chance(self, probability: float, *shape: int) -> Tensor:
        """Ones and zeros."""
        return (self.uniform(0, 1, *shape) < probability).float()

    def pick(self, bank: Tensor) -> Tensor:
        """A picture for each clip."""
        return bank[torch.randint(len(bank), (self.batch,), device=self.device)] / 255

    def blinking(self, clips: Tensor) -> Tensor:
        """[clip, frame]: on and off every few frames in `clips`, and always on in the others."""
        return 1 - clips * (self.time[1:] / self.uniform(7, 20) + self.uniform(0, 2)).floor().remainder(2)

    def path(self, low: float, high: float) -> Tensor:
        """A smooth course of [x, y, roll, zoom] over time, at `low` to `high` display pixels a frame."""
        speed = self.log_uniform(low, high, 1, 1) * self.uniform(-1, 1, 1, 4)
        speed[..., 2] = (speed[..., 2] * 0.002 * self.chance(0.4)).clamp(-0.02, 0.02)
        speed[..., 3] = (speed[..., 3] * 0.005 * self.chance(0.6)).clamp(-0.02, 0.02)
        rate, phase = self.uniform(0.01, 0.12, 1, 4), self.uniform(-1, 1, 1, 4)
        return speed * ((rate * self.time[:, None] + phase).sin() - phase.sin()) / rate

    def place(self, path: Tensor, texels_per_px: Tensor, tilt: Tensor) -> Tensor:
        """The matrices of a plane that follows `path`."""
        x, y, roll, zoom = path.unbind(-1)
        zero, one, cos, sin = torch.zeros_like(x), torch.ones_like(x), roll.cos(), roll.sin()
        size = zoom.exp()
        moved = torch.stack([cos, -sin, x / size, sin, cos, y / size, zero, zero, one / size], -1).unflatten(-1, (3, 3))
        perspective = torch.eye(3, device=self.device).repeat(self.batch, 1, 1)
        perspective[:, 2, :2] = tilt / (DISPLAY_PX / 2)
        angle = self.uniform(0, 6.3) * torch.where(self.chance(0.6) > 0, 1, 0.02)
        along = texels_per_px * TEXEL
        across = along * self.log_uniform(0.5, 1.5)
        u = [along * angle.cos(), -along * angle.sin(), self.uniform(-1, 1)]
        v = [across * angle.sin(), across * angle.cos(), self.uniform(-1, 1)]
        mapping = torch.cat([*u, *v, zero[:, :2], one[:, :1]], 1).view(-1, 1, 3, 3)
        return (mapping.double() @ moved.double() @ perspective[:, None].double()).float()

    def surface(self, color: Tensor, exposure: Tensor) -> Tensor:
        """A picture as scene light."""
        color = torch.where(self.chance(0.5, 1, 1, 1) > 0, color, color.roll(1, 1).flip(-1))
        color = torch.lerp(color.mean((2, 3), keepdim=True), color, self.uniform(0.05, 1.4, 1, 1, 1).clamp(max=1.1))
        tint = self.log_uniform(0.3, 3, 3, 1, 1) ** self.uniform(0, 1, 1, 1, 1)
        glow = 1 + self.log_uniform(3, 100, 1, 1, 1) * self.chance(0.04, 1, 1, 1)
        return color.clamp(min=0) ** 2.2 * tint * self.log_uniform(0.35, 2.8, 1, 1, 1) * glow * exposure

    def overlay(self, to_texture: Tensor, alpha: Tensor, light: Tensor, shown: Tensor, reactive: Tensor) -> Layer:
        """A layer of one colour that writes no depth or motion."""
        color = light * self.uniform(0.3, 1, 3, 1, 1)
        return Layer(to_texture, torch.cat([color.expand(-1, -1, *alpha.shape[2:]), alpha], 1), shown, reactive)

    def invent(self) -> Scene:
        """A batch of scenes."""
        moving = self.chance(0.76)
        alive = torch.maximum(moving, self.chance(0.7))
        crawl = torch.where(self.chance(0.1) > 0, 0.05, 1)
        pace, masks = (moving * crawl)[..., None], self.chance(0.6)
        pan, travel = self.path(1, 28) * pace * self.chance(0.9, 1, 1), self.path(1, 16) * pace
        exposure, planes, always = self.log_uniform(0.3, 2.2, 1, 1, 1), [], self.blinking(0 * alive)
        crowd = torch.where(self.chance(0.2) > 0, 2.0, 0.0)  # some clips show the back plane almost alone
        nearness, tilt, own, own_path = (torch.zeros((), device=self.device) for _ in range(4))
        for k in range(1 + CUT_OUT_LAYERS):
            # An attached plane lies just before the last one, like a part of one object.
            attached = self.chance(0.4 if k else 0) > 0
            free_nearness = self.uniform(0.15, 1) if k else self.uniform(0.02, 0.3)
            nearness = torch.where(attached, nearness * self.uniform(1.002, 1.08), free_nearness)
            tilt = torch.where(attached, tilt, self.uniform(-0.3, 0.3, 2) * self.chance(0.6))
            own = torch.where(attached[..., None], own, self.chance(0.2 if k else 0, 1, 1) * alive[..., None])
            own_path = torch.where(attached[..., None], own_path, self.path(0.2, 10))
            path = torch.lerp(pan + travel * nearness[..., None], own_path, own)
            scrolls = (self.uniform(0, 1) < 0.16 - 0.11 * moving) * alive
            is_sign = (scrolls * self.chance(0.5))[..., None, None] > 0
            color = self.surface(torch.where(is_sign, self.pick(self.signs), self.pick(self.colors)), exposure)
            layer = Layer(
                self.place(path, self.log_uniform(0.5, 4.5), tilt),
                torch.cat([color, self.pick(self.cut_outs)], 1),
                self.blinking(self.chance(0.04 if k else 0) * alive),
                scrolls * masks * self.chance(0.4) * self.uniform(0.2, 0.9),
            )
            outline = self.uniform(-1.2, 1) + crowd + 9 * self.chance(0.25)
            scroll = scrolls * self.log_uniform(0.5, 8) * self.uniform(-1, 1, 2) * TEXEL
            planes.append(Plane(layer, nearness * (1 if k else self.chance(0.85)), outline, scroll))  # 0 is the sky
            if k == 0:
                drift = self.path(0.2, 8) * self.chance(0.5, 1, 1) * alive[..., None]
                light = 1 - self.pick(self.shadows) * self.uniform(0.3, 0.8, 1, 1, 1) * self.chance(0.3, 1, 1, 1)
                shadow = Layer(self.place(path + drift, self.log_uniform(0.15, 0.8), tilt), light, always, 0 * alive)
                # Lamps, neon and glints: they follow the back plane, and may switch on and off.
                has_decal = (self.uniform(0, 1) < 0.6 - 0.42 * moving)[..., None, None]
                glare = self.log_uniform(1, 300, 1, 1, 1) ** self.chance(0.25, 1, 1, 1)
                decal = self.overlay(
                    self.place(path, self.log_uniform(0.5, 2.5), tilt),
                    (2 * self.pick(self.decals) - 1).clamp(0, 1) * has_decal,
                    self.log_uniform(0.05, 8, 1, 1, 1) * glare,
                    self.blinking(self.chance(0.75) * alive),
                    0 * alive,
                )
        particles = [
            self.overlay(
                self.place(pan + self.path(1, 20), self.log_uniform(0.6, 2), self.uniform(-0.3, 0.3, 2)),
                self.pick(self.particles) * (self.chance(0.2) * alive)[..., None, None],
                self.log_uniform(0.3, 12, 1, 1, 1),
                always,
                0.9 * masks,
            )
            for _ in range(2)
        ]
        flicker = self.uniform(0, 0.2) * self.chance(0.1) * alive * (self.time[1:] * self.uniform(0.1, 0.8)).sin()
        switch = torch.lerp(self.log_uniform(0.1, 0.8), always, self.blinking(self.chance(0.03) * alive))
        return Scene(planes, shadow, [decal, *particles], (1 + flicker) * switch, alive[:, 0] == 0)
