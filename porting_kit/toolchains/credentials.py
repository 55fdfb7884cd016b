"""Keeps the passwords and tokens in a mirror's URL out of what is shown or stored."""

import re

_URL = re.compile(r"(?<=://)\S+")
_SECRETS = (
    (re.compile(r"^.*@"), "***@"),  # the user name too, which may be a token
    (re.compile(r"/t/[^/]+"), "/t/***"),  # conda's form for a token
    (re.compile(r"\?[^)'\"]+"), "?***"),  # a mirror may redirect to a signed URL
)


def redact(text: str) -> str:
    return _URL.sub(_redact_url, text)


def _redact_url(match: re.Match[str]) -> str:
    url = match[0]
    for secret, mask in _SECRETS:
        url = secret.sub(mask, url)
    return url
