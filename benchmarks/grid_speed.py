"""Steps per second of the grid world, with both agents' views, beside the minigrid package.

    taskset -c 0 python benchmarks/grid_speed.py

Both take random actions on a 9x9 grid with a key and a locked door, and reset every 64 steps.
"""

from measuring import best_seconds

from elcc.project.project import Project
from elcc.support import device, tables

LEVEL, GAMES, STEPS = "GoToObjLocked_ambiguous", 128, 64


def ours() -> float:
    device.start("cpu")
    import jax

    from elcc.engine import noise

    grid, views = (Project().module("babyai-sr", name) for name in ("grid", "views"))

    def step(world, action):
        world, met = grid.step(LEVEL, world, action)
        return world, (met, views.sender_view(LEVEL, world), views.receiver_view(LEVEL, world))

    @jax.jit
    def episodes(key):
        actions = noise.integers(key, (STEPS, GAMES), grid.ACTIONS)
        return jax.lax.scan(step, grid.layouts(LEVEL, key, GAMES), actions)[1]

    keys = list(jax.random.split(jax.random.key(0), 200))
    seconds, _ = best_seconds(lambda: [jax.block_until_ready(episodes(key)) for key in keys])
    return len(keys) * GAMES * STEPS / seconds


def minigrid() -> float:
    import numpy as np
    from minigrid.envs import DoorKeyEnv

    world = DoorKeyEnv(size=9, agent_view_size=3)  # its smallest view, and so its fastest

    def episodes() -> None:
        for actions in np.random.default_rng(0).integers(7, size=(100, STEPS)):
            world.reset()
            for action in actions:
                world.step(action)

    return 100 * STEPS / best_seconds(episodes)[0]


if __name__ == "__main__":
    rates = ours(), minigrid()
    tables.show(
        [{"elcc": round(rates[0]), "minigrid": round(rates[1]), "ratio": rates[0] / rates[1]}]
    )
