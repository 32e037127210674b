"""Frame times."""

import os
import subprocess
from pathlib import Path
from random import Random
from statistics import geometric_mean

from . import maps
from .game import Game, Row, heading, line

# Each mode's yardstick, its target and its aim.
GOALS = {"stunt": ("polygons", 12, 18), "highway": ("road", 10, 15), "city": ("columns", 2, 3), "rally": ("tiles", 2, 2.5)}
# The full picture's target and aim, against this many of the yardstick's frames.
FULL_GOALS = {"stunt": (16, 24), "highway": (14, 20), "city": (3, 4), "rally": (2.5, 4)}
FULL_YARDSTICK_FRAMES = 4
CLASSIC = ["--quality", "classic"]
FULL = ["--quality", "full"]
TYPICAL = ["stunt/hoopla", "highway/palm-coast", "city/day-shift", "rally/pine-loop"]
CORES = os.cpu_count() or 1


def median(rows: list[Row]) -> float:
    return geometric_mean(row["frame_ms"]["median"] for row in rows)


def both(row: Row) -> str:
    return f"{row['frame_ms']['median']:.2f} ({row['frame_ms']['p99']:.2f})"


def yardstick(folder: Path, name: str) -> float:
    return float(subprocess.run([folder / "run", name], capture_output=True, text=True, check=True).stdout.split()[-3])


def licar_map(game: Game, licar: Path, name: str) -> list[str]:
    game.run("import", licar / f"maps/{name}.licar", "--out", "licar")
    return [f"licar/{name}.ron", "--cameras", str(licar / f"cameras/{name}.tsv")]


def maps_of(game: Game, mode: str, stride: int) -> list[str]:
    return [card["name"] for card in game.run("list") if card["mode"] == mode][::stride]


def timed(game: Game, arguments: list[str]) -> Row:
    return game.bench(*arguments)[0] | {"arguments": arguments}


def gain(game: Game, arguments: list[str]) -> float:
    """Of two threads over one. The machine's speed drifts, so they take turns, and the middle of three ratios counts."""
    return sorted(median(game.bench(*arguments)) / median(game.bench(*arguments, threads=2)) for _ in range(3))[1]


def targets(game: Game, yardsticks: Path, stride: int) -> None:
    """Each yardstick is timed just before and just after the maps that it is compared with."""
    heading("Work", "ms", "Yardstick", "ms", "Ratio", "Target", "Aim")
    licar = yardsticks.parent / "licar"
    every: list[Row] = []
    for mode, (name, target, aim) in GOALS.items():
        before = yardstick(yardsticks, name)
        names = maps_of(game, mode, stride)
        sets = {mode: [timed(game, [map_name, *CLASSIC]) for map_name in names]}
        in_full = [timed(game, [map_name, *FULL]) for map_name in names]
        if mode == "stunt" and licar.exists():
            sets["stunt, Licar"] = [timed(game, licar_map(game, licar, lc) + CLASSIC) for lc in ["LC1", "LC2", "LC4"]]
        theirs = (before + yardstick(yardsticks, name)) / 2
        work = [(f"a classic frame of {label}", median(rows), target, aim) for label, rows in sets.items()]
        if mode == "stunt":
            work += [("a minute of stunt simulation", 6 * geometric_mean(row["tick_us"] for row in sets[mode]), 4, 8)]
            work += [("loading LC4", row["load_ms"], 3, 5) for row in sets.get("stunt, Licar", [])[2:]]
        for label, ms, *goals in work:
            line([label, ms, name, theirs, theirs / ms, *goals])
        several = FULL_YARDSTICK_FRAMES * theirs
        line([f"a full frame of {mode}", median(in_full), f"{FULL_YARDSTICK_FRAMES} x {name}", several, several / median(in_full), *FULL_GOALS[mode]])
        every += [row for rows in sets.values() for row in rows] + in_full
    line(["", "", "copy", yardstick(yardsticks, "copy"), "", "", ""])

    def overshoot(row: Row) -> float:
        return float(row["frame_ms"]["p99"] / (row["frame_ms"]["median"] + max(row["frame_ms"]["median"], 1)))

    late = [f"{row['name']} ({row['arguments'][-1]}) {both(row)}" for row in every if overshoot(row) > 1]
    print(f"\nThe 99th percentile is at most {max(map(overshoot, every)):.2f} of its limit. Over it: {late or 'none'}.")
    gains = [f"{row['name']} ({row['arguments'][-1]}) {gain(game, row['arguments']):.2f}" for row in every if row["frame_ms"]["median"] > 1.5]
    print(f"Where one thread takes over 1.5 ms, two give these times the speed: {', '.join(gains) or 'nowhere'}.")


