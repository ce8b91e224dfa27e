"""Invents what the training clips show: layers of textured planes in perspective, and effects with no vectors."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import torch
from torch import Tensor

import textures
from filters.quads import luma

FRAMES = 48
DISPLAY_PX = 128
CUT_OUT_LAYERS = 4
TEXEL = 2 / textures.SIZE  # in the coordinates of `grid_sample`


class Theme(Enum):
    """What a batch of clips is about. Players notice all but the first far more than their share of any scene."""

    ANYTHING = auto()
    VANISHING = auto()  # lamps, lettering and wires that come and go
    TICKER = auto()  # a sign that scrolls with no vectors, or stands still and must not be taken for one
    REFLECTION = auto()  # a faint picture that slides over a surface, which the host may mask
    GLINTS = auto()  # still points of light, smaller than a pixel


@dataclass
class Layer:
    """A textured plane, for each clip of a batch."""

    to_texture: Tensor  # [clip, frame + 1, 3, 3]: display pixels to homogeneous texture coordinates
    texture: Tensor
    shown: Tensor  # [clip, frame]
    reactive: Tensor
    scroll: Tensor  # texture motion that the vectors leave out


@dataclass
class Plane:
    """An opaque layer, which writes depth and motion."""

    layer: Layer
    nearness: Tensor
    outline: Tensor  # a threshold on slow waves over the plane: how much of it exists
    facet_shades: Tensor  # of the two masks after colour and alpha: faces that meet at edges sharper than any texture


@dataclass
class Scene:
    """A batch of clips, back to front."""

    planes: list[Plane]
    shadow: Layer
    overlays: list[Layer]
    brightness: Tensor  # [clip, frame]
    frozen: Tensor  # nothing changes, so the clip can be played in a loop
    scroll_time: Tensor  # [frame]


class Inventor:
    """Draws scenes at random."""

    def __init__(self, device: str, batch: int, pictures: int) -> None:
        self.device, self.batch = device, batch

        def bank(painters: tuple[textures.Painter, ...], count: int) -> Tensor:
            return torch.from_numpy(textures.paint(painters, count, int(torch.randint(2**31, ())))).to(device)

        self.colors, self.cut_outs = bank(textures.COLORS, pictures), bank(textures.CUT_OUTS, pictures // 2)
        self.shadows, self.particles = bank(textures.SHADOWS, pictures // 8), bank(textures.PARTICLES, pictures // 4)
        self.decals, self.signs = bank(textures.DECALS, pictures // 3), bank(textures.SIGNS, pictures // 3)
        self.sparkles, self.facets = bank((textures.sparkles,), pictures // 8), bank(textures.FACETS, pictures // 3)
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
        """[clip, frame]: off for a few frames now and then in `clips`, and always on in the others."""
        on, off = self.log_uniform(8, 28), self.uniform(5, 8)
        return 1 - clips * ((self.time[1:] + self.uniform(0, 40)).remainder(on + off) > on)

    def path(self, low: float, high: float) -> Tensor:
        """A smooth course of [x, y, roll, zoom] over time, at `low` to `high` display pixels a frame."""
        speed = self.log_uniform(low, high, 1, 1) * self.uniform(-1, 1, 1, 4)
        speed[..., 2] = (speed[..., 2] * 0.002 * self.chance(0.4)).clamp(-0.02, 0.02)
        speed[..., 3] = (speed[..., 3] * 0.005 * self.chance(0.6)).clamp(-0.02, 0.02)
        rate, phase = self.uniform(0.01, 0.12, 1, 4), self.uniform(-1, 1, 1, 4)
        return speed * ((rate * self.time[:, None] + phase).sin() - phase.sin()) / rate

    def place(self, path: Tensor, texels_per_px: Tensor, tilt: Tensor, turned: float = 0.6) -> Tensor:
        """The matrices of a plane that follows `path`. It is level, but for a `turned` share of clips."""
        x, y, roll, zoom = path.unbind(-1)
        zero, one, cos, sin = torch.zeros_like(x), torch.ones_like(x), roll.cos(), roll.sin()
        size = zoom.exp()
        moved = torch.stack([cos, -sin, x / size, sin, cos, y / size, zero, zero, one / size], -1).unflatten(-1, (3, 3))
        perspective = torch.eye(3, device=self.device).repeat(self.batch, 1, 1)
        perspective[:, 2, :2] = tilt / (DISPLAY_PX / 2)
        angle = self.uniform(0, 6.3) * torch.where(self.chance(turned) > 0, 1, 0.02)
        along = texels_per_px * TEXEL
        across = along * self.log_uniform(0.5, 1.5)
        u = [along * angle.cos(), -along * angle.sin(), self.uniform(-1, 1)]
        v = [across * angle.sin(), across * angle.cos(), self.uniform(-1, 1)]
        mapping = torch.cat([*u, *v, zero[:, :2], one[:, :1]], 1).view(-1, 1, 3, 3)
        return (mapping.double() @ moved.double() @ perspective[:, None].double()).float()

    def surface(self, color: Tensor, exposure: Tensor) -> Tensor:
        """A picture as scene light."""
        color = torch.where(self.chance(0.5, 1, 1, 1) > 0, color, color.roll(1, 1).flip(-1))
        color = torch.lerp(color.mean((2, 3), keepdim=True), color, self.uniform(-0.2, 1.4, 1, 1, 1).clamp(0.02, 1.1))
        tint = self.log_uniform(0.3, 3, 3, 1, 1) ** self.uniform(0, 1, 1, 1, 1).square()
        glow = 1 + self.log_uniform(3, 100, 1, 1, 1) * self.chance(0.04, 1, 1, 1)
        return color.clamp(min=0) ** 2.2 * tint * self.log_uniform(0.35, 2.8, 1, 1, 1) * glow * exposure

    def slide(self, low: float, high: float, straight: Tensor) -> Tensor:
        """A scroll of `low` to `high` texels a frame: along rows or columns in the `straight` clips, as text goes."""
        quarter_turns = torch.where(straight > 0, 2 * self.chance(0.5) + self.chance(0.2), self.uniform(0, 4))
        angle = quarter_turns * math.pi / 2
        return self.log_uniform(low, high) * torch.cat([angle.cos(), angle.sin()], 1) * TEXEL

    def overlay(self, to_texture: Tensor, alpha: Tensor, light: Tensor, shown: Tensor, reactive: Tensor) -> Layer:
        """A layer of one colour that writes no depth or motion."""
        color = light * self.uniform(0.05, 1, 3, 1, 1) ** self.uniform(0, 2.5, 1, 1, 1)
        texture = torch.cat([color.expand(-1, -1, *alpha.shape[2:]), alpha], 1)
        return Layer(to_texture, texture, shown, reactive, 0 * self.uniform(0, 1, 2))

    def decal(self, theme: Theme, path: Tensor, tilt: Tensor, ground: Tensor, alive: Tensor) -> Layer:
        """Lamps, neon and glints: they follow the back plane, and may switch on and off."""
        vanishing, ticker, glints = (float(theme == kind) for kind in (Theme.VANISHING, Theme.TICKER, Theme.GLINTS))
        has_decal = self.chance(0.15 * (1 - ticker) + vanishing + glints, 1, 1, 1)
        glare = self.log_uniform(1, 300, 1, 1, 1) ** self.chance(0.15 + 0.15 * vanishing + 0.6 * glints, 1, 1, 1)
        texels_per_px = self.log_uniform(0.5, 1.4) if vanishing else self.log_uniform(0.9, 3.2)
        decal = self.overlay(
            self.place(path, texels_per_px, tilt),
            (8 * self.pick(self.sparkles if glints else self.decals) - 4).clamp(0, 1) * has_decal,
            (self.log_uniform(0.005, 8, 1, 1, 1) + 2 * glints) * glare,
            self.blinking(self.chance(0.1 + vanishing) * alive),
            0 * alive,
        )
        # Some differ from their ground in hue alone.
        behind, ink = (luma(image.mean((2, 3), keepdim=True).sqrt()) for image in (ground, decal.texture))
        decal.texture[:, :3] *= (behind / ink) ** (2 * self.chance(0.4 * vanishing, 1, 1, 1))
        return decal

    def reflection(self, path: Tensor, tilt: Tensor, always: Tensor) -> Layer:
        """Shapes that slide over the back plane, and let it show through."""
        sign = luma(self.pick(self.signs))
        shapes = torch.where(self.chance(0.5, 1, 1, 1) > 0, sign > sign.mean((2, 3), True), self.pick(self.facets))
        layer = self.overlay(
            self.place(path, self.log_uniform(0.4, 1.5), tilt),
            shapes * self.log_uniform(0.05, 0.5, 1, 1, 1),
            self.log_uniform(0.5, 8, 1, 1, 1),
            always,
            0 * always[:, :1],
        )
        return replace(layer, scroll=self.slide(0.4, 5, self.chance(0.4)))

    def invent(self, theme: Theme) -> Scene:
        """A batch of scenes."""
        vanishing, ticker, glints = (float(theme == kind) for kind in (Theme.VANISHING, Theme.TICKER, Theme.GLINTS))
        reflection = float(theme == Theme.REFLECTION)
        changing = vanishing + ticker + reflection
        moving = self.chance(0.82 - 0.47 * changing - 0.82 * glints)
        alive = torch.maximum(moving, self.chance(0.6 + 0.4 * changing - 0.6 * glints))
        crawl = torch.where(self.chance(0.1) > 0, 0.05, 1)
        pace, masks = (moving * crawl)[..., None], self.chance(0.6)
        pan, travel = self.path(1, 28) * pace * self.chance(0.9, 1, 1), self.path(1, 16) * pace
        exposure, planes, always = self.log_uniform(0.3, 2.2, 1, 1, 1), [], self.blinking(0 * alive)
        crowd = torch.where(
            self.chance(0.15 if theme == Theme.ANYTHING else 0.7) > 0, 2.0, 0.0
        )  # some clips show the back plane almost alone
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
            is_ticker = ticker * (k == 0)
            scrolls = self.chance(0.7 if is_ticker else 0.05) * alive
            is_sign = (scrolls * self.chance(0.3)).clamp(min=is_ticker)
            picture = torch.where(is_sign[..., None, None] > 0, self.pick(self.signs), self.pick(self.colors))
            color = self.surface(picture, exposure)
            if is_ticker:
                # Most signs shine, on a dark ground.
                lit, gains = color > color.mean((2, 3), keepdim=True), self.log_uniform(1, 5, 2, 1, 1)
                color = torch.where(lit, color * gains[:, :1], color / gains[:, 1:])
            if k == 0:
                # Against a plain ground, every ghost and flicker shows.
                plain = self.chance(0.35 * vanishing + 0.6 * glints, 1, 1, 1)
                color = torch.lerp(
                    color, color.mean((2, 3), keepdim=True), plain * self.uniform(0.8, 1.2, 1, 1, 1).clamp(max=1)
                )
            masked = self.chance(0.75) if reflection and k == 0 else scrolls * masks * self.chance(0.4 - 0.25 * ticker)
            straight = is_sign * self.chance(0.85)
            texels_per_px = self.log_uniform(1.1, 2.8) if is_ticker else self.log_uniform(0.5, 4.5)
            layer = Layer(
                self.place(path, texels_per_px, tilt, 0.6 - 0.35 * is_ticker),
                torch.cat([color, self.pick(self.cut_outs), self.pick(self.facets), self.pick(self.facets)], 1),
                self.blinking(self.chance(0.01 + 0.25 * vanishing if k else 0) * alive),
                masked * self.uniform(0.2, 0.9),
                scrolls * (self.slide(1.2, 14, straight) if is_ticker else self.slide(0.6, 5.5, straight)),
            )
            outline = self.uniform(-1.2, 1) + crowd + 9 * self.chance(0.25)
            facets = self.chance(0.5 * (1 - is_ticker), 1, 1) * self.chance(0.7, 2, 1)
            shades = (
                self.log_uniform(0.1, 4, 2, 1) * self.log_uniform(0.4, 2.5, 2, 3) ** self.chance(0.3, 2, 1)
            ) ** facets
            sky = 0 if k else self.chance(0.15)
            planes.append(Plane(layer, nearness * (1 - sky), outline, shades))
            if k == 0:
                drift = self.path(0.2, 8) * self.chance(0.5, 1, 1) * alive[..., None]
                light = 1 - self.pick(self.shadows) * self.uniform(0.3, 0.8, 1, 1, 1) * self.chance(0.3, 1, 1, 1)
                place = self.place(path + drift, self.log_uniform(0.15, 0.8), tilt)
                shadow = Layer(place, light, always, 0 * alive, 0 * layer.scroll)
                decal = (
                    self.reflection(path, tilt, always) if reflection else self.decal(theme, path, tilt, color, alive)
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
        brightness, frozen = (1 + flicker) * switch, alive[:, 0] == 0
        return Scene(planes, shadow, [decal, *particles], brightness, frozen, self.time[1:] + FRAMES / 2)
