from fastapi import APIRouter

from playforms.api.access import SignedIn
from playforms.api.envelopes import Json

router = APIRouter(tags=["Forms"])

_TILE = {"name", "description", "categories", "image", "icon", "tile_class", "order"}


@router.get("/config/formlist")
def form_list(call: SignedIn) -> Json:
    site, is_admin = call.instance.forms.site(), call.user.is_admin
    return Json(
        {
            "categories": [
                each.model_dump(exclude_defaults=True) for each in site.config.categories
            ],
            "forms": [
                form.model_dump(include=_TILE, by_alias=True) for form in site.visible_to(call.user)
            ],
            "errors": [str(problem) for problem in site.errors if is_admin],
            "warnings": [str(problem) for problem in site.warnings if is_admin],
        }
    )


@router.get("/config/form")
def one_form(call: SignedIn, name: str) -> Json:
    form = call.instance.forms.site().open(name, call.user)
    shown = form.model_dump(by_alias=True, exclude_unset=True)
    if not call.user.is_admin:
        fields = [each for each in shown.get("fields", []) if not each.get("hide")]
        shown = form.model_dump(include=_TILE, by_alias=True) | {"fields": fields}
    return Json({"constants": {}, "forms": [shown], "errors": [], "warnings": []})
