from pydantic import Field

from playforms.settings import EnvSettings, Location


class FormSettings(EnvSettings):
    """Forms"""

    config_path: Location | None = Field(None, description="Base config. Default: `config.yaml`.")
    forms_path: Location | None = Field(
        None, description="Used without one. Default: `forms.yaml`."
    )
    forms_folder_path: Location | None = Field(None, description="Form files. Default: `forms/`.")
    mask_extravars_regex: str = Field(
        "password|secret|token", description="Extravars with such a key are masked in job views."
    )
