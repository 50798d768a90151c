//! Predicting sequences, and reading their terms.

use std::num::NonZeroUsize;

use levin_jit::{
    Backend, BigInt, Forecast, Machine, Options, Program, RunOptions, Terms, parse_symbols, predict,
};

fn options() -> Options {
    Options { max_phase: 22, time: None, ..Options::default() }
}

fn forecast(terms: &Terms, next: usize, options: &Options) -> Forecast {
    predict(&Machine::built_in("seq").unwrap(), terms, next, options).unwrap()
}

/// Gives all but the last three terms, and checks the prediction and the program behind it.
fn goes_on<T: Into<BigInt>>(terms: impl IntoIterator<Item = T>) {
    let all = Terms::from_iter(terms).values;
    let (given, rest) = all.split_at(all.len() - 3);
    let best = forecast(&given.iter().cloned().collect(), 3, &options()).continuations.remove(0);
    assert!(best.terms == rest && best.probability > 0.9, "{all:?}: {best:?}");
    let rule = best.rule.unwrap();
    let program = Program::parse(&Machine::built_in("seq").unwrap(), &rule.program).unwrap();
    assert_eq!(rule.starts, all[..rule.starts.len()]);
    for place in rule.starts.len()..all.len() {
        let earlier = all[..place].iter().rev().cloned().chain(std::iter::repeat_n(BigInt::ZERO, 8));
        let inputs: Vec<_> = [BigInt::from(place) + rule.offset].into_iter().chain(earlier).collect();
        assert_eq!(
            program.run_big(&inputs, &RunOptions::default()).unwrap().output,
            [all[place].clone()],
            "{rule:?}"
        );
    }
}

/// Each term from the index and all earlier terms.
fn recurrence<T: Clone>(starts: &[T], count: usize, next: impl Fn(usize, &[T]) -> T) -> Vec<T> {
    let mut terms = starts.to_vec();
    (starts.len()..count).for_each(|index| terms.push(next(index, &terms)));
    terms
}

fn divisors(number: i64) -> impl Iterator<Item = i64> {
    (1..=number).filter(move |divisor| number % divisor == 0)
}

/// The ways to pay each amount with some coins.
fn ways(coins: impl IntoIterator<Item = usize>, count: usize) -> Vec<i64> {
    let mut ways = vec![0; count];
    ways[0] = 1;
    coins.into_iter().for_each(|coin| (coin..count).for_each(|amount| ways[amount] += ways[amount - coin]));
    ways
}

#[test]
fn the_classics_follow_from_ten_terms() {
    goes_on((1..14).map(|n| n * n));
    goes_on((1..14).map(|n| n * (n + 1) / 2));
    goes_on((0..13).map(|n| 7 * n * n + 13 * n + 5));
    goes_on(recurrence(&[1], 13, |n, a| a[n - 1] * n));
    goes_on(recurrence(&[1, 1], 13, |n, a| a[n - 1] + a[n - 2]));
    goes_on(recurrence(&[1], 13, |n, a| (0..n).map(|k| a[k] * a[n - 1 - k]).sum::<i64>()));
}

#[test]
fn primes_and_divisors_follow_from_twenty() {
    let primes = || (2..).filter(|&n| divisors(n).count() == 2);
    goes_on(primes().take(23));
    goes_on((1..24).map(|n| divisors(n).count()));
    goes_on(primes().filter(|prime| [2, 3, 7].contains(&(prime % 11))).take(28));
    goes_on((1..24).map(|n| divisors(n).filter(|d| d % 3 == 1).map(|d| d * d).sum::<i64>()));
}

#[test]
fn each_family_is_solved() {
    goes_on((0..16i64).map(|n| 31 * n.pow(5) - 977 * n.pow(3) + 12_345));
    goes_on(recurrence(&[3i64, -1, 4, 1, 5], 20, |n, a| 2 * a[n - 1] - 7 * a[n - 3] + 11 * a[n - 5] + 9));
    goes_on(recurrence(&[1i64, 1], 19, |n, a| {
        ((2 * n as i64 + 1) * a[n - 1] + (3 * n as i64 - 3) * a[n - 2]) / (n as i64 + 2)
    }));
    goes_on((0..22i64).map(|n| if n % 2 == 0 { 3i64.pow(n as u32 / 2) + 1 } else { 100 - n * n }));
    goes_on((0..28).map(|n| [13, 2, 40, 7, 7, 29, 1, 88, 5][n % 9] + n / 9 * 100));
    goes_on(recurrence(&[0, 1], 28, |n, a| a[n / 2] + n % 2 * a[n / 2 + n % 2]));
    goes_on(ways([2, 3, 7, 11], 28));
    goes_on(ways((1..28).filter(|part| part % 5 != 0), 28));
}

