"""Whisper's smallest model, converted once for faster-whisper.

The stock converter needs PyTorch and Transformers. This one needs only NumPy, and takes seconds.
"""

import json
import shutil
import tempfile
from pathlib import Path

from state.host.programs import cache_dir

SOURCE = "openai/whisper-tiny"


def tiny_model() -> Path:
    folder = cache_dir() / "whisper-tiny-int8"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        _convert(draft)
        try:
            draft.rename(folder)
        except OSError:  # another test process was first
            shutil.rmtree(draft)
    return folder


def _download(name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(SOURCE, name))


def _weights():
    import numpy as np

    data = _download("model.safetensors").read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    index = {name: entry for name, entry in json.loads(data[8:start]).items() if "shape" in entry}
    return {
        name.removeprefix("model."): np.frombuffer(
            data, "<f4", int(np.prod(entry["shape"])), start + entry["data_offsets"][0]
        )
        .reshape(entry["shape"])
        .copy()
        for name, entry in index.items()
    }


def _convert(folder):
    import numpy as np
    from ctranslate2.specs import WhisperSpec
    from tokenizers import Tokenizer

    config, weights = json.loads(_download("config.json").read_text()), _weights()

    def linear(spec, *names):
        """Several projections of one input are stacked. The keys' has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        biases = [weights.get(f"{name}.bias", np.zeros(len(matrices[0]), "f4")) for name in names]
        spec.weight, spec.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(spec, name):
        spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(spec, name, groups):
        norm(spec.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(spec.linear, groups, strict=True):
            linear(projection, *(f"{name}.{letter}_proj" for letter in group.split()))

    sides = ("encoder", "decoder")
    model = WhisperSpec(*(config[f"{side}_{n}"] for side in sides for n in ("layers", "attention_heads")))
    for side, stack in zip(sides, (model.encoder, model.decoder), strict=True):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", ("q k v", "out"))
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", ("q", "k v", "out"))
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(model.encoder.conv1, "encoder.conv1")
    linear(model.encoder.conv2, "encoder.conv2")
    model.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    model.decoder.projection.weight = weights["decoder.embed_tokens.weight"].copy()

    shutil.copyfile(_download("tokenizer.json"), folder / "tokenizer.json")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    model.register_vocabulary([tokenizer.id_to_token(n) for n in range(config["vocab_size"])])
    generation = json.loads(_download("generation_config.json").read_text())
    model.config.suppress_ids = generation["suppress_tokens"]
    model.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    model.config.lang_ids = sorted(generation["lang_to_id"].values())
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(folder))
