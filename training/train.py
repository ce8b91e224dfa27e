#!/usr/bin/env python3
"""Makes the data, and trains, quantises and exports models: train.py MODEL... -o FOLDER"""

import argparse
import os
import random
import time
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import torch._inductor.config
import torch.distributed as peers

import clips as studio
from descent import Descent
from generate import lessons
from generate.generator import Generator, GeneratorTrainer
from models import NAMES, create
from sequence import captured
from trainer import RECIPES, Recipe, Trainer

SECONDS_BETWEEN_SAVES = 30
CLIPS_AT_ONCE = 4


def overrides(args: argparse.Namespace) -> dict[str, Any]:
    """What the command line changes in each model's recipe."""
    return {name: value for name in ("batch", "rate") if (value := getattr(args, name)) is not None}


def parse_arguments() -> argparse.Namespace:
    """The command line."""
    parser = argparse.ArgumentParser(
        description="Trains upscalers or the frame generator. Start it with torchrun to use many GPUs."
    )
    parser.add_argument("models", nargs="+", choices=(*NAMES, Generator.name), help="upscalers train side by side")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder; checkpoints in it are resumed")
    parser.add_argument("--from-scratch", action="store_true", help="with no checkpoint, ignore the shipped weights")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clips", type=int, default=2048, help="procedural clips or lessons for each GPU; 16 MB each")
    parser.add_argument("--sequences", type=Path, nargs="+", default=[], help="captured sequences, with their truth")
    parser.add_argument("--captured-clips", type=int, default=1024, help="how many clips each GPU cuts from them")
    parser.add_argument("--program", type=Path, default="framelift", help="it makes the generator's lessons")
    parser.add_argument("--batch", type=int, help="clips at once on each GPU")
    parser.add_argument("--rate", type=float, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=time.time_ns(), help="by default, each run has new clips")
    args = parser.parse_args()
    if Generator.name in args.models and len(args.models) > 1:
        parser.error("the generator learns from other clips than the upscalers; train it alone")
    args.clips -= args.clips % CLIPS_AT_ONCE
    args.captured_clips *= bool(args.sequences)
    if min(args.clips, args.captured_clips) < 0 or args.clips + args.captured_clips == 0:
        parser.error(f"there is nothing to train on; give --sequences, or at least {CLIPS_AT_ONCE} --clips")
    if not (args.seconds > 0 and all(value > 0 for value in overrides(args).values())):
        parser.error("--seconds, --batch and --rate must be above 0")
    return args


def upscaler_trainers(args: argparse.Namespace, device: str) -> list[Descent]:
    """With their clips."""
    sources = [captured(args.sequences, args.captured_clips, device)]
    sources += [studio.record(args.clips, device, CLIPS_AT_ONCE)] if args.clips else []
    clips = studio.collect(chain(*sources), args.clips + args.captured_clips)
    recipes = {name: replace(RECIPES.get(name, Recipe()), **overrides(args)) for name in args.models}
    return [Trainer(create(name), clips, recipe) for name, recipe in recipes.items()]


def generator_trainers(args: argparse.Namespace, device: str) -> list[Descent]:
    """With its lessons."""
    sources = [lessons.captured(args.program, args.sequences, args.captured_clips)]
    sources += [lessons.invented(args.program, args.clips, device)] if args.clips else []
    pool = lessons.fill(lessons.empty(args.clips + args.captured_clips, device), chain(*sources))
    return [GeneratorTrainer(pool, **overrides(args))]


def capture(trainers: list[Descent]) -> None:
    """Makes steps fast on an NVIDIA GPU."""
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.benchmark = True
    torch._inductor.config.unroll_reductions_threshold = 25
    for trainer in trainers:
        trainer.capture()


def train(trainers: list[Descent], seconds: float, out: Path | None) -> None:
    """Trains for a time, and keeps `out` up to date, so that a run that is cut short is not lost."""
    device, start, saved, progress = trainers[0].steps.device, time.monotonic(), 0.0, 0.0
    while progress < 1:
        for trainer in trainers:
            trainer.step(progress)
        if device.type == "cuda":
            torch.cuda.synchronize()
        clock = torch.tensor(time.monotonic() - start)
        if peers.is_initialized():
            # All follow one clock, or their learning rates and their weights would drift apart.
            clock = clock.to(device)
            peers.broadcast(clock, 0)
        progress = float(clock) / seconds
        if out and (progress >= 1 or float(clock) > saved + SECONDS_BETWEEN_SAVES):
            saved = float(clock)
            for trainer in trainers:
                trainer.save(out)


def main() -> None:
    """Writes `MODEL.safetensors` and `MODEL.checkpoint` for each model."""
    args, device = parse_arguments(), "cuda" if torch.cuda.is_available() else "cpu"
    if device == "cuda":
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", "0")))
    if peers.is_torchelastic_launched():
        peers.init_process_group()
    rank = peers.get_rank() if peers.is_initialized() else 0
    random.seed(f"{args.seed} {rank}")
    torch.manual_seed(random.getrandbits(63))
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        trainers = (generator_trainers if Generator.name in args.models else upscaler_trainers)(args, device)
    except (OSError, ValueError) as refusal:
        raise SystemExit(f"train.py: {refusal}") from refusal

    for trainer in trainers:
        if (checkpoint := args.out / f"{trainer.model.name}.checkpoint").exists():
            trainer.resume(checkpoint)
        elif not args.from_scratch:
            trainer.model.load(trainer.model.shipped())
        for matrix in trainer.matrices if peers.is_initialized() else []:
            peers.broadcast(matrix.data, 0)
    if device == "cuda":
        capture(trainers)
    train(trainers, args.seconds, args.out if rank == 0 else None)
    for trainer in trainers:
        print(f"{trainer.model.name} on process {rank}: {trainer.report()}")
    if peers.is_initialized():
        peers.destroy_process_group()


if __name__ == "__main__":
    main()