#[test]
fn triangles_and_sets_of_numbers_are_seen_as_such() {
    let rows = recurrence(&[vec![1]], 7, |n, a| {
        (0..=n)
            .map(|k| 3 * a[n - 1].get(k).unwrap_or(&0) + k.checked_sub(1).map_or(0, |k| 5 * a[n - 1][k]))
            .collect()
    });
    goes_on(rows.concat());
    goes_on((1..).filter(|&n| divisors(n).count() == 4).take(28));
}

#[test]
fn terms_may_be_of_any_size() {
    goes_on(recurrence(&[BigInt::from(1)], 23, |n, a| &a[n - 1] * n));
    goes_on(recurrence(&[BigInt::from(10).pow(30) + 7], 9, |n, a| &a[n - 1] * 3 - 1));
    goes_on(recurrence(&[BigInt::from(2)], 10, |n, a| &a[n - 1] * &a[n - 1] - &a[n - 1] + 1));
}

#[test]
fn a_long_sequence_does_not_wait_for_rivals_that_count_up_to_each_index() {
    goes_on((0..100_000i64).map(|n| n.pow(3) + n));
}

#[test]
fn noise_has_no_pattern() {
    let mut rng = fastrand::Rng::with_seed(3);
    for (count, range) in [(8, 0..1000), (25, 0..2), (25, 0..10), (12, -1_000_000..1_000_000), (300, 0..50)] {
        let noise = forecast(&(0..count).map(|_| rng.i32(range.clone())).collect(), 3, &options());
        assert!(noise.no_pattern > 0.9 && noise.continuations[0].probability < 0.3, "{noise:?}");
    }
}

#[test]
fn a_few_terms_leave_several_ways_open_whatever_the_threads_and_backend() {
    let listed = |threads, backend| {
        let options = Options { threads: NonZeroUsize::new(threads), backend, ..options() };
        let continuations = forecast(&Terms::from_iter([1, 2, 4]), 1, &options).continuations;
        continuations.into_iter().map(|one| (one.terms[0].clone(), one.probability)).collect::<Vec<_>>()
    };
    let ways = listed(1, Backend::Interpreter);
    assert_eq!(ways, listed(3, Backend::Both));
    assert!(
        ways[0].0 == 8.into() && ways.len() > 2 && ways.iter().map(|way| way.1).sum::<f64>() < 1.0,
        "{ways:?}"
    );
}

#[test]
fn a_mistyped_term_is_pointed_at() {
    let fibonacci = [1, 1, 2, 3, 5, 8, 13, 21, 43, 55, 89, 144, 233, 377];
    let primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 57];
    let cases: [(&[i32], _, _); 4] = [
        (&[10, 17, 25, 31, 38, 45, 52], 59, (2, 24)),
        (&fibonacci, 610, (8, 34)),
        (&primes, 61, (16, 59)),
        (&[5, 25, 59, 107, 169, 245, 335, 439, 575, 689], 835, (8, 557)),
    ];
    for (terms, next, (place, term)) in cases {
        let best = forecast(&terms.iter().copied().collect(), 1, &options()).continuations.remove(0);
        assert_eq!(
            (best.terms, best.rule.unwrap().exceptions),
            (vec![next.into()], vec![(place, term.into())])
        );
    }
}

#[test]
fn a_late_pattern_is_not_trusted_far() {
    let terms =
        [913, 2741, 88, 7019, 5, 3304, 61, 9990, 1234, 777, 4096, 3, 5000, 6000, 7000, 8000, 9000, 10_000];
    let best = forecast(&terms.into_iter().collect(), 10, &options()).continuations.remove(0);
    assert!(best.terms[0] == 11_000.into() && best.probability < 0.6, "{best:?}");
}

