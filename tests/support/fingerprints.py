"""Digests of what an environment shows and of how an agent plays."""

import hashlib

import gymnasium as gym
import numpy as np

from solitaire_env import deck_of

GAMES = 16


def exact(arrays):
    summary = hashlib.sha256()
    for array in map(np.asarray, arrays):
        summary.update(f"{array.dtype}{array.shape}".encode())
        summary.update(array.tobytes())
    return summary.hexdigest()[:16]


def fingerprint(arrays):
    """A hash of the whole numbers, and a weighted sum of all, as processors round differently."""
    values = np.stack(arrays)
    if values.dtype.kind != "f":
        return {"whole": exact([values])}
    nearest = np.round(values)
    whole = np.where(abs(values - nearest) < 1e-6, nearest + 0.0, 0.5).astype(values.dtype)
    signed_weights = np.resize((np.arange(1009) * 389 % 1009 - 504.5) / 504, values.size)
    return {"whole": exact([whole]), "sum": float(values.ravel() @ signed_weights)}


def of_environment(env_id, keywords):
    envs = gym.make_vec(env_id, GAMES, **keywords)
    obs, infos = envs.reset(seed=list(range(GAMES)))
    actions = envs.single_action_space.n
    observations = [obs, np.broadcast_to(envs.single_observation_space.high, obs.shape)]
    rewards, deals, rest = [], [], []
    for step in range(200):
        likings = np.array([list(deck_of(GAMES * step + game)) * 2 for game in range(GAMES)])
        chosen = np.where(infos["action_mask"], likings[:, :actions], -1).argmax(axis=1)
        chosen[0] = step % actions  # mostly illegal
        obs, reward, terminated, truncated, infos = envs.step(chosen)
        observations.append(obs)
        rewards.append(reward)
        deals.append(np.array(envs.deals, np.uint64))
        rest += [terminated, truncated, *(infos[key] for key in sorted(infos))]
    return {
        "observations": fingerprint(observations),
        "rewards": fingerprint(rewards),
        "deals": fingerprint(deals),
        "infos": {"whole": exact(rest)},
    }


def of_play(report):
    """The first agent's moves in each game of a report."""
    games = next(iter(report.games.values()))
    return [bytes(game["history"][: game["moves"]]).hex() for game in games]


def of_going_on(env):
    """The next 100 steps of an environment that is in mid-game, new deals included."""
    vector = isinstance(env, gym.vector.VectorEnv)
    observations, rewards = [], []
    for _ in range(100):
        action = env.sample_actions() if vector else env.sample_action()
        obs, reward, terminated, *_ = env.step(action)
        observations.append(obs)
        rewards.append(reward)
        if not vector and terminated:
            observations.append(env.reset()[0])
    return {"observations": fingerprint(observations), "rewards": fingerprint(rewards)}
