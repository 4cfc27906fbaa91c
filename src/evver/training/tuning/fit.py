"""The fine-tuning loop: resumable after every round."""

import logging
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from evver.training.tuning.lessons import Round, Rounds
from evver.training.tuning.network import Network

WARM_UP = 0.06
EARLY_EXIT_WEIGHT = 0.5

log = logging.getLogger(__name__)


class Trainer:
    def __init__(self, network: Network, learning_rate: float, device: str) -> None:
        self._network, self._device = network.to(device).train(), device
        self._learning_rate = learning_rate
        self._trained = {n: p for n, p in network.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(
            self._trained.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )

    def run(self, rounds: Rounds, checkpoint: Path) -> None:
        done = self._resume(checkpoint) if checkpoint.exists() else 0
        for number in range(done, len(rounds)):
            loss = self._round(rounds[number], number, len(rounds))
            self._save(checkpoint, number + 1)
            log.info("round %d of %d: loss %.3f", number + 1, len(rounds), loss)

    def _round(self, batches: Round, number: int, rounds: int) -> float:
        losses = []
        for step, (batch, targets) in enumerate(batches):
            progress = (number + (step + 0.5) / len(batches)) / rounds
            rate = min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            self._optimizer.param_groups[0]["lr"] = self._learning_rate * rate
            wanted = torch.from_numpy(targets).float().to(self._device)
            by_exit = -(self._network(batch).log_softmax(2) * wanted).sum(2).mean(1)
            self._optimizer.zero_grad()
            torch.autograd.backward(by_exit[-1] + EARLY_EXIT_WEIGHT * by_exit[:-1].sum())
            torch.nn.utils.clip_grad_norm_(self._trained.values(), 1.0)
            self._optimizer.step()
            losses.append(by_exit[-1].detach())
        return torch.stack(losses).mean().item()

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
        tensors = load_file(checkpoint, device=self._device)
        done = int(tensors.pop("done"))
        for path, value in tensors.items():
            key, name = path.split("/")
            if key == "weights":
                self._trained[name].data.copy_(value)
            else:
                self._optimizer.state[self._trained[name]][key] = value.clone()
        return done
