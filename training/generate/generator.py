"""The neural frame generator, and its trainer."""

from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor

from architecture import Architecture
from descent import Descent, Trainable
from generate.cues import Guesses, cues, places
from generate.lessons import Lessons
from generate.mixing import mix, overrule, tempered
from model import CORE
from network import Weights, quantize

FOLDER = CORE / "generate/learned"
CROP_PX = 160
BATCH, RATE = 32, 0.012


def cut(
    pool: Lessons, chosen: Tensor, rows: Tensor, columns: Tensor, automatic: Tensor
) -> tuple[Guesses, Tensor, Tensor, Tensor]:
    """For these `rows` and `columns` of each chosen lesson: the guesses, both frames with their UI, their taps, and the truth."""
    at, rows, columns = chosen[:, None, None], rows[:, :, None], columns[:, None]
    planes = (
        pool.planes[at, plane, rows, columns].permute(0, 3, 1, 2).float() for plane in range(pool.planes.shape[1])
    )
    shown = torch.stack(torch.broadcast_tensors(columns, rows), 1) + 0.5
    height, width = pool.frames.shape[3:]
    size = torch.where(torch.arange(2, device=shown.device) == 0, float(width), float(height)).view(2, 1, 1)
    guesses = Guesses._make((*planes, shown, size, pool.time[at, None], automatic.float().view(-1, 1, 1, 1)))
    ui = pool.planes[chosen, -1, :, :, :2].permute(3, 0, 1, 2)[:, :, None]
    frames = torch.cat([pool.frames[chosen, :2].transpose(0, 1) / 255, ui.float()], 2).flatten(0, 1)
    truth = pool.frames[at, 2, :, rows, columns].permute(0, 3, 1, 2) / 255
    return guesses, frames, places(guesses).flatten(0, 1).flatten(1, 2), truth


def errors_of(picture: Tensor, truth: Tensor) -> Tensor:
    """Each crop's root mean square error, which PSNR counts, and its mean error, which keeps edges and specks whole."""
    squares = (picture - truth).square().mean(1)
    return torch.stack([(squares.mean((1, 2)) + 2e-5).sqrt().mean(), (squares + 1e-5).sqrt().mean()])


class Generator(Trainable):
    """The twin of `crates/framelift-core/src/generate/learned/`."""

    name = "generator"
    weight_decay = 0.03

    def __init__(self) -> None:
        super().__init__()
        self.networks = Architecture(FOLDER / "neural.toml")
        self.networks["head"].matrices[-1].data *= 0.1
        self.stages = (cut, cues, self.decide, mix, errors_of)

    def decide(self, inputs: Tensor, weights: dict[str, Weights]) -> Tensor:
        """The head's outputs."""
        encoder, context, head = (self.networks[part] for part in ("encoder", "context", "head"))
        height, width = inputs.shape[2:]
        features = encoder(inputs, weights["encoder"])
        features = F.pad(features, (0, -width % context.cell_multiple, 0, -height % context.cell_multiple))
        around = quantize(context(features, weights["context"]))[..., :height, :width]
        return head(torch.cat([inputs, around], 1), weights["head"])

    def forward(self, pool: Lessons, *part: Tensor, wary: bool = False) -> tuple[Tensor, Tensor]:
        """The pictures and the truths of the part of a pool that `cut` takes."""
        cut, cues, decide, mix, _ = self.stages
        guesses, frames, grid, truth = cut(pool, *part)
        taps = F.grid_sample(frames, grid, "bilinear", "border", False)
        earlier, later = taps.unflatten(2, (-1, truth.shape[2])).chunk(2)
        outputs = decide(cues(guesses, earlier, later), self.networks.weights())
        outputs = tempered(guesses, earlier, later, outputs) if wary else outputs
        return mix(guesses, earlier, later, outputs), truth

    @torch.no_grad()
    def generate(self, lesson: Lessons) -> tuple[Tensor, Tensor]:
        """The whole picture of one lesson in the automatic HUD mode, and its truth."""
        device = lesson.time.device
        rows, columns = (torch.arange(side, device=device)[None] for side in lesson.frames.shape[3:])
        picture, truth = self(lesson, rows[0, :1], rows, columns, torch.tensor([True], device=device), wary=True)
        marks = lesson.planes[:, -1, :, :, :2].permute(0, 3, 1, 2).float()
        earlier, later = (lesson.frames[:, :2] / 255).unbind(1)
        return overrule(picture.clamp(0, 1), earlier, later, marks), truth

    def export(self) -> bytes:
        """See `Trainable.export`."""
        return self.networks.export()

    def load(self, path: Path) -> None:
        """See `Trainable.load`."""
        self.networks.load(path)

    def shipped(self) -> Path:
        """See `Trainable.shipped`."""
        return FOLDER / "neural.safetensors"


class GeneratorTrainer(Descent):
    """Each step takes crops of lessons at random."""

    model: Generator

    def __init__(self, pool: Lessons, batch: int = BATCH, rate: float = RATE) -> None:
        super().__init__(Generator(), pool.time.device, rate, ("error", "mean error"))
        self.pool, self.batch = pool, batch

    def find_gradient(self) -> None:
        """See `Descent.find_gradient`."""
        device, count = self.pool.time.device, len(self.pool.time)
        chosen, steps = torch.randint(count, (self.batch,), device=device), torch.arange(CROP_PX, device=device)
        sides = self.pool.frames.shape[3:]
        rows, columns = (torch.randint(side - CROP_PX + 1, (self.batch, 1), device=device) + steps for side in sides)
        automatic = self.pool.has_ui[chosen] | (torch.rand(self.batch, device=device) < 0.6)
        errors = self.model.stages[-1](*self.model(self.pool, chosen, rows, columns, automatic))
        self.learn_from(errors.sum(), errors.detach())
