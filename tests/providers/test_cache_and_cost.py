import itertools
import time

import pytest
from genai_prices import Usage, calc_price

from harness import Answer, completion

IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}


def counting():
    numbers = itertools.count(1)
    return lambda _: completion(f"answer {next(numbers)}")


def test_a_second_run_makes_no_call_and_imports_neither_client_nor_prices(ask, serve):
    server = serve(lambda _: time.sleep(0.1) or completion("ok"))
    first, second = (ask(server.model("gpt-4o-mini"), env=IMPORTS) for _ in range(2))
    assert len(server.requests) == 1
    for library in ("aiohttp", "genai_prices"):
        assert (library in first.printed, library in second.printed) == (True, False)
    assert second.rows[0]["response"]["cached"] is True
    assert second.rows[0]["latencyMs"] == first.rows[0]["latencyMs"] >= 100
    assert second.rows[0]["response"]["cost"] == first.rows[0]["response"]["cost"] > 0


def test_the_key_covers_the_whole_request_and_the_repeat(ask, serve):
    server = serve(counting())
    models = [
        server.model(),
        server.model(temperature=1),
        server.model(headers={"X-Tenant": "b"}),
        server.model(apiBaseUrl=f"{server.url}/other"),
    ]
    models = [model | {"label": f"model {n}"} for n, model in enumerate(models)]
    first, second = (ask(models, ["Hi"], "--repeat", "2").outputs for _ in range(2))
    assert len(set(first)) == len(server.requests) == 8
    assert second == first
    assert not set(ask(models, ["Hi"], "--no-cache").outputs) & set(first)


def test_errors_apps_and_keys_are_never_cached(ask, serve, project):
    key = "sk-planted-0123456789abcdefghij"
    answers = {
        "status": Answer({"error": {"message": f"bad request with {key}"}}, 400),
        "cut": '{"choices": [',
        "leak": completion(f"my key is {key}"),
        "app": completion("ok"),
    }
    server = serve(lambda received: answers[received.json["model"]])
    models = [server.model(name, apiKey=key) | {"app": name == "app"} for name in answers]
    checks = [{"type": "not-contains", "value": "sk-planted"}]
    for _ in range(2):
        assert ask(models, checks=checks).statuses == ["error", "error", "fail", "pass"]
    assert len(server.requests) == 8
    stored = [path.read_bytes() for path in project.state.rglob("*") if path.is_file()]
    assert stored
    assert not any(key.encode() in content for content in stored)


def test_cost_comes_from_the_config_the_api_or_the_list_and_is_otherwise_unknown(ask, serve):
    def handler(received):
        reported = {"cost": 0.5} if received.json["model"] == "routed" else {}
        usage = {"prompt_tokens": 300_000, "completion_tokens": 100, **reported}
        usage["prompt_tokens_details"] = {"cached_tokens": 1000}
        return completion("ok") | ({"usage": None if "uncounted" in received.path else usage})

    server = serve(handler)
    outcome = ask(
        [
            server.model("both", cost=0.001),
            server.model("apart", inputCost=0, outputCost=0.01),
            server.model("routed"),
            server.model("gpt-4o"),
            server.model("gemini-2.5-pro"),
            server.model("local"),
            server.model("half", inputCost=1),
            server.model("gpt-4.1", apiBaseUrl=f"{server.url}/uncounted"),
        ]
    )
    usage = Usage(input_tokens=300_000, cache_read_tokens=1000, output_tokens=100)
    listed = [
        float(calc_price(usage, model, provider_id=vendor).total_price)
        for vendor, model in (("openai", "gpt-4o"), ("google", "gemini-2.5-pro"))
    ]
    costs = [row["response"].get("cost") for row in outcome.rows]
    assert costs == pytest.approx([300.1, 1, 0.5, *listed, None, None, None])


def test_two_runs_at_once_share_a_cache_and_each_keeps_its_replies(project, serve):
    server = serve(counting())
    for name in "ab":
        tests = [{"vars": {"n": f"{name}{number}"}} for number in range(250)]
        config = {"prompts": ["{{n}}"], "providers": [server.model()], "tests": tests}
        project.write({f"{name}.yaml": config})
    for _ in range(2):
        runs = [project.start("eval", "-c", f"{name}.yaml", "--no-table") for name in "ab"]
        printed = [run.communicate(timeout=120)[0] for run in runs]
        assert [run.returncode for run in runs] == [0, 0], printed
    assert len(server.requests) == 500
