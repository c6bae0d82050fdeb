import signal
import sys


def main() -> None:
    if sys.argv[1:2] in (["serve"], ["worker"]):
        # Before the slow imports: SIGHUP's default action would end a process that is booting.
        signal.signal(signal.SIGHUP, lambda *_: None)
    from playforms.cli import run

    run()


if __name__ == "__main__":
    main()
