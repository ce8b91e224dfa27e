"""Random numbers for one clip, on the processor."""

import numpy as np


class Chance:
    """A seeded source."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.uniform, self.normal = self.rng.uniform, self.rng.normal

    def happens(self, probability: float) -> bool:
        """True with this probability."""
        return bool(self.rng.random() < probability)

    def scale(self, least: float, most: float) -> float:
        """A number whose logarithm is uniform."""
        return float(np.exp(self.uniform(np.log(least), np.log(most))))

    def integer(self, least: int, most: int) -> int:
        """Both ends included."""
        return int(self.rng.integers(least, most + 1))
