import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from nlpkit.io import container

JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 2**70) | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "sample_corpora"


@pytest.fixture(scope="session")
def tamper(tmp_path_factory):
    """Copies a stored model with one setting or array changed, under sound checksums."""
    changed = tmp_path_factory.mktemp("tampered") / "model.npz"

    def change_setting(settings, draw):
        name = draw(st.sampled_from(sorted(settings)))
        if isinstance(settings[name], dict) and settings[name] and draw(st.integers(0, 3)):
            change_setting(settings[name], draw)
        elif draw(st.integers(0, 3)):
            settings[name] = draw(JSON)
        else:
            del settings[name]

    def changed_array(array, draw):
        if array.size and draw(st.booleans()):
            limits = np.iinfo(array.dtype) if array.dtype.kind in "iu" else np.finfo(array.dtype)
            extremes = [limits.min, limits.max, *([np.nan, np.inf] if array.dtype.kind == "f" else [])]
            value = draw(st.sampled_from(extremes) | st.integers(0, 127))
            array.flat[draw(st.integers(0, array.size - 1))] = value
            return array
        others = [
            array[:-1],
            array[1:],
            array[:0],
            array[::-1],
            array.T,
            array[None],
            np.concatenate([array] * 2),
        ]
        return draw(st.sampled_from([*others, array.astype(np.complex64)]))

    def tampered(path, draw):
        with zipfile.ZipFile(path) as archive, np.load(path) as members:
            manifest = json.loads(archive.read(container.MANIFEST))
            arrays = {name: members[name] for name in members if name != container.MANIFEST}
        if draw(st.booleans()):
            change_setting(manifest["settings"], draw)
        else:
            name = draw(st.sampled_from(sorted(arrays)))
            arrays[name] = changed_array(arrays[name], draw)
        container.save(changed, manifest["kind"], manifest["settings"], arrays)
        return changed

    return tampered
