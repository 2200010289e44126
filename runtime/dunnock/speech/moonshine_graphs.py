"""Rebuilds Moonshine's published decoder for beam search. This runs once, after the download.

The published graph expands its 9-million-weight output layer to floats, and needs a copy of the
audio's keys and values for each hypothesis. The new one keeps the same 8-bit weights throughout,
shares the audio among hypotheses, and reorders its own cache.
"""

import json
import re
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from dunnock.speech.moonshine import HEAD_SIZE, HEADS, LAYERS, PROPOSALS

_WIDTH = HEADS * HEAD_SIZE
_ROTARY_PAIRS, _MAX_TOKENS = 16, 512
_EMBEDDING = "model.decoder.embed_tokens.weight_merged_0"
_HEADER = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'

# In the text of the graphs, `y = Linear(x, name)` multiplies by the 8-bit matrix `name`, and `$`
# is the layer's number. B counts hypotheses, T their tokens so far, and S frames of audio.
_AUDIO_LAYER = """
    k$ = Linear(states, encoder_attn_k_proj$)
    k_heads$ = Reshape(k$, frames_shape)
    audio_keys$ = Transpose<perm = [1, 2, 0]>(k_heads$)      # (heads, size, S)
    v$ = Linear(states, encoder_attn_v_proj$)
    v_heads$ = Reshape(v$, frames_shape)
    audio_values$ = Transpose<perm = [1, 0, 2]>(v_heads$)    # (heads, S, size)
"""
_STEP_START = """
    embedded = Gather(embedding, tokens)
    x0 = DequantizeLinear(embedded, output_scale, output_zero_point)    # (B, width)
    cos = Gather(cosines, position)
    sin = Gather(sines, position)
"""
_STEP_LAYER = """
    a$ = LayerNormalization(x$, input_layernorm$)
    q$ = Rotated(a$, self_attn_q_proj$)                      # (B, heads, 1, size)
    k$ = Rotated(a$, self_attn_k_proj$)
    v$ = Linear(a$, self_attn_v_proj$)
    v_heads$ = Reshape(v$, token_shape)
    parent_keys$ = Gather(past_keys$, parents)
    parent_values$ = Gather(past_values$, parents)
    keys$ = Concat<axis = 2>(parent_keys$, k$)               # (B, heads, T, size)
    values$ = Concat<axis = 2>(parent_values$, v_heads$)
    own_scores$ = com.microsoft.FusedMatMul<alpha = SCALE, transB = 1>(q$, keys$)
    own_weights$ = Softmax(own_scores$)
    own_heads$ = MatMul(own_weights$, values$)
    own$ = Reshape(own_heads$, flat_shape)
    own_out$ = Linear(own$, self_attn_dense$)
    y$ = Add(x$, own_out$)

    b$ = LayerNormalization(y$, post_attention_layernorm$)
    ask$ = Linear(b$, encoder_attn_q_proj$)
    ask_heads$ = Reshape(ask$, frames_shape)
    asks$ = Transpose<perm = [1, 0, 2]>(ask_heads$)          # (heads, B, size)
    scores$ = com.microsoft.FusedMatMul<alpha = SCALE>(asks$, audio_keys$)
    weights$ = Softmax(scores$)
    heard_heads$ = MatMul(weights$, audio_values$)
    heard_rows$ = Transpose<perm = [1, 0, 2]>(heard_heads$)
    heard$ = Reshape(heard_rows$, flat_shape)
    heard_out$ = Linear(heard$, encoder_attn_dense$)
    z$ = Add(y$, heard_out$)

    c$ = LayerNormalization(z$, final_layernorm$)
    up$ = Linear(c$, mlp_up_proj$, mlp_up_proj_bias$)
    content$, gate$ = Split<axis = 1>(up$)
    swish$ = com.microsoft.QuickGelu<alpha = 1.0>(gate$)
    gated$ = Mul(content$, swish$)
    down$ = Linear(gated$, mlp_down_proj$, mlp_down_proj_bias$)
    xNEXT = Add(z$, down$)
"""
_STEP_END = f"""
    normed = LayerNormalization(x{LAYERS}, norm)
    logits = Linear(normed, output)
    log_probabilities = LogSoftmax(logits)                   # (B, vocabulary)
    best_log_probabilities, best_tokens = TopK(log_probabilities, proposals)
"""
_ROTATED = r"""
    \1_flat = Linear(\2)
    \1_heads = Reshape(\1_flat, token_shape)
    \1_swapped = Gather<axis = 3>(\1_heads, swap)
    \1_cos = Mul(\1_heads, cos)
    \1_sin = Mul(\1_swapped, sin)
    \1 = Add(\1_cos, \1_sin)
"""
_LINEAR = r"com.microsoft.DynamicQuantizeMatMul(\1, \2, \2_scale, \2_zero_point"


