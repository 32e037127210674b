"""Maps generated from a seed. `times` is a map's size, as a multiple of the usual one."""

import math
import re
from random import Random

from .game import Game

Point = tuple[float, float, float]


def cameras(views: list[tuple[Point, Point]]) -> str:
    """The text of a `--cameras` file: a position and a direction on each line."""
    return "".join("\t".join(map(str, (*position, *direction))) + "\n" for position, direction in views)


def stunt(rng: Random, times: int) -> str:
    """A road that winds from side to side between 2,000 blocks."""
    steps = ["Straight(60)"]
    for leg in range(min(2 * times, 12)):
        hump = f"Hump(length: {rng.randint(60, 120)}, height: {rng.randint(2, 6)})"
        turn = f"{['Right', 'Left'][leg % 2]}(degrees: 180, radius: 36, bank: {rng.randint(0, 20)})"
        steps += [hump, f"Straight({60 + 20 * times})", "Checkpoint", turn]
    side = round(77 * math.sqrt(times))
    materials = ["Concrete", "Grass", "Dirt", "Ice"]
    towers = ""
    for _ in range(100 * times):
        x = 18 * rng.randrange(side // 18) + rng.randint(0, 1)
        z = rng.randrange(side)
        height = rng.randint(2, 8)
        material = rng.choice(materials)
        towers += f"Block(at: ({x}, 0, {z}), size: (2, {height}, 2), material: {material}),"
    road = f"Road(at: (10, 9, 160), steps: [{', '.join(steps)}, Straight(20), Finish, Straight(30)])"
    return f"Stunt(size: (256, 48, 256), pieces: [{towers} {road}])"


def highway(rng: Random, times: int) -> str:
    """Crests through a dense wood."""
    maples = '(model: "maple_red", every: 8, away: (3, 20))'
    pines = '(model: "pine", every: 8, away: (10, 80), scale: (1.4, 2))'
    scenery = f'{{"wood": [{maples}, {pines}]}}'
    sections = ""
    for number in range(12 * times):
        curve = rng.randint(-4, 4)
        hill = rng.randint(25, 40) * (-1) ** number
        sections += f'(length: 300, curve: {curve}, hill: {hill}, scenery: ["wood"]),'
    return f'Highway(theme: "autumn", seconds: {90 * times}, scenery: {scenery}, sections: [{sections}])'


def city(game: Game, rng: Random, times: int) -> str:
    """Port Neon's districts, shuffled."""
    game.run("copy-content", "maps/city/port-neon", "--out", "own")
    text = (game.folder / "own/maps/city/port-neon.ron").read_text()
    side = round(8 * math.sqrt(times))
    rows = ["".join(rng.choices("oootttdddnnnhhpg", k=side)) for _ in range(side)]
    plan = ", ".join(f'"{row}"' for row in rows)
    return re.sub(r"plan: \[.*?\]", f"plan: [{plan}]", text, count=1, flags=re.DOTALL)


def rally(rng: Random, times: int, tiles: int = 0) -> str:
    """A wavy ring of gravel in the desert."""
    radius = 120 * math.sqrt(times)
    count = round(12 * math.sqrt(times))
    tiles = tiles or round(radius * 0.75)
    centre = 2 * tiles
    points = ""
    for number in range(count):
        angle = math.tau * number / count
        distance = radius + rng.uniform(-18, 18)
        x = centre + distance * math.cos(angle)
        z = centre + distance * math.sin(angle)
        points += f"(at: ({x:.0f}, {z:.0f})),"
    seed = rng.randrange(999)
    return f'Rally(landscape: "mesa", laps: 1, seed: {seed}, size: ({tiles}, {tiles}), points: [{points}])'


def fences() -> str:
    """An avenue with 60 fences across it, one behind another."""
    storey = '(texture: "city_railings", height: 3)'
    pieces = "".join(
        f"Wall(area: Rect(at: ({30 + 6 * number}, 20), size: (0.125, 60)), storeys: [{storey}]),"
        for number in range(60)
    )
    points = "(420, 420), (490, 420), (490, 490), (420, 490)"
    return f"Circuit(size: (512, 512), pieces: [{pieces}], points: [{points}])"


def of_each_mode(game: Game, seed: int, times: int) -> dict[str, str]:
    """Writes a map of each mode, and returns the files' names by mode."""
    rng = Random(seed)
    texts = {
        "stunt": stunt(rng, times),
        "highway": highway(rng, times),
        "city": city(game, rng, times),
        "rally": rally(rng, times),
    }
    return {mode: game.write(f"{mode}-{times}.ron", text) for mode, text in texts.items()}
