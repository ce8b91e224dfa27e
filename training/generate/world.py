"""Invents a clip's world: textured planes in space, the veils that write no motion, and a camera.

Space has x to the right, y down and z ahead. Time counts in frames, and is 0 at the middle of the clip.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np

import textures
from generate.chance import Chance

WIDTH, HEIGHT = 512, 384
ART_HALF = textures.SIZE / 2
BUSY_PX = 2

# The painters of each bank of masks, which lie in this order in one array.
MASKS = {
    "solid": (textures.solid,),
    "body": (textures.solid, textures.polygons, textures.polygons, textures.ragged),
    "cut-out": (*textures.CUT_OUTS, textures.fence, textures.wires, textures.lettering),
    "smoke": (textures.smoke, textures.ragged),
}
MASKS_EACH, COLORS, SIGNS = 48, 180, 24


@dataclass
class Path:
    """A rigid motion, as a cubic in time of a turn and a shift."""

    terms: np.ndarray = field(default_factory=lambda: np.zeros((3, 6)))

    def at(self, time: float) -> np.ndarray:
        """The 4x4 matrix."""
        twist = time ** np.arange(1, 4) @ self.terms
        return rigid(twist[:3], twist[3:])


@dataclass
class Sheet:
    """A textured plane. Its coordinates run from -1 to 1 over its art."""

    place: np.ndarray
    half_size: float
    texture: int
    mask: int
    tint: np.ndarray
    contrast: float
    path: Path = field(default_factory=Path)
    lean: np.ndarray = field(default_factory=lambda: np.eye(4))
    attached: bool = False  # to the camera
    extent: tuple[float, float] = (1e9, 1e9)
    roundness: float = 0  # 0 for a rectangle, 1 for an ellipse
    scroll: np.ndarray = field(default_factory=lambda: np.zeros(2))  # the rest is motion that the vectors leave out
    ripple: np.ndarray = field(default_factory=lambda: np.zeros(4))  # height, two frequencies, and speed
    flicker: float = 0


@dataclass
class Veil:
    """A sheet that darkens or lights what lies further than `behind`, and writes neither depth nor motion."""

    sheet: Sheet
    behind: float
    darkness: float
    glow: np.ndarray
    relief: float  # how much of the glow follows the colour under it, as a highlight does
    softness: int


@dataclass
class World:
    """All that a clip shows, but for particles and UI."""

    lens: np.ndarray
    camera: Path
    sheets: list[Sheet]
    veils: list[Veil]
    is_busy: bool  # only against a scene in motion can a ticker be told from a sign

    def to_pixels(self, sheet: Sheet, time: float) -> np.ndarray:
        """The homography from a sheet's coordinates; its inverse gives them over their depth."""
        pose = sheet.place @ sheet.path.at(time) @ sheet.lean
        seen = pose if sheet.attached else self.camera.at(time) @ pose
        return self.lens @ seen[:3, [0, 1, 3]] * [sheet.half_size, sheet.half_size, 1]


