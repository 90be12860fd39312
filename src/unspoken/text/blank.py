"""The blank: the place where the emotion word would be."""

import re

BLANK = "[#TRIGGERWORD#]"
BLANK_PATTERN = re.compile(r"\[#T(?:RIGGER|ARGET)WORD#\]", re.IGNORECASE)


def has_blank(text: str) -> bool:
    return BLANK_PATTERN.search(text) is not None


def with_blank(text: str, template: str) -> str:
    """The text itself if it has a blank, and otherwise the text inside the template."""
    return text if has_blank(text) else template.replace("{text}", text)