def prepare(folder: Path) -> None:
    """Replace the published decoder and tokenizer with what `Moonshine` loads."""
    decoder, tokenizer = folder / "decoder_model_merged_quantized.onnx", folder / "tokenizer.json"
    tensors = _weights(onnx.load(decoder)) | _constants()
    audio = _each_layer("float[H, D, S] audio_keys$, float[H, S, D] audio_values$", ", ")
    past = _each_layer("float[A, H, P, D] past_keys$, float[A, H, P, D] past_values$", ", ")
    present = _each_layer("float[B, H, T, D] keys$, float[B, H, T, D] values$", ", ")
    graphs = {
        "audio.onnx": f"audio (float[S, W] states) => ({audio}) {{{_each_layer(_AUDIO_LAYER)}}}",
        "step.onnx": f"""
            step (int64[B] tokens, int64[B] parents, int64[1] position, {audio}, {past})
            => (float[B, V] log_probabilities, int64[B, K] best_tokens, {present})
            {{{_STEP_START}{_each_layer(_STEP_LAYER)}{_STEP_END}}}""",
    }
    for name, text in graphs.items():
        onnx.save(_model(text, tensors), folder / name)
    vocabulary = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    (folder / "pieces.json").write_text(json.dumps(sorted(vocabulary, key=vocabulary.get)))
    decoder.unlink()
    tokenizer.unlink()


def _each_layer(text: str, separator: str = "") -> str:
    layers = (text.replace("$", str(n)).replace("NEXT", str(n + 1)) for n in range(LAYERS))
    return separator.join(layers)


def _model(text: str, tensors: dict[str, np.ndarray]) -> onnx.ModelProto:
    text = re.sub(r"(\w+) = Rotated\((.*?)\)", _ROTATED, text)
    text = re.sub(r"Linear\((\w+), (?!output_scale)(\w+)", _LINEAR, text)
    model = parser.parse_model(_HEADER + text.replace("SCALE", str(HEAD_SIZE**-0.5)))
    used = {name for node in model.graph.node for name in node.input} & tensors.keys()
    model.graph.initializer.extend(numpy_helper.from_array(tensors[n], n) for n in sorted(used))
    return model


def _weights(published: onnx.ModelProto) -> dict[str, np.ndarray]:
    """The published tensors, under the names that the graphs above use."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in published.graph.initializer}
    matrices = {"output": _EMBEDDING}
    (first_step,) = (a.g for a in published.graph.node[0].attribute if a.name == "else_branch")
    for node in first_step.node:
        if node.op_type == "MatMulInteger":
            layer, block, part = node.name.partition("layers.")[2].split("/")[:3]
            matrices[f"{block}_{part}{layer}"] = node.input[1].removesuffix("_quantized")
    weights = {"norm": stored["model.decoder.norm.weight_merged_0"]}
    for name, source in matrices.items():
        weights[name] = stored[f"{source}_quantized"]
        for suffix in ("_scale", "_zero_point"):
            weights[name + suffix] = stored[source + suffix]
    weights["embedding"], weights["output"] = weights["output"], weights["output"].T
    for name, tensor in stored.items():
        if vector := re.fullmatch(r"model\.decoder\.layers\.(\d)\.(.+?)(\.weight)?_merged_0", name):
            weights[vector[2].replace(".", "_") + vector[1]] = tensor
    return weights


def _constants() -> dict[str, np.ndarray]:
    # Rotary positions turn neighbouring pairs of a head's numbers, and leave the last few alone.
    angles = np.zeros((_MAX_TOKENS, HEAD_SIZE))
    speeds = 10_000.0 ** -(np.arange(_ROTARY_PAIRS) / _ROTARY_PAIRS)
    angles[:, : 2 * _ROTARY_PAIRS] = np.outer(np.arange(_MAX_TOKENS), speeds.repeat(2))
    integers = {
        "swap": np.arange(HEAD_SIZE) ^ 1,
        "frames_shape": [-1, HEADS, HEAD_SIZE],
        "token_shape": [-1, HEADS, 1, HEAD_SIZE],
        "flat_shape": [-1, _WIDTH],
        "proposals": [PROPOSALS],
    }
    return {
        "cosines": np.cos(angles).astype(np.float32),
        "sines": (np.sin(angles) * np.resize([-1, 1], HEAD_SIZE)).astype(np.float32),
        **{name: np.array(value, np.int64) for name, value in integers.items()},
    }
