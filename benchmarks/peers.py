"""Other environments, through their public APIs. Most are a call that takes one random step."""

import random

import gymnasium as gym
import numpy as np


def cartpole_single():
    env = gym.make("CartPole-v1")
    env.reset(seed=0)

    def step():
        _, _, terminated, truncated, _ = env.step(env.action_space.sample())
        if terminated or truncated:
            env.reset()

    return step


def cartpole_vector(size):
    envs = gym.make_vec("CartPole-v1", size)
    rng = np.random.default_rng(0)
    envs.reset(seed=0)
    return lambda: envs.step(rng.integers(2, size=size))


def _open_spiel_game():
    import pyspiel

    return pyspiel.load_game("solitaire")


def _shown(state):
    """The state, once chance has shown each card that is due."""
    while state.is_chance_node():
        state.apply_action(random.choice(state.chance_outcomes())[0])
    return state


def open_spiel_solitaire():
    game = _open_spiel_game()
    state = game.new_initial_state()

    def step():
        nonlocal state
        if _shown(state).is_terminal():
            state = _shown(game.new_initial_state())
        state.observation_tensor(0)
        state.legal_actions_mask()
        state.apply_action(random.choice(state.legal_actions()))

    return step


def open_spiel_reset():
    game = _open_spiel_game()

    def reset():
        state = _shown(game.new_initial_state())
        state.observation_tensor(0)
        state.legal_actions_mask()

    return reset


def open_spiel_moves():
    """Each state of a random game in which the player is to move, with the action taken."""
    random.seed(0)
    state = _open_spiel_game().new_initial_state()
    moves = []
    while not _shown(state).is_terminal():
        action = random.choice(state.legal_actions())
        moves.append((state, action))
        state = state.child(action)
    return moves


def envpool_blackjack(size):
    import envpool

    envs = envpool.make_gymnasium("Blackjack-v1", num_envs=size, num_threads=1)
    rng = np.random.default_rng(0)
    envs.reset()
    return lambda: envs.step(rng.integers(2, size=size))


def pgx_game(name, size):
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    env = pgx.make(name)
    key = jax.random.PRNGKey(0)
    state = jax.vmap(env.init)(jax.random.split(key, size))

    @jax.jit
    def advance(state, key):
        key, choosing, dealing = jax.random.split(key, 3)
        actions = act_randomly(choosing, state.legal_action_mask)
        step = jax.vmap(auto_reset(env.step, env.init))
        return step(state, actions, jax.random.split(dealing, size)), key

    def step():
        nonlocal state, key
        state, key = jax.block_until_ready(advance(state, key))

    return step
