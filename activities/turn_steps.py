"""The first two activities of every turn. They live with their parts, and are named here to be found."""

from activities.context.load import load_context
from activities.model.call import call_model

__all__ = ["call_model", "load_context"]
