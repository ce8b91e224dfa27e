"""Writes invented clips as a sequence, with the truth between their frames."""

import json
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import OpenEXR
import torch
import torch.nn.functional as F
from torch import Tensor

from generate import hud, particles
from generate.chance import Chance
from generate.render import GAMMA, SAMPLES, Drawing, Renderer
from generate.world import HEIGHT, WIDTH, Inventor, World

FRAMES = 4  # the library trusts an acceleration from the third pair on
FIRST_TAUGHT_PAIR = 1
HALF_WAY_SHARE = 0.6
NEAR = 0.1
TO_OPENGL = np.diag([1.0, -1, -1, 1])


@dataclass(frozen=True)
class Genre:
    """What the clips of one sequence come with."""

    render_step: int = 1  # pixels for each sample of depth and motion; 0 for none
    has_camera: bool = True
    unrest: float = 0.1
    frame_ns: int = 33_333_333
    hud_share: float = 0.5
    blur_share: float = 0.15


GAME, SCREEN = Genre(), Genre(render_step=0, unrest=0.2, hud_share=0.5, blur_share=0.3)
FILM = Genre(render_step=0, unrest=0.45, frame_ns=83_333_333, hud_share=0, blur_share=0.8)
GENRES = (GAME, SCREEN, GAME, FILM, Genre(render_step=2), GAME, SCREEN, GAME, FILM, Genre(has_camera=False))


def write_exr(path: Path, channels: dict[str, np.ndarray]) -> None:
    """Uncompressed, since it is read once."""
    OpenEXR.File({"compression": OpenEXR.NO_COMPRESSION, "type": OpenEXR.scanlineimage}, channels).write(str(path))


def camera_entry(world: World, time: float) -> dict[str, Any]:
    """The matrices, as `docs/sequences.md` has them."""
    (focal, _, centre_x), (_, _, centre_y) = world.lens[:2]
    rows = [[2 * focal / WIDTH, 0, 2 * centre_x / WIDTH - 1, 0], [0, -2 * focal / HEIGHT, 1 - 2 * centre_y / HEIGHT, 0]]
    projection, view = np.array([*rows, [0, 0, 0, NEAR], [0, 0, 1, 0]]) @ TO_OPENGL, TO_OPENGL @ world.camera.at(time)
    return {"view": view.T.flatten().tolist(), "projection": projection.T.flatten().tolist()}


class Take:
    """One sequence in the making. `writers` encode its files meanwhile."""

    def __init__(self, folder: Path, genre: Genre, renderer: Renderer, writers: Executor) -> None:
        self.folder, self.genre, self.renderer, self.writers = folder, genre, renderer, writers
        self.entries: list[dict[str, Any]] = []
        self.pending: list[Future[Any]] = []
        self.bare: set[str] = set()  # the truths with no UI
        for plane in ("color", "reference", *(("depth", "motion") if genre.render_step else ())):
            (folder / plane).mkdir(parents=True)

    def record(self, clips: int, chance: Chance) -> None:
        """Writes all its files."""
        genre = self.genre
        worlds = [Inventor(chance, genre.unrest, limber=not genre.render_step).invent() for _ in range(clips)]
        huds = [
            self.writers.submit(hud.draw, chance.integer(0, 2**62), FRAMES, world.is_busy)
            if chance.happens(genre.hud_share)
            else None
            for world in worlds
        ]
        for world, drawn in zip(worlds, huds, strict=True):
            self.add_clip(chance, world, drawn and self.renderer.tensor(drawn.result()))
        step = max(self.genre.render_step, 1)
        description = {"version": 1, "render_size": [WIDTH // step, HEIGHT // step], "display_size": [WIDTH, HEIGHT]}
        depth = {"depth": {"inverted": True, "infinite": True, "near": NEAR}} if self.genre.render_step else {}
        (self.folder / "sequence.json").write_text(json.dumps({**description, **depth, "frames": self.entries}))
        for future in self.pending:
            future.result()

    def add_clip(self, chance: Chance, world: World, ui: Tensor | None) -> None:
        """Adds its frames, and a truth for each pair that is taught."""
        genre, swarms = self.genre, particles.invent(chance, world)
        blur_px = chance.scale(0.4, 2.5 if genre is FILM else 0.8) * chance.happens(genre.blur_share)
        grain = chance.uniform(0, 0.008) * chance.happens(genre.blur_share)
        taps = (-0.5 * (torch.arange(-6, 7, device=self.renderer.device) / (blur_px + 1e-3)).square()).softmax(0)

        def shoot(name: str, time: float, frame: int) -> Drawing:
            drawing = self.renderer.draw(world, time)
            for swarm in swarms:
                drawing = particles.add(self.renderer, swarm, world, time, drawing)
            light = drawing.light.clamp(0, 1)
            if blur_px:
                padded = F.pad(light[:, None], (6, 6, 6, 6), "replicate")
                light = F.conv2d(F.conv2d(padded, taps.view(1, 1, 1, -1)), taps.view(1, 1, -1, 1))[:, 0]
            light = light if ui is None else light * (1 - ui[frame, 3]) + ui[frame, :3]
            shown = 255 * (light.clamp(0, 1) ** (1 / GAMMA) + grain * torch.randn_like(light[0]))
            blue_first = shown.round().clamp(0, 255).byte().flip(0).permute(1, 2, 0).contiguous().cpu().numpy()
            self.pending.append(self.writers.submit(cv2.imwrite, str(self.folder / name), blue_first))
            return drawing

        for frame in range(FRAMES):
            index, time = len(self.entries), frame - FRAMES / 2
            drawing = shoot(f"color/{index:04}.png", time, frame)
            self.entries.append({"time_ns": (index + 1) * genre.frame_ns, "reset": frame == 0, "jitter": [0, 0]})
            if genre.render_step:
                self.add_guides(chance, world, time, drawing)
            if frame > FIRST_TAUGHT_PAIR:
                phase = 500 if chance.happens(HALF_WAY_SHARE) else chance.integer(60, 940)
                shoot(f"reference/{index - 1:04}_{phase:03}.png", time - 1 + phase / 1000, frame)
                self.bare |= {f"{index - 1:04}_{phase:03}"} if ui is None else set()

    def add_guides(self, chance: Chance, world: World, time: float, drawing: Drawing) -> None:
        """Gives the latest frame its depth, motion and camera. At half size they are jittered, as an upscaler's are."""
        step, name = self.genre.render_step, f"{len(self.entries) - 1:04}.exr"
        first = (1, 1) if step == 1 else (chance.integer(0, 5), chance.integer(0, 5))
        nearness, x, y = self.renderer.guides(world, time, drawing, first, step * SAMPLES).cpu().numpy()
        self.entries[-1]["jitter"] = [0.5 - (sample + 0.5) / (step * SAMPLES) for sample in first]
        self.entries[-1] |= camera_entry(world, time) if self.genre.has_camera else {}
        planes = {"depth": {"Z": (NEAR * nearness).clip(0, 1)}, "motion": {"R": x / step, "G": y / step}}
        self.pending += [self.writers.submit(write_exr, self.folder / plane / name, it) for plane, it in planes.items()]
