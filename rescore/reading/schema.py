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

    Attributes
    ----------
    layout
        The options that were given, completed with the columns and arrays that inference found.
    rows
        Whether a row of the training table was a whole signal or one sample of a signal. It is
        None for data that was no table, such as an array with three axes.
    width
        The number of columns of the training table, whatever their roles.
    column_names
        The names of the columns that held a signal's values, where each row was a signal.
    channel_names, channels, length, classes
        What the training signals were like. ``length`` is None if their lengths differed.
    label_table_column
        The column that held the labels, if they came from a separate table.
    index_base
        Whether the indices of a LIBSVM file counted from 0 or from 1.
    is_sound, sample_rate
        Whether the data came from sound files, and their sampling rate in hertz.
    time_step, time_unit
        The time from one sample to the next, if the data had a clock, and its unit, if the clock
        stated one.
    ranges
        For each channel, its least value, its greatest value, and the peak-to-peak amplitude
        that 95% of the signals exceeded.
    """

    layout: Layout = Layout()
    rows: Literal["signals", "samples"] | None = None
    width: int | None = None
    column_names: list[str] | None = None
    channel_names: list[str] | None = None
    channels: int | None = None
    length: int | None = None
    classes: list[str] = []
    label_table_column: str | None = None
    index_base: Literal[0, 1] | None = None
    is_sound: bool = False
    sample_rate: int | None = Field(default=None, gt=0)
    time_step: float | None = Field(default=None, gt=0)
    time_unit: Literal["s", "ms", "us", "ns"] | None = None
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
        """Return the schema as plain JSON values, for a model to store."""
        layout = self.layout.model_dump(mode="json", exclude_none=True)
        return self.model_dump(mode="json") | {"layout": layout}

    def but(self, **fields: object) -> Self:
        """Return a copy in which the given fields are replaced."""
        return self.model_copy(update=fields)

    @property
    def values_per_signal(self) -> int | None:
        """The time steps times the channels of a training signal, or None if lengths differed."""
        return self.length * self.channels if self.length and self.channels else None
