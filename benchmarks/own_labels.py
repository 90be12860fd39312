"""Training on a user's own labels, with all rows and with 16 a label: python -m benchmarks.own_labels"""

from random import Random

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, AutoTokenizer

import unspoken
from recipes.command import folders
from recipes.sources import labelled

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@torch.no_grad()
def sentence_vectors(texts: list[str]) -> np.ndarray:
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    means = [model(**tokenizer(text, truncation=True, return_tensors="pt"))[0][0].mean(0) for text in texts]
    return torch.nn.functional.normalize(torch.stack(means)).numpy()


def main() -> None:
    data, runs = folders(__doc__)
    rows = labelled(data / "isear/seven-train.csv")
    texts, gold = zip(*labelled(data / "isear/seven-dev.csv"), strict=True)
    random = Random(0)
    few = [row for name in sorted(set(gold)) for row in random.sample([r for r in rows if r[1] == name], 16)]

    for name, chosen in {"isear-all": rows, "isear-16": few}.items():
        if not (runs / name).exists():  # the dev split comes from the training rows
            unspoken.train(*zip(*chosen, strict=True), runs / name)
        print(f"{name}, cloze: {100 * unspoken.evaluate(runs / name, texts, gold).macro_f1:.1f}", flush=True)
    linear = LogisticRegression(C=10).fit(sentence_vectors([text for text, _ in few]), [label for _, label in few])
    result = unspoken.evaluate_predictions(linear.predict(sentence_vectors(list(texts))), gold)
    print(f"isear-16, sentence vectors and logistic regression: {100 * result.macro_f1:.1f}")


if __name__ == "__main__":
    main()
