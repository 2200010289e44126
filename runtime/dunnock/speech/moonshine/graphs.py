"""Rebuilds Moonshine's published networks for beam search. This runs once, after the download.

The published decoder expands its output layer to floats, and needs a copy of the audio's keys and
values for each hypothesis. The new graphs keep the same 8-bit weights throughout, share the audio
among hypotheses, and leave out the tokens that English has no use for.
Any change to them needs a new `version` in `dunnock.system.published`.
"""

import json
import re
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper, parser

from dunnock.speech.moonshine.network import END, HEADS

_ROTARY_PAIRS, _MAX_POSITIONS = 16, 1400  # The encoder has 42 frames a second.
_EMBEDDING = "model.decoder.embed_tokens.weight"
_HEADER = '<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>'
_ENGLISH = re.compile(r"▁?([A-Za-zé'’]+|[\d.,?!:;%$£€°&/\"-]|\.\.\.|[.,?!]\"|)")

# In the text of the graphs, `Linear(x, name)` multiplies by the 8-bit matrix `name`, and `$` is
# the layer's number. B counts hypotheses, T their tokens so far, and S frames of audio.
# The convolutions stay in floats: with 8-bit inputs, a sixth of noisy commands were lost.
_FRONT_END = """
    bands = Conv<strides = [64]>(samples, conv1)                   # (1, width, samples / 64)
    squashed = Tanh(bands)
    flat = Reshape(squashed, flat_shape)
    flat_centred = InstanceNormalization(flat, one, zero)
    centred = Reshape(flat_centred, bands_shape)
    scaled = Mul(centred, group_scale)
    shifted = Add(scaled, group_bias)
    c2 = Conv<strides = [3]>(shifted, conv2, conv2_bias)
    bent_c2 = com.microsoft.Gelu(c2)
    c3 = Conv<strides = [2]>(bent_c2, conv3, conv3_bias)
    bent_c3 = com.microsoft.Gelu(c3)
    x0 = Transpose<perm = [0, 2, 1]>(bent_c3)                      # (1, S, width)
"""
_SELF_ATTENTION = """
    a$ = LayerNormalization(x$, input_layernorm$)
    qkv$ = Linear(a$, self_attn_qkv$)
    plain_q$, plain_k$, v$ = Split<axis = 2>(qkv$)
    q$ = Rotated(plain_q$)
    k$ = Rotated(plain_k$)
"""
_ENCODER_LAYER = f"""{_SELF_ATTENTION}
    own$ = Attention(q$, k$, v$)                                   # (1, S, width)
    own_out$ = Linear(own$, self_attn_dense$)
    y$ = Add(x$, own_out$)
    b$ = LayerNormalization(y$, post_attention_layernorm$)
    up$ = Linear(b$, mlp_fc1$, mlp_fc1_bias$)
    bent$ = com.microsoft.Gelu(up$)
    down$ = Linear(bent$, mlp_fc2$, mlp_fc2_bias$)
    xNEXT = Add(y$, down$)
"""
_AUDIO_FOR_DECODER = """
    audio_k$ = Linear(states, encoder_attn_k_proj$)
    audio_k_heads$ = Reshape(audio_k$, heads_shape)
    audio_keys$ = Transpose<perm = [0, 2, 1, 3]>(audio_k_heads$)   # (1, heads, S, size)
    audio_v$ = Linear(states, encoder_attn_v_proj$)
    audio_v_heads$ = Reshape(audio_v$, heads_shape)
    audio_values$ = Transpose<perm = [0, 2, 1, 3]>(audio_v_heads$)
"""
_DECODER_LAYER = f"""{_SELF_ATTENTION}
    old_keys$ = Gather(past_keys$, parents)                        # (B, heads, T, size)
    old_values$ = Gather(past_values$, parents)
    own$, keys$, values$ = Attention(q$, k$, v$, , , , old_keys$, old_values$)
    own_out$ = Linear(own$, self_attn_dense$)
    y$ = Add(x$, own_out$)                                         # (B, 1, width)

    b$ = LayerNormalization(y$, post_attention_layernorm$)
    ask$ = Linear(b$, encoder_attn_q_proj$)
    asks$ = Reshape(ask$, row_shape)                               # (1, B, width)
    heard_row$ = Attention(asks$, audio_keys$, audio_values$)
    heard$ = Reshape(heard_row$, batch_shape)
    heard_out$ = Linear(heard$, encoder_attn_dense$)
    z$ = Add(y$, heard_out$)

    c$ = LayerNormalization(z$, final_layernorm$)
    up$ = Linear(c$, mlp_up_proj$, mlp_up_proj_bias$)
    content$, gate$ = Split<axis = 2>(up$)
    swish$ = com.microsoft.QuickGelu<alpha = 1.0>(gate$)
    gated$ = Mul(content$, swish$)
    down$ = Linear(gated$, mlp_down_proj$, mlp_down_proj_bias$)
    xNEXT = Add(z$, down$)
"""
_SHORTHAND = {
    r" Linear\((\w+), (\w+)": r" com.microsoft.DynamicQuantizeMatMul"
    r"(\1, \2, \2_scale, \2_zero_point",
    r"Rotated\((\w+)": f"com.microsoft.RotaryEmbedding<interleaved = 1, num_heads = {HEADS}, "
    rf"rotary_embedding_dim = {2 * _ROTARY_PAIRS}>(\1, position, cosines, sines",
    r" Attention": f" com.microsoft.MultiHeadAttention<num_heads = {HEADS}>",
}
_PARTS = ("", "_scale", "_zero_point")
Tensors = dict[str, np.ndarray]


