"""The JSON that each chat service and webhook takes. A message's text stays text. Pure."""

import json
import re
from typing import Any

from playforms.errors import Invalid
from playforms.integrations.notifications.message import Message

# Within the smallest limit of these services, which is Slack's 3,000 for one block.
_TITLE_CHARACTERS, _TEXT_CHARACTERS = 300, 2500
_OPEN = "Open the job"
_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_STRING_OR_PLACEHOLDER = re.compile(rf'"(?:[^"\\]|\\.)*"|{_PLACEHOLDER.pattern}')


def slack(message: Message) -> dict[str, Any]:
    title, text = _shortened(message)
    blocks: list[dict[str, Any]] = [
        {"type": "section", "text": {"type": "plain_text", "text": each}}
        for each in (title, text)
        if each
    ]
    if message.link:
        label = {"type": "plain_text", "text": _OPEN}
        button = {"type": "button", "text": label, "url": message.link}
        blocks.append({"type": "actions", "elements": [button]})
    # `<!channel>` would call everyone.
    summary = title.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return {"text": summary, "mrkdwn": False, "blocks": blocks}


def teams(message: Message) -> dict[str, Any]:
    title, text = _shortened(message)
    # A TextRun, unlike a TextBlock, is not read as Markdown.
    runs = [{"text": title, "weight": "Bolder"}, {"text": text}]
    opening = {"type": "Action.OpenUrl", "title": _OPEN, "url": message.link}
    card = {
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [{"type": "RichTextBlock", "inlines": [{"type": "TextRun", **r}]} for r in runs],
        "actions": [opening] if message.link else [],
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def telegram(message: Message, chat_id: str) -> dict[str, Any]:
    text = "\n".join(filter(None, (*_shortened(message), message.link)))
    return {"chat_id": chat_id, "text": text, "link_preview_options": {"is_disabled": True}}


def webhook(message: Message, template: str) -> Any:
    """`template` is JSON with `{{name}}` inside a string or in place of a value."""
    names = ("title", "text", "status", "event", "form", "user", "link")
    values = {name: getattr(message, name) for name in names} | {"jobId": message.job_id}
    if not template.strip():
        return values

    def value(name: str) -> Any:
        if name not in values:
            raise Invalid(f"The payload names '{name}'; it may name {', '.join(values)}")
        return values[name]

    def within_string(found: re.Match[str]) -> str:
        return json.dumps(str(value(found[1]) or ""))[1:-1]

    def fill(found: re.Match[str]) -> str:
        return (
            json.dumps(value(found[1])) if found[1] else _PLACEHOLDER.sub(within_string, found[0])
        )

    try:
        return json.loads(_STRING_OR_PLACEHOLDER.sub(fill, template))
    except (ValueError, RecursionError):
        raise Invalid("The payload is not JSON") from None


def headers(text: str) -> dict[str, str]:
    """From a JSON object, or lines of `Name: value`."""
    try:
        if text.lstrip().startswith("{"):
            return {name: str(value) for name, value in json.loads(text).items()}
        pairs = (line.split(":", 1) for line in text.splitlines() if line.strip())
        return {name.strip(): value.strip() for name, value in pairs}
    except (ValueError, RecursionError):
        raise Invalid("The headers are neither a JSON object nor lines of 'Name: value'") from None


def _shortened(message: Message) -> tuple[str, str]:
    def cut(text: str, limit: int) -> str:
        return text if len(text) <= limit else f"{text[: limit - 1]}…"

    return cut(message.title, _TITLE_CHARACTERS), cut(message.text, _TEXT_CHARACTERS)
