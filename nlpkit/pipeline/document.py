"""A YAML file as strings that remember their lines.

Nothing is constructed from the YAML nodes: `no`, `010` and `1:2` stay text for an option's type to convert,
tags run no code, and an alias is never expanded further than the fixed shape of a pipeline.
"""

from dataclasses import dataclass
from pathlib import Path

import yaml

from nlpkit.runtime.errors import NlpkitError, UsageError

MAX_BYTES = 256 << 10
MAX_KEYS = 1000
_MERGE = "<<"


@dataclass(frozen=True)
class Text:
    """One value, with its place for messages and the folder that it is relative to as a path."""

    text: str
    place: str
    folder: str = ""

    def error(self, problem: str) -> UsageError:
        return UsageError(f"{self.place}: {problem}")


class Document:
    def __init__(self, path: str) -> None:
        self.path = path
        self._mappings: dict[int, dict[str, tuple[Text, yaml.Node]] | None] = {}
        try:
            with Path(path).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise NlpkitError(f"Cannot read {path}: {error.strerror}.") from error
        if len(content) > MAX_BYTES:
            raise UsageError(f"{path} is larger than a pipeline file may be ({MAX_BYTES >> 10} KB).")
        try:
            root = yaml.compose(content, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = content.count(b"\n", 0, error.position) + 1
            raise UsageError(f"{path}, line {line}: this is not UTF-8 text ({error.reason}).") from None
        except (RecursionError, ValueError, OverflowError):
            raise UsageError(f"{path} is nested too deeply, or holds an invalid escape.") from None
        if root is None:
            raise UsageError(f"{path} is empty. A pipeline needs a list of 'steps'.")
        self.root: yaml.Node = root

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> UsageError:
        mark = error.problem_mark or error.context_mark
        assert mark is not None
        problem = ", ".join(filter(None, [error.context, error.problem]))
        if mark.buffer and mark.pointer and mark.buffer[mark.pointer - 1 : mark.pointer + 1] == "${":
            problem += '. Inside [ ] or { }, put a variable in quotes: "${name}"'
        return UsageError(f"{self.path}, line {mark.line + 1}: not valid YAML: {problem}.")

    def at(self, node: yaml.Node, text: str = "") -> Text:
        return Text(text, f"{self.path}, line {node.start_mark.line + 1}", str(Path(self.path).parent))

    def scalar(self, node: yaml.Node, what: str) -> Text:
        if not isinstance(node, yaml.ScalarNode):
            raise self.at(node).error(f"{what} must be a single value.")
        if node.tag != yaml.BaseLoader.DEFAULT_SCALAR_TAG and not node.tag.endswith(":str"):
            raise self.at(node).error(f"YAML tags such as {node.tag} have no meaning in a pipeline.")
        if "\0" in node.value or node.value.encode(errors="replace").decode() != node.value:
            raise self.at(node).error(f"{what} holds a character that is not text.")
        is_null = node.style is None and node.value in ("~", "null")
        return self.at(node, "" if is_null else node.value)

    def scalars(self, node: yaml.Node, what: str) -> list[Text]:
        """A list, or a single value as a list of one."""
        if isinstance(node, yaml.MappingNode):
            raise self.at(node).error(f"{what} must be a value or a list of values.")
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        return [self.scalar(item, f"each item of {what}") for item in items]

    def mapping(self, node: yaml.Node, what: str) -> dict[str, tuple[Text, yaml.Node]]:
        """Each key and its value, with those that `<<` merges in."""
        if isinstance(node, yaml.ScalarNode) and not node.value:
            return {}
        if not isinstance(node, yaml.MappingNode):
            raise self.at(node).error(f"{what} must be made of 'key: value' lines.")
        if id(node) not in self._mappings:
            self._mappings[id(node)] = None
            self._mappings[id(node)] = self._merged(node, what)
        if (entries := self._mappings[id(node)]) is None:
            raise self.at(node).error(f"{what} merges itself.")
        return dict(entries)

    def _merged(self, node: yaml.MappingNode, what: str) -> dict[str, tuple[Text, yaml.Node]]:
        entries: dict[str, tuple[Text, yaml.Node]] = {}
        for key_node, value in node.value:
            key = self.scalar(key_node, "a key")
            if key.text in entries:
                raise key.error(f"{key.text!r} is given twice.")
            entries[key.text] = key, value
        if _MERGE in entries:
            merged = entries.pop(_MERGE)[1]
            for other in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
                entries = self.mapping(other, what) | entries
                if len(entries) > MAX_KEYS:
                    break
        if len(entries) > MAX_KEYS:
            raise self.at(node).error(f"{what} has more than {MAX_KEYS:,} keys.")
        return entries
