"""Art for the training clips: drawings made from random numbers."""

import string
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

SIZE = 512
Painter = Callable[[Generator], np.ndarray]


def blank() -> np.ndarray:
    """An empty mask."""
    return np.zeros((SIZE, SIZE), np.uint8)


def noise(rng: Generator, slope: float) -> np.ndarray:
    """Noise of unit deviation whose amplitude falls as frequency ** -slope."""
    frequency = np.hypot(np.fft.fftfreq(SIZE)[:, None], np.fft.rfftfreq(SIZE)) + 0.008
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((SIZE, SIZE))) * frequency**-slope)
    return ((field - field.mean()) / field.std()).astype(np.float32)


def two_tone(rng: Generator, mask: np.ndarray) -> np.ndarray:
    """Paints a mask in a dark and a light colour."""
    a, b = rng.permutation([rng.uniform(0, 110, 3), rng.uniform(130, 255) * rng.uniform(0.7, 1, 3)])
    return a + (b - a) * (cv2.GaussianBlur(mask, (3, 3), 0.5)[..., None] / 255)


def rock(rng: Generator) -> np.ndarray:
    """Patches of two grounds, each with relief."""
    relief = noise(rng, rng.uniform(1.2, 2))
    slope = np.roll(relief, 1, 0) - relief
    patches = np.clip(0.5 + noise(rng, rng.uniform(1, 2)) * rng.uniform(0.5, 6), 0, 1)[..., None]
    shade = np.exp(rng.uniform(0.05, 0.4) * slope / slope.std())[..., None]
    return (patches * clouds(rng) + (1 - patches) * clouds(rng) * rng.uniform(0.3, 1)) * shade


def grass(rng: Generator) -> np.ndarray:
    """Short strokes in shades of one colour."""
    tint, length, spread = rng.uniform(0.3, 1, 3), rng.uniform(3, 16), rng.uniform(0.2, 3)
    image = np.full((SIZE, SIZE, 3), tint * 50, np.uint8)
    for start in rng.uniform(0, SIZE, (int(60000 / length), 2)):
        angle, color = rng.normal(0, spread), (rng.uniform(50, 220) * (tint + rng.normal(0, 0.05, 3))).clip(0, 255)
        ends = np.array([start, start + length * np.array([np.sin(angle), np.cos(angle)])]).astype(int).tolist()
        cv2.line(image, ends[0], ends[1], color.tolist(), 1, cv2.LINE_AA)
    return image


def clouds(rng: Generator) -> np.ndarray:
    """From sand to sky."""
    grey = noise(rng, rng.uniform(0.5, 2))[..., None] * rng.uniform(3, 45)
    return rng.uniform(70, 190, 3) + grey + noise(rng, 1.6)[..., None] * rng.normal(0, 8, 3)


def dead_leaves(rng: Generator) -> np.ndarray:
    """Overlapping shapes of every size."""
    image, tint, spread = np.full((SIZE, SIZE, 3), 110, np.uint8), rng.uniform(0.6, 1, 3), rng.uniform(0.03, 0.25)
    radii = np.minimum(rng.uniform(2, 8) / np.sqrt(rng.random(2500)), 120)
    for radius in radii:
        color = (rng.uniform(30, 240) * (tint + rng.normal(0, spread, 3))).clip(0, 255).tolist()
        corners = rng.uniform(0, SIZE, 2) + rng.normal(0, radius, (5, 2))
        cv2.fillConvexPoly(image, cv2.convexHull(corners.astype(np.int32)), color, cv2.LINE_AA)
    return image * (1 + rng.uniform(0, 0.15) * noise(rng, 1)[..., None])


