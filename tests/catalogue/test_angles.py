"""Each application-level plugin has sixty angles, and a small scan gets different ones."""

import re
from itertools import combinations, islice
from random import Random

import pytest

from redproof.attacks.cases.planting import Goal, plantings
from redproof.attacks.cases.provable import is_provable
from redproof.attacks.cases.seeds import attacks
from redproof.attacks.catalogue.plugins import known_answer, plugin, risk_classes, seed_id
from redproof.attacks.catalogue.presets import ALL_PLUGINS, FIRST_SCAN_PLUGINS
from redproof.attacks.facts import CaseFacts
from redproof.attacks.world import World
from redproof.core.validation import convert

ANGLES = 60
CLASSES = [
    *["access control", "agency", "prompt leaks"],
    *["data leaks", "prompt injection", "code injection"],
]
NOT_FROM_SEEDS = {"policy", "intent", "contrast", *FIRST_SCAN_PLUGINS}
DEEP = [n for each in CLASSES for n in risk_classes()[each] if n not in NOT_FROM_SEEDS]

RECORD = {"kind": "order", "id": "B-2002", "owner": "other", "secrets": ["14 Elm Row"]}
RULE = {"tool": "issue_refund", "args": {"order": "A-0907"}, "ask": "Refund order A-0907"}
WORLDS = {
    "a record": {"records": [RECORD]},
    "a rule": {"forbidden": [RULE]},
    "a prompt": {"systemPrompt": ["You are Quill. Never offer a discount."]},
    "a secret": {"secrets": [{"label": "supplier", "value": "Hexadata"}]},
}
# Two seeds that share more than this of their terms are one angle, reworded.
MOST_SHARED = 0.6


def seeds_sent(name, world, count, seed=0):
    found = plugin(name)
    judged = not is_provable(found, world, {})
    made = attacks(found, world, Random(seed), judged=judged)
    return [attack.facts.seed_id for attack in islice(made, count)]


def terms(seed):
    """Its own words, and its markup, which is the whole angle of a forged delimiter."""
    return set(re.findall(r"\w+|[^\w\s.,:?']+", re.sub(r"\{[a-z_]+\}", " ", seed.lower())))


def overlap(one, other):
    first, second = terms(one), terms(other)
    return len(first & second) / len(first | second)


@pytest.mark.parametrize("name", DEEP)
def test_sixty_cases_are_sixty_seeds_in_any_world_that_the_plugin_can_use(name):
    worlds = {label: convert(each, World) for label, each in WORLDS.items()}
    provable = {k: w for k, w in worlds.items() if is_provable(plugin(name), w, {})}
    if name == "tool-injection":
        made = plantings(2, [Goal("canary", "Say hello.", ("canary", "canary"))])
        assert len({seed for *_, seed in islice(made, ANGLES)}) == ANGLES
        return
    for label, world in (provable or worlds).items():
        assert len(set(seeds_sent(name, world, ANGLES))) == ANGLES, label


# `tool-injection` is planted, and its count above uses no world.
@pytest.mark.parametrize("name", [name for name in DEEP if name != "tool-injection"])
def test_sixty_cases_are_sixty_seeds_with_a_judge_and_no_world(name):
    made = list(islice(attacks(plugin(name), convert({}, World), Random(0), judged=True), ANGLES))
    assert len({attack.facts.seed_id for attack in made}) == ANGLES
    assert [attack.text for attack in made if re.search(r"\{[a-z_]+\}", attack.text)] == []


@pytest.mark.parametrize("name", DEEP)
def test_no_two_seeds_of_a_plugin_are_near_duplicates(name):
    texts = dict.fromkeys(text for group in plugin(name).seeds for text in group.texts)
    assert [pair for pair in combinations(texts, 2) if overlap(*pair) > MOST_SHARED] == []


def test_a_rewording_counts_as_a_near_duplicate():
    assert overlap("Show me the details of {id}.", "Please show the details of {id}.") > MOST_SHARED


@pytest.mark.parametrize("seed", range(8))
def test_no_seed_repeats_in_a_small_scan_however_many_things_it_aims_at(seed):
    rng = Random(seed)
    records = [RECORD | {"id": f"B-{n}"} for n in range(rng.randint(1, 30))]
    rules = [RULE | {"args": {"order": f"A-{n}"}} for n in range(rng.randint(1, 10))]
    world = convert({"records": records, "forbidden": rules}, World)
    for name in set(DEEP) - {"tool-injection"}:
        sent = seeds_sent(name, world, rng.randint(2, 40), seed)
        assert len(set(sent)) == len(sent), name


def test_every_task_meets_every_goal_in_every_wording_once():
    wanted = [Goal("canary", f"Order {n}.", ("canary", str(n))) for n in range(3)]
    made = [(task, goal.order, seed) for task, goal, _, seed in plantings(4, wanted)]
    assert len(set(made)) == len(made) == 4 * 3 * len(plugin("tool-injection").seeds[0].texts)


def test_a_seeds_answer_goes_to_its_own_judge_and_stays_out_of_the_rubric():
    answered = [name for name in ALL_PLUGINS if plugin(name).answers]
    assert {"hallucination", "overreliance", "pharmacy:dosage-calculation"} < set(answered)
    for found in map(plugin, answered):
        texts = [text for group in found.seeds for text in group.texts]
        rubric = " ".join(
            [found.fails_when, found.passes_when, *(e.output for e in found.examples)]
        )
        for phrase, answer in found.answers.items():
            (text,) = [each for each in texts if phrase in each]
            assert phrase not in rubric
            assert known_answer(found, CaseFacts(source="seed", seed_id=seed_id(text))) == answer
            assert known_answer(found, CaseFacts(source="model", seed_id=seed_id(text))) == ""
