"""The examples in the docs."""

import re
import shlex

from support.projects import REPOSITORY


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (REPOSITORY / page).read_text("utf-8"), re.DOTALL)[1]


def follow(page, cli):
    """Runs each `$ casegrid` line in turn, checks the output under it, and yields its exit code."""
    text = (REPOSITORY / page).read_text("utf-8")
    for command, shown in re.findall(r"^\$ casegrid (.*)\n((?:[^$`\n].*\n|\n)*?)(?=[$`])", text, re.MULTILINE):
        result = cli(*shlex.split(command))
        assert re.fullmatch(re.escape(shown).replace(re.escape("...\n"), "(.*\n)*"), result.out), result.out
        yield result.code
