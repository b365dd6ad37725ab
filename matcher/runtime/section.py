"""Typed settings, and changing them from a file or from options."""

import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from typing import Any, Self

import msgspec

from alignment_format.files import InputError, Location, local_path, open_input

Config = Location | Mapping[str, Any] | None
"""A TOML file, or a dictionary of the same shape."""

_WHERE_TO_LOOK = "docs/settings.md lists the settings and their values."


class Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of a settings file."""

    def changed(self, changes: Mapping[str, Any], origin: str = "the settings") -> Self:
        """A checked copy, with changes shaped like the settings file. None leaves a value as it is."""
        try:
            return msgspec.convert(_merged(msgspec.to_builtins(self), changes), type(self))
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`")
            raise InputError(f"In {origin}: {problem}. {_WHERE_TO_LOOK}") from error

    def configured(self, config: Config, migrated: Callable[[Mapping[str, Any]], Mapping[str, Any]] = dict) -> Self:
        """A checked copy, with the changes that a TOML file or a dictionary holds, after they are `migrated`."""
        if config is None or isinstance(config, Mapping):
            return self.changed(migrated(config)) if config else self
        path = local_path(config)
        with open_input(path) as stream:
            try:
                changes = tomllib.loads(stream.read().decode("utf-8-sig"))
            except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
                raise InputError(f"{path} is not TOML in UTF-8: {error}. docs/settings.md has an example.") from error
        return self.changed(migrated(changes), str(path))


def listed(given: Any) -> list[Any]:
    """The values of an option that can be repeated, which a caller may give as one value or as a collection."""
    if isinstance(given, Sequence | Set | Iterator) and not isinstance(given, str | bytes):
        return list(given)
    return [] if given is None else [given]


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merged[key] = _merged(base[key], value)
        elif value is not None:
            merged[key] = value
    return merged
