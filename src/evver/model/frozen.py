"""A frozen Hugging Face encoder, and the one token that the paper takes from it. Needs torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.model.config import ENCODER_CONFIG, ENCODER_WEIGHTS, TOKENIZER
from evver.model.inputs import Pair, normalise

Vectors = NDArray[np.float32]
BATCH_TOKENS = {"cpu": 2048, "cuda": 32_768}
_CHARACTERS_PER_TOKEN = 12
# The class that holds the text encoder alone, where AutoModel would build more.
_ENCODERS = {
    "t5": "T5EncoderModel",
    "mt5": "MT5EncoderModel",
    "longt5": "LongT5EncoderModel",
    "clip_text_model": "CLIPTextModel",
}
_library: Any = transformers


def text_for(pair: Pair, kind: str) -> str:
    """Short input is the title, or the text if there is none. Long input is both."""
    title, text = pair
    return title or text if kind == "short" or title == text else f"{title}\n{text}".strip()


class FrozenEncoder:
    def __init__(self, network: Any, tokenizer: Tokenizer, token: str, max_tokens: int) -> None:
        self.network, self.tokenizer = network.eval().requires_grad_(False), tokenizer
        self.token, self.max_tokens = token, max_tokens
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        tokenizer.encode_special_tokens = True  # a "</s>" in someone's text is text

    @classmethod
    def pretrained(cls, name: str, max_tokens: int) -> "FrozenEncoder":
        """From a folder, or downloaded by its Hugging Face name. It runs no code from there."""
        quiet_transformers()
        try:
            config = _library.AutoConfig.from_pretrained(name, trust_remote_code=False)
            config = config.text_config if config.model_type == "clip" else config
            network = getattr(
                _library, _ENCODERS.get(config.model_type, "AutoModel")
            ).from_pretrained(name, config=config, use_safetensors=True, dtype=torch.float32)
            words = _library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except (OSError, ValueError, SafetensorError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise EvverError(f"can't use the encoder {name}: {cause}") from error
        # T5 has no such token, and CLIP's attention is causal: only the last token saw the text.
        first = words.backend_tokenizer.encode("a").tokens[0] in (words.cls_token, "[CLS]")
        # RoBERTa's family counts positions from 2.
        positions = getattr(config, "max_position_embeddings", max_tokens)
        positions -= 2 * hasattr(getattr(network, "embeddings", None), "padding_idx")
        token = "first" if first else "last"
        return cls(network, words.backend_tokenizer, token, min(max_tokens, positions))

    @classmethod
    def load(cls, folder: Path, token: str, max_tokens: int) -> "FrozenEncoder":
        quiet_transformers()
        config = _library.AutoConfig.from_pretrained(
            folder / ENCODER_CONFIG, trust_remote_code=False
        )
        own = _ENCODERS.get(config.model_type)
        network = getattr(_library, own)(config) if own else _library.AutoModel.from_config(config)
        load_model(network, folder / ENCODER_WEIGHTS)
        return cls(network.float(), Tokenizer.from_file(str(folder / TOKENIZER)), token, max_tokens)

    def save(self, folder: Path) -> None:
        self.network.config.to_json_file(folder / ENCODER_CONFIG, use_diff=False)
        save_model(self.network, str(folder / ENCODER_WEIGHTS))
        self.tokenizer.save(str(folder / TOKENIZER), pretty=False)

    def embed(self, texts: Sequence[str], mixed_precision: bool = False) -> Vectors:
        reach = self.max_tokens * _CHARACTERS_PER_TOKEN
        encoded = self.tokenizer.encode_batch_fast([normalise(text[:reach]) for text in texts])
        ids = [encoding.ids or [0] for encoding in encoded]
        vectors = np.empty((len(ids), self.network.config.hidden_size), np.float32)
        device = self.network.device.type
        with torch.no_grad(), torch.autocast(device, torch.bfloat16, mixed_precision):
            for batch in _batches(ids, BATCH_TOKENS[device]):
                vectors[batch] = self._run([ids[i] for i in batch]).float().cpu().numpy()
        return vectors

    def _run(self, ids: list[list[int]]) -> torch.Tensor:
        config, device = self.network.config, self.network.device
        lengths = torch.tensor([len(row) for row in ids], device=device)
        # Multiples of 8 keep the number of shapes, and so of CPU kernels, small.
        width = min(-(-int(lengths.max()) // 8) * 8, self.max_tokens)
        pad = getattr(config, "pad_token_id", None) or 0
        padded = torch.tensor([row + [pad] * (width - len(row)) for row in ids], device=device)
        places = torch.arange(width, device=device)
        inputs = {"input_ids": padded, "attention_mask": (places < lengths[:, None]).long()}
        if config.model_type == "longformer":
            inputs["global_attention_mask"] = (places == 0).long().expand_as(padded)
        whole = config.is_encoder_decoder and config.model_type not in _ENCODERS
        states = (self.network.get_encoder() if whole else self.network)(**inputs).last_hidden_state
        taken: torch.Tensor = states[range(len(ids)), (lengths - 1) * (self.token == "last")]
        return taken


def quiet_transformers() -> None:
    _library.logging.set_verbosity_error()
    _library.logging.disable_progress_bar()


def _batches(ids: list[list[int]], tokens: int) -> Iterator[list[int]]:
    order = sorted(range(len(ids)), key=lambda i: -len(ids[i]))
    start = 0
    while start < len(order):
        size = max(1, tokens // len(ids[order[start]]))
        yield order[start : start + size]
        start += size
