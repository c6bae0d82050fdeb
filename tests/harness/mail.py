from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.harness.tools import free_port


@contextmanager
def mailbox(tls=None):
    """A mail server on loopback. With `tls` it wants STARTTLS, and the password mail-marker."""

    class Box:
        def __init__(self):
            self.port, self.mails = free_port(), []

        async def handle_DATA(self, _server, _session, envelope):
            self.mails.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    def authenticate(_server, _session, _envelope, _mechanism, login):
        return AuthResult(success=login.password == b"mail-marker", handled=False)

    box = Box()
    options = (
        {
            "tls_context": tls,
            "require_starttls": True,
            "auth_required": True,
            "authenticator": authenticate,
        }
        if tls
        else {}
    )
    controller = Controller(box, hostname="127.0.0.1", port=box.port, **options)
    controller.start()
    try:
        yield box
    finally:
        controller.stop()
