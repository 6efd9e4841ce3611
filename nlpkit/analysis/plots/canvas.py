"""A figure in the house style, with fonts for any label, saved whole or not at all."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nlpkit.io.output import PathLike, is_stream, open_output
from nlpkit.runtime.errors import UsageError, import_extra
from nlpkit.runtime.progress import count, log

DPI = 120
# Okabe and Ito's colours, which colour-blind readers can tell apart, without their pale yellow.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444")
_FONT = "DejaVu Sans"
_LONGEST_LABEL = 40
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Without dates, the same picture is the same bytes.
_METADATA: dict[str, Any] = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE = {
    "text.parse_math": False,  # "$5 or $6" is no formula
    "svg.fonttype": "none",
    "svg.hashsalt": "nlpkit",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 13,
    "axes.titlepad": 12,
    "axes.edgecolor": "#888888",
    "grid.color": "#E6E6E6",
    "legend.frameon": False,
}


def check_picture_output(path: PathLike) -> str:
    """The format that the suffix names. Call it before the work, to fail early."""
    format = Path(path).suffix.lower()[1:]
    if format not in _METADATA:
        if not is_stream(path):
            raise UsageError(f"Cannot tell the format of {path}. End its name in .png, .svg or .pdf.")
        format = "png"
    import_extra("matplotlib", "plot", "Drawing")
    return format


def label(text: str) -> str:
    """A user's word, short enough to draw and free of what XML forbids."""
    text = _UNPRINTABLE.sub("\ufffd", text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


@contextmanager
def canvas(path: PathLike, size: str, title: str, labels: Iterable[str], **axes: Any) -> Iterator[Any]:
    """Yield Matplotlib axes, then save their figure. `labels` is the users' text that will be drawn."""
    format = check_picture_output(path)
    # It announces its font cache, and each font that lacks a weight.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    from matplotlib import style
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    title = _UNPRINTABLE.sub(" ", title)
    families, missing = _fonts_for(set("".join([title, *labels])))
    if missing and format != "svg":
        log.warning(
            f"No installed font has {count(len(missing), 'character')} of the labels, "
            f"such as {min(missing)!r}. "
            "Install one, such as Noto Sans, or write an .svg, whose viewer supplies the fonts."
        )
    with style.context(["default", {**_STYLE, "font.family": families}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        width, height = (int(side) / DPI for side in size.split("x"))
        figure = Figure((width, height), DPI, layout="constrained")
        FigureCanvasAgg(figure)
        yield figure.add_subplot(title=title, **axes)
        with open_output(path) as file:
            figure.savefig(file, format=format, metadata=_METADATA[format])


def _fonts_for(characters: set[str]) -> tuple[list[str], set[str]]:
    """Font families that have the characters between them, and the characters that none has."""
    from matplotlib import font_manager

    def lacking(file: str, wanted: set[str]) -> set[str]:
        font = font_manager.get_font(file)
        return {each for each in wanted if not font.get_char_index(ord(each))}

    families = [_FONT]
    missing = lacking(font_manager.findfont(_FONT), {each for each in characters if each.isprintable()})
    # The system is asked afresh, because Matplotlib's own list misses fonts installed after it.
    for file in sorted(font_manager.findSystemFonts(), key=_font_preference) if missing else ():
        try:
            if (still_missing := lacking(file, missing)) != missing:
                font_manager.fontManager.addfont(file)
                families.append(font_manager.get_font(file).family_name)
                missing = still_missing
        except (OSError, RuntimeError, NotImplementedError):  # unreadable, or bitmaps only
            continue
        if not missing:
            break
    return [*families, "sans-serif"], missing


def _font_preference(file: str) -> tuple[bool, bool, str]:
    name = Path(file).name.lower()
    return "lastresort" in name, "sans" not in name, name
