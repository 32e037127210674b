"""The real window's memory, through restarts and changes of map.

It needs Linux, glibc, Xvfb and xdotool.
"""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median

from .game import Game, heading, line

MODES = ["stunt", "highway", "city", "rally"]
SAMPLE_SECONDS = 0.02
# The menus are laid out on a board of 640 x 360, and the window is three times that.
SCALE = 3
WIDTH = 640 * SCALE
HEIGHT = 360 * SCALE
SETTINGS = "(rows: 1080, frame_limit: 10)"


@contextmanager
def running(process: subprocess.Popen[str]) -> Iterator[subprocess.Popen[str]]:
    try:
        yield process
    finally:
        process.kill()
        process.wait()


class Window:
    def __init__(self, game: Game, pid: int, environment: dict[str, str]) -> None:
        self.game = game
        self.proc = Path(f"/proc/{pid}")
        self.environment = environment
        self.samples: list[float] = []
        self.seconds = 0.0

    def wait(self, seconds: float) -> None:
        """Waits, sampling the game's anonymous memory (all but mapped files) in megabytes."""
        self.seconds += seconds
        for _ in range(round(seconds / SAMPLE_SECONDS)):
            status = (self.proc / "status").read_text()
            kilobytes = int(re.findall(r"RssAnon:\s*(\d+)", status)[0])
            self.samples.append(kilobytes / 1024)
            time.sleep(SAMPLE_SECONDS)

    def code_megabytes(self) -> float:
        """What is in memory of the game's own binary, less the pages that it has written to."""
        pattern = re.escape(str(self.game.binary)) + r"\n.*?Rss:\s*(\d+).*?Anonymous:\s*(\d+)"
        mappings = re.findall(pattern, (self.proc / "smaps").read_text(), re.DOTALL)
        return sum(int(resident) - int(anonymous) for resident, anonymous in mappings) / 1024

    def do(self, words: str, seconds: float = 0.5) -> None:
        subprocess.run(["xdotool", *words.split()], env=self.environment, check=True)
        self.wait(seconds)

    def click(self, x: int, y: int) -> None:
        self.do(f"mousemove {x * SCALE} {y * SCALE}")
        self.do("click 1")

    def race(self, card: int) -> str:
        """Picks a map, restarts it twice, leaves, and returns the map's name.

        The name is read from a bug report. Samples taken while that is written are dropped.
        """
        self.click(70 + 122 * (card % 3), 70 + 69 * (card // 3))
        self.wait(1)
        for words in ["keydown Up", "key r", "key r"]:
            self.do(words, 1.5)
        reports = self.game.folder / "reports"
        start = len(self.samples)
        self.do("keyup Up key F12")
        while not list(reports.glob("*/picture.png")) and (len(self.samples) - start) * SAMPLE_SECONDS < 30:
            self.wait(0.2)
        self.wait(0.2)
        del self.samples[start:]
        name: str = re.findall(r"render '(.*?)'", next(reports.glob("*/README.txt")).read_text())[0]
        shutil.rmtree(reports)
        self.do("key Escape")
        self.click(320, 142)
        return name


def play(window: Window, minutes: float) -> None:
    window.wait(3)
    window.do(f"search --name Overdraw windowmove 0 0 windowsize {WIDTH} {HEIGHT} windowfocus", 2)
    window.click(100, 151)
    stretches: list[tuple[str, list[float]]] = []
    names: list[str] = []
    code = window.code_megabytes()
    for turn in count():
        if window.seconds > 60 * minutes:
            break
        for place, mode in enumerate(MODES):
            start = len(window.samples)
            window.click(90 + 154 * place, 150)
            names += [window.race((2 * turn + step) % 8) for step in range(2)]
            if not all(name.startswith(mode) for name in names[-2:]):
                raise SystemExit(f"the menus led to {names[-2:]}, not to two maps of the {mode} mode")
            window.do("key Escape")
            code = max(code, window.code_megabytes())
            stretches.append((mode, window.samples[start:]))
    print(
        f"\n{len(names)} changes of map among {len(set(names))} maps, and {2 * len(names)} restarts. "
        f"The game's code adds at most {code:.0f} MB."
    )
    heading("MB: median (most)", "First quarter", "Second", "Third", "Last")
    for mode in MODES:
        own = [sample for name, samples in stretches if name == mode for sample in samples]
        quarters = [own[len(own) * part // 4 : len(own) * (part + 1) // 4] for part in range(4)]
        line([mode, *(f"{median(quarter):.0f} ({max(quarter):.0f})" for quarter in quarters)])


def watch(game: Game, minutes: float) -> None:
    game.write("settings.ron", SETTINGS)
    library = game.folder / "driver.so"
    source = Path(__file__).with_name("driver.c")
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    with running(subprocess.Popen(server, stdout=subprocess.PIPE, text=True)) as desktop:
        assert desktop.stdout
        display = desktop.stdout.readline().strip()
        environment = os.environ | {"DISPLAY": f":{display}", "OVERDRAW_HOME": str(game.folder)}
        environment.pop("WAYLAND_DISPLAY", None)
        with_driver = environment | {"LD_PRELOAD": str(library)}
        process = subprocess.Popen([game.binary], env=with_driver, stderr=subprocess.DEVNULL, text=True)
        with running(process):
            play(Window(game, process.pid, environment), minutes)
