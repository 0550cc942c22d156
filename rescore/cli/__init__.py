"""The command line. Results go to stdout and messages to stderr."""

import functools
import io
import sys
import warnings
from pathlib import Path

import click
from tqdm import tqdm

from rescore.cli.driving import drive
from rescore.cli.folding import fold
from rescore.cli.forecasting import forecast
from rescore.cli.inputs import say
from rescore.cli.inspecting import inspect
from rescore.cli.predicting import predict
from rescore.cli.scoring import evaluate, score
from rescore.cli.training import add_class, fit
from rescore.study.runtime.template import copy_template
from rescore.support.threads import tracker


class _Commands(click.Group):
    """Runs a command with progress bars, and prints its warnings and errors without tracebacks."""

    def invoke(self, context: click.Context) -> None:
        bars = functools.partial(tqdm, delay=2, leave=False, mininterval=1, unit="part")
        before = tracker.set(bars)
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: say(f"Warning: {message}")
                super().invoke(context)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except (ValueError, OSError, MemoryError) as error:
            raise click.ClickException(str(error) or "Out of memory.") from None
        finally:
            tracker.reset(before)


@click.group(
    cls=_Commands,
    commands=[inspect, fit, add_class, predict, score, evaluate, forecast, drive, fold],
)
@click.version_option(package_name="rescore")
def main() -> None:
    """Classify signals and forecast series with a reservoir."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Make a study folder, where `snakemake --cores 8` runs."""
    copy_template(folder)
    say(f"Made {folder}. Edit its config.yaml if you like, and run `snakemake --cores 8` there.")
