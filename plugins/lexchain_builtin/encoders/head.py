"""A network with a head that scores a text by the cosine between its vector and each class's."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

# Each takes texts x tokens x width, and a mask of texts x tokens x 1. Padding is on the right.
POOL: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mean": lambda tokens, mask: (tokens * mask).sum(1) / mask.sum(1),
    "cls": lambda tokens, mask: tokens[:, 0],
    "max": lambda tokens, mask: tokens.masked_fill(~mask, -math.inf).amax(1),
    "last": lambda tokens, mask: tokens.take_along_dim(mask.sum(1, keepdim=True) - 1, 1)[:, 0],
}
SCALE_OF_SEVERAL = 10.0
SCALE_PER_NAT = 4.0
TUNED_LAYERS = 6


class Scorer(torch.nn.Module):
    def __init__(self, network: torch.nn.Module, pooling: str, classes: int, several: bool) -> None:
        super().__init__()
        self.network, self.pool, self.several = network, POOL[pooling], several
        _freeze_the_bottom(network)
        self.scale = SCALE_OF_SEVERAL if several else SCALE_PER_NAT * math.log(2 * classes)
        self.centre = torch.nn.Buffer(torch.zeros(network.config.hidden_size))
        self.directions = torch.nn.Parameter(torch.zeros(classes, len(self.centre)))
        self.bias = torch.nn.Parameter(torch.zeros(classes))

    def start(self, centre: Tensor, directions: Tensor, shares: Tensor) -> None:
        """Some encoders put all texts in a narrow cone, so the cosines are taken from its `centre`."""
        self.centre, self.directions.data = centre, functional.normalize(directions)
        if self.several:
            self.bias.data = shares.logit(eps=1e-4)

    def vectors(self, texts: list[list[int]]) -> Tensor:
        device = self.centre.device
        lengths = torch.tensor([max(1, len(text)) for text in texts], device=device)
        longest, blank = int(lengths.max()), self.network.config.pad_token_id or 0
        ids = torch.tensor([text + [blank] * (longest - len(text)) for text in texts], device=device)
        mask = torch.arange(longest, device=device) < lengths[:, None]
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            tokens = self.network(input_ids=ids, attention_mask=mask.long())[0]
        return functional.normalize(self.pool(tokens.float(), mask[..., None]))

    def weights(self) -> Tensor:
        return self.scale * functional.normalize(self.directions)

    def forward(self, texts: list[list[int]]) -> Tensor:
        return functional.normalize(self.vectors(texts) - self.centre) @ self.weights().T + self.bias

    def losses(self, texts: list[list[int]], labels: Tensor) -> Tensor:
        if self.several:
            return functional.binary_cross_entropy_with_logits(self(texts), labels.float(), reduction="none").sum(1)
        return functional.cross_entropy(self(texts), labels.long(), reduction="none")


def _freeze_the_bottom(network: torch.nn.Module) -> None:
    """Leave all that comes before the top layers as it is, so that gradients need go no deeper."""
    # Most rows of this table would get no gradient, and it is half of the weights or more.
    network.get_input_embeddings().requires_grad_(False)
    stacks = [module for module in network.modules() if isinstance(module, torch.nn.ModuleList)]
    if len(layers := max(stacks, key=len, default=torch.nn.ModuleList())) > TUNED_LAYERS:
        network.requires_grad_(False)
        layers[-TUNED_LAYERS:].requires_grad_(True)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is slower than full precision."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
