"""Asking stored agents, and pairing those of different runs."""

import json
import re
import shutil

import numpy as np
import pytest
from conftest import ROOT, Sandbox

import elcc
from elcc.pipeline import runner
from elcc.project.project import Project

STORED = ROOT / "tests/stored/format-1"
NAME = "egg-discrimination/4-attr_4-val_3-dist_0-seed"
ATTRIBUTES = [f"attr_{n}" for n in range(4)]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder, project = tmp_path_factory.mktemp("runs"), Project(ROOT)
    for seed in (1, 2):
        job = project.job(NAME, {"recipe": "tuned", "updates": 300, "lines": 1100, "seed": seed})
        runner.train(project, [(job, folder / f"seed-{seed}")])
    return folder


def test_agents_repeat_their_corpus(runs):
    corpus, agents = elcc.read(runs / "seed-1"), elcc.agents(runs / "seed-1")
    meanings = corpus.meanings
    rows = meanings[ATTRIBUTES].to_numpy()
    assert agents.say(meanings) == list(corpus)
    for form in (rows[:3].tolist(), meanings[ATTRIBUTES[::-1]][:3].to_dict("records")):
        assert agents.say(form) == list(corpus)[:3]
    assert agents.say([]) == []
    sampled = [agents.say(rows, greedy=False, seed=seed) for seed in (0, 0, 1)]
    assert sampled[0] == sampled[1] != sampled[2]

    answers = agents.hear(corpus, candidates=meanings["candidates"])
    assert list(answers["choice"]) == list(meanings["choice"])
    assert list((answers[ATTRIBUTES] == rows).all(axis=1)) == list(meanings["success"])
    typed = [" ".join(map(str, message)) for message in list(corpus.messages())[:5]]
    everything = np.indices([4] * 4).reshape(4, -1).T
    best = agents.hear(list(corpus)[:5], candidates=[everything] * 5)
    assert agents.hear(typed).equals(best[ATTRIBUTES])


def test_a_stored_receiver_names_what_it_named_then():
    corpus, agents = (call(STORED / "egg-reconstruction") for call in (elcc.read, elcc.agents))
    assert agents.say(corpus.meanings) == list(corpus)
    assert agents.hear(corpus).to_numpy().tolist() == [*map(list, corpus.meanings["guess"])]


def test_a_navigator_is_asked_by_position():
    spoken = elcc.read(STORED / "nav-to-center").by_utterance()
    agents, states = elcc.agents(STORED / "nav-to-center"), spoken.meanings
    steps = agents.hear(spoken)[["dx", "dy"]].to_numpy()
    assert steps == pytest.approx(np.stack(states["displacement"]), abs=1e-5)
    assert agents.hear([token for (token,) in spoken]).equals(agents.hear(spoken))
    x, y = np.stack(states["position"]).T
    forms = states, {"x": x, "y": y}, np.column_stack([x, y])
    first, *others = (agents.say(form, greedy=True) for form in forms)
    assert others == [first, first]
    assert len({token for (token,) in first}) > 1


def test_a_sender_wins_with_its_own_receiver_alone(runs):
    first, second = elcc.agents(runs / "seed-1"), elcc.agents(runs / "seed-2")
    assert first.play() == first.play(runs / "seed-1")
    assert first.play()["success"] > 0.7 > 0.45 > first.play(second)["success"]
    meanings = elcc.read(runs / "seed-1").meanings
    chosen = second.hear(first.say(meanings), meanings["candidates"])["choice"]
    by_hand = (chosen == meanings["target"]).mean()
    assert first.play(second)["success"] == pytest.approx(by_hand, abs=0.05)
    with pytest.raises(elcc.ElccError, match="their systems differ"):
        first.play(STORED / "egg-reconstruction")

    printed = json.loads(Sandbox(runs).elcc("compare", ".", "--play", "--json"))["play"]
    assert [game["success"] for game in printed[:2]] == [
        first.play(receiver)["success"] for receiver in (first, second)
    ]


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("say", [[[0, 1, 2, 4]]], "from 0 to 3, and not 4"),
        ("say", [[[0, 1, 2, -1]]], "and not -1"),
        ("say", [[[0, 1, 2, 0.5]]], "and not 0.5"),
        ("say", [[0, 1, 2, 3]], "a list of meanings, each with 4"),
        ("say", [[[0, 1, 2, 3], [0]]], "the same number"),
        ("say", [[["red", 1, 2, 3]]], "must be numbers"),
        ("say", [{"attr_0": [1]}], "lack attr_1, attr_2, attr_3"),
        ("say", ["0 1 2 3"], "a list of meanings"),
        ("say", [[[0, 1, 2, 3]], False, -1], "A seed"),
        ("hear", [[[1, 10]]], "from 0 to 9, and not 10"),
        ("hear", [[[1] * 11]], "at most 10 tokens before"),
        ("hear", [[[1] * 12]], "at most 11 tokens"),
        ("hear", [[1, 2]], "a list of numbers"),
        ("hear", [["wa ki"]], "a list of numbers"),
        ("hear", ["1 2"], "a list of messages"),
        ("hear", [[[1]], [[0, 1, 2, 3]]], "a list of candidates for each"),
        ("hear", [[[1], [2]], [[[0, 1, 2, 3]]]], "one list of candidates"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(runs, method, arguments, message):
    with pytest.raises(elcc.ElccError, match=message):
        getattr(elcc.agents(runs / "seed-1"), method)(*arguments)


def test_players_of_other_games_say_that_they_cannot_be_asked():
    villagers = elcc.agents(STORED / "rlupus")
    with pytest.raises(elcc.ElccError, match="cannot be asked"):
        villagers.say([[0]])
    with pytest.raises(elcc.ElccError, match="not a sender and a receiver"):
        villagers.play(villagers)


def blocks_of(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_manuals_system_can_be_asked(lewis):
    [methods] = (b for b in blocks_of("adding-a-system.md", "python") if "def ask_sender" in b)
    lewis.append("ecs/lewis/system.py", methods)
    lewis.elcc("train", "lewis", "4-states")
    script = (
        "import elcc; a = elcc.agents('lewis/4-states'); said = a.say([[0], [1], [2], [3]], True);"
        "print(*a.hear(said)['attr_0'], a.play(a, greedy=True)['success'])"
    )
    assert lewis.run("python", "-c", script).split() == ["0", "1", "2", "3", "1.0"]


@pytest.mark.long
def test_the_manuals_questions_are_answered(sandbox):
    shutil.copytree(ROOT / "ecs", sandbox / "ecs")
    shutil.copy(ROOT / "params.yaml", sandbox.root)
    printed = sandbox.run("bash", "-ec", "".join(blocks_of("asking.md", "sh")))
    assert all(word in printed for word in ("success_held_out", "similarity", "each receiver"))
    assert (sandbox / "history.pdf").read_bytes().startswith(b"%PDF")
    assert len((sandbox / "dictionary.csv").read_text().splitlines()) == 1 + 4**4
    script = "".join(blocks_of("asking.md", "python")) + "print(one.hear(messages).values.tolist())"
    assert sandbox.run("python", "-c", script).strip() == "[[0, 1, 2, 3], [3, 3, 0, 0]]"
