"""Which arguments name a model on the Hugging Face Hub. All others are paths, and never leave the machine."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nlpkit.io.output import PathLike, format_suffix
from nlpkit.runtime.errors import NlpkitError

_PART = r"\w[\w.-]*"
_FILE_SUFFIXES = (".npz", ".npy", ".arpa", ".lm", ".txt", ".vec", ".bin", ".json", ".csv", ".tsv", ".mtx")
# What people call their own folders, which may not have been made yet.
_USUAL_FOLDER = re.compile(
    r"(artifact|build|cache|checkpoint|ckpt|data|dist|exp|experiment|model|out|output|result|run|"
    r"saved?([_-]model)?|target|te?mp|tokenizer|work)s?/",
    re.IGNORECASE,
)


def _names_nothing_here(model: PathLike, shape: str, seen_from: PathLike = "") -> bool:
    return (
        isinstance(model, str)
        and re.fullmatch(shape, model) is not None
        and format_suffix(model) not in _FILE_SUFFIXES
        and not Path(seen_from, model.partition("/")[0]).exists()
    )


def is_hub_name(model: PathLike, seen_from: PathLike = "") -> bool:
    """Only "owner/name" is. A bare word is as likely a mistyped file, and so is "build/modle"."""
    return _names_nothing_here(model, f"{_PART}/{_PART}", seen_from) and not _USUAL_FOLDER.match(str(model))


def refuse_bare_name(model: PathLike) -> None:
    """The hub's own libraries would look up a word such as "gpt2", so say what is needed here."""
    if _names_nothing_here(model, _PART):
        raise NlpkitError(
            f"There is no file or folder {model}. A model on the Hugging Face Hub needs its full name, "
            "such as openai-community/gpt2."
        )


@contextmanager
def downloading(name: str, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each version of the hub's HTTP client has errors of its own
        cause = str(error).strip().partition("\n")[0].removeprefix("Got: ")
        raise NlpkitError(
            f"There is no file or folder {name}, and the Hugging Face Hub gave no {what} of that name: "
            f"{cause}"
        ) from error
