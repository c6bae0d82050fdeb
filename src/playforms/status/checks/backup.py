from datetime import timedelta

from playforms.db.tables import iso, now
from playforms.instance import Instance
from playforms.status.row import Check, Row

# A day, and time to make one.
_STALE_AFTER = timedelta(hours=26)


def last_backup(instance: Instance) -> Row:
    backups = instance.backups
    if backups.failure:
        return Row("error", "the nightly backup failed", str(backups.failure))
    found = backups.list()
    if found and found[0].damage:
        return Row("error", f"{found[0].name} is damaged", found[0].damage)
    is_on = backups.options.nightly_backup_retention > 0
    if not found:
        is_late = is_on and now() - backups.started_at > _STALE_AFTER
        return Row(
            "warning" if is_late else "ok", "none yet" if is_on else "nightly backups are off"
        )
    newest = found[0]
    age = now() - newest.created
    detail = {"date": iso(newest.created), "file": str(newest.path), "kept": len(found)}
    return Row(
        "warning" if is_on and age > _STALE_AFTER else "ok",
        f"{age // timedelta(hours=1)} h ago",
        detail,
    )


CHECKS = [Check(55, "lastBackup", "Last backup", last_backup)]
