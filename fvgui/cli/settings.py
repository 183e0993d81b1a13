"""The options that choose a method and vary its settings, for `compare`, `evaluate` and `study`."""

import argparse
from collections.abc import Iterable
from itertools import product

from fvgui.baselines.settings import MEANINGS, NAMES, Settings

_METAVARS = {"patch": "HxW", "global_range": "HxW", "local_range": "N", "steps": "N", "patch_far": "SHARE"}


def add_setting_options(
    parser: argparse.ArgumentParser, names: Iterable[str], remark: str = "each may be repeated"
) -> None:
    group = parser.add_argument_group(f"the method's settings, {remark}")
    for name in names:
        option = f"--{name.replace('_', '-')}"
        group.add_argument(option, action="append", metavar=_METAVARS.get(name), help=MEANINGS[name])


def chosen_settings(args: argparse.Namespace) -> list[Settings]:
    """Every combination of the values that were given."""
    given = {name: values for name in NAMES if (values := getattr(args, name, None))}
    combinations = (dict(zip(given, values, strict=True)) for values in product(*given.values()))
    return list(dict.fromkeys(Settings.parse(**each) for each in combinations))
