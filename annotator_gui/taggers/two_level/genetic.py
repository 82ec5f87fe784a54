"""The genetic algorithm: chromosomes of one bit per dimension, bred for any fitness."""

from dataclasses import dataclass

import numpy as np

ELITE = 2
CROSSOVER = 0.9
FLIPS = 3  # bits that mutate in a child, on average
NOISE = 0.4  # on the merits, so that chromosomes differ about the borderline dimensions


@dataclass(frozen=True)
class Breeder:
    """No chromosome has more than `quota` bits set, or none."""

    quota: int
    merits: np.ndarray | None  # (dimensions,) a logarithm of each one's promise, if known
    dimensions: int

    def first(self, size: int, random: np.random.Generator) -> np.ndarray:
        """A population (size, dimensions): by the toss of a coin, or near the best guess."""
        shape = (size, self.dimensions)
        start = random.random(shape) < 0.5 if self.merits is None else np.ones(shape, bool)
        return self._repaired(start, random)

    def next(
        self, population: np.ndarray, fitness: np.ndarray, random: np.random.Generator
    ) -> np.ndarray:
        """Elitism, tournaments of two, one-point crossover and bit-flip mutation."""
        elite = population[np.argsort(-fitness, kind="stable")[: min(ELITE, len(population) - 1)]]
        count = len(population) - len(elite)
        one, other = random.integers(len(population), size=(2, 2, count))
        mothers, fathers = population[np.where(fitness[one] >= fitness[other], one, other)]
        cuts = random.integers(self.dimensions, size=(count, 1))
        cuts[random.random(count) > CROSSOVER] = self.dimensions
        children = np.where(np.arange(self.dimensions) < cuts, mothers, fathers)
        children ^= random.random(children.shape) < min(FLIPS / self.dimensions, 0.1)
        return np.concatenate([elite, self._repaired(children, random)])

    def _repaired(self, population: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Clear the least promising of the bits beyond the quota."""
        promise = random.normal(0 if self.merits is None else self.merits, NOISE, population.shape)
        ranks = np.argsort(np.argsort(np.where(population, -promise, np.inf), axis=1), axis=1)
        return population & (ranks < self.quota) | (ranks == 0)
