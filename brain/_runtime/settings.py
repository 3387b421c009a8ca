"""Every setting, from flags, `BRAIN_*` variables and brain.toml, in that order of precedence."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, create_model, field_validator
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from brain._client.discovery import DEFAULT_FOLDER, SETTINGS_FILE
from brain._client.settings_file import read_settings_file
from brain._runtime.folder import DATABASE_FILE, DataFolder
from brain.contracts.core.errors import ModuleError, Unavailable
from brain.contracts.core.ids import choices
from brain.kernel.catalog.catalog import Catalog
from brain.kernel.catalog.loading import Loaded
from brain.kernel.options import Options
from brain.kernel.own_types import OWN_TYPES
from brain.kernel.store.database import POSTGRESQL, SQLITE, with_schema

DEFAULT_PORT = 7411
_ANY_CASE = BeforeValidator(lambda given: str(given).strip().lower())


class Https(BaseModel):
    listen: str
    """The address of the TLS listener, such as "0.0.0.0:7443". A port alone is on loopback."""
    certificate: Path
    """The PEM file with the certificate chain. It is read at the start."""
    key: Path
    """The PEM file with the private key. It is read at the start."""

    @field_validator("listen", mode="before")
    @classmethod
    def _with_host(cls, given: Any) -> str:
        if not (found := re.fullmatch(r"(?:(\S+):)?([0-9]{1,5})", str(given).strip())):
            raise ValueError('write it like "0.0.0.0:7443"')
        return f"{found[1] or '127.0.0.1'}:{found[2]}"


class Settings(Options):
    modules: list[str] = Field(default_factory=list)
    """What `brain up` runs when it is given no module. Built-in modules such as `sensors` and `time` are
    always on."""
    data: Path = Path(DEFAULT_FOLDER)
    """The data folder, which holds one brain."""
    database: str | None = None
    """A SQLite file or a `postgresql://` URL. By default it is `brain.db` in the data folder."""
    ray: str | None = Field(None, pattern=r"^(auto|[^/\s]+:\d{1,5})$")
    """A Ray cluster to join, as HOST:PORT or "auto". By default Brain starts Ray on loopback."""
    port: Annotated[int, Field(ge=0, le=65535)] | None = None
    """The gateway's port on loopback. By default it is 7411, or a free port if that is taken. 0 picks a
    free port."""
    key_file: Path | None = None
    """The file with the keys that encrypt protected texts, one on each line. By default it is `key` in the
    data folder."""
    https: Https | None = None
    """An optional TLS listener, for other machines."""
    public_url: str | None = None
    """The address that members use, such as "https://brain.example.com". Links start with it, and the
    gateway accepts its name as `Host`."""
    log_level: Annotated[Literal["debug", "info", "warning", "error"], _ANY_CASE] = "info"
    """The least level that is logged. Libraries show only warnings and errors, because their other lines
    may hold secrets."""
    log_format: Annotated[Literal["text", "json"], _ANY_CASE] = "text"
    """With "json", each line is an object with `time` in UTC, `level`, `logger` and `message`. It adds
    `neuron`, `flow`, `alias`, `traceback` and `extra` where they apply."""

    @field_validator("public_url")
    @classmethod
    def _as_origin(cls, given: str) -> str:
        """As a browser writes it in the header Origin."""
        origin = given.strip().lower().removesuffix("/")
        if not re.fullmatch(r"https://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", origin):
            raise ValueError('write it like "https://brain.example.com", with https and no path')
        return origin.removesuffix(":443")

    @property
    def database_url(self) -> str:
        return self.url_of(self.database) if self.database else self.own_database_url

    def url_of(self, database: str) -> str:
        return with_schema(database_url(database), self.brain.schema_name)

    @property
    def own_database_url(self) -> str:
        return database_url(str(self.data / "brain.db"))


def database_url(given: str) -> str:
    scheme, is_url, rest = given.partition("://")
    if is_url and scheme in ("postgresql", "postgres", "postgresql+psycopg"):
        return POSTGRESQL + rest
    if is_url and not given.startswith(SQLITE):
        raise ModuleError(f"A database is a SQLite file's path or postgresql://..., not {scheme}://.")
    return SQLITE + str(Path(given.removeprefix(SQLITE)).absolute())


@dataclass(frozen=True)
class Configuration:
    settings: Settings
    catalog: Catalog
    given: dict[str, Any]  # All that was set, as plain data. An actor configures itself from this alone.


def gather(flags: Mapping[str, Any], sections: Mapping[str, type[BaseModel]] | None = None) -> dict[str, Any]:
    """What the three sources say together, not yet validated."""
    in_file = read_settings_file(Path(SETTINGS_FILE)) if os.path.exists(SETTINGS_FILE) else {}
    merged: dict[str, Any] = {}

    class Sources(BaseSettings, _model(*(sections or {}).items())):  # type: ignore[misc]
        model_config = SettingsConfigDict(
            env_prefix="BRAIN_", env_nested_delimiter="__", env_ignore_empty=True
        )

    try:
        in_environment = EnvSettingsSource(Sources)()
    except SettingsError as error:
        raise ModuleError(
            f"A BRAIN_ variable is wrong: {error}. Lists and tables are written as JSON."
        ) from None
    for source in (in_file, in_environment, flags):
        merged = _merged(merged, source)
    return merged


def core_settings(flags: Mapping[str, Any]) -> Settings:
    """For what must be known before any module is loaded. Modules' tables are left unchecked."""
    return _validated(
        Settings, {key: value for key, value in gather(flags).items() if key in Settings.model_fields}
    )


