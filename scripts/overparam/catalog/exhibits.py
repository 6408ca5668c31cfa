"""Every exhibit: its runs, the settings that it depends on, and how its parquet is put together."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from overparam.catalog import additions, dissertation, volterra
from overparam.pipeline.runs import Run
from overparam.settings.model import Settings


@dataclass(frozen=True)
class Exhibit:
    """One figure or table. It is drawn by the module `plots.<name>`.

    `summary` names the module of `summaries` whose function `<name>` reshapes the runs' rows.
    `borrows` says that the paper states its blocks' settings for another exhibit, so here they are
    our choice.
    """

    name: str
    title: str
    runs: Callable[[Settings], Iterable[Run]]
    blocks: tuple[str, ...]
    summary: str | None = None
    addition: bool = False
    borrows: bool = False

    @property
    def suffixes(self) -> tuple[str, str]:
        """The endings of its files; the first is the one that a screen shows."""
        return ("md", "tex") if self.name.startswith("table") else ("png", "pdf")


def _theory(
    name: str,
    title: str,
    runs: Callable[[Settings], Iterable[Run]],
    *also: str,
    summary: str | None = None,
) -> Exhibit:
    return Exhibit(name, title, runs, (name, *also), summary, addition=True)


_RIDGE, _RELU = ("sgd_vs_ridge",), ("deep_relu",)
_IMAGES, _CNN, _BANDS = ("image_classifiers",), ("cubic_cnn",), ("concentration",)

EXHIBITS = {
    exhibit.name: exhibit
    for exhibit in (
        Exhibit(
            "fig_3_1",
            "Figure 3.1: SGD against ridge regression",
            dissertation.sgd_vs_ridge,
            _RIDGE,
            "ridge",
        ),
        Exhibit(
            "table_3_1",
            "Table 3.1: the numbers behind Figure 3.1",
            dissertation.sgd_vs_ridge,
            _RIDGE,
            "ridge",
            addition=True,
        ),
        Exhibit(
            "fig_4_1",
            "Figure 4.1: training loss by width",
            dissertation.deep_relu,
            _RELU,
            "descent",
        ),
        Exhibit(
            "fig_4_2",
            "Figure 4.2: distance from the initialisation",
            dissertation.deep_relu,
            _RELU,
            "descent",
        ),
        Exhibit(
            "fig_4_3", "Figure 4.3: activations changed", dissertation.deep_relu, _RELU, "descent"
        ),
        Exhibit("table_5_1", "Table 5.1: published bounds", dissertation.published_bounds, ()),
        Exhibit(
            "fig_5_1",
            "Figure 5.1: the least width that fits",
            dissertation.least_width,
            ("least_width",),
            "width",
        ),
        Exhibit(
            "table_6_1",
            "Table 6.1: Adam against SGD on CIFAR-10",
            dissertation.image_classifiers,
            _IMAGES,
            "adam",
        ),
        Exhibit(
            "fig_6_1", "Figure 6.1: AlexNet's first layer", dissertation.alexnets, _IMAGES, "adam"
        ),
        Exhibit(
            "table_6_2",
            "Table 6.2: Adam against GD on the patch model",
            dissertation.cubic_cnns,
            _CNN,
            "adam",
        ),
        Exhibit(
            "fig_6_2",
            "Figure 6.2: feature learning and noise memorisation",
            dissertation.cubic_cnns,
            _CNN,
        ),
        Exhibit(
            "volterra_fig_1",
            "Volterra Figure 1: the loss around Psi",
            volterra.loss_concentration,
            _BANDS,
        ),
        Exhibit(
            "volterra_fig_2",
            "Volterra Figure 2: the resolvent's entries",
            volterra.resolvent,
            ("resolvent",),
            "resolvent",
        ),
        Exhibit(
            "volterra_fig_3",
            "Volterra Figure 3: the risk around Omega",
            volterra.risk_concentration,
            _BANDS,
            borrows=True,
        ),
        _theory("theory_bounds", "Chapter 2: the exact risk between its bounds", additions.bounds),
        _theory("theory_rates", "Corollary 2.2.9: four spectra and their rates", additions.rates),
        _theory(
            "theory_inflation", "Chapter 3: ridge's sample size against SGD's", additions.inflation
        ),
        _theory("theory_ntrf", "Chapter 5: the NTRF class on digits", additions.ntrf),
        _theory(
            "theory_convex",
            "Theorem 6.3.2: Adam and GD on a convex problem",
            additions.convex,
            *_CNN,
        ),
        _theory(
            "theory_adam_sweep",
            "Section 6.6: where Adam's gap comes and goes",
            additions.adam_sweep,
            *_CNN,
            summary="adam",
        ),
        _theory("theory_volterra", "Volterra Theorems 4 and 7 in use", additions.theorem_7),
        Exhibit("custom", "Your own regression problem", additions.custom, ("custom",)),
    )
}
STANDARD = [name for name in EXHIBITS if name != "custom"]
