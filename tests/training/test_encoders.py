import numpy as np
import pytest
import torch
import transformers as hf
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from evver.model.frozen import FrozenEncoder

WORDS = ["<s>", "<pad>", "</s>", "<unk>", *"abcdefgh"]
SIZES = {"vocab_size": len(WORDS), "pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2}
BERT = SIZES | {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
}
T5 = SIZES | {"d_model": 16, "d_ff": 32, "d_kv": 8, "num_heads": 2, "num_layers": 2}
CLIP = {
    "text_config": BERT | {"max_position_embeddings": 20},
    "vision_config": BERT | {"image_size": 32},
}
# As their authors publish them: with a decoder, a language-model head or an image encoder.
ARCHITECTURES = {
    "t5": (lambda: hf.T5ForConditionalGeneration(hf.T5Config(**T5)), -1),
    "longt5": (
        lambda: hf.LongT5ForConditionalGeneration(
            hf.LongT5Config(
                **T5, encoder_attention_type="transient-global", local_radius=3, global_block_size=4
            )
        ),
        -1,
    ),
    "clip": (lambda: hf.CLIPModel(hf.CLIPConfig(**CLIP)), -1),
    "deberta": (
        lambda: hf.DebertaForMaskedLM(
            hf.DebertaConfig(**BERT, relative_attention=True, pos_att_type=["c2p", "p2c"])
        ),
        0,
    ),
    "longformer": (
        lambda: hf.LongformerForMaskedLM(
            hf.LongformerConfig(**BERT, attention_window=4, max_position_embeddings=34)
        ),
        0,
    ),
    "roberta": (
        lambda: hf.RobertaForMaskedLM(hf.RobertaConfig(**BERT, max_position_embeddings=22)),
        0,
    ),
    "modernbert": (
        lambda: hf.ModernBertForMaskedLM(
            hf.ModernBertConfig(**BERT, cls_token_id=0, sep_token_id=2)
        ),
        0,
    ),
}


def saved(name, folder):
    build, place = ARCHITECTURES[name]
    torch.manual_seed(0)
    model = build().eval()
    model.save_pretrained(folder)
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    template = "$A </s>" if "t5" in name else "<s> $A </s>"
    words.post_processor = processors.TemplateProcessing(
        template, special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    special = {"cls_token": "<s>"} if place == 0 else {}
    hf.PreTrainedTokenizerFast(tokenizer_object=words, **special).save_pretrained(folder)
    return model, words


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_papers_token_is_taken_whatever_the_padding(name, tmp_path):
    model, words = saved(name, tmp_path)
    texts = ["a b c d e f g h a b c d e f", "b", "c a d h e"]
    encoder = FrozenEncoder.pretrained(str(tmp_path), 128)
    together = encoder.embed(texts)
    alone = (
        model.text_model if name == "clip" else model.encoder if "t5" in name else model.base_model
    )
    for text, vector in zip(texts, together, strict=True):
        ids = torch.tensor([words.encode(text).ids])
        extra = {"global_attention_mask": (ids == 0).long()} if name == "longformer" else {}
        expected = alone(input_ids=ids, **extra).last_hidden_state[0, ARCHITECTURES[name][1]]
        assert vector == pytest.approx(expected.detach().numpy(), abs=1e-4)

    assert np.isfinite(encoder.embed(["a b " * 500])).all()
    (tmp_path / "own").mkdir()
    encoder.save(tmp_path / "own")
    again = FrozenEncoder.load(tmp_path / "own", encoder.token, encoder.max_tokens)
    assert again.embed(texts) == pytest.approx(together, abs=1e-6)
