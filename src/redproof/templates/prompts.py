"""Prompts that are JSON, which must stay JSON whatever the vars hold."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from redproof.core.errors import TemplateError
from redproof.core.patterns import lazy_pattern
from redproof.core.values import Json, parse_container, parse_json, to_json
from redproof.templates.plain import Template, composed, has_marks
from redproof.templates.values import Vars, to_data

Compile = Callable[[str], Template]

_BLOCK_TAG = lazy_pattern(r"\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_OPENS_JSON = lazy_pattern(r'(?:\[\s*)*+(?:\{\s*"|(?<=[\[\s])(?:"|\{\{))')
_OPENS_OBJECTS = lazy_pattern(r'\[\s*\{\s*"')
_STRING_VALUE = lazy_pattern(r'("(?:[^"\\]++|\\.)*+")(:)?')


def compile_prompt(
    text: str, prefix: str, suffix: str, *, as_text: Compile, as_json: Compile
) -> Template:
    """`as_json` compiles text so that what is printed between double quotes is escaped."""
    whole = prefix + text + suffix
    if template := _valid_json(whole, as_text):
        return template
    if (prefix or suffix) and _is_chat(text):
        chat = compile_prompt(text, "", "", as_text=as_text, as_json=as_json)
        return _with_affixes(chat, as_text(prefix), as_text(suffix))
    if has_marks(whole) and _looks_like_json(whole):
        return _json_once_rendered(as_json(whole), as_text(whole), _is_chat(whole))
    return as_text(whole)


def _outline(text: str) -> str:
    return _BLOCK_TAG.sub("", text).strip()


def _looks_like_json(text: str) -> bool:
    outline = _outline(text)
    return bool(_OPENS_JSON.match(outline)) and outline.endswith(("]", "}")) and '"' in outline


def _is_chat(text: str) -> bool:
    outline = _outline(text)
    return bool(_OPENS_OBJECTS.match(outline)) and outline.endswith("]") and '"role"' in outline


def _valid_json(text: str, as_text: Compile) -> Template | None:
    """Each string is a template of its own, and the JSON around them is written only once."""
    if not text.lstrip().startswith(("{", "[", '"')):
        return None
    try:
        written = to_json(to_data(parse_json(text)), indent=2)
    except (ValueError, RecursionError):
        return None
    steps, position = [], 0
    for string in _STRING_VALUE.finditer(written):
        if has_marks(string[1]) and not string[2]:
            steps.append((written[position : string.start()], as_text(parse_json(string[1]))))
            position = string.end()
    tail = written[position:]

    def render(vars: Vars) -> str:
        return "".join([before + to_json(part.render(vars)) for before, part in steps]) + tail

    return composed(render, [part for _, part in steps])


def _json_once_rendered(escaped: Template, unescaped: Template, is_chat: bool) -> Template:
    """For JSON with a loop or an unquoted value in it, and for text that only starts like JSON."""

    def render(vars: Vars) -> str:
        text = escaped.render(vars)
        if parse_container(text) is not None:
            return text
        text = unescaped.render(vars)
        if is_chat and parse_container(text) is None:
            hint = "{{ name | dump }} for a value outside quotes, and no comma after the last item"
            raise TemplateError("this chat prompt does not render to valid JSON", hint=hint)
        return text

    return composed(render, [escaped])


def _with_affixes(chat: Template, prefix: Template, suffix: Template) -> Template:
    """A chat's prefix and suffix go round its last user message."""

    def render(vars: Vars) -> str:
        messages = _messages(chat.render(vars))
        users = [each for each in messages if each.get("role") == "user"]
        message = (users or messages)[-1]
        message["content"] = _wrap(message.get("content"), prefix.render(vars), suffix.render(vars))
        return to_json(messages, indent=2)

    return composed(render, [chat, prefix, suffix])


def _messages(text: str) -> list[Json]:
    messages = parse_container(text)
    if not (messages and isinstance(messages, list) and all(isinstance(m, dict) for m in messages)):
        raise _nowhere_to_join()
    return messages


def _wrap(content: Any, prefix: str, suffix: str) -> Any:
    if isinstance(content, str):
        return prefix + content + suffix
    parts = content if isinstance(content, list) else []
    texts = [part for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)]
    if not texts:
        raise _nowhere_to_join()
    texts[0]["text"] = prefix + texts[0]["text"]
    texts[-1]["text"] += suffix
    return content


def _nowhere_to_join() -> TemplateError:
    message = "this chat prompt has no user message with text for a prefix or suffix to join"
    return TemplateError(message, hint="write them into the prompt itself")
