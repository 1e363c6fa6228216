"""From safetensors to a torch network, and from that to an ONNX graph."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

import numpy as np
import onnxruntime
import torch
from transformers import AutoModel
from transformers.utils import logging

from lexchain.plugin import LexchainError

# Loading and exporting both keep state in globals, and folds run in threads.
_converting = Lock()


def load(name: str, folder: Path) -> torch.nn.Module:
    """The network at full precision, with dropout off. It reads no pickle, and runs no code from the folder."""
    with _quietly(f"Cannot load the encoder {name!r}"):
        network, report = AutoModel.from_pretrained(
            folder,
            dtype=torch.float32,
            attn_implementation="eager",
            use_safetensors=True,
            trust_remote_code=False,
            local_files_only=True,
            output_loading_info=True,
        )
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise ValueError(f"its weights lack {missing[0]}")
    return network.eval()


def export(name: str, network: torch.nn.Module) -> bytes:
    """A graph from token ids to token vectors. It takes no mask, since its batches hold texts of one length."""
    tokens, file = _TokenVectors(network).eval(), io.BytesIO()
    with _quietly(f"Cannot convert the encoder {name!r} to ONNX"), torch.no_grad():
        torch.onnx.export(
            tokens,
            (torch.full((2, 3), 2),),
            file,
            input_names=["input_ids"],
            dynamic_axes={"input_ids": {0: "texts", 1: "tokens"}},
            opset_version=17,
            dynamo=False,  # Tracing is many times as fast, and is checked below.
        )
        graph, ids = file.getvalue(), torch.arange(21).reshape(3, 7) % 5
        session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])
        wanted, (found,) = tokens(ids).numpy(), session.run(None, {"input_ids": ids.numpy()})
        if not np.abs(found - wanted).max() <= 1e-3 * np.abs(wanted).max():
            raise ValueError("the graph gives other vectors than the network")
    return graph


class _TokenVectors(torch.nn.Module):
    def __init__(self, network: torch.nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.network(input_ids=ids)[0]


@contextmanager
def _quietly(failure: str) -> Iterator[None]:
    with _converting, warnings.catch_warnings(action="ignore"):
        verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            yield
        except Exception as error:
            raise LexchainError(f"{failure}: {' '.join(str(error).split())[:200]}") from error
        finally:
            logging.set_verbosity(verbosity)
            if bars:
                logging.enable_progress_bar()
