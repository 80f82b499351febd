"""SmolLM2 as a GGUF file, converted once into the tests' cache."""

import json
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from tests.support.needs import PROJECT
from tests.support.site.downloads import CACHE

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PACKAGES = ("gguf", "huggingface_hub", "safetensors", "torch")


def gguf_file():
    target = CACHE / "SmolLM2-135M-Instruct-Q8_0.gguf"
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "gguf.lock"):
        if not target.exists():
            partial = target.with_suffix(".partial")
            # In a process of its own, which gives torch's memory back.
            subprocess.run([sys.executable, "-m", __name__, partial], cwd=PROJECT, check=True)
            partial.rename(target)
    return target


def convert(target):
    import gguf
    from huggingface_hub import hf_hub_download

    def read(name):
        return json.loads(Path(hf_hub_download(MODEL, name)).read_text(encoding="utf-8"))

    config = read("config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, config, read("tokenizer.json"))
    writer.add_chat_template(read("tokenizer_config.json")["chat_template"])
    _add_tensors(writer, config, hf_hub_download(MODEL, "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer, config, tokenizer):
    from gguf import TokenType

    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [TokenType.CONTROL if token in special else TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_tensors(writer, config, weights_file):
    import gguf
    from safetensors.torch import load_file

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    q8 = gguf.GGMLQuantizationType.Q8_0
    for name, tensor in load_file(weights_file).items():
        values = tensor.float().numpy()
        if head_count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring rows, where transformers pairs a head's two halves.
            halves = values.reshape(head_count, 2, -1, values.shape[-1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        gguf_name = names.get_name(name, try_suffixes=[".weight"])
        if values.ndim == 2:
            writer.add_tensor(gguf_name, gguf.quantize(values, q8), raw_dtype=q8)
        else:
            writer.add_tensor(gguf_name, values)


if __name__ == "__main__":
    convert(sys.argv[1])
