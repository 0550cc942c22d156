"""The schema: how the training data was laid out, kept so that new data is read the same way."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError

from rescore.reading.layout import Layout
from rescore.support.errors import InputError


class Schema(BaseModel):
    """What was stated or inferred about the training data. A model stores it as JSON.

    It holds no path. A field keeps its default where nothing is known, as for most fields of a
    model that was fitted to arrays in Python.
    """

    layout: Layout = Layout()  # The options that were given, and the columns that were inferred.
    rows: Literal["signals", "samples"] | None = None  # What a row was, if the data was a table.
    width: int | None = None  # The number of the table's columns, whatever their roles.
    column_names: list[str] | None = None  # Those of the values, where each row was a signal.
    channel_names: list[str] | None = None
    channels: int | None = None
    length: int | None = None  # It is None if the signals' lengths differed.
    classes: list[str] = []
    label_table_column: str | None = None
    index_base: Literal[0, 1] | None = None  # The first index of a LIBSVM file.
    is_sound: bool = False
    sample_rate: int | None = Field(default=None, gt=0)  # That of sound, in hertz.
    time_step: float | None = Field(default=None, gt=0)  # That of a clock, in its own unit.
    time_unit: Literal["s", "ms", "us", "ns"] | None = None
    # Each channel's least and greatest value, and the swing that 95% of the signals exceeded.
    ranges: list[tuple[float, float, float]] = []

    @classmethod
    def from_description(cls, description: Mapping[str, object], **known: object) -> Self:
        """Rebuild the schema from a model's description. Fields in ``known`` take precedence."""
        try:
            return cls.model_validate({**description, **known})
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"The model's description of its data is damaged: {place}.") from None

    def to_description(self) -> dict[str, Any]:
        layout = self.layout.model_dump(mode="json", exclude_none=True)
        return self.model_dump(mode="json") | {"layout": layout}

    def but(self, **fields: object) -> Self:
        return self.model_copy(update=fields)

    @property
    def values_per_signal(self) -> int | None:
        """The time steps times the channels of a training signal, or None if lengths differed."""
        return self.length * self.channels if self.length and self.channels else None
