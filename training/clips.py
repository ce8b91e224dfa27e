"""Renders training clips on the GPU, with exact motion and depth, and supersampled truth."""

import math
import random
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

import display
from filters.quads import Frame
from scenery import DISPLAY_PX, FRAMES, Inventor, Layer, Scene, Theme

TRUTH_SAMPLES = 4  # along each side of a display pixel
RATIOS = (1.0, 1.5, 1.5, 1.7, 1.7, *[2.0] * 9, 3.0)  # and some in between
THEME_SHARES = {
    Theme.ANYTHING: 0.7,
    Theme.VANISHING: 0.14,
    Theme.TICKER: 0.1,
    Theme.REFLECTION: 0.03,
    Theme.GLINTS: 0.03,
}
GHOST_FRAMES = 4  # in this many frames without it, nothing may be left of a thing


class Clips(NamedTuple):
    """Every tensor starts with the clip. Render-size planes are padded to display size."""

    planes: Tensor  # [clip, frame, 7, y, x]: colour, nearness, motion and the reactive mask
    truth: Tensor  # [clip, frame, 6, y, x] in sRGB bytes: the picture, then the same with what has just vanished or scrolled on
    jitter: Tensor
    scale: Tensor
    curve: Tensor
    frozen: Tensor
    ticker: Tensor  # whether the clip is about a scrolling sign
    mask: Tensor  # the reactive value over such a sign, or over a sliding reflection
    sliding: Tensor  # whether it is about either
    length: Tensor  # in frames

    def at(self, clip: Tensor, index: Tensor, reset: Tensor) -> tuple[Frame, Tensor]:
        """One frame of each of some clips, and its truth."""
        color, nearness, motion, reactive = self.planes[clip, index].float().split([3, 1, 2, 1], 1)
        frame = Frame(color, nearness, motion, reactive, self.jitter[clip, index], self.scale[clip], reset, index)
        return frame, self.truth[clip, index] / 255


def transform(matrix: Tensor, x: Tensor, y: Tensor) -> list[Tensor]:
    """Applies [clip, frame, 3, 3] matrices to a row of x and a column of y."""
    m = matrix[..., None, None]
    return [(m[:, :, k, 0] * x + m[:, :, k, 2]) + m[:, :, k, 1] * y for k in range(3)]


