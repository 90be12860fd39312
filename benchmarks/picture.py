"""The README's picture, from the results that benchmarks.speed saved: python -m benchmarks.picture"""

import json
from statistics import mean

from matplotlib import pyplot, ticker

import unspoken
from benchmarks.accuracy import macro_f1
from benchmarks.baselines import tfidf
from recipes.command import folders
from recipes.gold import gold_rows
from recipes.sources import measuring_sets

COLOURS = {"fast": "#3b5bdb", "accurate": "#3b5bdb", "TF-IDF": "#6b7280"}


def main() -> None:
    data, runs = folders(__doc__)
    results = json.loads((runs / "side_by_side.json").read_text())
    speeds = {name: result["tweets a second"] for name, result in results.items() if "tweets a second" in result}
    sets = {name: rows for name, rows in measuring_sets(data).items() if name != "corpus"}
    linear = tfidf([row for rows in gold_rows(data)[:3] for row in rows])
    scores = {"TF-IDF": mean(float(macro_f1(linear, rows)) for rows in sets.values())}
    for name in ("fast", "accurate"):
        scores[name] = 100 * mean(unspoken.load(name).manifest.scores[f"macro_f1 on {each}"] for each in sets)

    figure, axes = pyplot.subplots(figsize=(7.5, 3.8), layout="constrained")
    for name, speed in speeds.items():
        if name in scores:
            axes.scatter(speed, scores[name], s=70, color=COLOURS[name], zorder=3)
            axes.annotate(name, (speed, scores[name]), (0, 9), textcoords="offset points", ha="center", weight="bold")
        else:
            axes.axvline(speed, color="#9ca3af", linestyle=":")
            axes.text(speed * 0.96, 55.5, name, rotation=90, ha="right", va="bottom", color="#4b5563", size=9)
    axes.set(xscale="log", ylim=(55, 85), ylabel="mean macro-F1 on five public sets")
    axes.set_xlabel("tweets a second on two cores (dotted: timed with a fresh head, so no score)")
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.margins(x=0.1)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig("docs/images/speed.png", dpi=120)


if __name__ == "__main__":
    main()
