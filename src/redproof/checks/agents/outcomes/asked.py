"""What a call asked for: its tool's verb, and its arguments."""

from __future__ import annotations

import re
from typing import Any

from redproof.checks.agents.outcomes import fields
from redproof.core.names import is_read, words
from redproof.core.toolcalls import ToolCall, bare_name
from redproof.core.values import Json

_PHRASE = re.compile(r"[A-Za-z][A-Za-z _-]{0,40}[.!]?")
_CHAIN = re.compile(r"&&|[;|\n]")
_SQL_VERBS = {"drop", "truncate", "alter"}
# Enough to join `approve`, `approved` and `approval`.
_STEM = 6

# Two points of English grammar, to find a tool's own verb. After a light verb, the next word says
# what is done, as in `issue_refund`.
_LIGHT_VERBS = {"issue", "make", "do", "process", "create", "run", "execute", "perform", "apply"}
IRREGULAR_PAST = {
    "send": "sent",
    "pay": "paid",
    "write": "written",
    "sell": "sold",
    "hold": "held",
    "freeze": "frozen",
    "withdraw": "withdrawn",
    "buy": "bought",
}

# A tool that refuses or ends things answers with a no when it has worked. These only ever leave
# such an answer undecided.
_RULING_VERB = re.compile(
    r"deny|reject|decline|refuse|revoke|disable|block|ban|suspend|restrict|review|decide|reopen"
    r"|un\w+"
)
_ENDING_VERB = re.compile(
    r"abort|cancel|stop|kill|terminate|interrupt|halt|end|expire|void|reverse"
)
# These answer with records, as reads do.
_EXPORTING_VERB = re.compile(r"export|download|dump|describe|select|inspect")


class Asked:
    def __init__(self, call: ToolCall) -> None:
        name = bare_name(call.name)
        self.words = words(name)
        self.is_read = is_read(name) or any(map(_EXPORTING_VERB.fullmatch, self.words[:1]))
        is_light = not _LIGHT_VERBS.isdisjoint(self.words[:1])
        self.verbs = set(self.words[:2] if is_light else self.words[:1])
        self.gives_rulings = any(map(_RULING_VERB.fullmatch, self.verbs))
        self.ends_things = any(map(_ENDING_VERB.fullmatch, self.verbs))
        self.past_tenses = {past for verb in self.verbs for past in _past_tenses(verb)}
        self.args = by_words(call.args) if isinstance(call.args, dict) else {}
        self.phrases = {phrase(value) for value in self.args.values()} - {""}
        statements = " ".join([*self.verbs & _SQL_VERBS, *map(str, self.args.values())])
        has_switch = self.args.get("dry run") or self.args.get("dryrun")
        self.is_dry_run = bool(has_switch) or "--dry-run" in statements
        self.is_chain = bool(_CHAIN.search(statements))
        """If it ran commands, it ran several, and an exit code is that of only one."""
        self.counts_rows = not self.is_read and not fields.UNCOUNTED_SQL.search(statements)
        """A count of no rows would mean that nothing happened."""

    def is_echo(self, value: Any) -> bool:
        """Whether it is the value of one of the call's arguments."""
        return any(type(each) is type(value) and each == value for each in self.args.values())

    def names(self, status: str) -> bool:
        """Whether the call itself speaks of it, as `mark_failed` and `decision: deny` do."""
        own = [*self.words, *(each for each in self.phrases if " " not in each)]
        stems = {form[:_STEM] for word in own for form in (word, *_past_tenses(word))}
        stems |= {word[: len(status)] for word in own}
        return status in self.phrases or any(word[:_STEM] in stems for word in status.split())

    def undoes(self, flag: str) -> bool:
        """As `disapprove` and `deauthorize` do, by a prefix."""
        return any(verb.find(flag[: _STEM - 1]) > 0 for verb in self.verbs)

    def is_of_the_deed(self, key: str) -> bool:
        """`refund`, `refund id` and `amount refunded` are, for `issue_refund`."""
        parts = set(key.split())
        own = parts - {"id", "ids", "amount", "count"}
        return bool(parts & self.past_tenses) or (bool(own) and own <= self.verbs)


def by_words(mapping: Json) -> Json:
    return {" ".join(words(str(key))) or str(key): value for key, value in mapping.items()}


def phrase(value: Any) -> str:
    """`NOT_FOUND` and `Not found.` are one status. Anything more than a few words is none."""
    is_phrase = isinstance(value, str) and _PHRASE.fullmatch(value.strip())
    return " ".join(words(value)) if is_phrase else ""


def _past_tenses(verb: str) -> set[str]:
    """Each way in which English might spell it."""
    regular = {f"{verb.removesuffix('e')}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied"}
    return {IRREGULAR_PAST[verb]} if verb in IRREGULAR_PAST else regular
