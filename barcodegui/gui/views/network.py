"""The haplotype network of a sample and its candidates."""

from barcodegui.analysis.network import Network
from barcodegui.gui.views.panel import FigureView
from barcodegui.report.figures.network import NetworkFigure


class NetworkView(FigureView):
    def __init__(self) -> None:
        super().__init__(NetworkFigure.name)

    def show_network(self, network: Network | None, message: str = "") -> None:
        self.canvas.set_figure(NetworkFigure(network) if network else None, message)
