# /// script
# dependencies = ["gguf", "huggingface-hub", "ml-dtypes", "numpy", "safetensors"]
# ///
"""Downloads a SmolLM2 or SmolLM3 model and writes it as a GGUF file for llama.cpp: `uv run smol_gguf.py REPO FILE`."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  (teaches numpy the weights' type)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model*.safetensors"]
PRE_TOKENIZERS = {"llama": "smollm", "smollm3": "smaug-bpe"}  # by architecture


def describe(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    added = {token["content"]: token for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
    vocabulary = sorted(numbers, key=numbers.get)
    kinds = {text: "CONTROL" if token["special"] else "USER_DEFINED" for text, token in added.items()}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(PRE_TOKENIZERS[config["model_type"]])
    writer.add_token_list(vocabulary)
    writer.add_token_types([gguf.TokenType[kinds.get(text, "NORMAL")] for text in vocabulary])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def add_weights(writer: gguf.GGUFWriter, shard: Path, config: dict) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head, small = config["hidden_size"] // config["num_attention_heads"], gguf.GGMLQuantizationType.Q8_0
    with safe_open(shard, "numpy") as weights:
        for name in weights.keys():  # noqa: SIM118  (it is no dict)
            tensor, known = weights.get_tensor(name).astype(np.float32), names.get_name(name, (".weight",))
            if name.endswith(("q_proj.weight", "k_proj.weight")):
                # llama.cpp rotates neighbouring rows of a head; Hugging Face rotates its two halves.
                tensor = (
                    tensor.reshape(-1, 2, head // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
                )
            if tensor.ndim == 1:
                writer.add_tensor(known, tensor)
            else:
                writer.add_tensor(known, gguf.quantize(tensor, small), raw_dtype=small)


def main(repo: str, target: str) -> None:
    folder = Path(snapshot_download(repo, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(f"{target}.part", config["model_type"])
    describe(writer, config)
    add_tokenizer(writer, folder, config)
    for shard in sorted(folder.glob("model*.safetensors")):
        add_weights(writer, shard, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    Path(f"{target}.part").rename(target)


if __name__ == "__main__":
    main(*sys.argv[1:])
