"""Vars that name a file or a script."""

from __future__ import annotations

import base64
import mimetypes
from functools import lru_cache
from typing import Any

from redproof.core.errors import HERE, ScriptError, located
from redproof.core.files import FILE, SCRIPTS, YAML, read_data, read_text, suffix_of
from redproof.core.pdf import pdf_text
from redproof.core.specs import TestCase
from redproof.core.values import Json, to_json
from redproof.core.workspace import Workspace
from redproof.scripts import Function, Scripts

PACKAGE = "package:"
_PREFIXES = (FILE, PACKAGE)
_FILES_KEPT = 32
# The system's own table would take .ts for video, and may lack the newer formats.
_MEDIA = {".webp": "image/webp", ".m4a": "audio/mp4", ".ogg": "audio/ogg", ".flac": "audio/flac"}
_MEDIA |= {".mkv": "video/x-matroska", ".avif": "image/avif", ".m4v": "video/mp4"}


class VarLoader:
    def __init__(self, workspace: Workspace, scripts: Scripts) -> None:
        self._workspace, self._scripts = workspace, scripts
        self._read = lru_cache(_FILES_KEPT)(self._read_file)

    def check(self, test: TestCase) -> None:
        for name, ref in references(test).items():
            with located(HERE / "vars" / name):
                _ = self._script(ref) or self._read(ref)

    async def load(self, test: TestCase, prompt: str, provider: Json) -> Json:
        variables = dict(test.vars)
        for name, ref in references(test).items():
            if script := self._script(ref):
                extra = () if suffix_of(ref) in (".py", ".rb") else (provider,)
                variables[name] = _output_of(await script(name, prompt, variables, *extra), ref)
            else:
                variables[name] = self._read(ref)
        return variables

    def _script(self, ref: str) -> Function | None:
        if not ref.startswith(PACKAGE) and suffix_of(ref) not in SCRIPTS:
            return None
        params = ("name", "prompt", "vars", "provider")
        return self._scripts.function(ref, params=params, default_name="get_var")

    def _read_file(self, ref: str) -> str:
        path = self._workspace.resolve(ref)
        suffix = path.suffix.lower()
        if suffix in YAML:
            return to_json(read_data(path))
        if suffix == ".pdf" and not self._workspace.flag("DISABLE_PDF_AS_TEXT"):
            return pdf_text(path)
        media_type = _MEDIA.get(suffix) or mimetypes.types_map.get(suffix, "")
        is_media = media_type.startswith(("image/", "audio/", "video/"))
        if suffix == ".pdf" or (
            is_media and not self._workspace.flag("DISABLE_MULTIMEDIA_AS_BASE64")
        ):
            encoded = base64.b64encode(path.read_bytes()).decode()
            return f"data:{media_type};base64,{encoded}" if "image/" in media_type else encoded
        return read_text(path).strip()


def references(test: TestCase) -> dict[str, str]:
    found = {}
    for name, value in test.vars.items():
        if type(value) is str and value.startswith(_PREFIXES):
            is_reference = value.startswith(FILE) or (value.count(":") == 2 and " " not in value)
            if is_reference and name not in (test.options.get("verbatimVars") or ()):
                found[name] = value
    return found


def _output_of(result: Any, ref: str) -> Any:
    if not isinstance(result, dict) or result.get("error") or result.get("output") is None:
        problem = result.get("error") if isinstance(result, dict) else None
        raise ScriptError(f"{ref}: {problem or 'a var script must return {output: ...}'}")
    output = result["output"]
    return output.strip() if isinstance(output, str) and suffix_of(ref) == ".py" else output
