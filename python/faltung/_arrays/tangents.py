"""PyTorch's forward mode, whose tangents DLPack and NumPy would drop without a word."""

import sys
from typing import Any


def _has_tangent(value: Any, forward_mode: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_has_tangent(item, forward_mode) for item in value)
    is_tensor = isinstance(value, sys.modules["torch"].Tensor)
    return is_tensor and forward_mode.unpack_dual(value).tangent is not None


def is_in_forward_mode() -> bool:
    forward_mode = sys.modules.get("torch.autograd.forward_ad")
    return forward_mode is not None and getattr(forward_mode, "_current_level", 0) >= 0


def refuse_tangent(value: Any, subject: str) -> None:
    """Also looks into lists. It costs nothing outside forward mode, and never imports PyTorch."""
    if is_in_forward_mode() and _has_tangent(value, sys.modules["torch.autograd.forward_ad"]):
        raise ValueError(
            f"{subject} has a forward-mode tangent, which only the image and the kernel tensor of "
            "faltung.torch.convolve and correlate may have; use those, or detach it"
        )