def project(layer: Layer, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
    """Texture coordinates and relative nearness at screen positions."""
    u, v, w = transform(layer.to_texture[:, 1:], x, y)
    return torch.stack([u, v], -1).div_(w.unsqueeze(-1)), w


def fetch(scene: Scene, layer: Layer, uv: Tensor) -> Tensor:
    """Bilinear and mirrored, as [clip, channel, frame, y, x]."""
    uv = uv + (layer.scroll[:, None] * scene.scroll_time[:, None])[:, :, None, None]
    return F.grid_sample(layer.texture, uv.flatten(1, 2), "bilinear", "reflection", False).unflatten(2, (FRAMES, -1))


def halton(index: int, base: int) -> float:
    """The radical inverse."""
    return (index % base + halton(index // base, base)) / base if index else 0.0


def shade(scene: Scene, x: Tensor, y: Tensor, guides: bool) -> Tensor:
    """Light at screen positions; with `guides`, also nearness, motion in display pixels and the reactive mask."""
    light = depth = guide = x.new_zeros(())
    for k, plane in enumerate(scene.planes):
        layer = plane.layer
        uv, w = project(layer, x, y)
        texel = fetch(scene, layer, uv)
        color = texel[:, :3]
        for facet, shades in zip(texel[:, 4:].split(1, 1), plane.facet_shades.unbind(1), strict=True):
            color = torch.where(facet > 0.5, color * shades[..., None, None, None], color)
        near = (w * plane.nearness[..., None, None]).unsqueeze(1)
        if k:
            exists = ((uv * 9).sin_().sum(-1) > plane.outline[..., None, None]) & (layer.shown > 0)[..., None, None]
            hit = exists.unsqueeze(1) & (texel[:, 3:4] > 0.5) & (near > depth)
        else:
            hit, color = near >= 0, color * fetch(scene, scene.shadow, project(scene.shadow, x, y)[0])
        light, depth = torch.where(hit, color, light), torch.where(hit, near, depth)
        if guides:
            matrices = layer.to_texture.double()
            px, py, pw = transform((torch.linalg.inv(matrices[:, :-1]) @ matrices[:, 1:]).float(), x, y)
            reactive = layer.reactive[..., None, None].expand_as(w)
            guide = torch.where(hit, torch.stack([0.05 * near[:, 0], px / pw - x, py / pw - y, reactive], 1), guide)
        if k == 0:
            light = cover(scene, scene.overlays[:1], light, x, y, None)
    light = cover(scene, scene.overlays[1:], light, x, y, guide if guides else None)
    light = light * scene.brightness[:, None, :, None, None]
    return (torch.cat([light, guide], 1) if guides else light).transpose(1, 2)


def cover(scene: Scene, overlays: list[Layer], light: Tensor, x: Tensor, y: Tensor, guide: Tensor | None) -> Tensor:
    """Blends overlays over `light`, and marks them in the reactive mask of `guide`."""
    for layer in overlays:
        texel = fetch(scene, layer, project(layer, x, y)[0])
        alpha = texel[:, 3:] * layer.shown[:, None, :, None, None]
        light = torch.lerp(light, texel[:, :3], alpha)
        if guide is not None:
            guide[:, 3] = torch.maximum(guide[:, 3], alpha[:, 0] * layer.reactive[..., None, None])
    return light


def haunted(scene: Scene) -> Scene:
    """The scene, with each thing shown again in its GHOST_FRAMES-th frame of absence, and in the next."""

    def linger(layer: Layer) -> Layer:
        before = F.pad(layer.shown, (GHOST_FRAMES + 1, 0)).unfold(1, GHOST_FRAMES + 2, 1)
        return replace(
            layer, shown=torch.maximum(layer.shown, before[..., :2].amax(-1) * (1 - before[..., 2:].amax(-1)))
        )

    planes = [replace(plane, layer=linger(plane.layer)) for plane in scene.planes]
    return replace(scene, planes=planes, overlays=[linger(layer) for layer in scene.overlays])


def supersample(scene: Scene, curve: Tensor) -> Tensor:
    """The truth, as sRGB bytes."""
    fine = (torch.arange(TRUTH_SAMPLES * DISPLAY_PX, device=curve.device) + 0.5) / TRUTH_SAMPLES - DISPLAY_PX / 2
    shown = display.tone_map(shade(scene, fine, fine[:, None], guides=False), curve)
    truth = display.to_srgb(F.avg_pool2d(shown.flatten(0, 1), TRUTH_SAMPLES)).unflatten(0, (-1, FRAMES))
    return (truth * 255).round().byte()


def render(inventor: Inventor, theme: Theme) -> Clips:
    """A batch of clips, at one ratio."""
    scene, device, batch = inventor.invent(theme), inventor.device, inventor.batch
    render_px = round(DISPLAY_PX / random.choice((*RATIOS, random.uniform(1, 2), random.uniform(1, 3))))
    scale = render_px / DISPLAY_PX
    period = math.ceil(8 / scale**2)
    jitters = torch.tensor([[halton(k + 1, 2), halton(k + 1, 3)] for k in range(period)], device=device) - 0.5
    phase = (torch.arange(FRAMES, device=device) + inventor.uniform(0, period).long()) % period
    jitter = jitters[phase] * (1 - 2 * inventor.chance(0.5, 1, 2))
    centers = torch.arange(render_px, device=device) + 0.5
    x, y = ((centers - jitter[..., k, None]) / scale - DISPLAY_PX / 2 for k in range(2))
    planes = shade(scene, x[:, :, None], y[..., None], guides=True)
    planes[:, :, 4:6] *= scale
    # Under an orthographic camera, depth hardly tells surfaces apart.
    flat = inventor.chance(0.08, 1, 1, 1) > 0
    planes[:, :, 3] = torch.where(flat, 0.5 + planes[:, :, 3], planes[:, :, 3])

    # Automatic exposure differs from the host's, in which the truth is shown.
    kinds = random.choices(display.CURVES, display.CURVE_SHARES, k=batch)
    curve = torch.cat([inventor.log_uniform(0.55, 1.8), torch.tensor(kinds, device=device)], 1)
    truth = supersample(scene, curve)
    sliding = theme in (Theme.TICKER, Theme.REFLECTION)
    stale = haunted(scene) if theme == Theme.VANISHING else None
    stale = replace(scene, scroll_time=scene.scroll_time - GHOST_FRAMES) if sliding else stale
    truth = torch.cat([truth, supersample(stale, curve) if stale else truth], 2)
    padded = F.pad(planes.clamp(max=6e4).half(), (0, DISPLAY_PX - render_px) * 2)
    scales = torch.full((batch, 2), scale, device=device)
    back, length = scene.planes[0].layer, torch.full((batch,), FRAMES, device=device)
    ticker = back.scroll.any(1) & (theme == Theme.TICKER)
    about = ticker, back.reactive[:, 0], ticker | (theme == Theme.REFLECTION)
    return Clips(padded, truth, jitter, scales, curve, scene.frozen, *about, length)


def record(count: int, device: str, batch: int = 4, pictures: int = 108) -> Iterator[Clips]:
    """`count` clips, a multiple of `batch`."""
    inventor = Inventor(device, batch, pictures)
    for theme in random.choices(list(THEME_SHARES), list(THEME_SHARES.values()), k=count // batch):
        yield render(inventor, theme)


def collect(parts: Iterable[Clips], count: int) -> Clips:
    """Joins `count` clips in all, without holding any twice."""
    parts = iter(parts)
    first = next(parts)
    whole, filled = Clips(*(field.new_empty(count, *field.shape[1:]) for field in first)), 0
    for part in chain([first], parts):
        for field, values in zip(whole, part, strict=True):
            field[filled : filled + len(values)] = values
        filled += len(part.length)
    return whole
