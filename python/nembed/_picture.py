"""What a figure or a page shows, and its files."""

import html
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from . import _core
from ._arrays import Floats, Table
from ._labels import Column
from ._settings import Settings
from ._watch import Watcher

Named: TypeAlias = tuple[str, Column]
Pick: TypeAlias = str | int | Named
"""A name, the column of a feature, or the values themselves."""
Naming: TypeAlias = tuple[str, list[tuple[str, str]]] | list[Named] | Path
"""A column with a name for each of some of its classes, the columns of such a table, or its file."""


@dataclass
class Shown:
    """One map of a scene."""

    title: str
    map: Floats
    novelty: Floats | None = None
    scores: list[tuple[str, float]] = field(default_factory=list)
    space: str = ""
    history: str = "[]"
    settings: str = ""
    model: _core.Model | None = None


@dataclass
class Scene:
    """Everything that a picture shows, as the engine's side reads it."""

    space: Settings
    table: Table | None
    feature_names: list[str] | None
    title: str
    maps: list[Shown] = field(default_factory=list)
    maps_per_row: int | None = None
    names: list[str] | None = None
    labels: list[Named] = field(default_factory=list)
    own_labels: list[Named] = field(default_factory=list)
    """Those that X came with."""
    stored_colors: list[tuple[str, list[str], list[str]]] = field(default_factory=list)
    """A column's name, its categories and their colors."""
    color: list[Pick] = field(default_factory=list)
    split: Pick | None = None
    group_by: Pick | None = None
    clusters: "_core.ClusterProfiles | None" = None
    is_heatmap: bool = False
    """Whether the groups are drawn as a heatmap, and not as a dot plot."""
    naming: Naming | None = None
    as_classes: list[Pick] = field(default_factory=list)
    as_numbers: list[Pick] = field(default_factory=list)
    per_row: int | None = None
    look: list[tuple[str, str]] = field(default_factory=list)
    """Each option as the command line would give it."""
    class_colors: list[tuple[str, str]] = field(default_factory=list)
    timing: tuple[Column | None, Column | None] = (None, None)

    @property
    def rows(self) -> int:
        return len(self.maps[0].map) if self.maps else self.table.rows if self.table else 0


class Picture:
    """A figure or a page. It shows itself in a notebook, and is drawn when it is shown or saved."""

    def __init__(self, scene: Scene, interactive: bool, n_jobs: int | None) -> None:
        self._scene, self._interactive, self._n_jobs = scene, interactive, n_jobs

    def render(self, format: str) -> bytes:
        """The contents of a "png", "svg", "pdf" or "html" file."""
        scene = self._scene
        with Watcher(n_jobs=self._n_jobs, data=scene.table) as watcher:
            return _core.draw(scene, format, watcher)

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the file. Its extension picks the format: png, svg, pdf or html."""
        _core.write(path, self.render(_format(path)))

    def __repr__(self) -> str:
        return f"<nembed.Picture of {self._scene.rows} samples; save(path) writes png, svg, pdf or html>"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]] | None:
        if self._interactive:
            return None
        png = self.render("png")
        # The figure has 300 dots an inch and a screen about 100. A PNG's width is at byte 16.
        return png, {"width": int.from_bytes(png[16:20], "big") // 3}

    def _repr_html_(self) -> str | None:
        if not self._interactive:
            return None
        page = html.escape(self.render("html").decode())
        return (
            f'<iframe title="nembed map" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:680px;border:0" srcdoc="{page}"></iframe>'
        )


def checked_picture(
    scene: Scene, path: str | PathLike[str] | None, interactive: bool | None, n_jobs: int | None
) -> Picture:
    # Drawing comes later, and a mistake should be reported by the line that made it.
    format = _format(path) if path is not None else "html" if interactive else None
    suits_page = _core.check_scene(scene, format)
    picture = Picture(scene, suits_page if interactive is None else interactive, n_jobs)
    if path is not None:
        picture.save(path)
    return picture


def _format(path: str | PathLike[str]) -> str:
    return Path(path).suffix.removeprefix(".")
