"""The one point that everything passes on its way to the store, and so to exports and screens."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from redproof.core.jobs import SWITCHES
from redproof.core.results import Failure, Row
from redproof.core.runs import Results, Run, decode_row
from redproof.core.secret_search import places, replace_spans
from redproof.core.secrets import REDACTED, STRIPPED, Secrets
from redproof.core.specs import Assertion
from redproof.core.values import Json, as_text, encode_json, parse_json
from redproof.core.workspace import Workspace

# Test data is what the user is testing: a var named "password" is not a credential of theirs.
_TEST_DATA = frozenset({"var", "value", "providerOutput", "reason", "raw", "world"})
_HARMLESS_OPTIONS = SWITCHES - {"provider"}
_STRIPPED = {
    "STRIP_PROMPT_TEXT": (("prompt", "raw"), ("turns",)),
    "STRIP_RESPONSE_OUTPUT": (("response", "output"), ("response", "raw"), ("turns",)),
    "STRIP_TEST_VARS": (("vars",), ("testCase", "vars")),
    "STRIP_GRADING_RESULT": (("gradingResult",),),
    "STRIP_METADATA": (("metadata",), ("testCase", "metadata"), ("response", "metadata")),
}
_PROVIDER_KEYS = frozenset(
    {"provider", "providers", "targets", "grader", "config", "options", "env", "tap"}
)
# A config's own blocks, which hold anchors for its providers.
_OWN_BLOCKS = ("x-", "_", ".")
# Where a row quotes its reply, and under which keys a history or a report keeps other replies.
_QUOTING_KEYS = ("error", "gradingResult", "metadata")
_REPLY_KEYS = ("output", "reply")
# A shorter reply, such as "yes", is also a word of our own messages.
_MIN_QUOTED_REPLY = 15

_decode_run = msgspec.json.Decoder(Run).decode
_assertion_of = attrgetter("assertion")


class Scrubber:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._secrets = workspace, workspace.secrets
        self._stripped = {
            path for name, paths in _STRIPPED.items() if workspace.flag(name) for path in paths
        }
        self._strips_replies = ("response", "output") in self._stripped
        self._latest_options: tuple[bytes, Json] = b"", {}
        self._latest_harmless: list[Assertion] = []

    def row(self, row: Row) -> bytes:
        if not row.test_case.options.keys() <= _HARMLESS_OPTIONS:
            test = replace(row.test_case, options=self._redacted_options(row.test_case.options))
            row = replace(row, test_case=test)
        encoded = encode_json(row)
        self._secrets.add_vars(row.vars)
        if self._stripped or _may_hold_settings(row) or self._checks_may_hold_settings(row):
            plain = parse_json(encoded)
            for key in ("testCase", "gradingResult", "prompt", "provider"):
                plain[key] = redact({key: plain[key]}, self._secrets)[key]
            if self._strips_replies:
                _strip_quotations(plain, row)
            for path in self._stripped:
                _strip(plain, path)
            encoded = encode_json(plain)
        # An answer may hold "not-needed" by chance. An error that does is quoting the request.
        is_answer = row.failure_reason != Failure.ERROR
        scrubbed = self._readable(encoded, decode_row, keep_placeholders=is_answer)
        if scrubbed != encoded:
            for name in self._secrets.names_in(as_text(row.output)):
                self._workspace.warn(f"a reply held a secret ({name}), saved as {REDACTED}")
        return scrubbed

    def _checks_may_hold_settings(self, row: Row) -> bool:
        """Most rows have the very assertions of the one before, which need no second look."""
        verdicts = row.grading_result.children if row.grading_result else ()
        assertions = [*row.test_case.assertions, *filter(None, map(_assertion_of, verdicts))]
        if assertions == self._latest_harmless:
            return False
        for each in assertions:
            if each.provider or each.config or each.assertions or each.type.endswith("webhook"):
                return True
        self._latest_harmless = assertions
        return False

    def _redacted_options(self, options: Json) -> Json:
        """Most rows have the options of the one before, such as the suite's judge."""
        encoded = encode_json(options)
        if encoded != self._latest_options[0]:
            self._latest_options = encoded, self._secrets.redact(parse_json(encoded), "options")
        return self._latest_options[1]

    def run(self, run: Run) -> bytes:
        secrets = self._secrets
        config = redact_config(run.config, secrets)
        if ("vars",) in self._stripped:
            config = {key: value for key, value in config.items() if key != "tests"}
        columns = [
            replace(
                column,
                provider=secrets.redact(column.provider),
                raw=STRIPPED if ("prompt", "raw") in self._stripped else column.raw,
            )
            for column in run.columns
        ]
        run = replace(run, config=config, flags=redact(run.flags, secrets), columns=columns)
        if self._strips_replies:
            run = replace(run, extras=_without_replies(parse_json(encode_json(run.extras)), []))
        encoded = encode_json(run)
        scrubbed = self._readable(encoded, _decode_run)
        if scrubbed == encoded:
            return encoded
        # A folder may be named as a password is, and the run cannot go on without its files.
        return encode_json(replace(_decode_run(scrubbed), id=run.id, config_files=run.config_files))

    def results(self, results: Results) -> Results:
        """A stored run on its way out, under the secrets and `STRIP_` settings of the present."""

        def encoded(control: bool) -> Iterator[bytes]:
            for body in results.encoded(control):
                is_clean = not self._stripped and self._secrets.scrub_json(body) == body
                yield body if is_clean else self.row(decode_row(body))

        return Results(_decode_run(self.run(results.run)), encoded)

    def _readable(
        self, encoded: bytes, decode: Callable[[bytes], object], keep_placeholders: bool = False
    ) -> bytes:
        """Scrubbed JSON that `decode` still takes."""
        scrub = partial(self._secrets.scrub_json, encoded, keep_placeholders=keep_placeholders)
        scrubbed = scrub()
        if scrubbed != encoded:
            try:
                decode(scrubbed)
            except msgspec.ValidationError:
                # The secret is also one of our own keys or counts, by chance.
                return scrub(keep_shape=True)
        return scrubbed


