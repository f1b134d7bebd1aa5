"""Embed texts with the teacher model, and keep the answers so that a second run need not wait for them."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

_BATCH = 128
_MAX_TOKENS = 64


class Teacher:
    """A sentence-transformers model whose vector for a text is the mean of its tokens' vectors."""

    def __init__(self, name: str, cache: Path) -> None:
        self._name = name
        self._cache = cache
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModel.from_pretrained(name, dtype=torch.bfloat16).eval().requires_grad_(False)

    def list_words(self) -> list[str]:
        """Return the whole words of the model's vocabulary. BERT's vocabulary has the commonest first."""
        ids = self._tokenizer.get_vocab()
        return sorted((word for word in ids if word.isascii() and word.isalpha()), key=ids.__getitem__)

    def embed(self, texts: Sequence[str]) -> torch.Tensor:
        """Return a vector of length 1 for each text."""
        path = self._cache / f"{hashlib.sha256(repr([self._name, *texts]).encode()).hexdigest()[:16]}.pt"
        if not path.exists():
            torch.save(self._run_model(texts).half(), path)
        return torch.load(path).float()

    def _run_model(self, texts: Sequence[str]) -> torch.Tensor:
        tokens = self._tokenizer(list(texts), truncation=True, max_length=_MAX_TOKENS)["input_ids"]
        by_length = sorted(range(len(texts)), key=lambda number: len(tokens[number]))  # so that batches need no padding
        vectors = torch.zeros(len(texts), self._model.config.hidden_size)
        for start in range(0, len(texts), _BATCH):
            numbers = by_length[start : start + _BATCH]
            batch = self._tokenizer.pad({"input_ids": [tokens[number] for number in numbers]}, return_tensors="pt")
            states = self._model(**batch).last_hidden_state.float()
            vectors[numbers] = (states * batch["attention_mask"].unsqueeze(-1)).sum(1)
        return torch.nn.functional.normalize(vectors)
