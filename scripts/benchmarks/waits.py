"""Whole commands, from start to exit, on all cores."""

import time
from pathlib import Path

from . import maps
from .game import Game, heading, line


def commands(game: Game, seed: int, root: Path) -> None:
    def ms(*arguments: object) -> int:
        started = time.perf_counter()
        game.run(*arguments)
        return round((time.perf_counter() - started) * 1000)

    usual = maps.of_each_mode(game, seed, 1)
    large = maps.of_each_mode(game, seed, 10)
    steps = {
        "check": "check {}",
        "drive --bot": "drive {} --bot --ticks 60000 --out run.replay",
        "verify": "verify run.replay --map {}",
        "a picture": "render {} --replay run.replay --out a.png",
        "6 s of GIF": "render {} --replay run.replay --ticks 0-600 --out a.gif",
        "10 s of WAV": "render {} --replay run.replay --ticks 0-1000 --out a.wav",
    }
    heading("ms: usual size / ten times", *steps)
    for mode in usual:
        usual_ms = [ms(*words.format(usual[mode]).split()) for words in steps.values()]
        large_ms = [ms(*words.format(large[mode]).split()) for words in steps.values()]
        line([mode, *(f"{small} / {big}" for small, big in zip(usual_ms, large_ms))])

    heading("Command", "ms")
    others = [
        "list",
        "check",
        "solve stunt/first-light --first --out a.replay",
        "music full-beam --out a.wav",
    ]
    for words in others:
        line([words, ms(*words.split())])
    line(["import garden.tmx", ms("import", root / "tests/tiled/garden.tmx", "--out", "imported")])
