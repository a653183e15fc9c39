"""Rearrange a transformer's linear layers so that they compute the same, but survive int8.

In ViT-Base a few tokens hold values a hundred deviations out. int8 has one scale for the whole
input, so those would leave the other tokens only two or three levels.
"""

import torch
from torch import nn

from detection.engine.networks.transformers import Transformer


class Levelled(nn.Module):
    """The class tokens and the patches' mean stay exact, and each patch has its own scale."""

    def __init__(self, exact: nn.Linear, classes: int) -> None:
        super().__init__()
        self.exact, self.classes = exact, classes
        self.rough = nn.Parameter(exact.weight.T.contiguous())  # The copy that is quantised.

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        mean = tokens.mean(1, keepdim=True)
        exact = self.exact(torch.cat([mean, tokens[:, : self.classes]], dim=1))
        patches = tokens[:, self.classes :] - mean
        peaks = patches.abs().amax(2, keepdim=True) + 1e-6
        patches = (patches / peaks) @ self.rough * peaks + exact[:, :1]
        return torch.cat([exact[:, 1:], patches], dim=1)


def levelled(network: nn.Module) -> nn.Module:
    """The same network, with any ViT-Base in it rearranged."""
    for transformer in [each for each in network.modules() if isinstance(each, Transformer)]:
        for name, layer in list(transformer.named_modules()):
            if isinstance(layer, nn.Linear):
                transformer.set_submodule(name, Levelled(layer, transformer.classes))
    return network.eval()
