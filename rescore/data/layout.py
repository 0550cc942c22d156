"""The options that say how a data file is laid out."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

Format = Literal["csv", "ts", "arff", "libsvm", "mat", "npz", "npy", "xlsx", "wav", "folder"]


class Layout(BaseModel):
    """Whatever is left as None is taken from the training data, or inferred from the file.

    A column is given by its name, as ``first`` or ``last``, or by its number from 1.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Format | None = Field(
        default=None, description="The file's format; csv stands for any delimited text."
    )
    label: str | None = Field(
        default=None,
        description="Where the labels are: first, last, none, or the name of a column or array.",
    )
    header: bool | None = Field(default=None, description="Whether a row names the columns.")
    ignore_columns: str | tuple[str, ...] | None = Field(
        default=None,
        description="Columns to leave out, such as an id: none, or any of first, last and "
        "column names, separated by commas.",
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="The decimal mark in delimited text."
    )
    label_table: str | None = Field(
        default=None, description="A file of labels, as a path from the data's folder."
    )
    axes: Literal["time-channels", "channels-time"] | None = Field(
        default=None, description="The order of each signal's axes in an array, file or row."
    )
    signal_column: str | None = Field(
        default=None, description="Rows are samples, and this column tells whose."
    )
    time_column: str | None = Field(
        default=None, description="This column is a clock or a counter, not a channel; or none."
    )
    window: int | None = Field(
        default=None, gt=0, description="Cut long recordings into windows of so many samples."
    )
    step: int | None = Field(
        default=None, gt=0, description="Samples from one window to the next; by default, window."
    )
    group: str | None = Field(
        default=None,
        description="The column of the person, session or device that a split must keep whole.",
    )
    pattern: str | None = Field(
        default=None,
        description="Which files of a folder to read and what their paths say, such as "
        "{label}_{group}_{take}.wav.",
    )
    channels: int | None = Field(
        default=None,
        gt=0,
        description="A row holds this many channels, in the order that axes gives.",
    )
    one_hot: int | None = Field(
        default=None, gt=1, description="So many columns at the end hold the class."
    )
    missing: str | None = Field(
        default=None, description="A value that marks a gap, such as 9.9e37."
    )
    separator: str | None = Field(
        default=None, description="Between cells: one character, tab or space."
    )

    @field_validator(
        "label", "ignore_columns", "signal_column", "time_column", "group", "missing", mode="before"
    )
    @classmethod
    def _as_text(cls, value: Any) -> Any:
        """YAML turns a column's number, or a marker such as -999, into a number."""
        if isinstance(value, list | tuple):
            return tuple(map(cls._as_text, value)) or "none"
        return str(value) if type(value) in (int, float) else value

    @field_validator("separator")
    @classmethod
    def _as_character(cls, value: str | None) -> str | None:
        spelt = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
        value = value and spelt.get(value.lower(), value)
        if value is not None and (len(value) != 1 or not value.isascii() or value in '"\r\n\0'):
            raise ValueError("give one character, tab or space")
        return value

    def but(self, **options: Any) -> "Layout":
        return self.model_copy(update=options)
