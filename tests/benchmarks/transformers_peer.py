"""The `transformers` side of `tests.benchmarks.encoders`, in float32.

It imports nothing of this project, so it can run in an environment of its own. It reads a request
as JSON from stdin, and writes the arrays of the answer to the `.npz` file that the request names.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
import transformers
from PIL import Image

CLASSES = {
    "siglip": (transformers.SiglipModel, transformers.SiglipImageProcessorPil),
    "dinov2": (transformers.Dinov2Model, transformers.BitImageProcessorPil),
}


class Peer:
    def __init__(self, name, repository):
        self.name, self.repository = name, repository
        self.model, self.processor = (kind.from_pretrained(repository) for kind in CLASSES[name])

    @torch.inference_mode()
    def encode(self, files, **options):
        images = [Image.open(file).convert("RGB") for file in files]
        tower = self.model.vision_model if self.name == "siglip" else self.model
        return tower(**self.processor(images=images, return_tensors="pt", **options))

    def speed(self, photo_sets, cores):
        """Images a second for each set, in the better of two ways to use the cores."""
        return {
            "rates": [max(self._rate(f, cores, 1), self._rate(f, 1, cores)) for f in photo_sets]
        }

    def _rate(self, files, workers, threads):
        torch.set_num_threads(threads)
        batches = [files[at : at + 8] for at in range(0, len(files), 8)]
        with ThreadPoolExecutor(workers) as pool:
            list(pool.map(self.encode, [files[:1]] * workers))
            start = time.perf_counter()
            list(pool.map(self.encode, batches))
        return len(files) / (time.perf_counter() - start)

    @torch.inference_mode()
    def siglip(self, files, texts):
        output = self.encode(files)
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.repository)
        tokens = tokenizer(texts, padding="max_length", truncation=True, return_tensors="pt")
        return {
            "siglip": output.pooler_output,
            "siglip-patches": output.last_hidden_state.mean(1),
            "texts": self.model.text_model(tokens["input_ids"]).pooler_output,
        }

    @torch.inference_mode()
    def dinov2(self, files, sizes):
        """At the sizes that we use, and with the mean patch taken where we take it."""
        tokens, before_mlp = [], []
        last_norm = self.model.encoder.layer[-1].norm2
        last_norm.register_forward_pre_hook(lambda _, inputs: before_mlp.append(inputs[0]))
        for file, (height, width) in zip(files, sizes, strict=True):
            size = {"height": height, "width": width}
            tokens.append(self.encode([file], size=size, do_center_crop=False).pooler_output)
        patches = [self.model.layernorm(each[:, 1:]).mean(1) for each in before_mlp]
        return {"dinov2": torch.cat(tokens), "dinov2-patches": torch.cat(patches)}


if __name__ == "__main__":
    request = json.load(sys.stdin)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    peer = Peer(request["name"], request["repository"])
    answer = getattr(peer, request["task"])(**request["arguments"])
    np.savez(request["out"], **{name: np.asarray(array) for name, array in answer.items()})
