"""The names of the levels. Settings import them, so this imports no JAX."""

from typing import Literal

Level = Literal["GoToObj", "GoToObjUnlocked", "GoToObjLocked", "GoToObjLocked_ambiguous"]
