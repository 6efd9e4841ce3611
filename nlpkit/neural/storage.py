"""Load a network with its tokenizer, and save them as a folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from nlpkit.io.output import PathLike
from nlpkit.neural.elmo import ElmoLanguageModel
from nlpkit.neural.folders import MANIFEST, check_whole, stored_settings, writing_folder
from nlpkit.neural.hub import locate, read_json
from nlpkit.neural.pieces import Cutter
from nlpkit.neural.recurrent import RecurrentLanguageModel, RecurrentSeq2Seq
from nlpkit.runtime.errors import NlpkitError
from nlpkit.runtime.progress import log
from nlpkit.runtime.settings import Settings
from nlpkit.text.options import TextOptions
from nlpkit.text.stored import text_for_model

_USUAL_LIMIT = 512  # tokens, for a model that states none

for _loader, _network in [
    (AutoModel, ElmoLanguageModel),
    (AutoModel, RecurrentLanguageModel),
    (AutoModelForCausalLM, RecurrentLanguageModel),
    (AutoModelForSeq2SeqLM, RecurrentSeq2Seq),
]:
    AutoConfig.register(_network.config_class.model_type, _network.config_class, exist_ok=True)
    _loader.register(_network.config_class, _network)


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

    @property
    def batch_tokens(self) -> int:
        """A CPU is fastest while a batch's states stay in its cache."""
        return 1024 if self.model.device.type == "cpu" else 16_384

    @property
    def text(self) -> TextOptions:
        with loading(self.name):
            return TextOptions.from_json(self.settings.get("text", {}))

    def cutter(self, tokenized: bool = False) -> Cutter:
        words = text_for_model(self.text, tokenized) if self.settings.get("reads_words") else None
        return Cutter(self.tokenizer, words, isinstance(self.model, ElmoLanguageModel))

    def refuse_long(self, size: int, what: str) -> None:
        if size > self.limit:
            raise NlpkitError(
                f"{what} has {size:,} tokens, and {self.name} reads at most {self.limit:,}. Split it first, "
                "as with `nlpkit tokenize --unit sentence`."
            )


@contextmanager
def loading(name: PathLike) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged folder can raise nearly anything
        cause = str(error).strip().partition("\n")[0]
        raise NlpkitError(f"Cannot load {name}: {cause}") from error


def load_config(name: PathLike) -> Any:
    folder = locate(name)
    with loading(name):
        return AutoConfig.from_pretrained(folder, trust_remote_code=False)


def load(name: PathLike, loader: Any, device: torch.device, new_head: bool = False, **changes: Any) -> Loaded:
    """`loader` is one of Transformers' classes. Only a `new_head` may start from random weights."""
    folder = locate(name)
    if not any(folder.glob("*.safetensors")):
        raise NlpkitError(f"{name} has no safetensors weights. Other kinds can run code, and are not loaded.")
    check_whole(folder)
    if (path := folder / "generation_config.json").is_file():
        read_json(path)  # the library passes over a damaged one
    with loading(name):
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
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # what the library makes of missing files
        raise NlpkitError(f"Cannot load {name}: it has no tokenizer.")
    absent = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    missing = [key for key in absent if "pooler" not in key]
    if missing := [key for key in missing if not new_head or key.startswith(f"{model.base_model_prefix}.")]:
        raise NlpkitError(f"{name} is not a model of the kind needed here: it has no {min(missing)}.")
    settings = stored_settings(folder)
    if isinstance(model, RecurrentLanguageModel | ElmoLanguageModel) and not settings:
        raise NlpkitError(f"{name} is damaged or incomplete: it has no {MANIFEST}, with its text options.")
    return Loaded(str(name), folder, model.to(device), tokenizer, settings)


def save(
    output: PathLike,
    kind: str,
    model: Any,
    tokenizer: Any,
    options: Settings,
    run: dict[str, Any],
    save_beside: Callable[[Path], None] = lambda folder: None,
) -> dict[str, Any]:
    """Returns the settings that were stored."""
    settings = {"options": options.to_json(), **run}
    with writing_folder(output, kind, settings) as folder:
        try:
            model.save_pretrained(folder)
            tokenizer.save_pretrained(folder)
            save_beside(folder)
        except Exception as error:  # a full disk, which each library reports in its own way
            raise NlpkitError(f"Cannot write {output}: {error}") from error
    log.info(f"Wrote the model to {output}.")
    return settings
