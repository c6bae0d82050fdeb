from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from playforms.api.access import Call, SignedIn
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.errors import BadRequest
from playforms.forms.definition import Form, Tile
from playforms.forms.fields import FormField
from playforms.forms.site import Site
from playforms.forms.view import OPTIONS_PER_PAGE, Edit, FieldView

router = api_router(tags=["Forms"])

_ALWAYS_ON_A_TILE = {
    "name", "description", "categories", "image", "tile_class", "order", "icon_size",
    "overlay_icon_circle",
}  # fmt: skip
_PUBLIC_OF_A_FORM = {"name", "type", "help", "show_help", *Tile.model_fields}
_PUBLIC_OF_A_FIELD = {
    "name", "type", "label", "help", "placeholder", "icon", "group", "line", "width", "required",
    "multiple", "editable", "date_type", "accept", "subform", "values", "columns",
}  # fmt: skip


class FormRequest(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)

    form_name: str
    draft: str = Field("", description="From an earlier answer, to carry on with its results.")


class EvaluateRequest(FormRequest):
    raw_form_data: dict[str, Any] = Field({}, description="Answers, by field name or path.")
    edit: Edit = Edit()
    time_zone: str = ""
    locale: str = ""


class OptionsRequest(FormRequest):
    field: str
    search: str = ""
    offset: int = Field(0, ge=0, lt=2**31)
    limit: int = Field(OPTIONS_PER_PAGE, ge=1, le=100_000)


@router.get("/config/formlist")
async def form_list(call: SignedIn) -> Json:
    def render(site: Site) -> dict[str, Any]:
        is_admin, categories = call.user.is_admin, site.config.categories
        return {
            "categories": [each.model_dump(exclude_defaults=True) for each in categories],
            "forms": [_tile(form) for form in site.visible_to(call.user)],
            "errors": [str(problem) for problem in site.errors if is_admin],
            "warnings": [str(problem) for problem in site.warnings if is_admin],
        }

    return await _rendered(await _site(call), ("form list", call.user.roles), render)


@router.get("/config/form")
async def one_form(call: SignedIn, name: str) -> Json:
    """Admins get the whole definition; others only what the page shows of it."""
    site, is_admin = await _site(call), call.user.is_admin
    form = site.open(name, call.user)

    def render(site: Site) -> dict[str, Any]:
        if is_admin:
            shown = form.model_dump(by_alias=True, exclude_unset=True)
        else:
            shown = form.model_dump(include=_PUBLIC_OF_A_FORM, by_alias=True, exclude_unset=True)
            shown["fields"] = [_public(each) for each in form.fields if not each.hide]
        constants = (site.config.constants or {}) if is_admin else {}
        return {"constants": constants, "forms": [shown], "errors": [], "warnings": []}

    return await _rendered(site, ("form", name, is_admin), render)


@router.post("/form/evaluate")
def evaluate(call: SignedIn, request: EvaluateRequest) -> Json:
    """Each field's state, options, value and errors, and the masked extravars so far."""
    forms = call.instance.forms
    evaluation = forms.evaluate(
        forms.site().open(request.form_name, call.user),
        call.user,
        request.raw_form_data,
        draft=request.draft,
        edit=request.edit,
        time_zone=request.time_zone,
        locale=request.locale,
    )
    return Json(
        {
            "draft": evaluation.draft,
            "valid": evaluation.is_valid,
            "fields": {path: _field(view) for path, view in evaluation.fields.items()},
            "pages": [{"name": p.path, "skipped": p.is_skipped} for p in evaluation.pages],
            "extravars": evaluation.extravars,
            "diagnostics": evaluation.diagnostics,
        }
    )


@router.post("/form/options")
def options(call: SignedIn, request: OptionsRequest) -> Json:
    """Search and page through a field's options."""
    forms = call.instance.forms
    form = forms.site().open(request.form_name, call.user)
    page = request.model_dump(include={"search", "offset", "limit"})
    return Json(forms.options(form, call.user, request.draft, request.field, **page))


@router.post("/job/upload")
async def upload(call: SignedIn) -> Json:
    """Send the multipart part `file`. The answer's `filename` answers a `file` field."""
    call.user.require("allowFileUploads")
    async with call.request.form(max_files=1) as posted:
        if not isinstance(file := posted.get("file"), UploadFile):
            raise BadRequest("No file was sent")
        store, names = call.instance.forms.uploads.store, (file.filename, file.content_type)
        return Json(await run_in_threadpool(store, call.user, file.file, *(n or "" for n in names)))


async def _site(call: Call) -> Site:
    remembered = call.instance.forms.catalog.site
    return remembered.peek() or await run_in_threadpool(remembered.get)


async def _rendered(site: Site, key: object, render: Callable[[Site], Any]) -> Json:
    if key not in site.rendered:
        site.rendered[key] = bytes(Json(await run_in_threadpool(render, site)).body)
    return Json(site.rendered[key])


def _tile(form: Form) -> dict[str, Any]:
    keys = _ALWAYS_ON_A_TILE | (form.model_fields_set & Tile.model_fields.keys())
    return form.model_dump(include=keys, by_alias=True)


def _public(field: FormField) -> dict[str, Any]:
    shown = field.model_dump(include=_PUBLIC_OF_A_FIELD, by_alias=True, exclude_unset=True)
    if field.columns:  # its options have columns that the page does not show
        shown.pop("values", None)
    is_plain = (
        field.type != "password" and not field.eval_default and "$(" not in str(field.default)
    )
    return shown | {"default": field.default} if is_plain and field.default is not None else shown


def _field(view: FieldView) -> dict[str, Any]:
    shown = {
        "type": view.field.type,
        "state": view.state,
        "hidden": view.hidden,
        "label": view.label,
        "value": view.value,
        "errors": [each.as_json() for each in view.errors],
    }
    if view.options:
        shown["options"] = view.options
    return shown | ({"rows": [row.path for row in view.rows]} if view.field.has_rows else {})
