"""The spoken text of SRT and WebVTT subtitles."""

import html
import re

from nlpkit.runtime.errors import NlpkitError

_TIMING = re.compile(r"\s*(?:\d+:)?\d+:\d+(?:[.,]\d+)?\s*-->")
_STYLING = re.compile(
    r"<rt>[^<>]*+|</?(?:[biucv]|font|lang|ruby|rt)(?:[ .][^<>]*+)?>|<\d[\d:.]*+>|\{\\[^{}]*+\}", re.I
)
_WORD_TIMING = re.compile(r"<\d[\d:.]*+><c>")


def subtitle_cues(subtitles: str, name: str) -> list[str]:
    """Each cue's text, without its number, times and styling."""
    cues: list[list[str]] = []
    is_webvtt, is_in_cue = subtitles.startswith("WEBVTT"), False
    lines = subtitles.split("\n")
    for before, line, after in zip(["-", *lines], lines, [*lines[1:], ""], strict=False):
        if _TIMING.match(line):
            cues.append([])
            is_in_cue = True
        elif not line:
            is_in_cue &= not is_webvtt  # notes and styles may follow; in SRT, only more text can
        elif _TIMING.match(after) and (line.strip().isdigit() or not before.strip()):
            continue  # the next cue's number or name
        elif is_in_cue and (text := html.unescape(_STYLING.sub("", line)).strip()):
            cues[-1].append(text)
    if not cues and subtitles.strip() and not is_webvtt:
        raise NlpkitError(f"{name} has no subtitle timings. To read it as plain text, add --format text.")
    if _WORD_TIMING.search(subtitles):
        # Automatic captions roll: each cue repeats the last line of the one before.
        lines = [line for cue in cues for line in cue]
        return [line for line, previous in zip(lines, ["", *lines], strict=False) if line != previous]
    return ["\n".join(cue) for cue in cues]
