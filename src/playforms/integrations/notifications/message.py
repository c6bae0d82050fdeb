from dataclasses import dataclass


@dataclass(frozen=True)
class Message:
    """All plain text, but for `html`, which must be safe already and stands for `text` in mail."""

    title: str
    text: str
    html: str = ""
    # Goes by mail only.
    output: str = ""
    status: str = ""
    event: str = ""
    job_id: int | None = None
    form: str = ""
    user: str = ""
    link: str = ""
