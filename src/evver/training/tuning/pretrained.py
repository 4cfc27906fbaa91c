"""Loads an encoder to fine-tune."""

from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.model.frozen import quiet_transformers
from evver.training.recipe import REVISIONS


def pretrained(name: str, dropout: float = 0.0) -> tuple[Any, Tokenizer]:
    """From a folder, or downloaded by its Hugging Face name."""
    library: Any = transformers
    quiet_transformers()
    where = {"revision": REVISIONS.get(name, "main"), "trust_remote_code": False}
    try:
        config = library.AutoConfig.from_pretrained(name, **where)
        if config.model_type not in ("bert", "roberta") or config.hidden_act != "gelu":
            raise ValueError("only BERT and RoBERTa are fine-tuned; add --input to use it frozen")
        config.hidden_dropout_prob = dropout
        encoder = library.AutoModel.from_pretrained(
            name,
            config=config,
            use_safetensors=True,
            add_pooling_layer=False,
            dtype=torch.float32,
            **where,
        )
        tokenizer = library.AutoTokenizer.from_pretrained(name, **where)
    except (OSError, ValueError) as error:
        raise EvverError(f"can't use the encoder {name}: {error}") from error
    return encoder, tokenizer.backend_tokenizer
