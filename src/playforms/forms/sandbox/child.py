"""The sandbox process. It reads two lines, options and JSON, and answers with one."""

import json
import os
import re
import resource
import signal
import sys
import time
from collections.abc import Callable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jq
import quickjs

# Parsed JSON takes up to this many times the room of its text.
_GROWTH = 16
# Each library is loaded only for code that mentions it, which keeps a fresh context cheap.
_LIBRARIES = {
    "local": re.compile(r"\bfn"),
    "server": re.compile(r"\bfnc?\b"),
    "time": re.compile(r"\bfnTime\b|\bfn\b(?!\.)"),
    "locale": re.compile("Locale|Intl"),
    "collation": re.compile("localeCompare|Intl"),
}
_JQ_PRELUDE = """
def modulemeta: error("modules are not available"); def env: {}; def halt_error: error;
def halt_error(status): error; def leaf_paths: paths(scalars);
def fn2KB: . / 1024; def fn2MB: . / 1048576; def fn2GB: . / 1073741824;
def fnRound0: . + 0.5 | floor; def fnRound1: (. * 10 | fnRound0) / 10;
def fnRound2: (. * 100 | fnRound0) / 100; def fnRound: fnRound2;
""".replace("\n", " ")


class Refused(Exception):
    pass


@cache
def _bytecode(library: str) -> Any:
    source = Path(__file__).with_name("js").joinpath(f"{library}.js").read_text("utf-8")
    return quickjs.Context().compile(source)


def _format_for_locale(request: str) -> str:
    from playforms.forms.sandbox.locales import answer

    return answer(request)


def javascript(payload: str, room: int, mentions: str, time_zone: str) -> str:
    _use_time_zone(time_zone)
    context = quickjs.Context()
    context.set_memory_limit(room)
    try:
        context.eval_bytecode(_bytecode("core"))
        for library, trigger in _LIBRARIES.items():
            if trigger.search(mentions):
                context.add_callable("__locale", _format_for_locale)
                context.eval_bytecode(_bytecode(library))
        context.get("__start")(payload)
        while context.execute_pending_job():
            pass
        return str(context.get("__finish")())
    except quickjs.JSException as error:
        cause = str(error).partition("\n")[0]
        # Without room even for the error, the engine throws null.
        raise Refused("out of memory" if cause.startswith(("null", "(Failed")) else cause) from None


@lru_cache(maxsize=512)
def _compiled(program: str, definitions: str) -> Any:
    # After a definition, `import` and `include`, which read files, are syntax errors.
    start = "{} as $ENV | .[0] as $__texts | .[1] |"
    return jq.compile(f"{_JQ_PRELUDE}{definitions}\n{start} {program}\n")


def run_jq(payload: str, room: int, program: str, definitions: str, time_zone: str) -> str:
    _use_time_zone(time_zone)
    try:
        compiled = _compiled(program, definitions)
        outputs = compiled.input_text(payload).all() if payload else []
    except ValueError as error:
        cause = re.split(r" at <top-level>|\njq: ", str(error))[0].removeprefix("jq: error: ")
        raise Refused(f"jq: {cause[:500]}") from None
    return json.dumps(outputs, ensure_ascii=False).replace("\n", "")


@lru_cache(maxsize=1)
def _use_time_zone(name: str) -> None:
    package = find_spec("tzdata")
    assert package and package.origin
    os.environ["TZ"] = f":{Path(package.origin).with_name('zoneinfo') / name}"
    time.tzset()


def _limit_memory(room: int) -> None:
    """jq has no limit of its own, and only Linux enforces this one."""
    if sys.platform == "linux":
        used = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (used + room if room else hard, hard))


def serve() -> None:
    tasks: dict[str, Callable[..., str]] = {"javascript": javascript, "jq": run_jq}
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    while header := sys.stdin.buffer.readline():
        request, payload = json.loads(header), sys.stdin.buffer.readline().decode().rstrip("\n")
        room = request["limits"]["bytes"] + _GROWTH * len(payload)
        started = time.process_time()
        is_jq = request["task"] == "jq"
        if is_jq:
            _limit_memory(room)
        # The signal's default action ends the process, even inside a call that never returns.
        signal.setitimer(signal.ITIMER_PROF, max(request["limits"]["seconds"], 0.001))
        try:
            answer = f'"result":{tasks[request["task"]](payload, room, **request["options"])}'
        except Refused as error:
            answer = f'"error":{json.dumps(str(error))}'
        except MemoryError:
            answer = '"error":"out of memory"'
        except RecursionError:
            answer = '"error":"The result is nested too deep"'
        signal.setitimer(signal.ITIMER_PROF, 0)
        if is_jq:
            _limit_memory(0)
        line = f'{{"seconds":{time.process_time() - started:.6f},{answer}}}\n'
        sys.stdout.buffer.write(line.encode(errors="replace"))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    serve()
