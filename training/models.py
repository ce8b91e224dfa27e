"""The models that can be trained, by name."""

from learned import FOLDER, Learned
from model import Upscaler
from temporal import Temporal

NAMES = ("temporal", *sorted(path.stem for path in FOLDER.glob("*.toml")))


def create(name: str) -> Upscaler:
    """An untrained model."""
    return Temporal() if name == "temporal" else Learned(name)
