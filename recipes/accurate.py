"""Rebuild the shipped `accurate` model: python -m recipes.accurate"""

from pathlib import Path

from recipes.command import folders, ship
from recipes.lessons import distilled, opaque_emoji
from unspoken.runtime.adapter import ADAPTER_FILE
from unspoken.runtime.graph import SPANS_FILE

# From: unspoken train test-text-labels.csv --dev dev.tsv. That is one epoch, so dev.tsv chose nothing.
START = Path(__file__).parent / "iest"
SETTINGS = {"epochs": 1, "learning_rate": 6e-4, "max_pieces": 96, "blank_layers": 3}
LAST = {"epochs": 1, "learning_rate": 1e-4}


def main() -> None:
    data, runs = folders(__doc__)
    taught = distilled(data, runs / "accurate-taught", init=START, settings=SETTINGS)
    folder = distilled(data, runs / "accurate", told=opaque_emoji(data, 500), repeated=4500, init=taught, settings=LAST)
    ship(folder, "accurate", [ADAPTER_FILE, SPANS_FILE], data)


if __name__ == "__main__":
    main()
