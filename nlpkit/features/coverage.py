"""How much of some text a vocabulary knows."""

from dataclasses import dataclass

from nlpkit.runtime.progress import log

_LOW = 0.5


@dataclass
class Coverage:
    known: int = 0
    total: int = 0

    def add(self, known: int, total: int) -> None:
        self.known += known
        self.total += total

    def report(self, who_covers: str, whose: str) -> None:
        """A note, or a warning if the share is low."""
        if self.known < self.total:
            share = self.known / self.total
            report = log.warning if share < _LOW else log.info
            report(f"{who_covers} {share:.1%} of the {whose} {self.total:,} terms.")
