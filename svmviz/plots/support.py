"""What the plots of support vectors share."""

from typing import Any

import numpy as np
import pandas as pd

from svmviz.scenes.data import Data
from svmviz.scenes.fitted_data import training_data
from svmviz.scenes.machine import Machine
from svmviz.scenes.standing import ROLES, Standing, margin_name, measure, support_of


def trained(machine: Machine, X: Any, y: Any) -> tuple[Machine, Data, Standing]:
    """Where each training point stands under a model that has support vectors."""
    support = support_of(machine)
    if support is None or len(support.rows) == 0:
        raise ValueError(
            f"This {type(machine.estimator).__name__} has no support vectors to show. "
            'For a linear machine that keeps them, use SVC(kernel="linear").'
        )
    data = training_data(machine, X, y)
    return machine, data, measure(machine, data, np.arange(len(data)))


def standing_table(data: Data, standing: Standing) -> pd.DataFrame:
    roles = np.array(ROLES)[standing.roles]
    return pd.DataFrame({"λ": standing.lambdas, margin_name(data): standing.margins, "role": roles})
