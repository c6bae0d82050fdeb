"""Writes extravars so that Ansible never evaluates them.

JSON is templated, and its `__ansible_unsafe` wrapper can be defeated. `!unsafe` holds, but on its
own it lets Ansible 2.19 read "123" as a number; such strings cannot hold a template, so they are
only quoted.
"""

from typing import Any

import yaml

_STRING = "tag:yaml.org,2002:str"


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: Any, text: str) -> Any:
    is_text_anyway = dumper.resolve(yaml.ScalarNode, text, (True, False)) == _STRING
    return dumper.represent_scalar("!unsafe" if is_text_anyway else _STRING, text, style='"')


_Dumper.add_representer(str, _represent_text)


def dump(extravars: dict[str, Any], *, allows_jinja: bool = False) -> str:
    dumper = yaml.CSafeDumper if allows_jinja else _Dumper
    return yaml.dump(extravars, Dumper=dumper, sort_keys=False, allow_unicode=True)
