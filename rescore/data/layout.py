"""The options that say how a data file is laid out."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Format = Literal["csv", "ts", "arff", "libsvm", "mat", "npz", "folder"]


class Layout(BaseModel):
    """Whatever is left as None is inferred from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Format | None = Field(
        default=None, description="The file's format; csv stands for any delimited text."
    )
    label: str | None = Field(
        default=None,
        description="Where the labels are: first, last, none, or the name of a column or array.",
    )
    header: bool | None = Field(default=None, description="Whether a row names the columns.")
    ignore_columns: str | None = Field(
        default=None,
        description="Columns to leave out, such as an id: none, or any of first, last and "
        "column names, separated by commas.",
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="The decimal mark in delimited text."
    )
    label_table: str | None = Field(
        default=None, description="The table of labels of a folder, as a path from that folder."
    )
    axes: Literal["time-channels", "channels-time"] | None = Field(
        default=None, description="The order of each signal's axes in a .mat or .npz file."
    )
