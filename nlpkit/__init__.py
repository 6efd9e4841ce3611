"""From raw text to clean tokens, feature matrices, word vectors and models."""

import lazy_loader

__version__ = "0.1.0"

# Names load on first use, so that the command line starts without NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
