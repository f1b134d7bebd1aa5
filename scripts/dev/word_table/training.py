"""Train word vectors so that the sum over a sentence's words points where the teacher's vector for it does."""

from collections.abc import Sequence

import torch
from torch.nn.functional import cross_entropy, embedding_bag, normalize, softmax

_EPOCHS = 4
_BATCH = 2048
_SHARED_RATE = 2e-4
_OWN_RATE = 3e-3
_COMMON_SHARE = 1e-3  # a word with this share of all uses starts at half the weight of a rare one
_INPUT_SCALE = 16.0  # brings the teacher's numbers to about 1, which suits the optimizer
_WEIGHT_SCALE = 3.0
_RANKING_SHARE = 0.1
_SHARPNESS = 12.0


class _Student:
    """A word's vector is one linear map of what is known about it, plus a correction of its own.

    The map carries what common words teach over to those that few sentences use. The last output sets the weight.
    """

    def __init__(self, alone: torch.Tensor, defined: torch.Tensor, traits: torch.Tensor, uses: torch.Tensor) -> None:
        dimensions = alone.shape[1]
        centred = [(vectors - vectors.mean(0)) * _INPUT_SCALE for vectors in (alone, defined)]
        self._inputs = torch.cat([*centred, traits, torch.ones(len(alone), 1)], 1)
        self._first_weights = _COMMON_SHARE / (_COMMON_SHARE + uses / uses.sum())
        self.shared = torch.zeros(self._inputs.shape[1], dimensions + 1)
        self.shared[: 2 * dimensions, :dimensions] = torch.eye(dimensions).repeat(2, 1) / (2 * _INPUT_SCALE)
        self.shared.requires_grad_()
        self.own = torch.zeros(len(alone), dimensions + 1, requires_grad=True)

    def make_vectors(self, rows: torch.Tensor) -> torch.Tensor:
        outputs = self._inputs[rows] @ self.shared + torch.nn.functional.embedding(rows, self.own, sparse=True)
        weights = self._first_weights[rows] * torch.exp(outputs[:, -1] * _WEIGHT_SCALE)
        return outputs[:, :-1] * weights[:, None]

    def embed(self, sentences: Sequence[torch.Tensor]) -> torch.Tensor:
        rows, positions = torch.cat(list(sentences)).unique(return_inverse=True)
        starts = torch.tensor([0, *map(len, sentences[:-1])]).cumsum(0)
        return normalize(embedding_bag(positions, self.make_vectors(rows), starts, mode="sum"))


def train(
    alone: torch.Tensor,
    defined: torch.Tensor,
    traits: torch.Tensor,
    sentences: Sequence[torch.Tensor],
    targets: torch.Tensor,
) -> torch.Tensor:
    """Return a vector for each row, whose length is its weight.

    For each row, `alone` is the teacher's vector for its word, `defined` that for its definitions, and `traits` a few
    more numbers. Each of `sentences` lists the rows of its words, and has the teacher's vector in `targets`.
    """
    uses = torch.bincount(torch.cat(list(sentences)), minlength=len(alone)).float()
    student = _Student(alone, defined, torch.cat([traits, uses.log1p()[:, None] / 5], 1), uses)
    targets = normalize(targets - targets.mean(0))  # what all sentences share would make unrelated ones look alike
    optimizers = [
        torch.optim.Adam([student.shared], _SHARED_RATE),
        torch.optim.SparseAdam([student.own], _OWN_RATE, eps=1e-6),
    ]
    batches = [batch for _ in range(_EPOCHS) for batch in torch.randperm(len(sentences)).split(_BATCH)]
    schedules = [torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches)) for optimizer in optimizers]
    for batch in batches:
        _measure_loss(student.embed([sentences[number] for number in batch.tolist()]), targets[batch]).backward()
        for optimizer, schedule in zip(optimizers, schedules, strict=True):
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return student.make_vectors(torch.arange(len(alone))).detach()


def _measure_loss(vectors: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Ask for the teacher's direction, and for its order of the other sentences in the batch."""
    ranking = cross_entropy(vectors @ targets.T * _SHARPNESS, softmax(targets @ targets.T * _SHARPNESS, 1))
    return 1 - (vectors * targets).sum(1).mean() + _RANKING_SHARE * ranking
