from typing import Annotated

from fastapi import Query
from fastapi.responses import FileResponse

from playforms.api.access import BackupOperator
from playforms.api.envelopes import Body, Json, listing
from playforms.api.routers import api_router
from playforms.transfer.backups import KEY_NOTICE

router = api_router("/backup", tags=["Backups"])


@router.post("")
def create(call: BackupOperator, body: Body) -> Json:
    backup = call.instance.backups.create(body.get("description") or "", call.actor)
    return Json(
        {
            "message": f"Backup created. {KEY_NOTICE}",
            "backupFolder": str(backup.path.parent),
            "backupFile": str(backup.path),
            "timestamp": backup.name,
            "description": backup.description,
        }
    )


@router.get("")
def list_all(call: BackupOperator) -> Json:
    return listing([backup.as_json() for backup in call.instance.backups.list()])


@router.get("/{folder}")
def read(call: BackupOperator, folder: str) -> Json:
    return Json(call.instance.backups.get(folder).as_json())


@router.get("/{folder}/download")
def download(call: BackupOperator, folder: str) -> FileResponse:
    """Needs `showSettings` too, since a backup holds every job and password hash."""
    call.user.require("showSettings")
    path = call.instance.backups.hand_out(folder, call.actor)
    return FileResponse(path, media_type="application/zip", filename=path.name)


@router.post("/{folder}/restore")
def restore(
    call: BackupOperator,
    folder: str,
    backup_first: Annotated[bool, Query(alias="backupFirst")] = True,
) -> Json:
    """Replace everything with this backup. Everybody then signs in again."""
    notes = call.instance.backups.restore(folder, call.actor, backup_first)
    return Json({"message": "Restore completed", "restoreFolder": folder, "notes": notes})


@router.delete("/{folder}")
def delete(call: BackupOperator, folder: str) -> Json:
    call.instance.backups.delete(folder, call.actor)
    return Json({"message": "Backup deleted", "folder": folder})
