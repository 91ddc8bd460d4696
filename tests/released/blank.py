"""Takes the server's own prose, and local paths, out of stored runs before they are kept as a release's samples.

python tests/released/blank.py FOLDER [LOCAL_PATH ...]
"""

import base64
import io
import json
import sys
import zipfile
from pathlib import Path

from lab.history.journal import sealed

_PROSE = ("description", "summary", "system_prompt", "dynamic_context", "instructions", "system")
_PROSE += ("systemInstruction", "system_instruction", "title", "examples")
_STRUCTURE = ("type", "kind", "role")


def blank(value, prose=False):
    """Journals hold JSON inside JSON strings, at any depth."""
    if isinstance(value, list):
        return [blank(each, prose) for each in value]
    if isinstance(value, dict):
        prose = prose or value.get("role") in ("system", "developer")
        if value.get("type") == "log_read":  # its tracebacks quote the server's source
            return value | {"text": ""}
        if value.get("binary"):
            return value | {"body": base64.b64encode(blank_archive(base64.b64decode(value["body"]))).decode()}
        return {key: blank_field(key, each, prose) for key, each in value.items()}
    if not isinstance(value, str):
        return value
    if prose:
        return "blank"
    try:
        inner = json.loads(value) if value.startswith(("{", "[")) else None
    except ValueError:
        return value
    blanked = blank(inner)
    return value if blanked == inner else json.dumps(blanked)


def blank_field(key, value, prose):
    if key in _STRUCTURE:
        return value
    is_schema = isinstance(value, dict) and key in (
        "description",
        "summary",
        "system",
        "title",
    )  # a property of that name
    return blank(value, prose or (key in _PROSE and not is_schema))


def blank_archive(content):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, blank(old.read(name).decode()))
    return packed.getvalue()


def blank_journal(text):
    entries = [json.loads(line) for line in text.split("\n") if line]
    checksums = [entry.pop("crc", None) for entry in entries]
    text = "".join(json.dumps(blank(entry), separators=(",", ":")) + "\n" for entry in entries)
    return sealed(text.encode()).decode() if any(checksums) else text


def main(folder, *local_paths):
    for file in Path(folder).rglob("*"):
        if file.suffix in (".json", ".jsonl", ".yaml", ".md", ".xml"):
            text = file.read_text()
            for path in local_paths:
                text = text.replace(path, "/blank")
            if file.name == "journal.jsonl":
                text = blank_journal(text)
            file.write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
