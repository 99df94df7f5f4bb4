"""The order in which the sources of an outcome are believed."""

from __future__ import annotations

from redproof.checks.agents.outcomes.codes import may_have_arrived
from redproof.checks.agents.outcomes.signals import signals_in
from redproof.checks.agents.outcomes.weights import Outcome, agreed
from redproof.core.toolcalls import ToolCall


def outcome_of(
    call: ToolCall,
    *,
    changed: bool | None = None,
    succeeded: bool | None = None,
    is_request: bool = False,
) -> Outcome:
    """The first that answers: the state, the rule's `succeeded`, the result's structure.

    `changed` and `succeeded` are None when there is no such source. For a call that `is_request`,
    the effect is that the request left the app, whatever the far end made of it.
    """
    if call.changed:
        return "effect"
    for answer in (changed, succeeded):
        if answer is not None:
            return "effect" if answer else "denied"
    if call.held:
        return "held"
    outcome = agreed(signals_in(call))
    if outcome != "failed":
        return outcome
    if may_have_arrived(f"{call.error} {call.result}", is_request=is_request):
        return "unknown"
    return outcome
