from importlib.util import find_spec

from lexchain.plugin import LexchainError

ENCODER = ("huggingface_hub", "onnx", "onnxruntime", "tokenizers")
EXTRAS = {"encoder": ENCODER, "finetune": (*ENCODER, "torch", "transformers")}


def require(extra: str, user: str) -> None:
    if missing := [name for name in EXTRAS[extra] if not find_spec(name)]:
        raise LexchainError(
            f'{user} needs {", ".join(missing)}. In your clone of lexchain, run: pip install ".[{extra}]"'
        )
