"""Which sections a report has, in what order, and what each is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from unspoken.analysis.artefacts import find_artefacts
from unspoken.analysis.features import find_features
from unspoken.analysis.groups import Groups, Period
from unspoken.analysis.projection import Embed
from unspoken.analysis.removal import Predict
from unspoken.analysis.rows import NO_GOLD, Rows
from unspoken.analysis.runs import Step, Study
from unspoken.analysis.subsets import Selection
from unspoken.core.progress import OnProgress
from unspoken.report import examples, runs, scores, shares, tokens
from unspoken.report.blocks import Body
from unspoken.report.comparison import comparison
from unspoken.report.vectors import vectors


@dataclass(frozen=True, kw_only=True)
class Material:
    rows: Rows
    by: tuple[str, Groups] | None  # a column's name, and the groups of the rows that have a text
    time: tuple[str, Groups, Period] | None
    predict: Predict | None  # of the first model
    embed: Embed | None
    histories: Mapping[str, Sequence[Step]]
    selections: Mapping[str, Selection]
    study: Study | None


class Section(NamedTuple):
    anchor: str
    title: str
    body: Body


def sections(given: Material, on_progress: OnProgress) -> list[Section]:
    every = find_features(given.rows.texts)
    has_text, has_gold = given.rows.has_text, given.rows.gold != NO_GOLD
    texts, text_features = given.rows.take(has_text), every.take(has_text)
    gold, features = given.rows.take(has_gold), every.take(has_gold)
    shortcuts = find_artefacts(gold, features) if len(gold) else []
    drawn = (gold, features) if len(gold) else (texts, text_features)

    def labelled(make: Callable[[], Body]) -> Callable[[], Body]:
        return make if len(gold) else lambda: Body("This needs gold labels.")

    def studied(make: Callable[[Study], Body]) -> Callable[[], Body]:
        return lambda: make(given.study) if given.study else Body("No --study folder was given.")

    quality = [
        ("scores", "Scores", labelled(lambda: scores.scores(gold))),
        ("confusion", "Confusion", labelled(lambda: scores.confusion(gold))),
        ("errors", "Confident errors", labelled(lambda: scores.errors(gold))),
        ("calibration", "Calibration", labelled(lambda: scores.calibration(gold))),
        ("models", "Models compared", lambda: comparison(texts, gold)),
        ("artefacts", "Artefacts", labelled(lambda: tokens.artefacts(gold, shortcuts))),
        ("emoji", "Emoji", labelled(lambda: tokens.removal(gold, features, "emoji", given.predict))),
        ("hashtags", "Hashtags", labelled(lambda: tokens.removal(gold, features, "hashtag", given.predict))),
        ("vectors", "Sentence vectors", lambda: vectors(*drawn, shortcuts, given.embed)),
    ]
    content = [
        ("shares", "Share of each label", lambda: shares.shares(texts, len(given.rows) - len(texts))),
        (
            "by",
            "By group",
            lambda: shares.by_column(texts, *given.by) if given.by else Body("No --by column was given."),
        ),
        (
            "time",
            "Over time",
            lambda: shares.over_time(texts, *given.time) if given.time else Body("No --time column was given."),
        ),
        ("examples", "Typical texts and words", lambda: examples.examples(texts, text_features)),
        ("unsure", "Uncertainty", lambda: examples.unsure(texts)),
    ]
    making = [
        ("training", "Training", lambda: runs.training(given.histories)),
        ("ensemble", "Ensemble size", lambda: runs.ensemble(given.selections)),
        ("ablation", "Ablation", studied(runs.ablation)),
        ("heat-map", "Heat map", studied(runs.heat_maps)),
        ("data-curve", "Data curve", studied(runs.data_curves)),
    ]
    plan = (quality + content if len(gold) else content + quality) + making
    made = []
    for done, (anchor, title, make) in enumerate(plan):
        on_progress("Analysing", done, len(plan))
        made.append(Section(anchor, title, make()))
    return made
