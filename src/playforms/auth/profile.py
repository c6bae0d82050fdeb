"""What users may change in their own account."""

from playforms.auth.accounts import Accounts
from playforms.auth.roles import Identity
from playforms.auth.throttle import Throttle
from playforms.errors import Forbidden, Invalid
from playforms.resources.editor import Editor
from playforms.resources.kinds.accounts import User
from playforms.resources.record import MASK


class Profile:
    def __init__(self, editor: Editor, accounts: Accounts, throttle: Throttle) -> None:
        self._editor, self._accounts, self._throttle = editor, accounts, throttle

    def change(
        self,
        user: Identity,
        ip: str | None,
        email: str | None = None,
        password: str = "",
        current_password: str = "",
    ) -> None:
        """A new password ends every session and API token of the user."""
        if user.principal.type != "local":
            raise Forbidden("No access", "Your account is kept by your company's sign-in service")
        if password == MASK:
            raise Invalid("Choose another password: that one stands for a hidden secret")
        if password:
            self._prove(user.username, current_password, ip)
        given = {"password": password} | ({} if email is None else {"email": email})
        self._editor.update(User, user.username, given, user.actor(ip))

    def _prove(self, username: str, password: str, ip: str | None) -> None:
        if not password:
            raise Invalid("A new password needs the current one (currentPassword)")
        self._throttle.check(username, ip)
        is_right = self._accounts.check_password(username, password) is not None
        self._throttle.settle(username, ip, is_right=is_right)
        if not is_right:
            raise Forbidden("The current password is wrong")
