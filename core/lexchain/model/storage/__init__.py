"""The model file: one zip with a JSON manifest and plain arrays."""

from lexchain.model.storage.modelfile import load_model, read_manifest, save_model

__all__ = ["load_model", "read_manifest", "save_model"]
