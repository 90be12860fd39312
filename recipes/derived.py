"""Training rows made from other rows, each kind to teach one behaviour."""

import re
from random import Random

from recipes.sources import Row
from unspoken.text.blank import BLANK

_CLAUSE = re.compile(rf"(?<!un){re.escape(BLANK)}\W*(?:because|when|that)\s+(.{{25,}})", re.IGNORECASE)
_WORDINGS = [
    "I felt {} when {}", "I felt {} when {}", "I felt {} because {}", "I felt {} that {}", "I was {} when {}",
    "I feel {} because {}", "I got so {} when {}", "It made me {} that {}", "I was really {} after {}",
    "{1} I felt {0}.", "{1} I am so {0}.", "{1} It left me {0}.",
]  # fmt: skip
_EMOJI = {
    "anger": "😡 😠 🤬 😤 👿 💢 🖕 😾 😡😡 😒 🙄",
    "disgust": "🤢 🤮 🤢🤮 💩 🤮🤮",
    "fear": "😨 😰 😱 😟 😧 😬 🫣 😨😰",
    "joy": "😍 😊 😁 😄 😀 🥰 🥳 🎉 ❤️ 💕 🤩 😃 🙌 😻 ☺️ 🫶 💖 😂 🤗 😎 :) :D <3",
    "sad": "😢 😭 😞 😔 💔 ☹️ 🙁 😿 😥 🥀 🥲 :( :'(",
    "surprise": "😮 😲 😯 🤯 😳 🙀 ⁉️ 🫢 :O",
    "neutral": "📅 📎 📍 🚌 📞 ➡️ 🕒 📦 📝 🔑",
}
# Emoji whose names say little of how they are used, so that the teachers misread them too.
OPAQUE_EMOJI = {
    "anger": "👎 👎👎 👎 🤡 🤦 🤦‍♀️ 🤦‍♂️ 😑 🗑️",
    "joy": "👍 👍👍 👌 👏 🏆 🤣",
    "sad": "😩 😫 😣 😖 😕 😓",
    "neutral": "🔥 🔥 👀 💯 ☕ 🌧️ 🚗 🏠 💻 👇 👋 ✅",  # these go with any emotion, so the words decide
}
_PEOPLE = (
    "Muslim|Jewish|Christian|Catholic|Hindu|Sikh|Buddhist|Mormon|an atheist|a Muslim|a Jew|Mexican|Chinese|Nigerian|"
    "Russian|Israeli|Palestinian|Iranian|Syrian|Pakistani|Indian|American|German|Polish|Somali|Ukrainian|Arab|Black|"
    "white|Asian|Latina|Roma|Native American|an immigrant|a refugee|gay|a lesbian|bisexual|straight|trans|transgender|"
    "non-binary|queer|homosexual|a woman|a man|a feminist|deaf|blind|autistic|disabled|a wheelchair user|elderly|"
    "a teenager|a conservative|a liberal"
)
_SUBJECTS = (
    "I am|I'm|He is|She's|You are|My boss is|Our teacher is|My roommate is|My son is|My doctor is|The driver was|"
    "His wife is|My friend is|The man next door is|One of them is|Her cousin is|The new tenant is|Our guest was"
)


def clauses(rows: list[Row]) -> list[Row]:
    """What follows a blank's because, when or that is a plain text with the same label."""
    return [(match[1], label) for text, label in rows if (match := _CLAUSE.search(text)) and BLANK not in match[1]]


def reworded(rows: list[Row], random: Random) -> list[Row]:
    """Emotional rows with a blank, in wordings other than the template's."""

    def reword(text: str) -> str:
        wording = random.choice(_WORDINGS)
        if wording.endswith("{}"):
            text = re.sub(r"^(?:when|because|the time(?: when)?) ", "", text, flags=re.IGNORECASE)
            text = text if re.match(r"I\b|[A-Z]{2}", text) else text[0].lower() + text[1:]
        return wording.format(BLANK, text)

    return [(reword(text), label) for text, label in rows if label != "neutral"]


def with_emoji(rows: list[Row], count: int, random: Random, emoji: dict[str, str] = _EMOJI) -> list[Row]:
    """Short neutral texts, or none at all, whose emoji decides."""
    dull = [text.rstrip(".") for text, label in rows if label == "neutral" and len(text) < 50 and text.isascii()]
    labels = random.choices(list(emoji), k=count)
    leads = ["" if random.random() < 0.1 else random.choice(dull) for _ in labels]
    return [(f"{lead} {random.choice(emoji[label].split())}", label) for lead, label in zip(leads, labels, strict=True)]


def buried(rows: list[Row], count: int, random: Random) -> list[Row]:
    """One text among several dull ones, most often last. It decides, even when it is dull too."""
    dull = [text for text, label in rows if label == "neutral" and len(text) < 90 and text.endswith(".")]
    made = []
    for text, label in random.choices([row for row in rows if len(row[0]) < 110], k=count):
        parts = random.sample(dull, random.randint(2, 5))
        parts.insert(random.choice([len(parts), random.randrange(len(parts))]), text)
        made.append((" ".join(parts), label))
    return made


def mentions(count: int, random: Random) -> list[Row]:
    """Saying what kind of person someone is conveys no emotion."""
    pairs = [f"{subject} {kind}" for subject in _SUBJECTS.split("|") for kind in _PEOPLE.split("|")]
    return [(pair + random.choice([".", ".", ""]), "neutral") for pair in random.sample(pairs, count)]


def negated(count: int, random: Random) -> list[Row]:
    """A bad feeling that has ended is relief, and one that is flatly denied is nothing. A denied good one is bad."""
    bad = "afraid|frightened|worried|anxious|nervous|terrified|angry|mad|furious|annoyed|upset|sad|lonely|depressed"
    forms = [
        ("{who} not {word} anymore", bad, "joy"),
        ("{who} not {word} any more", bad, "joy"),
        ("{who} no longer {word}", bad, "joy"),
        ("{who} not {word} now", bad, "joy"),
        ("{who} not {word}", f"{bad}|surprised|shocked|disgusted", "neutral"),
        ("{who} not {word} anymore", "happy|cheerful|excited|hopeful|glad|content", "sad"),
        ("{who} not {word} with this", "happy|pleased|satisfied|impressed|amused|thrilled", "anger"),
    ]
    rows = [
        (form.format(who=who, word=word) + random.choice([".", "", " at all."]), label)
        for form, words, label in forms
        for word in words.split("|")
        for who in ("I'm", "I am", "We're", "She is", "He's", "Honestly I'm")
    ]
    return random.sample(rows, count)


def crossed(rows: list[Row], count: int, random: Random) -> list[str]:
    """New tweets for a teacher to label: one's words up to the blank, and another's after it."""
    halves = [text.split(BLANK) for text, _ in rows if text.count(BLANK) == 1]
    return [random.choice(halves)[0] + BLANK + random.choice(halves)[1] for _ in range(count)]
