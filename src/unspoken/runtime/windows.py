"""Texts to windows of pieces, each with the mask piece at its blank. Training and prediction share this."""

from typing import NamedTuple

from tokenizers import Tokenizer

from unspoken.core.errors import UnspokenError
from unspoken.core.manifest import TextSettings
from unspoken.text.blank import BLANK, BLANK_PATTERN
from unspoken.text.wording import plain_wording

TOKENIZER_FILE = "tokenizer.json"


class Window(NamedTuple):
    pieces: list[int]
    blank: int  # position in `pieces`


class Framer:
    """Cuts each text into windows of at most `max_pieces`. The first of them is the one nearest to the blank."""

    def __init__(self, tokenizer: Tokenizer, settings: TextSettings) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a "<mask>" or "[SEP]" that a user typed is only text
        self._tokenizer, self._settings = tokenizer, settings
        self._mask = settings.mask_piece

        probe = tokenizer.encode("a")
        first, last = probe.special_tokens_mask.index(0), len(probe) - probe.special_tokens_mask[::-1].index(0)
        self._start, self._end = probe.ids[:first], probe.ids[last:]
        self._room = settings.max_pieces - len(self._start) - len(self._end)

        before, _, after = BLANK_PATTERN.sub(BLANK, settings.template).partition("{text}")
        self._lead = " " if before.endswith(" ") else ""  # to byte-level pieces, a space is part of the next word
        self._before, self._after = self._encode(before), self._encode(after)
        if 2 * len(self._before + self._after) > self._room:
            raise UnspokenError("The template takes up more than half of max_pieces.")

    def frame(self, text: str) -> list[Window]:
        text = plain_wording(text, spell_emoji=self._settings.spell_emoji)
        cuts = self._given(self._encode(text)) if BLANK in text else self._plain(self._encode(self._lead + text))
        return [Window(self._start + cut + self._end, len(self._start) + cut.index(self._mask)) for cut in cuts]

    def _encode(self, text: str) -> list[int]:
        ids = []
        for part in text.split(BLANK):
            # Unlike `encode`, this lets other threads run meanwhile; with one text it starts no work of its own.
            ids += [*self._tokenizer.encode_batch_fast([part.rstrip()], add_special_tokens=False)[0].ids, self._mask]
        return ids[:-1]

    def _plain(self, ids: list[int]) -> list[list[int]]:
        room = self._room - len(self._before) - len(self._after)
        return [self._before + stretch + self._after for stretch in _stretches(ids, room)]

    def _given(self, ids: list[int]) -> list[list[int]]:
        """The first blank with its close context, beside each stretch of the rest in turn."""
        if len(ids) <= self._room:
            return [ids]
        blank, close = ids.index(self._mask), self._room // 2
        start = min(max(0, blank - close // 3), len(ids) - close)
        before, anchor, after = ids[:start], ids[start : start + close], ids[start + close :]
        room = self._room - close
        earlier = [stretch + anchor for stretch in _stretches(before, room)[::-1] if stretch]
        return [anchor + stretch for stretch in _stretches(after, room) if stretch] + earlier


def _stretches(ids: list[int], size: int) -> list[list[int]]:
    """Stretches that overlap by at least a quarter, so that a sentence cut by one is whole in the next."""
    if len(ids) <= size:
        return [ids]
    last = len(ids) - size
    return [ids[start : start + size] for start in (*range(0, last, size - size // 4), last)]