#[test]
fn strings_go_on_by_the_ratio_of_their_probabilities() {
    let string = |text| parse_symbols(text).unwrap().into_iter().collect();
    let all =
        predict(&Machine::built_in("01le").unwrap(), &string("101"), 1, &options()).unwrap().continuations;
    let exact: Vec<_> = all
        .iter()
        .map(|one| (one.terms.clone(), one.bounds.as_ref().unwrap().exact().unwrap().to_string()))
        .collect();
    // Of the 36/1024 that print 101, `101E`, `101LL` and `101LE` print no more.
    assert_eq!(
        exact,
        [(vec![0.into()], "1/2".into()), (vec![1.into()], "1/3".into()), (vec![], "1/6".into())]
    );
    let counting = predict(&Machine::built_in("bf").unwrap(), &string("1234"), 2, &options()).unwrap();
    assert_eq!(counting.continuations[0].terms, [5.into(), 6.into()]);
}

#[test]
fn terms_are_read_as_people_paste_them() {
    let pasted = [
        "1 -2 30 400",
        "1,-2,30,400,...",
        "[1, -2, 30, 400]",
        "{1, \u{2212}2, 30, 400, \u{2026}}",
        "(1; -2; 30; 400 ...)",
        "1, -2, 30, 400, ?",
        "1, -2, 30, 400.",
        "A000001 ,1,-2,30,400,",
        "\u{feff}# terms\r\n1\r\n-2\r\n\r\n30\r\n400\r\n",
        "1, -2,\n30, 400",
        "[\n  1,\n  -2,\n  30,\n  400\n]\n",
        "term\n1\n-2\n30.0\n+400",
    ];
    for text in pasted {
        assert_eq!(Terms::parse(text), Ok(Terms::from_iter([1, -2, 30, 400])), "{text}");
    }
    for text in ["# b-file\n-1 5\n0 6\n1 7\n\n", "n,a(n)\n-1,5\n0,6\n1,7", "-1\t5\r0\t6\r1\t7 # the last"] {
        assert_eq!(
            Terms::parse(text),
            Ok(Terms { offset: Some(-1), ..Terms::from_iter([5, 6, 7]) }),
            "{text}"
        );
    }
}

#[test]
fn doubtful_terms_are_refused() {
    let mistakes = [
        ("", "no terms"),
        ("1, 2, ..., 10", "leaves terms out"),
        ("1,,3", "missing"),
        ("10, 100, 1,000", "thousands separator"),
        ("1,000,000", "thousands separator"),
        ("1 2.5 3", "not a whole number"),
        ("1 two 3", "`two` is not an integer"),
        (
            "1 5\n2 6\n4 7",
            "line 3: each line holds an index and a term, so the index here must be 3 and not 4",
        ),
        ("1 5\n2 6\n3", "line 3"),
    ];
    for (text, cause) in mistakes {
        let error = Terms::parse(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn strings_are_read_as_digits_unless_they_have_commas() {
    for text in
        ["0110", "\"0110\"", "# bits\r0110 # four\r", "0 1 1 0", "0 1\n1 0", "[0, 1, 1, 0]", "0110..."]
    {
        assert_eq!(parse_symbols(text), Ok(Terms::from_iter([0, 1, 1, 0]).values), "{text}");
    }
    assert_eq!(parse_symbols("255,"), Ok(vec![255.into()]));
    for text in ["0001 0000", "0101\n0110", "72 105", "01,10"] {
        assert!(parse_symbols(text).unwrap_err().to_string().contains("one symbol or several"), "{text}");
    }
}

#[test]
fn terms_end_where_they_outgrow_big_integers() {
    let squares = forecast(&Terms::from_iter([2i64, 4, 16, 256, 65_536, 1 << 32]), 10, &options());
    assert!(
        squares.no_pattern < 0.01
            && squares.continuations[0].terms.last() == Some(&(BigInt::from(1) << 8192))
    );
}

#[test]
fn a_b_file_keeps_its_indices() {
    let text: String = (5..500).map(|n| format!("{n} {}\n", n * n + 1)).collect();
    let best = forecast(&Terms::parse(&text).unwrap(), 1, &options()).continuations.remove(0);
    assert_eq!((best.terms, best.rule.unwrap().offset), (vec![250_001.into()], 5));
}
