"""Pick the command, run it, and turn whatever a user can get wrong into a message."""

from __future__ import annotations

from collections.abc import Sequence

from redproof.cli.commands import add_commands
from redproof.cli.console import Parser, show_error
from redproof.core.errors import RedproofError
from redproof.core.version import __version__

COMMANDS = {
    "demo": ("redteam.demo", "scan a sample shop assistant, with no key and no network"),
    "scan": (
        "redteam.scan",
        "attack your own app from its URL or a copied request, with no config",
    ),
    "init": ("init", "write a starter config"),
    "eval": ("evaluate", "run the tests of a config"),
    "redteam": ("redteam.commands", "attack your own app, and grade it from evidence"),
    "agentdojo": ("redteam.agentdojo", "run the AgentDojo benchmark against an agent"),
    "validate": ("validate", "check a config without calling anything"),
    "compare": ("compare", "show what changed between two runs"),
    "merge": ("merge", "join the shards of a suite into one run"),
    "github": (
        "github.action",
        "the GitHub Action's step: run, compare with the base, and comment",
    ),
    "retry": ("evaluate:retry", "run the error rows of a stored run again"),
    "regrade": ("redteam.regrade", "grade a stored scan again without calling the target"),
    "judge": ("redteam.judge", "measure a judge against labels"),
    "generate": ("generate", "have a model write tests or assertions"),
    "view": ("view", "read stored runs in a browser"),
    "share": ("share", "upload a run to your team's server"),
    "serve": ("serve", "run your team's share server"),
    "list": ("runs:list", "list stored runs, prompts or data sets"),
    "show": ("runs:show", "show a stored run"),
    "export": ("runs:export", "write a stored run, or a config's tests, to a file"),
    "import": ("runs:import", "store a results file, ours or promptfoo's"),
    "delete": ("runs:delete", "delete stored runs"),
    "cache": ("state:cache", "clear the cache of model replies"),
    "config": ("state:config", "get or set saved choices, such as the judge"),
}
INTERRUPTED = 130


def main(argv: Sequence[str]) -> int:
    parser = Parser(prog="redproof", description="Evaluate and red-team LLM apps, with proof.")
    parser.add_argument("-V", "--version", action="version", version=__version__)
    # Making a parser for every command would add to the start-up of each.
    chosen = {name: COMMANDS[name] for name in argv[:1] if name in COMMANDS}
    add_commands(parser, chosen or COMMANDS)
    command: list[str] = []
    if "scan" in argv[:1] and "--" in argv:
        # argparse would take the command's first word for the URL.
        argv, command = argv[: argv.index("--")], list(argv[argv.index("--") + 1 :])
    args = parser.parse_args(argv)
    args.app_command = command
    try:
        return int(args.handler(args))
    except RedproofError as error:
        show_error(error)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
