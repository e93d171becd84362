"""Any game as a PettingZoo environment."""

from importlib.util import find_spec

if find_spec("pettingzoo") is None:
    raise ImportError("This needs PettingZoo. Install it with: pip install 'scenarist[pettingzoo]'")

from scenarist.pettingzoo.environment import Environment, env

__all__ = ["Environment", "env"]
