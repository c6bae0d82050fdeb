from functools import cache

from pydantic import Field

from playforms.settings import EnvSettings


class WebSettings(EnvSettings):
    """Pages"""

    nav_home_label: str = Field("Forms", description="Text of the first link in the header.")
    nav_home_icon: str = Field("home", description="Font Awesome icon of that link.")


web_settings = cache(WebSettings.load)
