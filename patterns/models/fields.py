"""A model field that stores typed values as JSON."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

import msgspec
from django.db import models

Value = TypeVar("Value")


class StructField(Generic[Value], models.JSONField):
    """A JSON column whose Python value has the type `value_type`, which can be any that msgspec converts.

    Loading a row raises msgspec.ValidationError if its JSON has another shape, so a change to the keys of a
    struct needs a data migration.
    """

    if TYPE_CHECKING:

        def __get__(self, instance: Any, owner: Any) -> Value: ...  # type: ignore[override]
        def __set__(self, instance: Any, value: Value) -> None: ...

    def __init__(self, value_type: Any, **options: Any) -> None:
        self.value_type = value_type
        super().__init__(**options)

    def clone(self) -> Any:
        """Return a plain JSONField. Migrations use the clone, so they never depend on `value_type`."""
        _name, _path, args, options = self.deconstruct()
        return models.JSONField(*args, **options)

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Any:
        return self.to_python(super().from_db_value(value, expression, connection))

    def to_python(self, value: Any) -> Any:
        return None if value is None else msgspec.convert(value, self.value_type)

    def get_prep_value(self, value: Any) -> Any:
        return super().get_prep_value(msgspec.to_builtins(value))

    def value_to_string(self, obj: models.Model) -> Any:
        return msgspec.to_builtins(self.value_from_object(obj))
