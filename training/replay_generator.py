#!/usr/bin/env python3
"""Generates frames in PyTorch, and checks that the shaders did the same: replay_generator.py SEQUENCE LESSONS RESULTS..."""

import argparse
import sys
from pathlib import Path

import torch

from generate import lessons
from generate.generator import Generator
from replay import agrees
from sequence import read_png


def main() -> None:
    """Prints how alike the two are, and fails if they differ."""
    parser = argparse.ArgumentParser(description="Checks the library's results against the same model in PyTorch.")
    parser.add_argument("sequence", type=Path, help="with its truth")
    parser.add_argument("lessons", type=Path, help="from `framelift lessons SEQUENCE`")
    parser.add_argument("results", type=Path, nargs="+", help="from `framelift interpolate SEQUENCE --hud auto`")
    parser.add_argument("--weights", type=Path, help="the default is the shipped file")
    args = parser.parse_args()
    model, paths = Generator(), sorted(args.lessons.glob("*.lesson"))
    model.load(args.weights or model.shipped())
    ours, truth = map(
        torch.cat, zip(*(model.generate(lessons.read(args.sequence, path)) for path in paths), strict=True)
    )
    results = {it: torch.cat([read_png(it / f"{path.stem}.png", "RGB") for path in paths]) / 255 for it in args.results}
    verdicts = [agrees(folder, (255 * ours).round() / 255, theirs, truth) for folder, theirs in results.items()]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
