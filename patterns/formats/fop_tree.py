"""A simulation of Apache FOP's search tree, to predict whether FOP can load a set of keys.

FOP stores patterns in a ternary search tree. A leaf holds the remaining suffix of its key, its *tail*, and
loses one character each time that another key passes through it. FOP does not check two limits:

- Nodes and tails are addressed with 16 bits. Past that, breaks are wrong or the stack overflows.
- After loading, FOP puts the tails into a second tree, whose arrays grow only when they are exactly
  full. It crashes if one tail needs several new nodes and the arrays end among them.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

MAX_INDEX = 65_535
CAPACITY_INCREMENT = 2048  # nodes by which the arrays grow


@dataclass(slots=True)
class TernaryNode:
    text: str  # A tail, or one character, or nothing where a key ends.
    is_tail: bool
    lower: "TernaryNode | None" = None
    equal: "TernaryNode | None" = None
    higher: "TernaryNode | None" = None


class TernaryTree:
    """A ternary search tree that counts nodes and tail characters as FOP allocates them."""

    def __init__(self, keys: Iterable[str] = ()) -> None:
        self.root: TernaryNode | None = None
        self.node_count = 1  # FOP does not use node 0.
        self.character_count = 0
        for key in keys:
            self.insert(key)

    @property
    def size(self) -> int:
        """The highest array index that the tree needs."""
        return max(self.node_count, self.character_count)

    def insert(self, key: str) -> None:
        if not (node := self.root):
            self.root = self._allocate_leaf(key)
            return
        while True:
            if node.is_tail:
                self.node_count += 1
                node.is_tail = False
                if not key:
                    node.text, node.higher = "", TernaryNode(node.text, True)
                    return
                node.text, node.equal = node.text[0], TernaryNode(node.text[1:], len(node.text) > 1)
            if key[:1] == node.text:
                if not key:
                    return
                side, key = "equal", key[1:]
            else:
                side = "lower" if key[:1] < node.text else "higher"
            if not (child := getattr(node, side)):
                setattr(node, side, self._allocate_leaf(key))
                return
            node = child

    def iter_tails(self) -> Iterator[str]:
        """Yield the tails in key order."""
        stack = [self.root]
        while stack:
            if node := stack.pop():
                stack += [node.higher, node.equal, node.lower]
                if node.is_tail:
                    yield node.text

    def _allocate_leaf(self, tail: str) -> TernaryNode:
        self.node_count += 1
        self.character_count += len(tail) + 1 if tail else 0
        return TernaryNode(tail, bool(tail))


def build_balanced_tree(keys: Iterable[str]) -> TernaryTree:
    """Return the tree of `keys` as FOP rebuilds it after loading."""
    return TernaryTree(_iter_median_first(sorted(keys)))


def can_compact(tree: TernaryTree) -> bool:
    """Return whether FOP can compact the tails of `tree` without a crash or an overflow."""
    tails, capacity = TernaryTree(), CAPACITY_INCREMENT
    for tail in dict.fromkeys(tree.iter_tails()):
        if tails.node_count == capacity:
            capacity += CAPACITY_INCREMENT
        tails.insert(tail)
        if tails.node_count > capacity:
            return False
    return tails.size <= MAX_INDEX


def _iter_median_first(keys: Sequence[str]) -> Iterator[str]:
    if keys:
        middle = len(keys) // 2
        yield keys[middle]
        yield from _iter_median_first(keys[:middle])
        yield from _iter_median_first(keys[middle + 1 :])
