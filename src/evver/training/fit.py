"""The fine-tuning loop: seeded, and resumable after every round."""

import copy
import math
import random
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from evver.model.inputs import InputEncoder
from evver.training.network import Network, has_bf16, pad
from evver.training.recipe import Recipe
from evver.training.sampling import Sampler

ROUND_EXAMPLES = 5_000
BATCH_TOKENS = 1024
# Each batch holds one length. A step joins several, so that it sees titles and articles alike.
BATCHES_PER_STEP = 3
WARM_UP = 0.05
DROP_TOKEN = 0.05

Batch = tuple[list[list[int]], list[int]]


class Trainer:
    def __init__(
        self, network: Network, inputs: InputEncoder, sampler: Sampler, recipe: Recipe, device: str
    ) -> None:
        self._device = torch.device(device)
        self._network = network.to(self._device)
        self._inputs, self._sampler, self._recipe = inputs, sampler, recipe
        # Passes run on a bf16 copy: faster than autocast, while updates keep fp32's precision.
        self._working = copy.deepcopy(network).train()
        if has_bf16(self._device):
            self._working.encoder.to(torch.bfloat16)
        self._trained = {n: p for n, p in network.named_parameters() if p.requires_grad}
        self._copies = [p for p in self._working.parameters() if p.requires_grad]
        self._optimizer = torch.optim.AdamW(self._trained.values(), weight_decay=0.01, fused=True)

    def run(self, checkpoint: Path, report: Callable[[str], None]) -> None:
        rounds = math.ceil(self._recipe.examples / ROUND_EXAMPLES)
        done = self._resume(checkpoint) if checkpoint.exists() else 0
        for number in range(done, rounds):
            loss = self._round(number, rounds)
            self._save(checkpoint, number + 1)
            report(f"round {number + 1} of {rounds}: loss {loss:.3f}")

    def _round(self, number: int, rounds: int) -> float:
        # Seeding each round makes a resumed run equal to an unbroken one.
        rng = random.Random(f"{self._recipe.seed}/{number}")
        torch.manual_seed(rng.getrandbits(32))
        batches = self._batches(math.ceil(self._recipe.examples / rounds), rng)
        losses = []
        for start in range(0, len(batches), BATCHES_PER_STEP):
            progress = (number + (start + 1) / len(batches)) / rounds
            rate = min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            self._optimizer.param_groups[0]["lr"] = self._recipe.learning_rate * max(rate, 0)
            losses.append(self._step(batches[start : start + BATCHES_PER_STEP]))
        return sum(losses) / len(losses)

    def _batches(self, count: int, rng: random.Random) -> list[Batch]:
        pairs, labels = zip(*(self._sampler.draw(rng) for _ in range(count)), strict=True)
        by_length: dict[int, list[tuple[list[int], int]]] = defaultdict(list)
        encoded = self._inputs.encode(pairs, self._recipe.max_tokens)
        for ids, label in zip(encoded, labels, strict=True):
            ids = [ids[0], *(i for i in ids[1:-1] if rng.random() > DROP_TOKEN), ids[-1]]
            by_length[math.ceil(len(ids) / 8) * 8].append((ids, label))
        batches: list[Batch] = []
        for length, examples in sorted(by_length.items()):
            size = max(1, BATCH_TOKENS // length)
            for start in range(0, len(examples), size):
                part = examples[start : start + size]
                batches.append(([ids for ids, _ in part], [label for _, label in part]))
        rng.shuffle(batches)
        return batches

    def _step(self, batches: list[Batch]) -> float:
        with torch.no_grad():
            for working, master in zip(self._copies, self._trained.values(), strict=True):
                working.copy_(master)
                working.grad = None
        # Long examples are few, so each counts for more.
        weights = [math.sqrt(len(ids[0])) for ids, _ in batches]
        total = sum(w * len(labels) for w, (_, labels) in zip(weights, batches, strict=True))
        mean_loss = 0.0
        for weight, (ids, labels) in zip(weights, batches, strict=True):
            loss = torch.nn.functional.cross_entropy(
                self._working(*pad(ids, self._device)),
                torch.tensor(labels, device=self._device),
                label_smoothing=0.05,
                reduction="sum",
            ) * (weight / total)
            torch.autograd.backward(loss)
            mean_loss += loss.item()
        for working, master in zip(self._copies, self._trained.values(), strict=True):
            master.grad = None if working.grad is None else working.grad.float()
        torch.nn.utils.clip_grad_norm_(self._trained.values(), 1.0)
        self._optimizer.step()
        return mean_loss

    def _save(self, checkpoint: Path, done: int) -> None:
        tensors: dict[str, Tensor] = {"done": torch.tensor(done)}
        for name, parameter in self._trained.items():
            tensors[f"weights/{name}"] = parameter.detach()
            for key, value in self._optimizer.state[parameter].items():
                tensors[f"{key}/{name}"] = value
        partial = checkpoint.with_suffix(".partial")
        save_file(tensors, partial)
        partial.replace(checkpoint)

    def _resume(self, checkpoint: Path) -> int:
        tensors = load_file(checkpoint, device=str(self._device))
        done = int(tensors.pop("done"))
        for path, value in tensors.items():
            key, name = path.split("/")
            if key == "weights":
                self._trained[name].data.copy_(value)
            else:
                self._optimizer.state[self._trained[name]][key] = value.clone()
        return done