def prepare(folder: Path) -> None:
    """Replace the published files with what `Moonshine` loads."""
    published = sorted(folder.iterdir())
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    kept = {p: n for p, n in vocabulary.items() if n <= END or _ENGLISH.fullmatch(p)}
    (folder / "pieces.json").write_text(json.dumps(sorted(kept, key=kept.__getitem__)))

    merged = onnx.load(folder / "decoder_model_merged_quantized.onnx").graph
    (first_step,) = (a.g for a in merged.node[0].attribute if a.name == "else_branch")
    decoder = _weights(merged, first_step)
    embedding = decoder[f"{_EMBEDDING}_quantized"][sorted(kept.values())]
    np.save(folder / "embedding.npy", embedding)
    decoder |= {f"output{part}": decoder[_EMBEDDING + part] for part in _PARTS[1:]}
    decoder |= {"output": embedding.T, "norm": decoder["model.decoder.norm.weight"]}
    layers = sum(name.startswith("self_attn_dense") for name in decoder) // len(_PARTS)
    constants = _constants(width=embedding.shape[1])

    def each_layer(text: str, separator: str = "") -> str:
        texts = (text.replace("$", str(n)).replace("NEXT", str(n + 1)) for n in range(layers))
        return separator.join(texts)

    audio = each_layer("float[1, H, S, D] audio_keys$, float[1, H, S, D] audio_values$", ", ")
    past = each_layer("float[A, H, P, D] past_keys$, float[A, H, P, D] past_values$", ", ")
    present = each_layer("float[B, H, T, D] keys$, float[B, H, T, D] values$", ", ")
    step = f"""
        step (uint8[B, 1, W] embedded, int64[B] parents, int64[1] position, {audio}, {past})
        => (float[B, 1, V] log_probabilities, {present}) {{
            x0 = DequantizeLinear(embedded, output_scale, output_zero_point)
            {each_layer(_DECODER_LAYER)}
            normed = LayerNormalization(x{layers}, norm)
            logits = Linear(normed, output)
            log_probabilities = LogSoftmax(logits)
        }}"""
    _save(step, decoder | constants, folder / "step.onnx")

    graph = onnx.load(folder / "encoder_model_quantized.onnx").graph
    encoder = f"""
        encoder (float[1, 1, N] samples) => ({audio}) {{
            {_FRONT_END}
            {each_layer(_ENCODER_LAYER)}
            states = LayerNormalization(x{layers}, norm)
            {each_layer(_AUDIO_FOR_DECODER)}
        }}"""
    weights = _weights(graph, graph)
    weights |= _front_end(graph, weights)
    weights |= {"position": np.zeros(1, np.int64), "norm": weights["layer_norm.weight"]}
    _save(encoder, decoder | weights | constants, folder / "encoder.onnx")
    for path in published:
        path.unlink()


