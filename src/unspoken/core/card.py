"""The model card, written from a manifest."""

from pathlib import Path

from unspoken.core.manifest import Manifest

_LIMITS = """\
- It reads text, not minds: a label says what a text conveys, not what its writer felt.
- It is not for decisions about individuals. Use it on many texts, and read samples of what it finds.
- A score on rows that it was trained on means nothing. `unspoken evaluate` counts such rows and scores the others.
- The dev rows chose the checkpoint and the calibration, so scores on them are a little hopeful.
"""


def write_card(folder: Path, manifest: Manifest) -> None:
    base = f" It starts from `{manifest.base.name}`, whose terms apply too." if manifest.base else ""
    language = (
        "English only, unless the data above says otherwise. A text mostly in another script is `unsure`; "
        "one in another language that uses Latin letters is not noticed."
        if manifest.text.latin_only
        else "It knows only the languages of its training data."
    )
    scores = (
        f"| {name} | {value:,.0f} |" if name.endswith("rows") else f"| {name} | {value:.4f} |"
        for name, value in manifest.scores.items()
    )
    lines = [
        "# Model card\n",
        f"An unspoken model of the kind `{manifest.kind}`.{base} Its recipe is in `manifest.json`.\n",
        f"Labels: {', '.join(f'`{label}`' for label in manifest.labels)}.\n",
        "## Data and its terms\n",
        *(f"- {line}" for line in manifest.data or ["Not recorded."]),
        "\n## Scores\n\n| measure | value |\n|---|---|",
        *scores,
        f"\n## Limits\n\n- {language}",
        _LIMITS,
    ]
    (folder / "README.md").write_text("\n".join(lines).replace("<", "&lt;"), encoding="utf-8")
