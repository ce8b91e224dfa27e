"""How light is shown. The truth is averaged after one of several tone curves, so that the model favours none."""

import torch
from torch import Tensor

# Each is x (a x + b) / (x (c x + d) + e), cut off at 1.
CURVES = (
    (0.0, 1.0, 0.0, 1.0, 1.0),  # Reinhard
    (0.0625, 1.0, 0.0, 1.0, 1.0),  # the same, reaching white at 4
    (1.0, 0.12, 0.97, 0.55, 0.3),  # filmic, with a toe and a firm shoulder
    (0.6, 0.7, 0.6, 1.0, 0.8),  # gently filmic
)
CURVE_SHARES = (0.7, 0.1, 0.1, 0.1)


def tone_map(light: Tensor, curve: Tensor) -> Tensor:
    """`curve` is [batch, 6]: an exposure, then a row of CURVES."""
    exposure, a, b, c, d, e = curve.view(len(curve), 6, *[1] * (light.dim() - 1)).unbind(1)
    x = light.clamp(min=0) * exposure
    return (x * (a * x + b) / (x * (c * x + d) + e)).clamp(max=1)


def to_srgb(color: Tensor) -> Tensor:
    """The sRGB transfer."""
    return torch.where(color <= 0.0031308, color * 12.92, 1.055 * color.clamp(min=0.003) ** (1 / 2.4) - 0.055)
