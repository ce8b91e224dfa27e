"""Draws a game's UI: panels, text, counters, gauges, tickers, maps and sights."""

import string
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from generate.chance import Chance
from generate.world import HEIGHT, WIDTH

Stroke = Callable[[np.ndarray], object]


class Canvas:
    """Premultiplied light and alpha, for one frame."""

    def __init__(self) -> None:
        self.pixels = np.zeros((HEIGHT, WIDTH, 4), np.float32)

    def paint(self, color: np.ndarray, opacity: float, stroke: Stroke) -> None:
        """`stroke` draws in white on an empty mask."""
        mask = np.zeros((HEIGHT, WIDTH), np.uint8)
        stroke(mask)
        x, y, width, height = cv2.boundingRect(mask)
        part, cover = (
            self.pixels[y : y + height, x : x + width],
            mask[y : y + height, x : x + width, None] * (opacity / 255),
        )
        part += cover * (np.append(color, 1) - part)


class Widget:
    """One piece of UI. It draws the same random numbers for each frame, so only what depends on `frame` changes."""

    def __init__(self, seed: int, canvas: Canvas, frame: int) -> None:
        self.chance, self.canvas, self.frame = Chance(seed), canvas, frame
        self.x, self.y = self.chance.integer(-10, WIDTH - 80), self.chance.integer(0, HEIGHT - 30)
        if self.chance.happens(0.4):  # where the ground is fastest
            self.y = HEIGHT - self.chance.integer(25, 110)

    def ink(self) -> np.ndarray:
        """A colour that stands out."""
        return (
            np.ones(3) if self.chance.happens(0.5) else self.chance.uniform(0, 1, 3) ** 2 * self.chance.uniform(0.4, 1)
        )

    def words(self, count: int, letters: str = string.ascii_lowercase * 2 + string.ascii_uppercase + " " * 16) -> str:
        """Nonsense."""
        return "".join(self.chance.rng.choice(list(letters), count))

    def backing(self, stroke: Stroke) -> None:
        """An opaque or a translucent shape, mostly dark."""
        color = self.chance.uniform(0, 1, 3) * (0.5 if self.chance.happens(0.1) else 0.025)
        self.canvas.paint(color, 1 if self.chance.happens(0.3) else self.chance.uniform(0.3, 0.85), stroke)

    def panel(self, width: int, height: int, probability: float) -> None:
        """Maybe a rectangle, maybe with a border."""
        corners = (self.x, self.y), (self.x + width, self.y + height)
        if self.chance.happens(probability):
            self.backing(lambda mask: cv2.rectangle(mask, *corners, 255, -1))
            if self.chance.happens(0.3):
                self.canvas.paint(self.ink(), 1, lambda mask: cv2.rectangle(mask, *corners, 255, 1))

    def text(self, text: str, x: int, y: int, scale: float, window: tuple[int, int] = (0, WIDTH)) -> None:
        """A line, maybe outlined, cut to the columns of `window`."""
        font, weight = self.chance.integer(0, 1) * 2, 1 + int(scale * self.chance.uniform(0.8, 2.5))

        def stroke(grown: int) -> Stroke:
            def draw(mask: np.ndarray) -> None:
                cv2.putText(mask, text, (x, y), font, scale, 255, weight, cv2.LINE_AA)
                mask[:] = cv2.dilate(mask, np.ones((grown, grown), np.uint8))
                mask[:, : max(window[0], 0)] = mask[:, window[1] :] = 0

            return draw

        if self.chance.happens(0.55):
            self.canvas.paint(np.zeros(3), self.chance.uniform(0.7, 1), stroke(3 + 2 * (scale > 1)))
        self.canvas.paint(self.ink(), 1 if self.chance.happens(0.85) else self.chance.uniform(0.4, 1), stroke(1))

    def notice(self) -> None:
        """Lines that stay."""
        lines, scale, letters = self.chance.integer(1, 4), self.chance.scale(0.35, 0.9), self.chance.integer(6, 26)
        self.panel(int(19 * scale * letters) + 16, int(42 * scale * lines) + 12, 0.55)
        for line in range(lines):
            self.text(self.words(letters), self.x + 8, self.y + int(42 * scale * (line + 0.8)) + 4, scale)

    def counter(self) -> None:
        """A number that runs, maybe after a label."""
        scale, label = self.chance.uniform(0.45, 2.2), self.words(self.chance.integer(0, 5)).upper()
        number = self.chance.integer(0, 10 ** self.chance.integer(2, 6)) + int(self.frame * self.chance.scale(0.7, 40))
        self.panel(int(150 * scale), int(40 * scale), 0.2)
        self.text(f"{label} {number}", self.x, self.y + int(30 * scale), scale)
        if self.chance.happens(0.5):
            clock = self.chance.integer(0, 9999) + 33 * self.frame
            self.text(
                f"{self.words(5)} {clock / 1000:06.3f}",
                self.x,
                self.y + int(30 * scale) + 28,
                self.chance.uniform(0.4, 0.8),
            )

    def gauge(self) -> None:
        """Bars that fill or drain."""
        width, height, bars = self.chance.integer(60, 180), self.chance.integer(6, 18), self.chance.integer(1, 3)
        self.panel(width + 70, bars * (height + 12) + 10, 0.7)
        for bar in range(bars):
            x, y = self.x + 10, self.y + 10 + bar * (height + 12)
            filled = int(
                np.clip(width * self.chance.uniform(0.2, 0.8) + self.frame * self.chance.normal(0, 3), 0, width)
            )
            for right, thickness in ((x + filled, -1), (x + width, 1)):
                self.canvas.paint(
                    self.ink(),
                    1,
                    partial(cv2.rectangle, pt1=(x, y), pt2=(right, y + height), color=255, thickness=thickness),
                )
            self.text(str(filled), x + width + 8, y + height, 0.5)

    def ticker(self) -> None:
        """A line that slides through a window."""
        self.x, width, scale = (
            self.chance.integer(-50, 150),
            self.chance.integer(250, 500),
            self.chance.uniform(0.4, 0.8),
        )
        self.panel(width, int(50 * scale), 0.8)
        start = self.x - 60 - self.frame * self.chance.integer(1, 12)
        self.text(self.words(110), start, self.y + int(34 * scale), scale, (self.x, self.x + width))

    def minimap(self) -> None:
        """A disc with a route, and dots that move."""
        centre, radius, weight = (self.x + 40, self.y), self.chance.integer(30, 80), self.chance.integer(1, 3)
        self.backing(lambda mask: cv2.circle(mask, centre, radius, 255, -1, cv2.LINE_AA))
        route = (centre + self.chance.uniform(-0.65, 0.65, (self.chance.integer(3, 8), 2)) * radius).astype(np.int32)
        self.canvas.paint(self.ink(), 1, lambda mask: cv2.circle(mask, centre, radius, 255, weight, cv2.LINE_AA))
        self.canvas.paint(self.ink(), 1, lambda mask: cv2.polylines(mask, [route], True, 255, weight, cv2.LINE_AA))
        for dot in (route[:3] + self.frame * self.chance.normal(0, 2, (3, 2))).astype(int).tolist():
            self.canvas.paint(
                self.ink(), 1, partial(cv2.circle, center=dot, radius=4, color=255, thickness=-1, lineType=cv2.LINE_AA)
            )

    def sight(self) -> None:
        """A crosshair, maybe in a ring."""
        centre, size, weight = (self.x + 40, self.y), self.chance.integer(5, 20), self.chance.integer(1, 2)
        arms = centre + np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])[:, None] * [[size // 3], [size]]
        self.canvas.paint(self.ink(), 1, lambda mask: cv2.polylines(mask, arms.astype(np.int32), False, 255, weight))
        if self.chance.happens(0.5):
            opacity = self.chance.uniform(0.4, 1)
            self.canvas.paint(self.ink(), opacity, lambda mask: cv2.circle(mask, centre, size + 5, 255, 1, cv2.LINE_AA))


KINDS = (
    Widget.notice,
    Widget.notice,
    Widget.counter,
    Widget.counter,
    Widget.counter,
    Widget.gauge,
    Widget.ticker,
    Widget.ticker,
    Widget.minimap,
    Widget.sight,
)


def draw(seed: int, frames: int, may_tick: bool) -> np.ndarray:
    """The UI of each frame of a clip, as [frame, 4, height, width]."""
    chance, canvases = Chance(seed), [Canvas() for _ in range(frames)]
    kinds = [kind for kind in KINDS if may_tick or kind is not Widget.ticker]
    for _ in range(chance.integer(2, 6)):
        kind, own_seed = kinds[chance.integer(0, len(kinds) - 1)], chance.integer(0, 2**62)
        for frame, canvas in enumerate(canvases):
            kind(Widget(own_seed, canvas, frame))
    return np.stack([canvas.pixels for canvas in canvases]).transpose(0, 3, 1, 2)