def given_settings(data: str | None, database: str | None) -> Settings:
    return core_settings({name: value for name, value in (("data", data), ("database", database)) if value})


def stored_database_url(data: str | None, database: str | None, *, must_exist: bool = True) -> str:
    """The database of a brain that has run before, for commands that open it themselves."""
    settings = given_settings(data, database)
    url = (
        None if settings.database else DataFolder(settings.data).read(DATABASE_FILE)
    ) or settings.database_url
    if must_exist and url.startswith(SQLITE) and not Path(path := url.removeprefix(SQLITE)).is_file():
        raise Unavailable(
            f"There is no database at {path}. Run `brain up` first, or name its folder with --data."
        )
    return url


def configure(loaded: list[Loaded], flags: Mapping[str, Any], *, isolated: bool = False) -> Configuration:
    """If `isolated`, the flags are all there is."""
    sections = {}
    for each in loaded:
        model = each.module.settings
        if isinstance(model, type) and issubclass(model, BaseModel):
            if each.module.name in Settings.model_fields:
                raise ModuleError(
                    f"{each.origin}: {each.module.name} is a setting's name. Rename the module."
                )
            sections[each.module.name] = model
    given = dict(flags) if isolated else gather(flags, sections)
    settings = _validated(_model(*sections.items()), {name: {} for name in sections} | given)
    tables = {name: getattr(settings, _field_of(name)) for name in sections}
    catalog = Catalog(OWN_TYPES, loaded, tables, settings.owner)
    for neuron_type in settings.retention:
        if neuron_type != "*" and neuron_type not in catalog.types:
            raise ModuleError(
                f"retention names no neuron type {neuron_type!r}. {choices(neuron_type, catalog.types)}"
            )
    for table in settings.brain.tables.keys() - catalog.tables.keys():
        raise ModuleError(f"brain.tables names no table {table!r}. {choices(table, catalog.tables)}")
    return Configuration(settings, catalog, given)


def _field_of(module_name: str) -> str:
    return module_name.replace("-", "_").replace(".", "_")


@lru_cache  # A test suite configures the same modules for each of its simulations.
def _model(*sections: tuple[str, type[BaseModel]]) -> type[Settings]:
    fields: Any = {
        _field_of(name): (model, ... if name.isidentifier() else Field(alias=name))
        for name, model in sections
    }
    return create_model("Settings", __base__=Settings, **fields)


def _merged(lower: Mapping[str, Any], higher: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in higher.items():
        both_tables = isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = _merged(merged[key], value) if both_tables else value
    return merged


def _validated(model: type[Settings], given: dict[str, Any]) -> Settings:
    # A module's validators read it as `info.context["data"]`, to keep files in the data folder.
    context = {"data": Path(str(given.get("data", DEFAULT_FOLDER))).absolute()}
    try:
        return model.model_validate(given, extra="forbid", context=context)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                fix = choices(str(fault["loc"][-1]), _keys_at(model, fault["loc"][:-1]))
                if fault["loc"][0] == "retention" and isinstance(fault["input"], dict):
                    fix = f'Put a type\'s name in quotes: [retention."{key.removeprefix("retention.")}"].'
                faults.append(f"There is no setting {key}. {fix}")
            elif key == "ray":
                faults.append(
                    "The setting ray is the head's HOST:PORT, or auto. Ray Client's ray:// won't do."
                )
            else:
                faults.append(f"The setting {key} is wrong: {fault['msg'].removeprefix('Value error, ')}.")
        faults.append(f"Settings come from flags, BRAIN_ variables and {SETTINGS_FILE}.")
        raise ModuleError("\n".join(faults)) from None


def _keys_at(model: Any, path: tuple[Any, ...]) -> list[str]:
    for step in path:
        fields = {field.alias or name: field for name, field in getattr(model, "model_fields", {}).items()}
        model = fields[step].annotation if step in fields else (get_args(model) or [None])[-1]
        if get_args(model)[1:] == (type(None),):
            model = get_args(model)[0]
    return [field.alias or name for name, field in getattr(model, "model_fields", {}).items()]
