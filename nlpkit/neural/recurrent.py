"""The recurrent networks. They follow Transformers' conventions, so its loading and search serve them too."""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import GenerationMixin, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput, CausalLMOutputWithPast, Seq2SeqLMOutput

_CELLS = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}


class RecurrentConfig(PreTrainedConfig):
    model_type = "nlpkit-recurrent"

    cell: str = "lstm"
    vocab_size: int = 1
    hidden_size: int = 2
    num_hidden_layers: int = 1
    dropout: float = 0.0
    tie_word_embeddings: bool = True


class RecurrentSeq2SeqConfig(RecurrentConfig):
    model_type = "nlpkit-recurrent-seq2seq"

    attends: bool = True
    is_encoder_decoder: bool = True


class Network(PreTrainedModel):
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Embedding):
            nn.init.normal_(module.weight, std=module.embedding_dim**-0.5)
        elif hasattr(module, "reset_parameters"):
            module.reset_parameters()


def recurrent_layers(config: RecurrentConfig, width: int) -> nn.RNNBase:
    dropout = config.dropout if config.num_hidden_layers > 1 else 0.0
    cell = _CELLS[config.cell]
    return cell(config.hidden_size, width, config.num_hidden_layers, batch_first=True, dropout=dropout)


def reversed_rows(states: Tensor, mask: Tensor) -> Tensor:
    """Each row back to front, with its padding still last. Packed sequences would miss the fused kernels."""
    positions = (mask.sum(1, keepdim=True) - 1 - torch.arange(mask.shape[1], device=mask.device)).clamp(min=0)
    return states.gather(1, positions[..., None].expand_as(states))


def _run(layers: nn.RNNBase, inputs: Tensor, state: Any, cache: Any) -> Tensor:
    """Go on from the state in the cache, if any. It is kept as a key and a value, which a search reorders."""
    if cache is not None and cache.get_seq_length():
        kept = cache.layers[0]
        pair = tuple(each[:, :, -1].transpose(0, 1).contiguous() for each in (kept.keys, kept.values))
        state = pair if isinstance(layers, nn.LSTM) else pair[0]
    outputs, state = layers(inputs, state)
    if cache is not None:
        pair = state if isinstance(layers, nn.LSTM) else (state, state)
        cache.update(*(each.transpose(0, 1)[:, :, None] for each in pair), 0)
    return outputs


class RecurrentLanguageModel(Network, GenerationMixin):
    config_class = RecurrentConfig
    _tied_weights_keys = {"lm_head.weight": "embedding.weight"}  # noqa: RUF012

    def __init__(self, config: RecurrentConfig) -> None:
        super().__init__(config)
        self.embedding = nn.Embedding(config.vocab_size, config.hidden_size)
        self.layers = recurrent_layers(config, config.hidden_size)
        self.norm = nn.LayerNorm(config.hidden_size)
        self.dropout = nn.Dropout(config.dropout)
        self.lm_head = nn.Linear(config.hidden_size, config.vocab_size)
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.embedding

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Any = None,
        cache: Any = None,
        output_hidden_states: bool = False,
        **_: Any,
    ) -> CausalLMOutputWithPast:
        words = self.embedding(input_ids) * self.config.hidden_size**0.5
        states = self.norm(_run(self.layers, self.dropout(words), None, cache))
        if output_hidden_states:
            return CausalLMOutputWithPast(hidden_states=(words, states))
        return CausalLMOutputWithPast(logits=self.lm_head(self.dropout(states)), cache=cache)


class _Encoder(nn.Module):
    main_input_name = "input_ids"

    def __init__(self, config: RecurrentSeq2SeqConfig) -> None:
        super().__init__()
        self.embedding = nn.Embedding(config.vocab_size, config.hidden_size)
        self.forwards = recurrent_layers(config, config.hidden_size // 2)
        self.backwards = recurrent_layers(config, config.hidden_size // 2)
        self.dropout = nn.Dropout(config.dropout)

    def words(self, ids: Tensor) -> Tensor:
        return self.dropout(self.embedding(ids) * self.embedding.embedding_dim**0.5)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> BaseModelOutput:
        words = self.words(input_ids)
        backward = reversed_rows(self.backwards(reversed_rows(words, attention_mask))[0], attention_mask)
        return BaseModelOutput(last_hidden_state=torch.cat([self.forwards(words)[0], backward], -1))


class RecurrentSeq2Seq(Network, GenerationMixin):
    """The decoder sees the encoder's last states (Cho et al.), or attends to all (Luong et al.)."""

    config_class = RecurrentSeq2SeqConfig
    _tied_weights_keys = {"lm_head.weight": "encoder.embedding.weight"}  # noqa: RUF012

    def __init__(self, config: RecurrentSeq2SeqConfig) -> None:
        super().__init__(config)
        width = config.hidden_size
        self.encoder = _Encoder(config)
        self.layers = recurrent_layers(config, width)
        self.query = nn.Linear(width, width) if config.attends else None
        self.mix = nn.Sequential(
            nn.Linear(2 * width, width), nn.Tanh(), nn.LayerNorm(width), nn.Dropout(config.dropout)
        )
        self.lm_head = nn.Linear(width, config.vocab_size)
        self.post_init()

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.embedding

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Any = None,
        decoder_input_ids: Any = None,
        encoder_outputs: Any = None,
        cache: Any = None,
        **_: Any,
    ) -> Seq2SeqLMOutput:
        source = (encoder_outputs or self.encoder(input_ids, attention_mask)).last_hidden_state
        forward, backward = source.chunk(2, -1)
        summary = torch.cat([forward[range(len(source)), attention_mask.sum(1) - 1], backward[:, 0]], -1)
        first = summary.expand(self.config.num_hidden_layers, -1, -1).contiguous()
        own_cache = None if cache is None else cache.self_attention_cache
        states = _run(self.layers, self.encoder.words(decoder_input_ids), (first, first), own_cache)
        if self.query is None:
            context, attentions = summary[:, None].expand_as(states), None
        else:
            scores = self.query(states) @ source.transpose(1, 2)
            weights = scores.masked_fill(attention_mask[:, None] == 0, -torch.inf).softmax(-1)
            context, attentions = weights @ source, (weights[:, None],)
        logits = self.lm_head(self.mix(torch.cat([states, context], -1)))
        return Seq2SeqLMOutput(logits=logits, cache=cache, cross_attentions=attentions)
