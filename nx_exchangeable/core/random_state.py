"""Conversion of every supported seed type to independent numpy random streams."""

import hashlib
import random
from typing import Any

import networkx as nx
import numpy as np
from numpy.random.bit_generator import ISeedSequence
from numpy.typing import NDArray

type Seed = (
    int
    | np.integer
    | random.Random
    | np.random.RandomState
    | np.random.Generator
    | np.random.SeedSequence
    | None
)


class HashSeedSequence(ISeedSequence):
    """A seed sequence whose state is the hash of a string key.

    numpy's ``SeedSequence`` would add 20% to the time of each null sample of a small network.
    """

    def __init__(self, key: str) -> None:
        self._key = key

    def derive_child(self, *spawn_key: int) -> HashSeedSequence:
        """Return the independent child sequence that ``spawn_key`` identifies."""
        return HashSeedSequence("/".join([self._key, *map(str, spawn_key)]))

    def to_int(self) -> int:
        """Return a 32-bit seed, the widest int that every library accepts."""
        return int(self.generate_state(1)[0])

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> NDArray[Any]:
        num_bytes = n_words * np.dtype(dtype).itemsize
        return np.frombuffer(hashlib.shake_128(self._key.encode()).digest(num_bytes), dtype)


def resolve_seed(seed: Seed) -> int | np.random.SeedSequence:
    """Return a reusable seed. Advance a generator; for None, the global one of ``random``."""
    if isinstance(seed, np.random.SeedSequence):
        return seed
    if isinstance(seed, int | np.integer):
        return abs(int(seed))  # random.Random also ignores the sign
    try:
        random_state = nx.utils.create_py_random_state(seed)
    except ValueError:
        raise TypeError(
            f"seed must be None, an int, a SeedSequence or a random generator; got {seed!r:.60}"
        ) from None
    return int(random_state.randrange(2**128))


def to_seed_sequence(seed: Seed | HashSeedSequence) -> HashSeedSequence:
    if isinstance(seed, HashSeedSequence):
        return seed
    if isinstance(resolved_seed := resolve_seed(seed), int):
        return HashSeedSequence(hex(resolved_seed))
    entropy = np.ravel(np.array(resolved_seed.entropy, object))
    return HashSeedSequence(",".join(map(hex, entropy))).derive_child(*resolved_seed.spawn_key)


def create_rng(seed: Seed | HashSeedSequence) -> np.random.Generator:
    """Create the generator that supplies all the randomness of one sample."""
    return np.random.Generator(np.random.SFC64(to_seed_sequence(seed)))  # type: ignore[arg-type]
