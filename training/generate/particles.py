"""Rain, snow, sparks and flames: sprites that write neither depth nor motion."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from generate.chance import Chance
from generate.render import SAMPLES, Drawing, Renderer
from generate.world import HEIGHT, WIDTH, World

REACH_PX = 28  # of a sprite, from its centre


@dataclass
class Swarm:
    """Sprites of one kind. Arrays have a row for each."""

    starts: np.ndarray  # at time 0
    velocities: np.ndarray
    gravity: np.ndarray
    births: np.ndarray
    life: float
    radii: np.ndarray
    colors: np.ndarray
    opacity: float
    hardness: float  # how sharply a sprite's edge falls
    shutter: float  # a sprite is drawn out over this many frames of its own motion
    attached: bool = False  # its source goes with the camera


def in_view(world: World, pixels: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """The points that the camera sees there at time 0."""
    return np.column_stack([pixels, np.ones(len(pixels))]) @ np.linalg.inv(world.lens).T * depths[:, None]


def weather(chance: Chance, world: World) -> Swarm:
    """Rain, snow or petals, all through the view."""
    rains, focal = chance.happens(0.5), world.lens[0, 0]
    count, far = int(chance.scale(120, 700) if rains else chance.scale(30, 250)), chance.uniform(8, 20)
    depths = far * chance.uniform(0.004, 1, count) ** (1 / 3)
    starts = in_view(world, chance.uniform(-0.15, 1.15, (count, 2)) * [WIDTH, HEIGHT], depths)
    unit = 0.7 * far / focal
    fall = np.array([chance.normal(0, 0.2 if rains else 1), 1, chance.normal(0, 0.2)])
    speed = unit * (chance.scale(6, 24) if rains else chance.scale(0.5, 7))
    velocities = speed * (fall + chance.normal(0, chance.scale(0.02, 0.12 if rains else 0.6), (count, 3)))
    radii = unit * (chance.scale(0.7, 1.8) if rains else chance.scale(1.4, 5)) * np.exp(chance.normal(0, 0.2, count))
    color = chance.uniform(0.5, 1, 3) * (chance.scale(0.02, 0.3) if chance.happens(0.15) and not rains else 1)
    colors = color * chance.uniform(0.7, 1, (count, 1))
    opacity, shutter = (chance.scale(0.12, 0.7), chance.uniform(0.3, 1)) if rains else (chance.uniform(0.4, 1), 0)
    births = np.full(count, -500.0)
    return Swarm(starts, velocities, np.zeros(3), births, 1e3, radii, colors, opacity, chance.scale(1, 4), shutter)


def fountain(chance: Chance, world: World) -> Swarm:
    """Sparks, or the puffs of a flame or of dust, from one place."""
    puffs, depth, count = chance.happens(0.4), chance.scale(2.5, 10), int(chance.scale(20, 200))
    unit, life = depth / world.lens[0, 0], chance.uniform(6, 25)
    source = in_view(world, chance.uniform(0.1, 0.9, (1, 2)) * [WIDTH, HEIGHT], np.array([depth]))
    speed = unit * (chance.scale(1, 6) if puffs else chance.scale(3, 16))
    way = chance.normal(size=3) * [0.7, 0.5, 0.7] - [0, 0.7, 0]
    velocities = speed * (way + chance.normal(0, chance.scale(0.1, 0.7), (count, 3)))
    births, gravity = chance.uniform(-life - 2, 2, count), np.array([0, 0.07 * speed * chance.uniform(), 0])
    ages = -births[:, None]
    starts = source + chance.normal(0, 5 * unit, (count, 3)) + velocities * ages + gravity * ages**2 / 2
    radii = unit * (chance.scale(7, 18) if puffs else chance.scale(1.8, 5)) * np.exp(chance.normal(0, 0.25, count))
    colors = np.tile(chance.uniform(0.3, 1, 3) * chance.scale(0.5, 1.8), (count, 1))
    opacity, shutter = (chance.scale(0.05, 0.6), 0) if puffs else (chance.uniform(0.7, 1), chance.uniform(0, 0.7))
    hardness = 1 if puffs else chance.scale(1, 4)
    swarm = Swarm(starts, velocities + gravity * ages, gravity, births, life, radii, colors, opacity, hardness, shutter)
    swarm.attached = chance.happens(0.4)
    return swarm


def invent(chance: Chance, world: World) -> list[Swarm]:
    """Often none."""
    kinds = ((weather, 0.5), (fountain, 0.45), (fountain, 0.3))
    return [kind(chance, world) for kind, probability in kinds if chance.happens(probability)]


def sprites(swarm: Swarm, world: World, time: float) -> np.ndarray:
    """For each one in view: its centre, its long axis, both radii, its nearness, its opacity and its colour."""
    view = np.eye(4) if swarm.attached else world.camera.at(time)
    points = swarm.starts + swarm.velocities * time + swarm.gravity * time**2 / 2
    tails = points - swarm.shutter * (swarm.velocities + swarm.gravity * time)
    head, tail = ((it @ view[:3, :3].T + view[:3, 3]) @ world.lens.T for it in (points, tails))
    nearness = 1 / head[:, 2:].clip(0.3)
    centres = head[:, :2] * nearness
    streaks = centres - tail[:, :2] / tail[:, 2:].clip(0.3) + [1e-4, 0]
    lengths = np.linalg.norm(streaks, axis=1, keepdims=True)
    true_radii = swarm.radii[:, None] * world.lens[0, 0] * nearness
    # What is thinner than a pixel is fainter instead.
    radii, age = true_radii.clip(0.9, REACH_PX), (time - swarm.births[:, None]) / swarm.life
    opacity = swarm.opacity * (true_radii / radii).clip(0, 1) * (3 - 3 * age).clip(0, 1) * (age > 0)
    rows = np.hstack(
        [centres, streaks / lengths, (radii + lengths / 2).clip(0, REACH_PX), radii, nearness, opacity, swarm.colors]
    )
    shown = (abs(centres / [WIDTH, HEIGHT] - 0.5) < 0.6).all(1) & (head[:, 2] > 0.5) & (opacity[:, 0] > 0)
    return rows[shown]


def add(renderer: Renderer, swarm: Swarm, world: World, time: float, drawing: Drawing) -> Drawing:
    """Lays a swarm over a picture."""
    x, y, along_x, along_y, long, short, nearness, opacity, *color = renderer.tensor(sprites(swarm, world, time)).T[
        ..., None, None
    ]
    steps = torch.arange(-REACH_PX, REACH_PX + 1, device=renderer.device)
    column, row = x.floor() + steps, y.floor() + steps[:, None]
    across, down = column + 0.5 - x, row + 0.5 - y
    distance = torch.hypot((across * along_x + down * along_y) / long, (down * along_x - across * along_y) / short)
    hardness = short.clamp(1, max(swarm.hardness, 1))
    index = (row.clamp(0, HEIGHT - 1) * WIDTH + column.clamp(0, WIDTH - 1)).long()
    on_screen = (row >= 0) & (row < HEIGHT) & (column >= 0) & (column < WIDTH)
    in_front = nearness > F.avg_pool2d(drawing.nearness[None], SAMPLES).flatten()[index]
    cover = (opacity * (hardness * (1 - distance.square())).clamp(0, 1).square() * (on_screen & in_front)).clamp(
        max=0.98
    )
    parts = torch.stack([torch.log1p(-cover), cover, *(cover * channel for channel in color)]).flatten(1)
    sums: Tensor = parts.new_zeros(5, HEIGHT * WIDTH).index_add_(1, index.flatten(), parts).view(5, HEIGHT, WIDTH)
    return drawing._replace(light=torch.lerp(sums[2:] / (sums[1] + 1e-6), drawing.light, sums[0].exp()))
