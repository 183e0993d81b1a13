import sys

from fvgui.cli import main

if __name__ == "__main__":
    sys.exit(main())
