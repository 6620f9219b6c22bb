"""``python -m rbfsym``."""

from rbfsym.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
