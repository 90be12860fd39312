"""Rebuild the shipped `fast` model: python -m recipes.fast"""

from recipes.command import folders, ship
from recipes.lessons import distilled, opaque_emoji

SETTINGS = {"epochs": 5, "learning_rate": 3e-4, "max_pieces": 96, "blank_layers": 3}
LAST = {"epochs": 1, "learning_rate": 4e-5}


def main() -> None:
    data, runs = folders(__doc__)
    taught = distilled(data, runs / "fast-taught", settings=SETTINGS)
    folder = distilled(data, runs / "fast", told=opaque_emoji(data, 800), repeated=20_000, init=taught, settings=LAST)
    ship(folder, "fast", ["float.onnx", "integer.onnx", "weights.bin", "tokenizer.json"], data)


if __name__ == "__main__":
    main()
