import configparser
from pathlib import Path

from fvgui.cli.parser import parse

PACKAGING = Path(__file__).parents[2] / "packaging"


def test_each_action_is_a_command_line_that_the_program_takes_and_the_icon_is_there():
    entry = configparser.ConfigParser()
    entry.read(PACKAGING / "fvgui.desktop", encoding="utf-8")
    commands = [entry[section]["Exec"].split() for section in entry.sections()]
    assert {command[0] for command in commands} == {"fvgui"}
    assert [parse(command[1:]).demo for command in commands] == [False, True]
    assert (PACKAGING / f"{entry['Desktop Entry']['Icon']}.png").is_file()
