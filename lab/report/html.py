"""The frame of a page that stands alone: it can fetch nothing, and runs no script but its own."""

import base64
import hashlib
import html
from pathlib import Path

from lab.report.text import inert

# By this a page is known to be ours, so a change must leave earlier pages recognisable.
BEGINNING = (
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
)
_ASSETS = Path(__file__).with_name("assets")


def escaped(text: str) -> str:
    return html.escape(inert(text))


def document(title: str, body: str, script: str = "") -> str:
    code = (_ASSETS / script).read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return (
        f"{BEGINNING}{digest}'; img-src data:\">\n"
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n<link rel="icon" href="data:,">\n'
        f"<title>{escaped(title)}</title>\n<style>{(_ASSETS / 'page.css').read_text(encoding='utf-8')}</style>\n"
        f"{body}\n<script>{code}</script>\n</html>\n"
    )


def badge(word: str) -> str:
    kind = "known" if "known" in word else word.split()[0]
    return f'<span class="badge {escaped(kind)}">{escaped(word)}</span>'
