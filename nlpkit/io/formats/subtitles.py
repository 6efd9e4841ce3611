"""The spoken text of SRT and WebVTT subtitles."""

import html
import re

from nlpkit.runtime.errors import NlpkitError

_TIMING = re.compile(r"\s*(?:\d+:)?\d+:\d+(?:[.,]\d+)?\s*-->")
_STYLING = re.compile(r"</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^<>]*+)?>|<\d[\d:.]*+>|\{\\[^{}]*+\}", re.I)
_WORD_TIMING = re.compile(r"<\d[\d:.]*+><c>")


def subtitle_cues(subtitles: str, name: str) -> list[str]:
    """Each cue's text, without its number, times and styling."""
    cues: list[list[str]] = []
    is_in_cue = False
    for line in subtitles.split("\n"):
        if _TIMING.match(line):
            if is_in_cue and cues[-1] and cues[-1][-1].isdigit():  # no blank line came before this number
                cues[-1].pop()
            cues.append([])
            is_in_cue = True
        elif not line:
            is_in_cue = False
        elif is_in_cue and (text := html.unescape(_STYLING.sub("", line)).strip()):
            cues[-1].append(text)
    if not cues and subtitles.strip() and not subtitles.startswith("WEBVTT"):
        raise NlpkitError(f"{name} has no subtitle timings. To read it as plain text, add --format text.")
    if _WORD_TIMING.search(subtitles):
        # Automatic captions roll: each cue repeats the last line of the one before.
        lines = [line for cue in cues for line in cue]
        return [line for line, previous in zip(lines, ["", *lines], strict=False) if line != previous]
    return ["\n".join(cue) for cue in cues]
