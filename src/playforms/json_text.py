"""Writes JSON. Values come from users and outside systems, so they may be any that JSON allows."""

import json
from dataclasses import asdict
from typing import Any

import orjson


def encode(data: Any) -> bytes:
    try:
        # SQLAlchemy names tables and columns with a subclass of str.
        return orjson.dumps(data, option=orjson.OPT_NON_STR_KEYS)
    except TypeError:  # an integer past 64 bits, or half a surrogate pair
        return json.dumps(data, default=asdict).encode()
