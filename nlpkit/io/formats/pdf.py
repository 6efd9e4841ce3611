"""The text layer of a PDF file."""

import math
import re
import statistics
import threading
from contextlib import closing
from itertools import pairwise
from typing import Any

from nlpkit.io.formats.hyphens import join_broken_words
from nlpkit.io.tally import Tally
from nlpkit.runtime.errors import NlpkitError, import_extra
from nlpkit.runtime.progress import count

_pdfium_in_use = threading.Lock()  # the library is not thread-safe
_BROKEN_END = "\ufffe"  # PDFium's mark for a hyphen and the line end after it
_LINE = re.compile(rf"\S[^\r\n{_BROKEN_END}]*{_BROKEN_END}?")
_PARAGRAPH_GAP = 1.35  # of the usual distance between lines
_SAMPLED_CHARACTERS = 50


def pdf_text(content: bytes, name: str, tally: Tally) -> str:
    """Lines as on the page, with blank lines between paragraphs."""
    pdfium = import_extra("pypdfium2", "documents", "Reading PDF files")
    pages, scanned = [], 0
    try:
        with _pdfium_in_use, closing(pdfium.PdfDocument(content)) as document:
            for page in document:
                with closing(page):
                    pages.append(_page_text(page, pdfium))
                    scanned += not pages[-1] and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise NlpkitError(f"{name} is an encrypted PDF file; remove its password first.") from None
        raise NlpkitError(f"{name} is damaged, or is not a PDF file.") from None
    if not any(pages):
        raise NlpkitError(f"{name} has no text layer: it is scanned or blank. Run OCR on it first.")
    if scanned:
        tally.warnings.append(
            f"{name}: {count(scanned, 'page')} of {len(pages)} held only images, perhaps scans."
        )
    return join_broken_words(_joined_pages(list(filter(None, pages))))


def _joined_pages(pages: list[str]) -> str:
    """A paragraph goes on over a page's end if its sentence does."""
    parts = pages[:1]
    for before, page in pairwise(pages):
        goes_on = page[0].islower() and not before.rstrip().endswith((".", "!", "?"))
        parts += ["\n" if goes_on else "\n\n", page]
    return "".join(parts)


def _upright(page: Any, pdfium: Any) -> tuple[Any, Any]:
    """The page's text, and the matrix that turns it upright. PDFium misorders text that shows sideways."""
    characters = page.get_textpage()
    total = characters.count_chars()
    sample = range(0, total, total // _SAMPLED_CHARACTERS + 1)
    angles = (math.degrees(pdfium.raw.FPDFText_GetCharAngle(characters, index)) for index in sample)
    clockwise = statistics.mode([round(angle / 90) % 4 * 90 for angle in angles] or [0])
    if page.get_rotation() != -clockwise % 360:
        page.set_rotation(-clockwise % 360)
        characters = page.get_textpage()
    return characters, pdfium.PdfMatrix().rotate(clockwise, ccw=True)


def _page_text(page: Any, pdfium: Any) -> str:
    characters, turn = _upright(page, pdfium)
    text = characters.get_text_range()
    lines = list(_LINE.finditer(text))
    if not lines:
        return ""
    starts = (pdfium.raw.FPDFText_GetCharIndexFromTextIndex(characters, line.start()) for line in lines)
    boxes = [turn.on_rect(*characters.get_charbox(max(start, 0), loose=True)) for start in starts]
    usual_drop = statistics.median_low([above[1] - box[1] for above, box in pairwise(boxes)] or [0])
    parts = [lines[0][0]]
    for (above, (left, bottom, _, top)), line in zip(pairwise(boxes), lines[1:], strict=True):
        height = top - bottom
        is_indented = height / 2 < left - above[0] < 4 * height and not line[0][0].islower()
        is_apart = above[1] - bottom > _PARAGRAPH_GAP * min(max(usual_drop, height), 2 * height)
        parts += ["\n\n" if is_indented or is_apart else "\n", line[0]]
    return "".join(parts).replace(_BROKEN_END, "-")
