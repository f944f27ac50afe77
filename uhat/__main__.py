"""The entry point. It imports nothing at first, so that an early Ctrl-C prints no traceback."""


def main() -> int:
    try:
        import gc

        gc.set_threshold(200_000)  # Collections during the imports would find nothing.
        from uhat.cli.main import main

        code = main()
        gc.freeze()  # Nor would those at the exit.
        return code
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    raise SystemExit(main())
