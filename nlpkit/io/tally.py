"""What reading skipped, mended or chose. Workers cannot reach the user, so they send this back."""

import threading
from dataclasses import dataclass, field

from nlpkit.runtime.progress import count, log

_absorbing = threading.Lock()  # one thread opens files while another collects results


@dataclass
class Tally:
    skipped_files: int = 0
    skipped_records: int = 0
    mended_lines: int = 0
    warnings: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    document_files: list[str] = field(default_factory=list)  # only if they were asked for

    def absorb(self, other: "Tally") -> None:
        """Take over another tally's counts, and show its messages; a choice only the first time."""
        with _absorbing:
            self.skipped_files += other.skipped_files
            self.skipped_records += other.skipped_records
            self.mended_lines += other.mended_lines
            self.document_files += other.document_files
        for warning in other.warnings:
            log.warning(warning)
        for choice in other.choices:
            if choice not in self.choices:
                self.choices.append(choice)
                log.info(choice)
        other.skipped_files = other.skipped_records = other.mended_lines = 0
        other.warnings, other.choices, other.document_files = [], [], []

    def report(self) -> None:
        if self.skipped_files:
            log.warning(f"Skipped {count(self.skipped_files, 'file')} that could not be read.")
        if self.skipped_records:
            log.warning(f"Skipped {count(self.skipped_records, 'malformed record')}.")
        if self.mended_lines:
            log.warning(f"{count(self.mended_lines, 'line')} held bytes that could not be decoded.")
