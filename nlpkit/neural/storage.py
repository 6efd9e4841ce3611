"""Load a network with its tokenizer, and save them as a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer

from nlpkit.io.output import PathLike
from nlpkit.neural import recurrent
from nlpkit.neural.folders import stored_settings, writing_folder
from nlpkit.neural.hub import locate
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log
from nlpkit.runtime.settings import Settings

_USUAL_LIMIT = 512  # tokens, for a model that states none

recurrent.register()


@dataclass
class Loaded:
    name: str
    folder: Path
    model: Any
    tokenizer: Any
    settings: dict[str, Any]  # of its training, if nlpkit trained it

    @property
    def limit(self) -> int:
        """The most tokens that it reads at once."""
        stated = (self.tokenizer.model_max_length, getattr(self.model.config, "max_position_embeddings", 0))
        return min((each for each in stated if 0 < each < 10**7), default=_USUAL_LIMIT)

    def refuse_long(self, size: int, what: str) -> None:
        if size > self.limit:
            raise NlpkitError(
                f"{what} has {size:,} tokens, and {self.name} reads at most {self.limit:,}. Split it first, "
                "as with `nlpkit tokenize --unit sentence`."
            )


def load(name: PathLike, loader: Any, device: torch.device, new_head: bool = False, **changes: Any) -> Loaded:
    """`loader` is one of Transformers' classes. Only a `new_head` may start from random weights."""
    folder = locate(name)
    if not any(folder.glob("*.safetensors")):
        raise NlpkitError(f"{name} has no safetensors weights. Other kinds can run code, and are not loaded.")
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        model, report = loader.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
            ignore_mismatched_sizes=new_head,
            **changes,
        )
    except Exception as error:  # a damaged folder can raise nearly anything
        cause = str(error).strip().partition("\n")[0]
        raise NlpkitError(f"Cannot load {name}: {cause}") from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what the library makes of missing files
        raise NlpkitError(f"Cannot load {name}: it has no tokenizer.")
    missing = [key for key in report["missing_keys"] if "pooler" not in key]
    if missing := [key for key in missing if not new_head or key.startswith(f"{model.base_model_prefix}.")]:
        raise NlpkitError(f"{name} is not a model of the kind needed here: it has no {min(missing)}.")
    return Loaded(str(name), folder, model.to(device), tokenizer, stored_settings(folder))


def save(
    output: PathLike, kind: str, model: Any, tokenizer: Any, options: Settings, run: dict[str, Any]
) -> dict[str, Any]:
    """Returns the settings that were stored."""
    settings = {"options": options.to_json(), **run}
    with writing_folder(output, kind, settings) as folder:
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    log.info(f"Wrote the model to {output}.")
    return settings
