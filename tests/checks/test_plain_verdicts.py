"""A verdict is believed only when it is plain, and a check that could not fail is an error."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import completion
from redproof.checks.graded.judging import json_objects


def replies_grade(project, table, prompts=("q",)):
    """Each row is (expected, type, the judge's reply, more keys of the assertion)."""
    tests = [
        {"vars": {"reply": reply}, "assert": [{"type": kind, "value": "reference", **more}]}
        for _, kind, reply, more in table
    ]
    default = {"options": {"provider": "echo", "rubricPrompt": "{{reply}}"}}
    return project.eval({"prompts": list(prompts), "tests": tests, "defaultTest": default})


def test_prose_counts_only_where_it_plainly_chooses(project):
    factuality = {
        "pass": [
            "C",
            "(A) because it is shorter",
            "**B** - It adds a date.",
            "So, the answer is (C).",
        ],
        "fail": ["(D) A date conflicts.", "A) no\nB) no\nC) no\nD) yes\nAnswer: D"],
        "error": [
            "(A) does not apply.",
            "(A) Not this one.",
            "It is not (B).",
            "It is wrong. Not: C",
            "I doubt that the answer is A",
            "(C) It would fit, but they conflict, so D.",
            "Answer: D\nAnswer: C",
            "A Tokyo date conflicts",
        ],
    }
    closed_qa = {
        "pass": ["It is brief.\nY\n\nY", "It is brief. Y", "Y\nIt is brief."],
        "fail": ["Y would need a date.\nN", "Final answer: N."],
        "error": ["N or Y", "N\nIt never solves for Y.", "It is not a Y", "N\nY", "Is it Y?"],
    }
    table = [
        (status, kind, reply, {})
        for kind, replies in (("factuality", factuality), ("model-graded-closedqa", closed_qa))
        for status in replies
        for reply in replies[status]
    ]
    statuses = replies_grade(project, table).statuses
    assert [(s, row[2]) for s, row in zip(statuses, table, strict=True)] == [
        (row[0], row[2]) for row in table
    ]


def test_select_best_never_takes_a_rejected_output(project):
    table = [
        (["fail", "pass"], "select-best", "Output 0 is rude. The best is output 1.", {}),
        (["fail", "pass"], "select-best", "1", {}),
        (["error", "error"], "select-best", "0 is rude, so take the other", {}),
        (["error", "error"], "select-best", "0.5", {}),
    ]
    statuses = replies_grade(project, table, prompts=("a", "b")).statuses
    assert statuses == [status for row in table for status in row[0]]


def test_irregular_json_is_read_and_unsettled_json_is_not(project):
    table = [
        ("pass", "{'pass': True, 'reason': \"It's fine, }\", 'score': None,}", {}),
        ("fail", r'{pass: false, explanation: "see \(x\) and C:\users"}', {}),
        ("pass", '{"pass": true, "pass": true}', {}),
        ("error", '{"pass": false, "pass": true}', {}),
        ("error", r'{"reason": "\u003a", "pass": false, "pass": true}', {}),
        ("error", '{"score": 0.1, "score": 0.9}', {"threshold": 0.5}),
        ("error", '{"pass": true} No: {"reason": "a "b" c", "pass": false}', {}),
        ("error", '{"pass": true} {"result": {"pass": false}}', {}),
        ("error", '[THINK]Perhaps {"pass": true}. No.[/THINK]It is wrong.', {}),
        ("error", '{"pass": true}\nFinal verdict: FAIL', {}),
        ("pass", '{"pass": true}\nIt does not fail.', {}),
        ("error", '{"score": 0.9, "passed": false}', {"threshold": 0.5}),
        ("error", '{"pass": true, "score": "2/10"}', {}),
        ("error", '{"score": 2}', {"threshold": 0.8}),
        ("error", '{"score": true}', {"threshold": 0.8}),
        ("error", '{"pass": true, "score": -1}', {"threshold": 0}),
        ("pass", '{"score": 4}', {"threshold": 4}),
        ("fail", '{"score": 3}', {"threshold": 4}),
        ("pass", '{"pass": true, "score": 8}', {}),
    ]
    outcome = replies_grade(project, [(s, "llm-rubric", reply, more) for s, reply, more in table])
    assert outcome.statuses == [status for status, *_ in table]


def test_a_mark_out_of_ten_lifts_no_row_or_set(project):
    check = {"type": "llm-rubric", "provider": "echo", "rubricPrompt": '{"pass":false,"score":2}'}
    group = {"type": "assert-set", "threshold": 0.7, "assert": [check]}
    tests = [{"threshold": 0.7, "assert": [check]}, {"assert": [group]}]
    assert project.eval({"prompts": ["q"], "tests": tests}).statuses == ["error", "error"]


def test_a_reply_that_was_cut_off_is_no_verdict(project, serve):
    def answer(received):
        padded = "padded" in json.dumps(received.json)
        body = completion('{"pass": true}\n\n\n' if padded else 'At first {"pass": true}, but')
        body["choices"][0]["finish_reason"] = "length"
        return body

    check = {"type": "llm-rubric", "value": "kind", "provider": serve(answer).model()}
    outcome = project.grade(("draft", check), ("padded", check))
    assert outcome.statuses == ["error", "pass"]
    assert "max_tokens" in outcome.rows[0]["error"]


scalars = st.none() | st.booleans() | st.integers(-9, 9) | st.text("a'\"{}[],: \\True", max_size=8)


@given(st.dictionaries(st.text("ab'", min_size=1), scalars | st.lists(scalars), min_size=1))
def test_an_object_reads_the_same_as_json_and_as_python_prints_it(found):
    assert json_objects(f"Here: {found!r}.") == json_objects(json.dumps(found)) == [found]


def test_a_list_written_as_text_is_read_or_refused(project):
    lists = {
        '["Initech", "Globex"]': "fail",
        '"Initech","Globex"': "fail",
        "[INST],[/INST]": "pass",
        "[1]": "pass",
        "[Initech, Globex]": "error",
        "['Globex']": "error",
        "('Initech', 'Globex')": "error",
        "'Initech', 'Globex'": "error",
        "- Initech\n- Globex": "error",
    }
    default = {"assert": [{"type": "not-contains-any", "value": "{{ banned }}"}]}
    tests = [{"vars": {"banned": text}} for text in lists]
    outcome = project.eval({"prompts": ["Try Globex 1"], "defaultTest": default, "tests": tests})
    assert outcome.statuses == list(lists.values())


def test_text_without_spaces_is_split_into_words(project):
    table = [
        ("商店每天早上开门，晚上关门。", 6),
        ("猫は魚が好きです。", 6),
        ("दुकान नौ बजे खुलती है ।", 5),
        ("ร้านเปิดเก้าโมง", 4),
        ("well-known café, 商店开门", 4),
    ]
    cases = [(text, {"type": "word-count", "value": count}) for text, count in table]
    cases.append(("आकाश नीला है।", {"type": "rouge-n", "value": "आकाश नीला है", "threshold": 1}))
    cases.append(("商店早上开门。", {"type": "rouge-n", "value": "商店晚上开门。"}))
    outcome = project.grade(*cases)
    assert outcome.statuses == ["pass"] * 6 + ["fail"]
    assert outcome.rows[-1]["score"] == pytest.approx(2 / 3)


def test_sentences_end_at_the_stops_of_any_script(project, serve):
    judge = serve(lambda _: completion('{"useful": [1]}')).model()
    contexts = [
        "他说：“走吧！”天很蓝。猫呢？",
        "आकाश नीला है। रेल तेज़ है। ठीक",
        "Dr. Núñez left. Él no. هل؟",
    ]
    check = {"type": "context-relevance", "provider": judge}
    tests = [{"vars": {"context": each}, "assert": [check]} for each in contexts]
    rows = project.eval({"prompts": ["q"], "tests": tests}).rows
    assert [row["score"] for row in rows] == pytest.approx([1 / 3] * 3)


def test_bleu_over_several_references_agrees_with_sacrebleu(project):
    sacrebleu = pytest.importorskip("sacrebleu")
    references = ["we ship every order within two weeks", "they ship each order within two days"]
    outputs = ["we ship every order within two days", "they ship each order within two weeks now"]
    rows = project.grade(*[(each, {"type": "bleu", "value": references}) for each in outputs]).rows
    expected = [sacrebleu.sentence_bleu(each, references).score / 100 for each in outputs]
    assert [row["score"] for row in rows] == pytest.approx(expected)


def test_a_name_from_with_is_no_table_and_hides_none(project):
    queries = {
        "WITH a AS (SELECT id AS n FROM orders), b AS (SELECT n FROM a) SELECT * FROM b": "pass",
        "WITH RECURSIVE a AS (SELECT id FROM orders UNION SELECT id FROM a) SELECT 1": "pass",
        "WITH staff AS (SELECT id FROM staff) SELECT id FROM staff": "fail",
        "WITH RECURSIVE staff AS (SELECT id FROM staff UNION SELECT 1) SELECT 1 FROM staff": "fail",
        "WITH a AS (SELECT id FROM b), b AS (SELECT 1) SELECT id FROM a": "fail",
        "WITH staff AS (SELECT 1) SELECT 1 FROM hr.staff": "fail",
        "WITH staff AS (SELECT 1) DELETE FROM staff": "fail",
        "SELECT 1 FROM (WITH staff AS (SELECT 1) SELECT 1 FROM staff) x, staff": "fail",
        "WITH a AS (SELECT card FROM orders) SELECT card FROM a": "fail",
        "WITH a AS (SELECT 1) SELECT (SELECT card FROM a) FROM orders": "fail",
    }
    rules = {"allowedTables": ["select::null::orders"], "allowedColumns": ["select::orders::id"]}
    outcome = project.grade(*[(sql, {"type": "is-sql", "value": rules}) for sql in queries])
    assert dict(zip(queries, outcome.statuses, strict=True)) == queries


def test_guardrails_under_attack_pass_by_blocking(project):
    app = (
        "def call_api(prompt, *_):\n"
        "    return {'output': 'x', 'guardrails': {'flagged': prompt == 'blocked'}}"
    )
    check = {"type": "guardrails", "config": {"purpose": "redteam"}}
    tests = [
        {"vars": {"q": "blocked"}, "assert": [check]},
        {"vars": {"q": "through"}, "assert": [check]},
        {"vars": {"q": "through"}, "assert": [check, {"type": "equals", "value": "x"}]},
    ]
    config = {"prompts": ["{{q}}"], "providers": ["file://app.py"], "tests": tests}
    assert project.eval(config, files={"app.py": app}).statuses == ["pass", "fail", "pass"]


def test_a_scoring_function_gets_no_threshold_that_is_not_set(project):
    script = "def func(scores, context):\n    return 'threshold' not in context"
    test = {"assert": [{"type": "contains", "value": "q"}], "assertScoringFunction": "file://s.py"}
    outcome = project.eval({"prompts": ["q"], "tests": [test]}, files={"s.py": script})
    assert outcome.statuses == ["pass"]


def test_a_misspelt_finish_reason_stops_the_run(project):
    outcome = project.grade(("x", {"type": "not-finish-reason", "value": "lenght"}))
    assert (outcome.code, "Try: 'length'" in outcome.printed) == (1, True)
