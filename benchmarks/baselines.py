"""Other ways to label a text, for comparison. Each gives a function from texts and allowed labels to labels."""

from collections.abc import Callable

import numpy as np

from unspoken.text.blank import BLANK

Chooser = Callable[[list[str], list[str]], list[str]]


def tfidf(rows: list[tuple[str, str]]) -> Chooser:
    """A linear model on words and word pairs."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", sublinear_tf=True, min_df=2)
    model = make_pipeline(words, LinearSVC(C=0.2, random_state=0))
    model.fit([text.replace(BLANK, " _blank_ ") for text, _ in rows], [label for _, label in rows])

    def choose(texts: list[str], labels: list[str]) -> list[str]:
        scores = model.decision_function([text.replace(BLANK, " _blank_ ") for text in texts])
        return model.classes_[np.where(np.isin(model.classes_, labels), scores, -np.inf).argmax(axis=1)].tolist()

    return choose


def zero_shot() -> Chooser:
    """The usual zero-shot pipeline, with the blank as its mask token."""
    import torch
    from transformers import pipeline

    from unspoken.training.loop import half_precision

    dtype = half_precision(torch.device("cpu")) or torch.float32
    classify = pipeline("zero-shot-classification", "facebook/bart-large-mnli", dtype=dtype, device="cpu")
    words = {"anger": "angry", "disgust": "disgusted", "fear": "afraid", "joy": "happy", "surprise": "surprised"}

    def choose(texts: list[str], labels: list[str]) -> list[str]:
        label_of = {words.get(label, label): label for label in labels}
        texts = [text.replace(BLANK, "<mask>") for text in texts]
        answers = classify(texts, list(label_of), hypothesis_template="This person feels {}.", batch_size=len(labels))
        return [label_of[answer["labels"][0]] for answer in answers]

    return choose