def rigid(turn: np.ndarray | list[float], shift: np.ndarray | list[float]) -> np.ndarray:
    """A 4x4 matrix."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(np.array(turn, float))[0], shift
    return matrix


class Inventor:
    """Draws one world.

    `unrest` scales accelerations, and their changes more so. `limber` lets things bend, which vectors could not tell.
    """

    def __init__(self, chance: Chance, unrest: float, limber: bool) -> None:
        self.chance, self.unrest, self.limber = chance, unrest, limber
        self.focal = chance.uniform(380, 750)
        self.centre = np.array([WIDTH, HEIGHT]) / 2 + chance.uniform(-1, 1, 2) * [230, 100]
        self.brightness = chance.uniform(0.12, 0.3) if chance.happens(0.25) else chance.uniform(0.3, 0.55)
        self.palette = np.exp(chance.normal(0, 0.1, 3))
        self.speed_px = chance.scale(2.5, 36)

    def path(self, velocity: np.ndarray, unrest: float = 1) -> Path:
        """A motion that speeds up and turns a little."""
        wobble = unrest * self.unrest * self.chance.uniform() ** 2 * abs(velocity)
        return Path(
            np.stack([velocity, wobble * self.chance.normal(size=6), self.unrest * wobble * self.chance.normal(size=6)])
        )

    def sheet(self, depth: float, masks: str, spread: float = 1) -> Sheet:
        """A sheet at rest, somewhere in view."""
        chance = self.chance
        pixel = np.array([WIDTH, HEIGHT]) * (0.5 + spread * chance.uniform(-0.5, 0.5, 2))
        place = rigid([0, 0, 0], [*((pixel - self.centre) * depth / self.focal), depth])
        half_size = ART_HALF * chance.scale(0.35, 1.8) * depth / self.focal
        mask = list(MASKS).index(masks) * MASKS_EACH + chance.integer(0, MASKS_EACH - 1)
        tint = (
            self.brightness
            * self.palette
            * np.exp(chance.normal(0, 0.35) + chance.normal(0, chance.uniform(0.04, 0.3), 3))
        )
        sheet = Sheet(place, half_size, chance.integer(0, COLORS - 1), mask, tint, chance.scale(0.15, 1.1))
        sheet.lean = rigid([0, 0, chance.normal(0, 1 if chance.happens(0.5) else 0.08)], [0, 0, 0])
        if chance.happens(0.08):
            sheet.scroll = chance.normal(0, chance.scale(0.7, 7) / ART_HALF, 2)
        if chance.happens(0.4 if self.limber else 0.05):
            height_px = chance.scale(1, 12 if self.limber else 3)
            sheet.ripple = np.array(
                [
                    height_px / ART_HALF,
                    *chance.normal(0, 25 / height_px**0.7, 2),
                    chance.scale(0.15, 0.6 + 2 * self.unrest),
                ]
            )
        sheet.flicker = chance.normal(0, 0.05) * chance.happens(0.1)
        return sheet

    def move(self, sheet: Sheet, speed_px: float) -> None:
        """Gives a sheet a motion of its own."""
        chance = self.chance
        spin = chance.normal(0, chance.scale(0.005, 0.12), 3) * chance.happens(0.5)
        shift = chance.normal(size=3) * [0.8, 0.5, 1.5] * speed_px * sheet.place[2, 3] / self.focal
        sheet.path = self.path(np.concatenate([spin, shift]), 1.5)

    def thing(self, masks: str) -> Sheet:
        """A bounded sheet, maybe moving, or held before the camera."""
        chance = self.chance
        sheet = self.sheet(chance.scale(2.5, 20), masks)
        size = chance.scale(0.05, 0.8 if self.limber else 0.4) if masks == "body" else chance.scale(0.15, 1)
        sheet.extent, sheet.roundness = (
            (size * chance.scale(0.6, 1.6), size * chance.scale(0.6, 1.6)),
            chance.integer(0, 1),
        )
        sheet.lean = rigid([*chance.normal(0, 0.4, 2).clip(-0.9, 0.9), 0], [0, 0, 0]) @ sheet.lean
        if chance.happens(0.6 if masks == "body" else 0.12):
            sheet.attached = chance.happens(0.3)
            self.move(sheet, chance.scale(0.1, 6) if sheet.attached else chance.scale(1, 22))
        return sheet

    def sign(self) -> Sheet:
        """Text that scrolls in the world, which is no ticker of the UI."""
        chance, sheet = self.chance, self.sheet(self.chance.scale(2.5, 12), "solid", 0.8)
        sheet.texture, sheet.contrast = COLORS + chance.integer(0, SIGNS - 1), chance.uniform(0.5, 1.2)
        sheet.extent, sheet.lean = (
            (chance.scale(0.15, 0.6), chance.scale(0.06, 0.3)),
            rigid(chance.normal(0, 0.08, 3), [0, 0, 0]),
        )
        sheet.scroll = np.array([chance.scale(1, 9) * chance.rng.choice([1, 1, -1]) / ART_HALF, 0])
        return sheet

    def veil(self, bodies: list[Sheet]) -> Veil:
        """A shadow, a highlight or smoke."""
        chance, kind = self.chance, self.chance.rng.choice(["shadow", "shadow", "shadow", "highlight", "smoke"])
        sheet = self.thing("body" if kind == "shadow" and chance.happens(0.8) else "smoke")
        sheet.attached = chance.happens(0.35)
        self.move(sheet, chance.scale(0.3, 5) if sheet.attached else chance.scale(1, 15))
        if kind == "shadow" and chance.happens(0.6):
            caster = bodies[chance.integer(0, len(bodies) - 1)]
            below = rigid([0, 0, 0], np.array([chance.normal(0, 0.5), 1, 0]) * caster.half_size * caster.extent[1])
            sheet.place, sheet.half_size, sheet.path = below @ caster.place, caster.half_size, caster.path
            sheet.attached, sheet.extent = caster.attached, (caster.extent[0], 0.6 * caster.extent[1])
        behind, strength = 1.15 * sheet.place[2, 3] * chance.happens(0.8), chance.uniform(0.25, 0.8)
        if kind == "shadow":
            return Veil(sheet, behind, strength, np.zeros(3), 0, chance.integer(0, 2))
        glow = strength * chance.uniform(0.3, 1, 3) * chance.scale(0.1, 1)
        return Veil(sheet, behind, strength * (kind == "smoke"), glow, kind == "highlight", chance.integer(2, 12))

    def invent(self) -> World:
        """The whole world."""
        chance = self.chance
        turn = chance.normal(size=3) * [0.4, 1, 0.3] * chance.happens(0.8)
        travel = chance.normal(size=3) * [3, 1, 8] * chance.happens(0.8) * chance.scale(0.4, 1.5)
        velocity = np.concatenate([turn, travel.clip(-12, 12)]) * self.speed_px / self.focal * chance.happens(0.85)
        drives = velocity.any() and chance.happens(0.25)
        if drives:
            velocity = 0.5 * velocity - [0, 0, 0, 0, 0, chance.uniform(0.2, 0.9)]
        wall = self.sheet(chance.scale(22, 200), "solid", 0)
        wall.half_size *= chance.scale(1, 4)
        sheets = [wall]
        if drives or chance.happens(0.7):
            floor = self.sheet(8, "solid")
            floor.place = rigid(
                [-np.pi / 2 + chance.uniform(-0.1, 0.7), 0, chance.normal(0, 0.1)], [0, chance.uniform(1, 3), 8]
            )
            sheets.append(floor)
        bodies = [self.thing("body") for _ in range(chance.integer(1, 6))]
        sheets += bodies + [self.thing("cut-out") for _ in range(chance.integer(0, 3 if self.limber else 7))]
        sheets += [self.sign()] if chance.happens(0.2 if velocity.any() else 0.6) else []
        veils = [self.veil(bodies) for _ in range(chance.integer(0, 3))]
        lens = np.array([[self.focal, 0, self.centre[0]], [0, self.focal, self.centre[1]], [0, 0, 1]])
        return World(lens, self.path(velocity), sheets, veils, drives or self.focal * abs(velocity[:2]).sum() > BUSY_PX)