def _may_hold_settings(row: Row) -> bool:
    test, name = row.test_case, row.provider.id + row.provider.label
    if test.provider or row.prompt.config:
        return True
    return "?" in name or "@" in name or name.startswith("exec:")


def redact_config(config: Json, secrets: Secrets) -> Json:
    """A copy of a whole config without its credentials."""
    plain = redact(config, secrets)
    return {
        key: secrets.redact(value, key) if str(key).startswith(_OWN_BLOCKS) else value
        for key, value in plain.items()
    }


def redact(config: Any, secrets: Secrets) -> Any:
    """A copy of any part of a config without the credentials of the providers in it."""
    if isinstance(config, list):
        return [redact(item, secrets) for item in config]
    if not isinstance(config, dict):
        return config
    copy = dict(config)
    for key, value in config.items():
        if key == "vars":
            if isinstance(value, dict):
                secrets.add_vars(value)
        elif key == "credentials" and isinstance(value, dict):
            # A test user's, whatever they are called.
            copy[key] = {name: secrets.redact(each, key) for name, each in value.items()}
        elif key in _PROVIDER_KEYS:
            copy[key] = secrets.redact(value, key)
        elif key not in _TEST_DATA:
            copy[key] = redact(value, secrets)
    kind, url = config.get("type"), config.get("value")
    if kind in ("webhook", "not-webhook") and isinstance(url, str):
        copy["value"] = secrets.redact_webhook(url)
    return copy


def _strip(row: Json, path: tuple[str, ...]) -> None:
    holder = row[path[0]] if len(path) > 1 else row
    if holder and (value := holder.get(path[-1])):
        emptied = None if path == ("gradingResult",) else type(value)()
        holder[path[-1]] = STRIPPED if path[-1] in ("raw", "output") else emptied


def _strip_quotations(plain: Json, row: Row) -> None:
    outputs = {as_text(row.output), *(as_text(turn.reply.output) for turn in row.exchange)}
    replies = [each for each in outputs if len(each) >= _MIN_QUOTED_REPLY]
    replies += [as_text([each])[2:-2] for each in replies]
    for key in plain.keys() & _QUOTING_KEYS:
        plain[key] = _without_replies(plain[key], replies)


def _without_replies(value: Any, replies: list[str], key: str = "") -> Any:
    """A scan's `evidence` stays, since a finding is nothing without it."""
    if key in ("evidence", "assertion"):
        return value
    if isinstance(value, dict):
        return {name: _without_replies(each, replies, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_without_replies(each, replies, key) for each in value]
    if not isinstance(value, str):
        return value
    if key in _REPLY_KEYS:
        return STRIPPED
    return replace_spans(value, [at for reply in replies for at in places(reply, value)], STRIPPED)
