"""The languages of the guide. It imports no Qt, so that the command line can name them."""

LANGUAGES = {
    "en": "English",
    "zh": "中文",
    "es": "Español",
    "de": "Deutsch",
    "nl": "Nederlands",
    "ja": "日本語",
    "ko": "한국어",
}


def language_code(text: str) -> str:
    """The bare language of a code such as `zh_CN`, `de-AT` or `NL`."""
    return text.replace("_", "-").partition("-")[0].lower()
