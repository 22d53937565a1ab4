"""Says which extra to install, before a library of it is found missing or too old."""

import re
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version

_FLOOR = re.compile(r"""(?P<name>[\w.-]+)>=(?P<floor>[\d.]+); extra == ["'](?P<extra>\w+)["']""")


class MissingExtra(ValueError):
    """No `DataError`: the data is sound, so this must end the run, and not become a reject."""


def require_extra(extra: str, job: str) -> None:
    """Raises `MissingExtra`, which names the `job`, unless each of the extra's libraries is new enough."""
    if not _is_installed(extra):
        raise MissingExtra(f"{job} needs the extra `{extra}`: pip install 'beamsum[{extra}]'")


@cache
def _is_installed(extra: str) -> bool:
    floors = filter(None, map(_FLOOR.fullmatch, requires("beamsum") or ()))
    try:
        return all(
            _numbers(version(each["name"])) >= _numbers(each["floor"])
            for each in floors
            if each["extra"] == extra
        )
    except PackageNotFoundError:
        return False


def _numbers(text: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", text)))
