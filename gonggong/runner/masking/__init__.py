"""Takes secrets out of what leaves the machine."""

from gonggong.runner.masking.known import learn
from gonggong.runner.masking.masker import Masker, mask, mask_file, mask_reasons

__all__ = ["Masker", "learn", "mask", "mask_file", "mask_reasons"]
