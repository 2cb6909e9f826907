"""Grades university teaching from questionnaires."""

from importlib import import_module
from typing import TYPE_CHECKING

from scheme.version import VERSION

if TYPE_CHECKING:
    from networks.bp.regressor import BPRegressor
    from networks.rivals.ddae import DDAESVRRegressor

__all__ = ["BPRegressor", "DDAESVRRegressor", "__version__"]
__version__ = VERSION

_MODULES = {"BPRegressor": "networks.bp.regressor", "DDAESVRRegressor": "networks.rivals.ddae"}


def __getattr__(name: str) -> object:
    """Import an estimator on first use, so that the command line never waits for scikit-learn."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
