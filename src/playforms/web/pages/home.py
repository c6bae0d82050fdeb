from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import Response
from markupsafe import Markup

from playforms.api.access import Call, SignedIn
from playforms.api.routers import page_router
from playforms.forms.definition import Form
from playforms.forms.site import Site
from playforms.jobs.listing import JobFilter
from playforms.web import images, tiles
from playforms.web.render import page

router = page_router()

_RECENT_FORMS, _APPROVALS, _JOBS_LOOKED_AT = 5, 5, 100


@router.get("/")
def home(call: SignedIn, category: str = "", q: str = "") -> Response:
    site, query = call.instance.forms.site(), q.strip()[:200]
    mine = site.visible_to(call.user)
    forms = tiles.search(mine, query) if query else tiles.in_category(mine, category)
    values: dict[str, Any] = {"forms": forms, "query": query, "category": category}
    values["drawn_once"] = partial(_drawn_once, site)
    if "hx-request" in call.request.headers:
        return page(call, "home/tiles.html", **values)
    who = JobFilter(user=call.user.username, user_type=call.user.principal.type, steps=False)
    launched = call.instance.jobs.records.newest(call.user, _JOBS_LOOKED_AT, who)
    by_name = {form.name: form for form in mine}
    recent = {job["form"]: by_name[job["form"]] for job in launched if job["form"] in by_name}
    return page(
        call,
        "home.html",
        **values,
        total=len(mine),
        tree=tiles.category_tree(site.config.categories, mine),
        recent=list(recent.values())[:_RECENT_FORMS],
        approvals=_waiting(call),
        broken=len(site.errors),
    )


@router.get("/home/approvals")
def approvals(call: SignedIn) -> Response:
    return page(call, "home/approvals.html", approvals=_waiting(call))


@router.get("/home/image")
def tile_image(call: SignedIn, form: str) -> Response:
    return images.respond(call.instance.forms.site().open(form, call.user).image)


def _drawn_once(site: Site, draw: Callable[..., Markup], forms: list[Form], base: str) -> Markup:
    drawn: dict[str, str] = site.rendered.setdefault("tiles", {})
    drawn |= {form.name: str(draw(form, base)) for form in forms if form.name not in drawn}
    return Markup("".join([drawn[form.name] for form in forms]))


def _waiting(call: Call) -> dict[str, Any]:
    found = call.instance.jobs.records.newest(call.user, _APPROVALS + 1, JobFilter(to_approve=True))
    return {"records": found[:_APPROVALS], "has_more": len(found) > _APPROVALS}
