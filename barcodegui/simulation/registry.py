"""The scenarios by name."""

from barcodegui.core.errors import InputError
from barcodegui.simulation.abdo_golding import AbdoGolding
from barcodegui.simulation.austerlitz import Austerlitz
from barcodegui.simulation.scenario import Scenario

SCENARIOS: dict[str, type[Scenario]] = {Austerlitz.name: Austerlitz, AbdoGolding.name: AbdoGolding}


def scenario_class(name: str) -> type[Scenario]:
    if name not in SCENARIOS:
        raise InputError(f"There is no model '{name}'. The models are: {', '.join(SCENARIOS)}.")
    return SCENARIOS[name]