def _save(text: str, tensors: Tensors, path: Path) -> None:
    for pattern, operator in _SHORTHAND.items():
        text = re.sub(pattern, operator, text)
    model = parser.parse_model(_HEADER + text)
    used = {name for node in model.graph.node for name in node.input} & tensors.keys()
    model.graph.initializer.extend(numpy_helper.from_array(tensors[n], n) for n in sorted(used))
    # Weights in a file of their own are not all held twice while the network loads.
    weights = path.with_suffix(".weights")
    onnx.save(model, path, save_as_external_data=True, location=weights.name)
    weights.chmod(path.stat().st_mode)  # onnx hides it from other users, such as a service's


def _weights(graph: onnx.GraphProto, steps: onnx.GraphProto) -> Tensors:
    """The published tensors, and those of the layers under the names that the graphs above use."""
    stored = {t.name.replace("_merged_0", ""): numpy_helper.to_array(t) for t in graph.initializer}
    weights = dict(stored)
    for name, tensor in stored.items():
        if vector := re.search(r"layers\.(\d)\.([\w.]+?)(\.weight)?$", name):
            weights[vector[2].replace(".", "_") + vector[1]] = tensor
    for node in steps.node:
        if node.op_type == "MatMulInteger":
            layer, block, part = node.name.partition("layers.")[2].split("/")[:3]
            source = node.input[1].replace("_merged_0", "").removesuffix("_quantized")
            for end in _PARTS:
                weights[f"{block}_{part}{layer}{end}"] = stored[source + (end or "_quantized")]
    # Queries, keys and values come from one product, with a scale for each column.
    for name in [name for name in weights if name.startswith("self_attn_q_proj")]:
        three = [weights[name.replace("_q_", f"_{kind}_")] for kind in "qkv"]
        width = len(weights["self_attn_q_proj0"])
        joined = np.hstack(three) if three[0].ndim else np.repeat(three, width)
        weights[name.replace("q_proj", "qkv")] = joined
    return weights


def _front_end(graph: onnx.GraphProto, stored: Tensors) -> Tensors:
    scale, bias = (n.input[1] for n in graph.node if re.fullmatch("/groupnorm/(Mul|Add)", n.name))
    weights = {"group_scale": stored[scale], "group_bias": stored[bias]}
    for name in ("conv1", "conv2", "conv3"):
        levels = stored[f"{name}.weight_quantized"] * stored[f"{name}.weight_scale"]
        weights[name] = levels + stored[f"{name}.weight_zero_point"]
    return weights | {f"{name}_bias": stored[f"{name}.bias"] for name in ("conv2", "conv3")}


def _constants(width: int) -> Tensors:
    speeds = 10_000.0 ** -(np.arange(_ROTARY_PAIRS) / _ROTARY_PAIRS)
    angles = np.outer(np.arange(_MAX_POSITIONS), speeds)
    integers = {
        "flat_shape": [1, 1, -1],
        "bands_shape": [1, width, -1],
        "heads_shape": [1, 0, HEADS, -1],
        "row_shape": [1, -1, width],
        "batch_shape": [-1, 1, width],
    }
    return {
        "one": np.ones(1, np.float32),
        "zero": np.zeros(1, np.float32),
        "cosines": np.cos(angles).astype(np.float32),
        "sines": np.sin(angles).astype(np.float32),
        **{name: np.array(value, np.int64) for name, value in integers.items()},
    }
