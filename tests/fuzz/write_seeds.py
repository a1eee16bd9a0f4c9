"""Writes what `seeds` in seeds/TARGET.py gives, with the standard library alone.

Usage: write_seeds.py TARGET FOLDER
"""

import importlib
import random
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
target, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(importlib.import_module(f"seeds.{target}").seeds(random.Random(0))):
    (folder / f"seed-{number:03}").write_bytes(seed)
