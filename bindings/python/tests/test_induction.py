import pickle
from fractions import Fraction

import numpy as np
import pytest
from levin_jit import InputError, Prior, complexity, learn, mine, predict, probability, run, sample, solve
from tasks import FACTORIAL, FACTORIAL_TEXT, NOISE

SQUARES = [n * n for n in range(1, 13)]


def test_terms_come_in_every_form(tmp_path):
    path = tmp_path / "terms.txt"
    path.write_text(str(SQUARES))
    for terms in (SQUARES, np.array(SQUARES), iter(SQUARES), str(SQUARES), path):
        assert predict(terms, 2, max_phase=14).predictions[0].terms == [169, 196]


def test_a_typo_in_the_terms_is_named():
    (typo,) = predict([*SQUARES[:5], 37, *SQUARES[6:]], max_phase=20).predictions[0].exceptions
    assert (typo.place, typo.given, typo.expected) == (5, 37, 36)


def test_a_string_is_predicted_with_bounds():
    best = predict("010101", machine="01le", max_phase=16).predictions[0]
    assert best.terms == [0] and 0 < best.bounds.lower <= best.bounds.upper


def test_probability():
    estimate = probability([1, 0, 1, 0], machine="01le", explain=2)
    assert estimate.exact == Fraction(9, 512) == estimate.lower == estimate.upper
    assert len(estimate.programs) == 2 and estimate.ends.upper <= estimate.upper
    joint, first = (probability(string, machine="01le").exact for string in ("10", "1"))
    assert probability("0", "1", machine="01le").exact == joint / first


def test_complexity():
    answer = complexity("123")
    assert answer.proved and answer.string == answer.program() == [1, 2, 3]


def test_samples_follow_their_seed_and_their_programs():
    samples = sample(20_000, seed=7, max_steps=50)
    assert len(samples) == 20_000 and samples[:50] == sample(50, seed=7, max_steps=50) != sample(50, seed=8)
    halted = [each for each in samples[:200] if each.status == "halted"]
    assert halted and all(run(each.program, machine="bf").output == each.output for each in halted)


def test_a_learned_prior_is_saved_pickled_and_used(tmp_path):
    learned = learn({"factorial": FACTORIAL, "noise": NOISE}, max_phase=20)
    assert [(each.task, each.solved) for each in learned.tasks] == [("factorial", True), ("noise", False)]
    assert (learned.solved, learned.tasks[0].program.text) == (1, FACTORIAL_TEXT)
    learned.prior.save(tmp_path / "prior.toml")
    priors = [learned.prior, pickle.loads(pickle.dumps(learned.prior)), tmp_path / "prior.toml"]
    (bits,) = {solve(FACTORIAL, prior=prior).bits for prior in priors}
    assert bits < solve(FACTORIAL).bits
    assert str(learn([FACTORIAL], rate=0.1).prior) != str(learned.prior)


def test_mining():
    sequences = {"squares": [n * n for n in range(20)], ("powers", 7): [7**n for n in range(40)]}
    matches = mine(sequences, max_phase=12).matches
    assert {match.id for match in matches} == sequences.keys()
    for match in matches:
        terms = sequences[match.id]
        assert [match.program(match.offset + j) for j in range(len(terms))] == terms
    assert [match.id for match in mine(np.array([sequences["squares"]])).matches] == [0]
    assert "pell" in [match.id for match in mine("examples/sequences.txt", max_phase=10).matches]


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: predict([]), InputError, "term"),
        (lambda: predict([1, 2.5]), InputError, "2.5 is not an integer"),
        (lambda: predict([1, 2], next=-1), InputError, "next must be"),
        (lambda: probability("1x"), InputError, "x"),
        (lambda: complexity([1000]), InputError, "1000"),
        (lambda: sample("many"), TypeError, "count must be"),
        (lambda: sample(checkpoint="file"), TypeError, "unexpected keyword"),
        (lambda: learn("examples/gcd.csv"), TypeError, "a list of tables"),
        (lambda: learn([FACTORIAL, [(1, 0.5)]]), InputError, "table 1: row 1"),
        (lambda: mine([]), InputError, "no sequences"),
        (lambda: mine([[1, 2], [1, None]]), TypeError, "sequence 1: an integer"),
        (lambda: Prior("["), InputError, "line 1"),
    ],
)
def test_mistakes_are_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call()


@pytest.mark.parametrize("terms", [{0: 1, 1: 4, 2: 9}, {1, 4, 9}, 149])
def test_terms_are_a_list(terms):
    with pytest.raises(TypeError, match="list of values"):
        predict(terms)


def test_the_name_of_a_file_is_no_list_of_terms():
    with pytest.raises(InputError, match="pathlib.Path"):
        predict("examples/b-file.txt")
