"""The text layer of a PDF file."""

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


def pdf_text(content: bytes, name: str, tally: Tally) -> str:
    """Lines as on the page, with blank lines between paragraphs and pages."""
    pdfium = import_extra("pypdfium2", "documents", "Reading PDF files")
    pages, scanned = [], 0
    try:
        with _pdfium_in_use, closing(pdfium.PdfDocument(content)) as document:
            for page in document:
                with closing(page):
                    pages.append(_page_text(page.get_textpage(), pdfium.raw))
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
    return join_broken_words("\n\n".join(filter(None, pages)))


def _page_text(page: Any, raw: Any) -> str:
    text = page.get_text_range()
    lines = list(_LINE.finditer(text))
    if not lines:
        return ""
    starts = (raw.FPDFText_GetCharIndexFromTextIndex(page, line.start()) for line in lines)
    boxes = [page.get_charbox(max(start, 0), loose=True) for start in starts]
    usual_drop = statistics.median_low([above[1] - box[1] for above, box in pairwise(boxes)] or [0])
    parts = [lines[0][0]]
    for (above, (left, bottom, _, top)), line in zip(pairwise(boxes), lines[1:], strict=True):
        height = top - bottom
        is_indented = height / 2 < left - above[0] < 4 * height and not line[0][0].islower()
        is_apart = above[1] - bottom > _PARAGRAPH_GAP * min(max(usual_drop, height), 2 * height)
        parts += ["\n\n" if is_indented or is_apart else "\n", line[0]]
    return "".join(parts).replace(_BROKEN_END, "-")
