from fastapi import Response

from playforms.api.access import BackupOperator, Visit
from playforms.api.routers import page_router
from playforms.transfer.backups import KEY_NOTICE
from playforms.web.posts import Posted, word
from playforms.web.render import page, redirect

router = page_router("/admin/backups")


@router.get("")
def listing(call: BackupOperator) -> Response:
    return page(call, "admin/backups.html", backups=call.instance.backups, key_notice=KEY_NOTICE)


@router.post("")
def create(call: BackupOperator, form: Posted) -> Response:
    call.instance.backups.create(word(form, "description"), call.actor)
    return redirect(call, "/admin/backups?done=saved")


@router.post("/{name}/delete")
def delete(call: BackupOperator, name: str) -> Response:
    call.instance.backups.delete(name, call.actor)
    return redirect(call, "/admin/backups?done=deleted")


@router.post("/{name}/restore")
def restore(call: BackupOperator, name: str) -> Response:
    notes = call.instance.backups.restore(name, call.actor, backup_first=True)
    # Every session has ended, this one too.
    return page(Visit(call.instance, call.request), "admin/restored.html", notes=notes)
