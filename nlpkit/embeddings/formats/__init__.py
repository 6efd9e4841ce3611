"""Vector files. On reading, the content decides the format; on writing, the suffix does.

Each format's module is imported when needed, so that opening an `.npz` loads no kernels.
"""

from nlpkit.embeddings.formats.load import holds_vectors, load_vectors, opened, read_vectors
from nlpkit.embeddings.formats.save import check_vector_output, save_vectors

__all__ = ["check_vector_output", "holds_vectors", "load_vectors", "opened", "read_vectors", "save_vectors"]
