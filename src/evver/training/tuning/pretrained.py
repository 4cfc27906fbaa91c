"""Loads an encoder to fine-tune."""

from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.model.frozen import quiet_transformers
from evver.training.recipe import ENCODER, ENCODER_REVISION


def pretrained(name: str) -> tuple[Any, Tokenizer]:
    """From a folder, or downloaded by its Hugging Face name."""
    library: Any = transformers
    quiet_transformers()
    revision = ENCODER_REVISION if name == ENCODER else "main"
    where = {"revision": revision, "trust_remote_code": False}
    try:
        config = library.AutoConfig.from_pretrained(name, **where)
        if config.model_type != "bert" or config.hidden_act != "gelu":
            raise ValueError("only BERT's architecture is fine-tuned; add --input to use it frozen")
        config.hidden_dropout_prob = 0.0  # it is slow on a CPU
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
    # Words that the corpus lacks must still lie near their neighbours; it is faster too.
    encoder.get_input_embeddings().requires_grad_(False)
    return encoder, tokenizer.backend_tokenizer
