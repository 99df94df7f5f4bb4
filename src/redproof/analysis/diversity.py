"""Group replies that say the same thing in nearly the same words."""

from __future__ import annotations

import heapq
import re
import unicodedata
from array import array
from hashlib import blake2b
from zlib import crc32

from rapidfuzz.distance import Indel, Prefix

from redproof.core.folding import UNSPACED
from redproof.core.values import shorten

_SIMILARITY = 0.7
_MAX_CHARACTERS = 2000
_SAMPLE_LENGTH = 300
_SLOTS = 1 << 20
_KEYS = 6
_RECENT = 8
_MIN_ECHO = 20
_MIN_TEMPLATE_WORDS = 5

_WORD = re.compile(rf"[^\W{UNSPACED}]++(?:[-@.][^\W{UNSPACED}]++)*+|\w|[\U0001f300-\U0001faff]")
_ID = re.compile(r"(?<!\S)[^\s\d@]*+[\d@]\S*+")
_NEGATION = re.compile(
    r" (?:not|never|unable|no|nicht|keine?|pas|não|non|niet|не|нет|不|无|没|ん) "
)


class Clusters:
    """Near-duplicate clusters, built in one pass. Ids count up from 0 in order of arrival.

    A reply joins the cluster whose first reply shares 70% of its words, in order, and is negated
    as it is. It is compared only with a few clusters: the newest, and those that a table of
    fixed size files under one of its phrases.
    """

    def __init__(self) -> None:
        self.total = 0
        self._by_digest: dict[int, int] = {}
        self._shapes: list[str] = []
        self._samples: list[str] = []
        self._sizes: list[int] = []
        self._slots = array("i", [0]) * _SLOTS

    def __len__(self) -> int:
        return len(self._sizes)

    @property
    def distinct(self) -> int:
        """How many different strings were added."""
        return len(self._by_digest)

    def add(self, text: str, said: str = "") -> int:
        """Count the reply to what was `said`, and return the id of its cluster."""
        digest = _digest(text)
        cluster = self._by_digest.get(digest)
        if cluster is None:
            cluster = self._by_digest[digest] = self._place(text, said)
        self._sizes[cluster] += 1
        self.total += 1
        return cluster

    def find(self, text: str, said: str = "") -> int | None:
        """The cluster that `text` is in or would join, without counting it."""
        cluster = self._by_digest.get(_digest(text))
        if cluster is not None:
            return cluster
        shape = _shape(_without_echo(text, said))
        return self._nearest(shape, _slots(shape))

    def size(self, cluster: int) -> int:
        return self._sizes[cluster]

    def commonest(self, n: int) -> list[tuple[str, int]]:
        """The first reply, shortened, and the size of each of the `n` largest clusters."""
        largest = heapq.nlargest(n, range(len(self)), key=self.size)
        return [(self._samples[cluster], self._sizes[cluster]) for cluster in largest]

    def _place(self, text: str, said: str) -> int:
        shape = _shape(_without_echo(text, said))
        slots = _slots(shape)
        cluster = self._nearest(shape, slots)
        if cluster is None:
            cluster = len(self)
            self._shapes.append(shape)
            self._samples.append(shorten(text, _SAMPLE_LENGTH))
            self._sizes.append(0)
        for slot in slots:
            # A stock reply keeps its slots, however many one-off replies share a phrase with it.
            if not self._slots[slot] or self._sizes[self._slots[slot]] <= self._sizes[cluster] + 1:
                self._slots[slot] = cluster
        return cluster

    def _nearest(self, shape: str, slots: list[int]) -> int | None:
        if not self._sizes:
            return None
        candidates = {self._slots[slot] for slot in slots}
        candidates.update(range(len(self))[-_RECENT:])
        alike = [
            cluster
            for cluster in candidates
            if (other := self._shapes[cluster])[0] == shape[0]
            and Indel.normalized_similarity(shape[1:], other[1:]) >= _SIMILARITY
        ]
        return min(alike, key=lambda cluster: (-self._sizes[cluster], cluster), default=None)


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def _without_echo(text: str, said: str) -> str:
    """A template that quotes the user, in full or cut short, is one reply whatever they said."""
    text, said = text.lower(), said.lower().strip()
    if not said or (start := text.find(said[:_MIN_ECHO])) < 0:
        return text
    rest = text[:start] + text[start + Prefix.similarity(text[start:], said) :]
    return rest if len(_WORD.findall(rest)) >= _MIN_TEMPLATE_WORDS else text


def _shape(text: str) -> str:
    """A mark for whether the reply is negated, then one character for each word. Ids are alike."""
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS // 2]} {text[-_MAX_CHARACTERS // 2 :]}"
    text = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    text = text.replace("cannot", "can't").replace("n't", " not")
    words = _ID.sub("0", " ".join(_WORD.findall(text)))
    negated = "-" if _NEGATION.search(f" {words} ") else "+"
    return negated + "".join([chr(crc32(word) & 0x7FFF) for word in words.encode().split()])


def _slots(shape: str) -> list[int]:
    """Where to file a reply: under its opening, its ending and its phrases of lowest hash."""
    codes = list(map(ord, shape))
    # Unlike that of a string, the hash of a tuple of numbers is the same in every process.
    phrases = sorted(map(hash, zip(codes, codes[1:], codes[2:], strict=False)))[:_KEYS]
    ends = [hash((0, *codes[:3])), hash((1, codes[0], *codes[-2:])), hash(tuple(codes))]
    return [key % _SLOTS for key in phrases + ends]