def split(game: Game, stride: int) -> None:
    """Four route followers against one player."""
    heading("At 1920 x 1080 on one thread", "One view, ms", "Four views, ms", "Ratio", "On the worst map")
    for mode in GOALS:
        for quality in (FULL, CLASSIC):
            alone, together = [], []
            for name in maps_of(game, mode, stride):
                alone += game.bench(name, *quality)
                together += game.bench(name, *quality, "--players", "4")
            ratios = [median([four]) / median([one]) for one, four in zip(alone, together)]
            line([f"{mode}, {quality[-1]}", median(alone), median(together), geometric_mean(ratios), max(ratios)])


def table(game: Game) -> None:
    looks = {"full": FULL, "classic": CLASSIC, "565": ["--colours", "565"], "16": ["--colours", "16"]}
    kinds = [(threads, look) for threads in (1, CORES) for look in looks]
    heading("Map", "Size", *(f"{threads} thread{'s' * (threads > 1)}, {look}" for threads, look in kinds))
    for name in TYPICAL:
        for size in ["640x360", "1280x720", "1920x1080", "3840x2160"]:
            rows = [game.bench(name, "--size", size, *looks[look], threads=threads)[0] for threads, look in kinds]
            line([name, size, *map(both, rows)])


def worst(game: Game, seed: int) -> None:
    def seen(name: str, views: list[tuple[maps.Point, maps.Point]]) -> list[str]:
        return [name, "--cameras", game.write(f"{len(os.listdir(game.folder))}.tsv", maps.cameras(views))]

    dice, steps = Random(seed), [step / 10 for step in range(60)]
    wall = game.write("wall.ron", "Stunt(start: (at: (40, 0, 40)), pieces: [Block(at: (0, 0, 9), size: (30, 20, 1))])")
    usual, large = (maps.of_each_mode(game, seed, times) for times in (1, 10))
    cases = {
        "A wall filling the view": seen(wall, [((50 + step, 12, 48), (0.1, 0, -1)) for step in steps]),
        "A whole track from above": seen("stunt/last-light", [((400 + step, 450, 700), (0, -1, -0.6)) for step in steps]),
        "An avenue through 60 fences": seen(game.write("fences.ron", maps.fences()), [((10 + step, 2, 50), (1, 0, 0)) for step in steps]),
        "Both rally warps": ["rally/pine-loop", "--warp", "both"],
        "Theme changes": ["highway/trip"],
        "A jump across the rally map in every frame": seen("rally/pine-loop", [((dice.uniform(80, 400), 40, dice.uniform(80, 400)), (0, -1, 0)) for _ in steps]),
        "New stunt track": [usual["stunt"]],
        "... ten times the blocks": [large["stunt"]],
        "New highway: crests in a dense wood": [usual["highway"]],
        "... ten times as long": [large["highway"]],
        "New city": [usual["city"]],
        "... ten times the area": [large["city"]],
        "New rally: eight cars in dust": [usual["rally"]],
        "... ten times the area ": [large["rally"]],
        "... 1,024 tiles a side": [game.write("vast.ron", maps.rally(dice, 1, 1024))],
    }
    heading("At 1920 x 1080 on one thread", "Median (99th percentile), ms", "Loading", "First frame", "Restart", "Slowest seek")
    for label, arguments in cases.items():
        row = game.bench(*arguments)[0]
        line([label.strip(), both(row), *(f"{row[wait + '_ms']:.1f}" for wait in ["load", "first_frame", "restart", "seek"])])
