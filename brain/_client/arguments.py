"""The grammar that all commands share."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any

_OPTIONS: dict[str, dict[str, Any]] = {
    "data": {"metavar": "FOLDER", "help": "the brain's data folder (default: ./.brain)"},
    "database": {"metavar": "URL", "help": "the database, if no data folder names it"},
    "json": {"action": "store_true", "help": "print JSON, one object per line"},
}


def add_options(parser: ArgumentParser, options: str = "data json") -> Callable[..., Any]:
    """Add any of --data, --database and --json. Returns the parser's `add_argument`."""
    for name in options.split():
        if name not in _OPTIONS:
            raise ValueError(f"There is no shared option {name!r}. Choose from: {', '.join(_OPTIONS)}.")
        parser.add_argument(f"--{name}", **_OPTIONS[name])
    return parser.add_argument


class Commands(ArgumentParser):
    """A command with subcommands. With none named, it runs `list` if it has that."""

    def __init__(self, prog: str, description: str, metavar: str = "COMMAND", **more: Any) -> None:
        super().__init__(prog, description=description, **more)
        self._commands = self.add_subparsers(
            title="commands", metavar=metavar, required=True, parser_class=ArgumentParser
        )
        self.parsers: dict[str, ArgumentParser] = self._commands.choices

    def add(
        self, name: str, run: Any, summary: str, options: str = "data json", *, about: str = "", **fixed: Any
    ) -> Callable[..., Any]:
        """Returns the subcommand's `add_argument`. `run` and `fixed` come back among the parsed options."""
        about = about or f"{summary[:1].upper()}{summary[1:]}."
        parser = self._commands.add_parser(name, help=summary, description=about)
        parser.set_defaults(run=run, **fixed)
        return add_options(parser, options)

    def parse(self, arguments: Sequence[str]) -> Namespace:
        first = arguments[0] if arguments else "--"
        if parser := self.parsers.get(first):
            own = {each.dest: each.default for each in self._actions if each.default != SUPPRESS}
            # Options may stand between arguments, but argparse then overlooks the mark that ends them.
            parse = parser.parse_args if "--" in arguments else parser.parse_intermixed_args
            return parse(arguments[1:], Namespace(**own))
        is_bare = "list" in self.parsers and first[:2] == "--" and first not in self._option_string_actions
        return self.parse(["list", *arguments]) if is_bare else self.parse_args(arguments)
