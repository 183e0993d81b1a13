"""Where the bundle's programs start. On Windows it has two, of which the launcher has no terminal."""

import sys
from pathlib import Path

from fvgui.cli import main
from fvgui.cli.windows import LAUNCHER, start_without_terminal

sys.exit(start_without_terminal() if Path(sys.executable).name.lower() == LAUNCHER else main())
