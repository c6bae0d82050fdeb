"""Mail over SMTP."""

import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid, parseaddr
from html import escape

from playforms.errors import Invalid, PlayformsError, Unavailable
from playforms.integrations.http import DEFAULT_TLS, Tls, ssl_context
from playforms.integrations.notifications.message import Message

_TIMEOUT_SECONDS = 20
_OUTPUT_CHARACTERS = 200_000


@dataclass(frozen=True)
class Relay:
    host: str
    port: int | None
    secure: bool
    sender: str
    user: str = ""
    password: str = field(default="", repr=False)
    tls: Tls = DEFAULT_TLS


def send(relay: Relay, recipients: Sequence[str], message: Message) -> list[str]:
    """Returns the recipients that were refused while others were taken."""
    if not relay.host:
        raise Invalid("No mail server is configured")
    if not (sender := _address(relay.sender or relay.user)):
        raise Invalid("Mail needs a valid sender address (from_address or mail_from)")
    parsed = {recipient: _address(recipient) for recipient in recipients}
    if not (addresses := [address for address in parsed.values() if address]):
        raise Invalid("No valid mail address to send to")
    refused = _transmit(relay, _compose(sender, addresses, message))
    return [*(recipient for recipient, address in parsed.items() if not address), *refused]


def _address(text: str) -> Address | None:
    name, address = parseaddr(text)
    try:
        return Address(name, addr_spec=address) if "@" in address and text.isprintable() else None
    except (ValueError, IndexError, MessageError):
        return None


def _compose(sender: Address, recipients: list[Address], message: Message) -> EmailMessage:
    mail = EmailMessage(SMTP.clone(cte_type="7bit"))
    mail["From"], mail["To"] = sender, recipients
    # The library would decode an encoded word, line breaks and all.
    mail["Subject"] = " ".join(message.title.split()).replace("=?", "= ?")
    mail["Date"], mail["Message-ID"] = formatdate(), make_msgid(domain=sender.domain)
    mail["Auto-Submitted"] = "auto-generated"
    output = message.output
    if len(output) > _OUTPUT_CHARACTERS:
        output = f"[…]\n{output[-_OUTPUT_CHARACTERS:]}"
    mail.set_content("\n\n".join(filter(None, (message.text, message.link, output))))
    parts = (
        message.html or f'<p style="white-space: pre-line">{escape(message.text)}</p>',
        message.link and f'<p><a href="{escape(message.link)}">Open the job</a></p>',
        output and f"<pre>{escape(output)}</pre>",
    )
    mail.add_alternative("\n".join(filter(None, parts)), subtype="html")
    return mail


def _transmit(relay: Relay, mail: EmailMessage) -> list[str]:
    server = f"The mail server {relay.host}"
    try:
        with closing(_connect(relay)) as smtp:
            if not relay.secure and smtp.ehlo() and smtp.has_extn("starttls"):
                smtp.starttls(context=ssl_context(relay.tls))
            if relay.user:
                smtp.login(relay.user, relay.password)
            refused = list(smtp.send_message(mail))
            with suppress(OSError):  # it is sent, and a retry would send it twice
                smtp.quit()
            return refused
    except smtplib.SMTPRecipientsRefused as error:
        code = min(code for code, _ in error.recipients.values())
        raise _by_code(code)(f"{server} refused every recipient ({code})") from None
    except smtplib.SMTPResponseException as error:
        what = "login" if isinstance(error, smtplib.SMTPAuthenticationError) else "mail"
        raise _by_code(error.smtp_code)(
            f"{server} refused the {what} ({error.smtp_code})"
        ) from None
    except (ssl.SSLCertVerificationError, smtplib.SMTPNotSupportedError) as error:
        raise Invalid(f"{server} cannot be used", str(error)) from None
    except UnicodeError:
        raise Invalid(f"{server} needs a name and a login in ASCII") from None
    except OSError as error:
        raise Unavailable(f"{server} cannot be reached", str(error)) from None


def _connect(relay: Relay) -> smtplib.SMTP:
    if relay.secure:
        context = ssl_context(relay.tls)
        return smtplib.SMTP_SSL(
            relay.host, relay.port or 465, timeout=_TIMEOUT_SECONDS, context=context
        )
    return smtplib.SMTP(relay.host, relay.port or 25, timeout=_TIMEOUT_SECONDS)


def _by_code(code: int) -> type[PlayformsError]:
    return PlayformsError if code >= 500 else Unavailable
