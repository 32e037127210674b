"""Runs the game, and prints what it measures."""

import json
import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass
class Game:
    binary: Path
    folder: Path
    """The game's working directory, which is also the player's folder."""

    def run(self, *arguments: object) -> list[Row]:
        environment = os.environ | {"OVERDRAW_HOME": str(self.folder)}
        command = [self.binary, "--json", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def bench(self, *arguments: object, threads: int = 1) -> list[Row]:
        return self.run("bench", "--brief", "--threads", threads, *arguments)

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name


def heading(*columns: str) -> None:
    print()
    line(columns)
    line("---" for _ in columns)


def line(cells: Iterable[object]) -> None:
    texts = [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells]
    print("| " + " | ".join(texts) + " |", flush=True)
