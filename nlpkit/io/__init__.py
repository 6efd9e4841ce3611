"""Documents in, atomic files out, and the `.npz` container."""
