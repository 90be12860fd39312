"""A teacher's probabilities as a student's training rows."""

from collections.abc import Callable, Sequence

import numpy as np

from unspoken.core.errors import UnspokenError
from unspoken.core.manifest import Manifest
from unspoken.core.model import Floats
from unspoken.text.seen import Hashes
from unspoken.training.rows import Rows
from unspoken.training.run import Run, content, train_in

_TEXTS_A_PART = 4096


def distill_texts(
    run: Run,
    teach: Callable[[Sequence[str]], Floats],
    teacher: Manifest,
    seen: Hashes,
    texts: list[str],
    dev: Rows | None,
) -> None:
    """The teacher's answers are kept in the workspace part by part, so a stopped run does not ask for them again."""
    texts = [text for text in dict.fromkeys(texts) if text]
    if not texts:
        raise UnspokenError("There are no texts to distil on.")
    with run.claim(teacher, texts, content(dev)) as work:
        parts = []
        for start in range(0, len(texts), _TEXTS_A_PART):
            run.on_progress("Asking the teacher", start, len(texts))
            part, draft = work / f"teacher-{start}.npy", work / "teacher-draft.npy"
            if not part.exists():
                np.save(draft, teach(texts[start : start + _TEXTS_A_PART]))
                draft.replace(part)
            parts.append(np.load(part))
        rows = Rows(texts, np.concatenate(parts))
        train_in(work, run, rows.take(np.flatnonzero(~np.isnan(rows.targets[:, 0]))), dev, [seen])
