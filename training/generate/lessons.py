"""Lessons: two real frames, the truth between them, and the guesses that the library's own shaders made."""

import random
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from generate.chance import Chance
from generate.render import Renderer
from generate.studio import FIRST_TAUGHT_PAIR, FRAMES, GENRES, Take
from generate.world import HEIGHT, WIDTH
from sequence import read_png

LESSONS_A_CLIP = FRAMES - 1 - FIRST_TAUGHT_PAIR
CLIPS_A_TAKE = 24
TAKES_AT_ONCE = 4
PLANES = 10  # as `lesson.wgsl` lists them


class Lessons(NamedTuple):
    """A batch."""

    frames: Tensor  # [lesson, 3, 3, height, width] bytes: the earlier frame, the later one, and the truth
    planes: Tensor  # [lesson, PLANES, height, width, 4] half floats
    time: Tensor
    has_ui: Tensor  # the others are also taught as if the automatic mode were off

    def window(self, x: int, y: int) -> "Lessons":
        """The part of the size that training takes."""
        rows, columns = slice(y, y + HEIGHT), slice(x, x + WIDTH)
        return self._replace(frames=self.frames[..., rows, columns], planes=self.planes[:, :, rows, columns])


def study(program: Path, sequence: Path, out: Path, *options: str) -> list[Path]:
    """Has the library write a sequence's lessons."""
    done = subprocess.run(
        [program, "lessons", sequence, "-o", out, *options], capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise ValueError(done.stderr.strip())
    return sorted(out.glob("*.lesson"))


def read(sequence: Path, path: Path, has_ui: bool = True) -> Lessons:
    """One lesson."""
    index, phase = map(int, path.stem.split("_"))
    names = (f"color/{index:04}.png", f"color/{index + 1:04}.png", f"reference/{path.stem}.png")
    frames = torch.stack([read_png(sequence / name, "RGB") for name in names], 1)
    planes = torch.from_numpy(np.fromfile(path, np.float16)).view(1, PLANES, *frames.shape[3:], 4)
    return Lessons(frames, planes, torch.tensor([phase / 1000]), torch.tensor([has_ui]))


def invented(program: Path, count: int, device: str) -> Iterator[Lessons]:
    """At least `count` lessons of procedural clips. Their files last only until they are read."""
    chance = Chance(random.getrandbits(63))
    renderer = Renderer(device, min(count / 500, 1))

    def finish(take: Take) -> list[Lessons]:
        paths = study(program, take.folder, take.folder / "lessons")
        lessons = [
            Lessons(*(it.to(device) for it in read(take.folder, path, path.stem not in take.bare))) for path in paths
        ]
        shutil.rmtree(take.folder)
        return lessons

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as writers, ThreadPoolExecutor() as students:
        waiting: list[Future[list[Lessons]]] = []
        clips = -(-count // LESSONS_A_CLIP)
        for number, first in enumerate(range(0, clips, CLIPS_A_TAKE)):
            take = Take(Path(scratch) / str(number), GENRES[number % len(GENRES)], renderer, writers)
            take.record(min(CLIPS_A_TAKE, clips - first), chance)
            waiting.append(students.submit(finish, take))
            if len(waiting) == TAKES_AT_ONCE:
                yield from waiting.pop(0).result()
        for future in waiting:
            yield from future.result()


def captured(program: Path, sequences: list[Path], count: int) -> Iterator[Lessons]:
    """`count` windows of captured sequences, spread evenly over them."""
    for number, sequence in enumerate(sequences):
        with tempfile.TemporaryDirectory() as scratch:
            paths, share = study(program, sequence, Path(scratch)), len(range(number, count, len(sequences)))
            if not paths:
                raise ValueError(f"{sequence / 'reference'} has no truth between two frames, such as 0000_500.png")
            for k, path in enumerate(random.sample(paths, min(share, len(paths)))):
                lesson = read(sequence, path)
                spare_x, spare_y = lesson.frames.shape[4] - WIDTH, lesson.frames.shape[3] - HEIGHT
                if min(spare_x, spare_y) < 0:
                    raise ValueError(f"{sequence} is smaller than {WIDTH}x{HEIGHT}")
                for _ in range(k, share, len(paths)):
                    yield lesson.window(random.randint(0, spare_x), random.randint(0, spare_y))


def empty(count: int, device: str) -> Lessons:
    """Room for `count` lessons."""
    frames = torch.zeros(count, 3, 3, HEIGHT, WIDTH, dtype=torch.uint8, device=device)
    planes = torch.zeros(count, PLANES, HEIGHT, WIDTH, 4, dtype=torch.half, device=device)
    return Lessons(
        frames, planes, torch.zeros(count, device=device), torch.zeros(count, dtype=torch.bool, device=device)
    )


def fill(pool: Lessons, lessons: Iterator[Lessons]) -> Lessons:
    """Replaces a pool's lessons, from the first on."""
    for place, lesson in zip(range(len(pool.time)), lessons, strict=False):
        for field, value in zip(pool, lesson, strict=True):
            field[place : place + 1] = value
    return pool
