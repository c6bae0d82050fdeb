import gc
import signal
import sys


def main() -> None:
    if sys.argv[1:2] in (["serve"], ["worker"]):
        # Before the slow imports: SIGHUP's default action would end a process that is booting.
        signal.signal(signal.SIGHUP, lambda *_: None)
        # Until the process is ready: what boot builds is not garbage.
        gc.disable()
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    from playforms.cli import run

    run()


if __name__ == "__main__":
    main()
