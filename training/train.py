#!/usr/bin/env python3
"""Makes the data, and trains, quantises and exports upscalers: train.py MODEL... -o FOLDER"""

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
    parser = argparse.ArgumentParser(description="Trains upscalers. Start it with torchrun to use many GPUs.")
    parser.add_argument("models", nargs="+", choices=NAMES, help="they train side by side, on the same clips")
    parser.add_argument("-o", "--out", type=Path, required=True, help="a folder; checkpoints in it are resumed")
    parser.add_argument("--from-scratch", action="store_true", help="with no checkpoint, ignore the shipped weights")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clips", type=int, default=2048, help="procedural clips for each GPU; 16 MB each")
    parser.add_argument("--sequences", type=Path, nargs="+", default=[], help="captured sequences, with their truth")
    parser.add_argument("--captured-clips", type=int, default=1024, help="how many clips each GPU cuts from them")
    parser.add_argument("--batch", type=int, help="clips at once on each GPU")
    parser.add_argument("--rate", type=float, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=time.time_ns(), help="by default, each run has new clips")
    args = parser.parse_args()
    args.clips -= args.clips % CLIPS_AT_ONCE
    args.captured_clips *= bool(args.sequences)
    if min(args.clips, args.captured_clips) < 0 or args.clips + args.captured_clips == 0:
        parser.error(f"there is nothing to train on; give --sequences, or at least {CLIPS_AT_ONCE} --clips")
    if not (args.seconds > 0 and all(value > 0 for value in overrides(args).values())):
        parser.error("--seconds, --batch and --rate must be above 0")
    return args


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
        sources = [captured(args.sequences, args.captured_clips, device)]
        sources += [studio.record(args.clips, device, CLIPS_AT_ONCE)] if args.clips else []
        clips = studio.collect(chain(*sources), args.clips + args.captured_clips)
    except (OSError, ValueError) as refusal:
        raise SystemExit(f"train.py: {refusal}") from refusal

    recipes = {name: replace(RECIPES.get(name, Recipe()), **overrides(args)) for name in args.models}
    trainers: list[Descent] = [Trainer(create(name), clips, recipe) for name, recipe in recipes.items()]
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
