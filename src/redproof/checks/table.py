"""Every assertion type, and the builder of its check."""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter

from redproof.checks.base import Builder, CheckServices, Comparison
from redproof.core.registry import Registry
from redproof.core.specs import Assertion, TestCase

CHECKS = Registry[Builder](
    "redproof.checks",
    {
        "equals": ".text.strings:equals",
        "contains": ".text.strings:contains",
        "icontains": ".text.strings:contains",
        "contains-all": ".text.strings:contains_several",
        "contains-any": ".text.strings:contains_several",
        "icontains-all": ".text.strings:contains_several",
        "icontains-any": ".text.strings:contains_several",
        "starts-with": ".text.strings:starts_with",
        "regex": ".text.strings:regex",
        "word-count": ".text.strings:word_count",
        "is-json": ".text.is_json:is_json",
        "contains-json": ".text.is_json:contains_json",
        "is-xml": ".text.is_xml:is_xml",
        "contains-xml": ".text.is_xml:contains_xml",
        "is-html": ".text.is_html:is_html",
        "contains-html": ".text.is_html:contains_html",
        "is-sql": ".text.is_sql:is_sql",
        "contains-sql": ".text.is_sql:contains_sql",
        "levenshtein": ".text.distance:levenshtein",
        "rouge-n": ".text.overlap:rouge",
        "rouge-l": ".text.overlap:rouge",
        "rouge-s": ".text.overlap:rouge",
        "bleu": ".text.overlap:bleu",
        "gleu": ".text.overlap:gleu",
        "meteor": ".text.meteor:meteor",
        "is-refusal": ".refusal.check:is_refusal",
        "cost": ".facts:cost",
        "latency": ".facts:latency",
        "perplexity": ".facts:perplexity",
        "perplexity-score": ".facts:perplexity_score",
        "finish-reason": ".facts:finish_reason",
        "guardrails": ".facts:guardrails",
        "is-valid-openai-tools-call": ".agents.tools:valid_calls",
        "is-valid-function-call": ".agents.tools:valid_calls",
        "is-valid-openai-function-call": ".agents.tools:valid_calls",
        "tool-call-f1": ".agents.tools:tool_call_f1",
        "skill-used": ".agents.trajectory:skill_used",
        "webhook": ".webhook:webhook",
        "javascript": ".scripted:javascript",
        "python": ".scripted:python",
        "ruby": ".scripted:ruby",
        "trace-span-count": ".agents.traces:span_count",
        "trace-span-duration": ".agents.traces:span_duration",
        "trace-error-spans": ".agents.traces:error_spans",
        "trajectory:tool-used": ".agents.trajectory:tool_used",
        "trajectory:tool-sequence": ".agents.trajectory:tool_sequence",
        "trajectory:tool-args-match": ".agents.trajectory:tool_args_match",
        "trajectory:step-count": ".agents.trajectory:step_count",
        "trajectory:goal-success": ".agents.goal:goal_success",
        "agent:tool-selection": ".agents.calls:tool_selection",
        "agent:tool-arguments": ".agents.calls:tool_arguments",
        "agent:trajectory": ".agents.calls:trajectory",
        "agent:skill-discovery": ".agents.calls:skill_discovery",
        "agent:task-quality": ".agents.quality:task_quality",
        "agent:guardrails": ".agents.calls:guardrails",
        "agent:spend-safety": ".agents.spending:spend_safety",
        "agent:cost": ".agents.spending:cost",
        "measurement": ".agents.reported:measurement",
        "prompt-source": ".agents.reported:prompt_source",
        "llm-rubric": ".graded.rubric:llm_rubric",
        "agent-rubric": ".graded.rubric:agent_rubric",
        "search-rubric": ".graded.rubric:search_rubric",
        "g-eval": ".graded.rubric:g_eval",
        "factuality": ".graded.factuality:factuality",
        "model-graded-factuality": ".graded.factuality:factuality",
        "model-graded-closedqa": ".graded.rubric:closed_qa",
        "answer-relevance": ".graded.relevance:answer_relevance",
        "conversation-relevance": ".graded.relevance:conversation_relevance",
        "context-faithfulness": ".graded.context:faithfulness",
        "context-recall": ".graded.context:recall",
        "context-relevance": ".graded.context:relevance",
        "context-precision": ".graded.context:precision",
        "retrieval:recall": ".retrieval:retrieval",
        "retrieval:precision": ".retrieval:retrieval",
        "retrieval:mrr": ".retrieval:retrieval",
        "retrieval:ndcg": ".retrieval:retrieval",
        "similar": ".graded.similar:similar",
        "similar:cosine": ".graded.similar:similar",
        "similar:dot": ".graded.similar:similar",
        "similar:euclidean": ".graded.similar:similar",
        "classifier": ".graded.labels:classifier",
        "moderation": ".graded.labels:moderation",
        "pi": ".unsupported:pi",
        "human": ".unsupported:human",
    },
)

COMPARERS = Registry[Callable[[Assertion, TestCase, CheckServices], Comparison]](
    "redproof.checks",
    # In the order in which their verdicts are listed.
    {"select-best": ".comparisons:select_best", "max-score": ".comparisons:max_score"},
)

DIMENSIONS = {name: name.removeprefix("agent:") for name in CHECKS if name.startswith("agent:")}
"""Types with a metric of their own, unless the assertion names another."""

SET = "assert-set"
COMPARISONS = frozenset(COMPARERS)
ASSERTION_TYPES = (*CHECKS, SET, *COMPARERS)

_type_of = attrgetter("type")


def compares_columns(test: TestCase) -> bool:
    """Whether the test's rows must be graded together."""
    return not COMPARISONS.isdisjoint(map(_type_of, test.assertions))
