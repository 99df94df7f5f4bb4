import asyncio
import json
import re
import shutil
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from redproof.core.errors import ConfigError, ScriptAborted, ScriptError, SetupError

PARAMS = ("output", "context")
CONTEXT = {"vars": {"city": "Quito", "n": 2}, "prompt": "Where?", "count": 9}
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
needs_ruby = pytest.mark.skipif(not shutil.which("ruby"), reason="needs Ruby")
shared_fixture = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(2**53) + 1, 2**53 - 1)
    | st.floats(-1e15, 1e15)
    | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=8,
)


def run(scripts, code, language="javascript", output="ab", **options):
    function = scripts.function(code, params=PARAMS, language=language, **options)
    return function.blocking(output, CONTEXT)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("output.length;", 2),
        ("output.length // letters", 2),
        ("const end = ';'; output + end + ';';", "ab;;"),
        ("{ ...context.vars, n: 3 }", {"city": "Quito", "n": 3}),
        ("return output", "ab"),
        ("output.length > 1 &&\n  output.length < 3\n", True),
        ("const n = output.length;\nreturn n * 2;", 4),
        ("const n = output.length;\nn * 2;", None),
        ("(text, ctx) => text + ctx.vars.city", "abQuito"),
        ("// note\nasync function check(a, b) {\n  return await b.count;\n}", 9),
        ("Promise.resolve(output).then((text) => text + '!')", "ab!"),
        ("const { vars } = context; vars.n", 2),
        ("context['vars'].n + context?.count", 11),
        ("context.hasOwnProperty('prompt') && context.vars.n", 2),
        ("arguments[1].prompt", "Where?"),
        ("`${context.prompt}`", "Where?"),
        ("2 ** 40", 2**40),
        ("'a\\0b'", "a\0b"),
        ("'😀'.slice(0, 1)", "\ufffd"),
    ],
)
def test_javascript_may_be_an_expression_a_body_or_a_function(scripts, code, expected):
    assert run(scripts, code) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("len(output)\n", 2),
        ("import re; bool(re.match('a', output))", True),
        ("(len(output) > 1 and\n len(output) < 3)", True),
        ("text = '''a\n b'''\nreturn text", "a\n b"),
        ("  n = len(output)\n  return n", 2),
        ("json.dumps(context.get('vars')['n'])", "2"),
        ("locals()['con' + 'text']['count']", 9),
        ("[12.0, float('nan'), (1,), {2}]", [12, None, [1], [2]]),
    ],
)
def test_python_may_be_an_expression_or_a_body(scripts, code, expected):
    assert json.dumps(run(scripts, code, "python")) == json.dumps(expected)


@needs_ruby
def test_ruby_returns_its_last_value_and_sees_whole_hashes(scripts):
    assert run(scripts, "context.count", "ruby") == len(CONTEXT)
    assert run(scripts, "return 1 if output.empty?\nJSON.parse('[2]')", "ruby") == [2]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("javascript", "output"),
        pytest.param("javascript", "structuredClone(output)", marks=needs_node),
        ("python", "output"),
        pytest.param("ruby", "output", marks=needs_ruby),
    ],
)
def test_values_cross_unchanged(scripts, language, code):
    @shared_fixture
    @given(json_values)
    def crosses(value):
        assert run(scripts, code, language, value) == value

    crosses()
    large = 'é\u2028"\n' * 5_000_000
    assert run(scripts, code, language, large) == large


@needs_node
@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("Buffer.from(output).toString('hex')", "6162"),
        ("process.env.PLANT", "fern"),
        ("(1234.5)['toLocale' + 'String']('en-US')", "1,234.5"),
        ("['b', 'A', 'a'].sort((x, y) => x.localeCompare(y))", ["a", "A", "b"]),
        ("try { return !!new (URL)('http://localhost/') } catch { return false }", True),
        ("/(b)/.test(output) && RegExp.$1", "b"),
        ("new Promise((done) => setTimeout(done, 1, 7))", 7),
        ("process.mainModule.require('path').basename('a/b')", "b"),
    ],
)
def test_what_quickjs_lacks_runs_in_node(open_scripts, code, expected):
    assert run(open_scripts(PLANT="fern"), code) == expected


def test_node_is_asked_for_only_when_it_is_needed(open_scripts, capsys):
    scripts = open_scripts(REDPROOF_NODE="no-such-node")
    assert run(scripts, "console.log('seen', [1]); /process|URL/.test('fetch(URL) process.env')")
    assert capsys.readouterr().err == "seen [1]\n"
    with pytest.raises(SetupError, match="install Node"):
        scripts.function("process.env.X", params=PARAMS)
    with pytest.raises(SetupError, match="install Node"):
        run(scripts, "try { return typeof crypto } catch { return true }")


