"""Hides the values under keys that name a secret (MASK_EXTRAVARS_REGEX)."""

import re
from typing import Any

from playforms.forms.placeholders.values import leaves

NO_LOG = "**NOLOG**"


def masked(data: Any, mask: re.Pattern[str], key: str = "") -> Any:
    if isinstance(data, dict):
        return {name: masked(each, mask, name) for name, each in data.items()}
    if isinstance(data, list):
        return [masked(each, mask, key) for each in data]
    return NO_LOG if isinstance(data, str) and mask.search(key) else data


def masked_out(data: Any, mask: re.Pattern[str]) -> Any:
    """Without the texts that `masked` would hide."""
    if isinstance(data, dict):
        kept = (
            pair for pair in data.items() if not (isinstance(pair[1], str) and mask.search(pair[0]))
        )
        return {name: masked_out(each, mask) for name, each in kept}
    return [masked_out(each, mask) for each in data] if isinstance(data, list) else data


def under_masked_keys(data: Any, mask: re.Pattern[str]) -> set[str]:
    """Not short words, such as the "yes" of `use_token`: masking those would garble the output."""
    texts = {leaf for leaf in leaves(data, keys=False) if isinstance(leaf, str) and len(leaf) > 5}
    return texts.difference(leaves(masked(data, mask), keys=False))
