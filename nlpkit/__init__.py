"""From raw text to clean tokens, feature matrices, word vectors and models."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that the command line starts without NumPy.
_EXPORTS = {
    "NlpkitError": "runtime.errors",
    "UsageError": "runtime.errors",
    "clean": "api.cleaning",
    "read_documents": "api.cleaning",
    "stats": "api.analysis",
    "keywords": "api.analysis",
    "search": "api.analysis",
    "search_index": "api.analysis",
    "cluster": "api.analysis",
    "vectorize": "api.features",
    "load_matrix": "features.matrix",
    "run": "api.pipelines",
    "tokenize": "api.tokens",
    "token_spans": "api.tokens",
    "stopwords": "api.tokens",
    "train_tokenizer": "api.tokens",
    "find_phrases": "api.tokens",
    "join_phrases": "api.tokens",
    "train_embeddings": "api.training",
    "WordVectors": "api.vectors",
    "load_vectors": "api.vectors",
    "save_vectors": "api.vectors",
    "similar": "api.vectors",
    "analogy": "api.vectors",
    "analogies": "api.vectors",
    "similarity": "api.vectors",
    "odd_one_out": "api.vectors",
    "embed": "api.vectors",
    "plot": "api.plots",
    "train_classifier": "api.models",
    "cross_validate": "api.models",
    "classify": "api.models",
    "load_classifier": "models.classification.classifier",
    "train_tagger": "api.models",
    "tag": "api.models",
    "find_entities": "api.models",
    "load_tagger": "models.tagging.tagger",
    "train_lm": "api.models",
    "generate": "api.models",
    "next_words": "api.models",
    "perplexity": "api.models",
    "load_language_model": "models.language.model",
    "embed_tokens": "api.neural",
    "fine_tune": "api.neural",
    "train_seq2seq": "api.neural",
    "translate": "api.neural",
    "convert": "api.artifacts",
    "evaluate": "api.artifacts",
    "info": "api.artifacts",
}
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'nlpkit' has no attribute {name!r}")
    return getattr(importlib.import_module(f"nlpkit.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
