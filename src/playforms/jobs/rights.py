"""Who may do what with a job."""

from playforms.auth.roles import Identity
from playforms.errors import Conflict, Forbidden, PlayformsError
from playforms.forms.definition import Form
from playforms.jobs import approvals
from playforms.jobs.ledger import Job
from playforms.jobs.tables import ACTIVE

ACTIONS = ("abort", "approve", "reject", "relaunch", "delete")


def sees_all(user: Identity) -> bool:
    return user.is_admin or user.may("showAllJobLogs") or user.may("manageAllJobs")


def may_see(user: Identity, job: Job) -> bool:
    is_own = job.owner == user.owner
    return is_own or sees_all(user) or approvals.has_role(user, job.approvers)


def refusal(action: str, user: Identity, job: Job, form: Form | None) -> PlayformsError | None:
    """For a user who may see the job. `form` is the job's, as it is now."""
    if action in ("approve", "reject"):
        return _of_decision(action, user, job)
    if action == "relaunch":
        return _of_relaunch(user, job, form)
    if job.owner != user.owner and not (user.is_admin or user.may("manageAllJobs")):
        return _no_access(f"Only its launcher or an admin may {action} a job")
    if action == "delete":
        if not user.may("allowJobDeletion"):
            return _no_access("You do not have access to this (it needs allowJobDeletion)")
        if job.parent_id:
            return Conflict(f"Job {job.id} is a step; delete job {job.parent_id}")
        is_busy = job.status in ("queued", "running")
        return Conflict(f"Job {job.id} has not ended; abort it first") if is_busy else None
    if job.status not in ACTIVE or job.abort_requested:
        return Conflict(f"Job {job.id} has ended, or is being aborted")
    has_begun = job.status == "running" or job.parent_id or job.step
    return (
        _no_access("This form's jobs cannot be aborted")
        if has_begun and not job.abortable
        else None
    )


def _of_decision(action: str, user: Identity, job: Job) -> PlayformsError | None:
    if job.status != "approve":
        return Conflict(f"Job {job.id} does not await approval")
    if not approvals.has_role(user, job.approvers):
        return _no_access("You have none of the roles that decide on this job")
    if action == "approve" and not approvals.may_approve(user, job.approvers, job.owner):
        return _no_access("Someone else must approve a job that you launched")
    return None


def _of_relaunch(user: Identity, job: Job, form: Form | None) -> PlayformsError | None:
    if not user.may("allowJobRelaunch"):
        return _no_access("You do not have access to this (it needs allowJobRelaunch)")
    if form is None:
        return Conflict(f"The form '{job.form}' no longer loads")
    if not user.has_any(form.roles) or not form.may_relaunch:
        return _no_access(f"You may not relaunch jobs of the form '{job.form}'")
    if job.parent_id:
        return Conflict(f"Job {job.id} is a step; relaunch job {job.parent_id}")
    return Conflict(f"Job {job.id} has not ended") if job.status in ACTIVE else None


def _no_access(reason: str) -> Forbidden:
    return Forbidden("No access", reason)
