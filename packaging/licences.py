#!/usr/bin/env python3
"""Prints the licences of the crates and fonts that the game is built from, each distinct text once."""

import json
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENCE_FILE = re.compile(r"(^|[-_])(licen[cs]e|unlicense|copying|copyright|notice)", re.IGNORECASE)
NOT_BUILT = {"tests", "examples", "benches"}
INTRODUCTION = """\
Overdraw is built from these Rust crates, unchanged, and from the fonts in epaint_default_fonts.
The source of each, those under the MPL included, is in the repository given beside it.
`cargo vendor`, in Overdraw's own source, fetches these very versions.
Where a crate offers a choice of licences, every text that it ships is given.
"""


@dataclass(frozen=True, order=True)
class Crate:
    name: str
    version: str
    licence: str
    repository: str
    folder: Path


def main() -> None:
    crates = dependencies()
    # Keyed by words, so that copies which differ only in their spacing are merged.
    texts: dict[tuple[str, ...], tuple[str, list[str]]] = {}
    print(INTRODUCTION)
    for crate in crates:
        print(f"{crate.name} {crate.version}: {crate.licence}\n    {crate.repository}".rstrip())
        for file in own_files(crate) or stand_ins(crate, crates):
            text = file.read_text(encoding="utf-8", errors="replace").strip("\n")
            part = f" ({file.relative_to(crate.folder)})" if crate.folder in file.parent.parents else ""
            texts.setdefault(tuple(text.split()), (text, []))[1].append(f"{crate.name} {crate.version}{part}")
    for text, users in texts.values():
        heading = textwrap.fill("For " + ", ".join(dict.fromkeys(users)), 100, break_on_hyphens=False)
        print(f"\n{'=' * 100}\n{heading}\n{'=' * 100}\n\n{text}")


def dependencies() -> list[Crate]:
    """The normal dependencies for this machine. `cargo metadata` alone also lists some that no feature enables."""
    tree = cargo("tree", "--edges=normal", "--prefix=none", "--format={p}")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))["packages"]
    return sorted(
        Crate(p["name"], p["version"], p["license"] or "", p["repository"] or "", Path(p["manifest_path"]).parent)
        for p in packages
        if p["source"] and (p["name"], f"v{p['version']}") in used
    )


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], cwd=ROOT, encoding="utf-8")


def own_files(crate: Crate) -> list[Path]:
    """The crate's licence files, with those of the code and data that it bundles."""
    return [
        file
        for file in sorted(crate.folder.rglob("*"))
        if file.is_file()
        and file.suffix != ".rs"
        and NOT_BUILT.isdisjoint(file.relative_to(crate.folder).parts)
        and (LICENCE_FILE.search(file.name) or file.parent.name == "LICENSES" or file.match("fonts/*.txt"))
    ]


def stand_ins(crate: Crate, crates: list[Crate]) -> list[Path]:
    """For a crate published without its text: Apache's, which names no holder, or else a sister crate's."""
    if "Apache-2.0" in crate.licence and "AND" not in crate.licence:
        return [ROOT / "LICENSE-APACHE"]
    if crate.licence == "CC0-1.0":  # It asks for no notice.
        return []
    for other in crates:
        is_sister = crate.repository and (other.repository, other.licence) == (crate.repository, crate.licence)
        if is_sister and (files := own_files(other)):
            return files
    sys.exit(f"{crate.name} {crate.version} ships no text for its licence, {crate.licence}")


if __name__ == "__main__":
    main()