@pytest.mark.parametrize("in_node", ["", pytest.param("Buffer.from('');", marks=needs_node)])
@pytest.mark.parametrize(
    ("spoil", "look"),
    [
        ("seen = 1", "typeof seen"),
        ("globalThis.seen = 1", "typeof seen"),
        ("Array.prototype.seen = 1", "typeof [].seen"),
        ("Math.seen = 1", "typeof Math.seen"),
        ("const m = JSON; m.seen = 1", "typeof JSON.seen"),
        ("({})['__pro' + 'to__'].seen = 1", "typeof ({}).seen"),
        ("context.vars.seen = 1", "typeof context.vars.seen"),
    ],
)
def test_javascript_leaves_nothing_for_the_next_row(scripts, in_node, spoil, look):
    assert run(scripts, f"{in_node}{spoil};\nreturn {look}") == "number"
    assert run(scripts, f"{in_node}\nreturn {look}") == "undefined"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("python", "global n\nn = globals().get('n', 0) + 1\nreturn n"),
        pytest.param("ruby", "$n = ($n || 0) + 1; @m = (@m || 0) + 1; $n * @m", marks=needs_ruby),
    ],
)
def test_other_languages_get_new_globals_for_each_call(scripts, language, code):
    assert [run(scripts, code, language) for _ in range(2)] == [1, 1]


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("javascript", "while (output) {}\nreturn 1"),
        ("javascript", "try { while (output) {} } catch {}\nreturn 1"),
        ("javascript", "(async () => { do await 0; while (output); return 1 })()"),
        pytest.param("javascript", "while (output) Buffer.from('');\nreturn 1", marks=needs_node),
        ("python", "while output: pass\nreturn 1"),
        pytest.param("ruby", "nil while output\n1", marks=needs_ruby),
    ],
)
def test_a_loop_is_aborted_and_other_calls_go_on(scripts, language, code):
    function = scripts.function(code, params=PARAMS, language=language, timeout=0.7)

    async def race():
        looping = asyncio.ensure_future(function(True, {}))
        await asyncio.sleep(0.01)
        assert await function(False, {}) == 1
        with pytest.raises(ScriptAborted, match="timed out"):
            await looping

    asyncio.run(race())
    assert function.blocking(False, {}) == 1


def test_slow_javascript_still_gets_its_answer(scripts, capsys):
    code = "console.log('once'); const end = Date.now() + 150;\nwhile (Date.now() < end);\nreturn 3"
    assert run(scripts, code) == 3
    assert capsys.readouterr().err == "once\n"


def test_a_promise_that_cannot_settle_is_aborted(scripts):
    with pytest.raises(ScriptAborted, match="never settles"):
        run(scripts, "new Promise(() => {})")


@pytest.mark.parametrize(
    ("language", "broken", "throwing"),
    [
        ("javascript", "output.(", "throw new Error('no good')"),
        ("python", "output.(", "raise SystemExit('no good')"),
        pytest.param("ruby", "output.((", "raise 'no good'", marks=needs_ruby),
    ],
)
def test_syntax_is_checked_at_once_and_a_throw_is_not_an_abort(scripts, language, broken, throwing):
    with pytest.raises(ConfigError, match="SyntaxError") as refused:
        scripts.function(broken, params=PARAMS, language=language)
    assert not isinstance(refused.value, SetupError)
    with pytest.raises(ScriptError, match="no good") as thrown:
        run(scripts, throwing, language)
    assert not isinstance(thrown.value, ScriptAborted)


def test_safe_mode_refuses_inline_javascript_but_not_regexes(open_scripts):
    scripts = open_scripts(PROMPTFOO_SAFE_MODE="true")
    with pytest.raises(ConfigError, match="safe mode"):
        scripts.function("true", params=PARAMS)
    assert scripts.regex("a").test("a")


def test_regexes_are_javascripts(scripts):
    assert not scripts.regex(r"\d").test("٣")
    assert not scripts.regex("a$").test("a\n")
    assert scripts.regex(r"(?<=x\s+)\p{Lu}", "u").find_all("x  É x É") == ["É", "É"]
    assert scripts.regex("(?<first>a)").replace("aa", "[$<first>]") == "[a]a"
    assert [scripts.regex("a", "g").test("a") for _ in range(2)] == [True, True]
    with pytest.raises(ConfigError, match=r"\(open"):
        scripts.regex("(open")


@shared_fixture
@given(needle=st.text("ab/\\.\n\0é", min_size=1, max_size=3), text=st.text("ab/\\.\n\0é😀"))
def test_an_escaped_regex_finds_what_a_search_does(scripts, needle, text):
    assert scripts.regex(re.escape(needle)).test(text) == (needle in text)
    assert scripts.regex(re.escape(needle)).find_all(text) == [needle] * text.count(needle)


def test_a_catastrophic_regex_is_aborted(scripts):
    with pytest.raises(ScriptAborted, match="timed out"):
        scripts.regex("^(a+)+$").test("a" * 60 + "!")


def test_callables_get_copies_of_the_arguments_that_they_take(scripts):
    async def later(output):
        return output * 2

    def spoil(output, context):
        return context["vars"].pop("n")

    for source, expected in [(later, "abab"), (spoil, 2), (lambda: {1.0}, [1]), (str, "ab")]:
        function = scripts.function(source, params=PARAMS)
        assert function.blocking("ab", CONTEXT) == expected
        assert asyncio.run(function("ab", CONTEXT)) == expected


def test_a_callable_that_raises_or_hangs_is_reported(scripts):
    def fail():
        raise TimeoutError("its own")

    with pytest.raises(ScriptError, match="its own"):
        asyncio.run(scripts.function(fail, params=())())
    hang = scripts.function(lambda: time.sleep(1), params=(), timeout=0.05)
    with pytest.raises(ScriptAborted):
        hang.blocking()
    with pytest.raises(ScriptAborted):
        asyncio.run(hang())