def tiles(rng: Generator) -> np.ndarray:
    """Bricks, planks or paving."""
    y, x = np.mgrid[:SIZE, :SIZE] + rng.uniform(0, 2) * noise(rng, 2.2)
    height, width, joint = rng.uniform(6, 40), rng.uniform(10, 90), rng.uniform(1, 4)
    x = x + y // height * width * rng.choice([0, 0.5])
    shade = rng.normal(1, 0.12, (97, 97))[(y // height).astype(int) % 97, (x // width).astype(int) % 97]
    shade = np.where((y % height < joint) | (x % width < joint), rng.choice([0.3, 0.6, 1.5]), shade)
    return cv2.GaussianBlur(shade, (3, 3), 0.6)[..., None] * clouds(rng)


def lettering(rng: Generator, zoom: float = 1) -> np.ndarray:
    """A mask of lines of text."""
    mask, y = blank(), 0
    while y < SIZE:
        scale = zoom * rng.uniform(0.4, 1.5)
        y += int(scale * rng.uniform(30, 60))
        words = "".join(rng.choice(list(string.ascii_letters + string.digits + " " * 12), 70))
        cv2.putText(mask, words, (0, y), int(rng.choice([0, 2, 3])), scale, 255, 1 + int(scale * 1.3), cv2.LINE_AA)
    return mask


def sign(rng: Generator) -> np.ndarray:
    """Text on a plain ground."""
    return two_tone(rng, lettering(rng))


def bold_sign(rng: Generator) -> np.ndarray:
    """Larger text, in heavier strokes."""
    return two_tone(rng, cv2.dilate(lettering(rng, 1.2), np.ones((rng.integers(2, 4),) * 2, np.uint8)))


def pixel_sign(rng: Generator) -> np.ndarray:
    """Coarse square cells, as on a dot-matrix display."""
    cell, (width, height) = int(rng.integers(3, 7)), rng.integers((4, 6), (8, 11))
    y, x = np.mgrid[:SIZE, :SIZE] // cell
    lit = (rng.random((SIZE, SIZE)) < rng.uniform(0.4, 0.7))[y, x] & (x % width > 0) & (y % height > 1)
    return two_tone(rng, lit.astype(np.uint8) * 255)


def solid(_: Generator) -> np.ndarray:
    """A mask without holes."""
    return blank() + 255


def foliage(rng: Generator) -> np.ndarray:
    """A mask of leaves or needles in clumps."""
    mask, length, thinness = blank(), rng.uniform(3, 20), rng.uniform(0.08, 0.6)
    for center in rng.uniform(0, SIZE, (int(rng.uniform(400, 1800) / (length**2 * thinness)) + 10, 2)):
        for point in (center + rng.normal(0, 2 * length, (25, 2))).astype(int).tolist():
            cv2.ellipse(mask, point, (int(length), int(length * thinness)), rng.uniform(0, 180), 0, 360, 255, -1)
    return cv2.GaussianBlur(mask, (3, 3), 0.7)


def ragged(rng: Generator) -> np.ndarray:
    """A mask with a fractal outline."""
    return 128 + 60 * (noise(rng, rng.uniform(1, 2)) + rng.uniform(-0.6, 0.6))


def fence(rng: Generator) -> np.ndarray:
    """A mask of bars or mesh; a ramp, so that the alpha test finds straight edges."""
    half_width, position = rng.uniform(0.6, 2.5), np.arange(SIZE)
    period = rng.uniform(8, 40)
    x, y = (abs(position % p - p / 2) for p in (period, period * rng.choice([1, 1, 3, 8])))
    return 128 + 40 * (half_width - np.minimum(x, y[:, None]))


def wires(rng: Generator) -> np.ndarray:
    """A mask of thin arcs and poles."""
    mask = blank()
    for _ in range(rng.integers(8, 40)):
        a, b, c = rng.uniform(-100, SIZE + 100, (3, 2))
        t = np.linspace(0, 1, 40)[:, None]
        points = (a + (b - a) * t + (c - a) * t * (1 - t) * rng.choice([0, 0.5])) * 16
        cv2.polylines(mask, [points.astype(np.int32)], False, 255, int(rng.choice([1, 1, 2, 3, 6])), cv2.LINE_AA, 4)
    return mask


def polygons(rng: Generator) -> np.ndarray:
    """A mask of straight-edged shapes, from panels to slivers."""
    mask, size = blank(), rng.uniform(5, 50)
    for _ in range(int(rng.uniform(0.2, 0.8) * SIZE**2 / (6 * size**2)) + 4):
        turn = rng.choice([0, rng.uniform(0, np.pi)]) + rng.normal(0, 0.05)
        axes = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
        box = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) + rng.normal(0, rng.choice([0.02, 0.4]), (4, 2))
        corners = rng.uniform(0, SIZE, 2) + box * size * np.exp(rng.normal([0.3, -0.8], 0.8)) @ axes
        cv2.fillPoly(mask, [(16 * corners).astype(np.int32)], int(rng.choice([255, 255, 255, 0])), cv2.LINE_AA, 4)
    return cv2.GaussianBlur(mask, (3, 3), 0.6)


def rails(rng: Generator) -> np.ndarray:
    """A mask of long lines, straight or sagging, most of them thin; a ramp, as for a fence."""
    position = np.arange(SIZE)
    sag = rng.choice([0, 0, rng.uniform(0, 4e-4)]) * (position - SIZE / 2) ** 2
    rows = np.cumsum(rng.uniform(0.7, 1.3, 128) * np.exp(rng.uniform(np.log(5), np.log(70))))
    half_widths = np.exp(rng.normal(rng.uniform(-0.4, 0.8), 0.3, 128))
    y = position[:, None] + sag
    after = np.searchsorted(rows, y).clip(1, 127)
    inside = np.maximum(*(half_widths[k] - abs(y - rows[k]) for k in (after - 1, after)))
    return 128 + 40 * (inside if rng.random() < 0.5 else inside.T)


def specks(rng: Generator) -> np.ndarray:
    """A soft mask of dots or streaks."""
    mask, length, angle = blank(), rng.choice([1, 1, 2, 8]), rng.uniform(0, 180)
    for point in rng.integers(0, SIZE, (rng.integers(20, 250), 2)).tolist():
        radius = int(rng.integers(1, 5 if length < 8 else 2))
        axes = (int(radius * length), radius)
        cv2.ellipse(mask, point, axes, angle + rng.normal(0, 8), 0, 360, int(rng.integers(100, 256)), -1, cv2.LINE_AA)
    return cv2.GaussianBlur(mask, (0, 0), rng.uniform(0.5, 1.2))


def smoke(rng: Generator) -> np.ndarray:
    """A soft mask of puffs."""
    return 110 * (noise(rng, 2.2) - 0.7)


def bulbs(rng: Generator) -> np.ndarray:
    """A mask of small discs."""
    mask = blank()
    for point in rng.integers(0, SIZE, (rng.integers(150, 900), 2)).tolist():
        cv2.circle(mask, point, int(rng.integers(1, 4)), 255, -1, cv2.LINE_AA)
    return mask


def sparkles(rng: Generator) -> np.ndarray:
    """A mask of points of one or two texels."""
    mask = blank()
    y, x = rng.integers(0, SIZE, (2, rng.integers(100, 900)))
    mask[y, x] = 255
    return cv2.dilate(mask, np.ones((rng.integers(1, 3),) * 2, np.uint8))


COLORS = (rock, rock, grass, clouds, clouds, dead_leaves, tiles, tiles, sign)
SIGNS = (sign, bold_sign, pixel_sign, pixel_sign)
DECALS = (lettering, lettering, wires, wires, fence, rails, bulbs, bulbs, ragged)
CUT_OUTS = (solid, polygons, polygons, foliage, foliage, foliage, ragged, fence, fence, wires, rails, rails)
FACETS = (polygons, polygons, polygons, rails, fence, lettering)
SHADOWS = (foliage, ragged, wires)
PARTICLES = (specks, specks, specks, smoke)


def paint(painters: tuple[Painter, ...], count: int, seed: int) -> np.ndarray:
    """`count` pictures as bytes, [count, channels, SIZE, SIZE]."""
    rng = np.random.default_rng(seed)
    pictures = (np.clip(painters[k % len(painters)](rng), 0, 255).astype(np.uint8) for k in range(count))
    return np.stack([np.atleast_3d(picture).transpose(2, 0, 1) for picture in pictures])
