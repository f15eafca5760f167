"""The command as a process of its own."""

import gc

from ledger.cli import main


def run() -> None:
    # Libraries' objects last as long as the process, and walking them for cycles takes a fifth of a short command.
    gc.set_threshold(500_000)
    try:
        main(prog_name="forecast-ledger")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
