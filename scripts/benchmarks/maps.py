"""Maps made up from a seed. `times` makes one so many times as large as is usual."""

import math
import re
from random import Random

from .game import Game

Point = tuple[float, float, float]


def cameras(views: list[tuple[Point, Point]]) -> str:
    return "".join("\t".join(map(str, (*place, *way))) + "\n" for place, way in views)


def stunt(dice: Random, times: int) -> str:
    """A road that winds from side to side between 2,000 blocks."""
    steps = ["Straight(60)"]
    for leg in range(min(2 * times, 12)):
        hump = f"Hump(length: {dice.randint(60, 120)}, height: {dice.randint(2, 6)})"
        turn = f"{['Right', 'Left'][leg % 2]}(degrees: 180, radius: 36, bank: {dice.randint(0, 20)})"
        steps += [hump, f"Straight({60 + 20 * times})", "Checkpoint", turn]
    side, material = round(77 * math.sqrt(times)), ["Concrete", "Grass", "Dirt", "Ice"]
    towers = "".join(
        f"Block(at: ({x}, 0, {dice.randrange(side)}), size: (2, {dice.randint(2, 8)}, 2), material: {dice.choice(material)}),"
        for x in (18 * dice.randrange(side // 18) + dice.randint(0, 1) for _ in range(100 * times))
    )
    road = f"Road(at: (10, 9, 160), steps: [{', '.join(steps)}, Straight(20), Finish, Straight(30)])"
    return f"Stunt(size: (256, 48, 256), pieces: [{towers} {road}])"


def highway(dice: Random, times: int) -> str:
    """Crests through a dense wood."""
    wood = '(model: "maple_red", every: 8, away: (3, 20)), (model: "pine", every: 8, away: (10, 80), scale: (1.4, 2))'
    sections = "".join(
        f'(length: 300, curve: {dice.randint(-4, 4)}, hill: {dice.randint(25, 40) * (-1) ** number}, scenery: ["wood"]),'
        for number in range(12 * times)
    )
    return f'Highway(theme: "autumn", seconds: {90 * times}, scenery: {{"wood": [{wood}]}}, sections: [{sections}])'


def city(game: Game, dice: Random, times: int) -> str:
    """Port Neon's districts, shuffled."""
    game.run("copy-content", "maps/city/port-neon", "--out", "own")
    text, side = (game.folder / "own/maps/city/port-neon.ron").read_text(), round(8 * math.sqrt(times))
    plan = ", ".join('"' + "".join(dice.choices("oootttdddnnnhhpg", k=side)) + '"' for _ in range(side))
    return re.sub(r"plan: \[.*?\]", f"plan: [{plan}]", text, count=1, flags=re.DOTALL)


def rally(dice: Random, times: int, tiles: int = 0) -> str:
    """A wavy ring of gravel in the desert."""
    radius, count = 120 * math.sqrt(times), round(12 * math.sqrt(times))
    tiles = tiles or round(radius * 0.75)
    reaches = [(math.tau * number / count, radius + dice.uniform(-18, 18)) for number in range(count)]
    points = "".join(
        f"(at: ({2 * tiles + reach * math.cos(angle):.0f}, {2 * tiles + reach * math.sin(angle):.0f})),"
        for angle, reach in reaches
    )
    return f'Rally(landscape: "mesa", laps: 1, seed: {dice.randrange(999)}, size: ({tiles}, {tiles}), points: [{points}])'


def fences() -> str:
    """An avenue with 60 fences across it, one behind another."""
    fence = 'Wall(area: Rect(at: ({}, 20), size: (0.125, 60)), storeys: [(texture: "city_railings", height: 3)]),'
    pieces = "".join(fence.format(30 + 6 * number) for number in range(60))
    return f"Circuit(size: (512, 512), pieces: [{pieces}], points: [(420, 420), (490, 420), (490, 490), (420, 490)])"


def of_each_mode(game: Game, seed: int, times: int) -> dict[str, str]:
    """The files' names, by mode."""
    dice = Random(seed)
    texts = {
        "stunt": stunt(dice, times),
        "highway": highway(dice, times),
        "city": city(game, dice, times),
        "rally": rally(dice, times),
    }
    return {mode: game.write(f"{mode}-{times}.ron", text) for mode, text in texts.items()}
