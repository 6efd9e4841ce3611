"""PyTorch and Transformers models. Only `options`, `hub` and `folders` work without the extra."""

from nlpkit.runtime.errors import import_extra


def require_extra(model: object = None) -> None:
    """Call before importing any other module here, so that a missing library gives the install command."""
    for library in ("torch", "transformers"):
        import_extra(library, "neural", f"Loading {model} as a neural model" if model else "A neural model")
