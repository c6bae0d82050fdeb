"""Checks of sign-in, secrets and notifications."""

from playforms.instance import Instance
from playforms.integrations.notifications.service import Notifications
from playforms.status.row import Check, Row


def notifications(instance: Instance) -> Row:
    if failures := Notifications(instance.store, instance.credentials).recent_failures():
        return Row("warning", f"{len(failures)} not delivered", {"failures": failures})
    return Row("ok", "no failed delivery")


CHECKS = [Check(130, "notifications", "Notifications", notifications)]
