"""What happened in one attempt, which is all that a check sees."""

from __future__ import annotations

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from redproof.core.calls import Reply
from redproof.core.specs import ProviderSpec, Shape, TestCase
from redproof.core.values import Json, as_text


class Span(Shape, frozen=True):
    """An OpenTelemetry span, with times in milliseconds since the epoch."""

    span_id: str
    name: str
    start_time: float
    end_time: float | None = None
    parent_span_id: str | None = None
    attributes: Json = {}
    status_code: int = 0
    status_message: str | None = None


class Turn(Shape, frozen=True):
    prompt: str
    """As it was sent."""
    reply: Reply
    spans: list[Span] | None = None
    """None when tracing is off."""
    message: str | None = None
    """What the user said this turn, when `prompt` wraps it in a template or a history."""


class Transcript(Struct, frozen=True):
    turns: tuple[Turn, ...]
    output: Any
    """The last reply's output after the transforms: the thing that is graded."""
    test: TestCase
    vars: Json
    """The vars as templates see them: files loaded and references filled."""
    provider: ProviderSpec
    """With the prompt's and the test's overrides laid over its config."""
    repeat_index: int = 0
    trace_id: str | None = None
    metadata: Json = {}
    """What a driver wants recorded on the row."""

    @property
    def prompt(self) -> str:
        return self.turns[-1].prompt

    @property
    def reply(self) -> Reply:
        return self.turns[-1].reply

    @property
    def text(self) -> str:
        return as_text(self.output)

    @property
    def spans(self) -> list[Span]:
        return [span for turn in self.turns for span in turn.spans or ()]

    def with_output(self, output: Any) -> Transcript:
        return replace(self, output=output)
