import re

from pydantic import Field

from playforms.settings import Duration, EnvSettings, Location


class FormSettings(EnvSettings):
    """Forms"""

    config_path: Location | None = Field(None, description="Base config. Default: `config.yaml`.")
    forms_path: Location | None = Field(
        None, description="Used without one. Default: `forms.yaml`."
    )
    forms_folder_path: Location | None = Field(None, description="Form files. Default: `forms/`.")
    vars_files_path: Location | None = Field(
        None, description="Root of relative `varsFiles`. Default: `vars/`."
    )
    form_draft_lifetime: Duration = Field(
        8 * 3600, description="How long an open form is kept after its last change, such as `8h`."
    )
    form_max_rows: int = Field(5000, gt=0, description="Most rows in one form's tables and lists.")
    mask_extravars_regex: re.Pattern[str] = Field(
        re.compile("password|secret|token"),
        description="Extravars with such a key are masked in job views.",
    )
