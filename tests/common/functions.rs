//! The functions of the signed word, straight from their definitions.

/// `None` is a fault. A function of one operand ignores `b`.
pub fn apply(name: &str, a: i128, b: i128) -> Option<i128> {
    let fits = |value: i128| Some(value).filter(|value| value.abs() < 1 << 63);
    fits(match name {
        "pow" if b < 0 => return None,
        "pow" if a.abs() <= 1 && b > 0 => {
            if b % 2 == 0 {
                a * a
            } else {
                a
            }
        }
        "pow" => (0..b).try_fold(1, |power, _| fits(power * a))?,
        "gcd" => gcd(a.abs(), b.abs()),
        "binomial" | "sqrt" if a < 0 => return None,
        "binomial" if b < 0 || b > a => 0,
        "binomial" => (1..=b.min(a - b)).try_fold(1, |ways, taken| fits(ways * (a + 1 - taken) / taken))?,
        "sqrt" => a.isqrt(),
        "bits" => (0..).find(|&bits| a.abs() < 1 << bits)?,
        "is_prime" if a < 2 => 0,
        _ if !(1..1 << 24).contains(&a) => return None,
        "prime" => (2..1 << 20).filter(|&n| is_prime(n)).nth(a as usize - 1)?,
        "is_prime" => is_prime(a).into(),
        "divisors" => divisors(a).len() as i128,
        "sigma" => divisors(a).iter().sum(),
        "totient" => divisors(a).iter().filter(|&&d| is_prime(d)).fold(a, |count, p| count / p * (p - 1)),
        _ => unreachable!("`{name}` is no function"),
    })
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

fn is_prime(n: i128) -> bool {
    n > 1 && (2..=(n as u32).isqrt()).all(|d| !(n as u32).is_multiple_of(d))
}

fn divisors(n: i128) -> Vec<i128> {
    let mut all: Vec<_> = (1..=n.isqrt()).filter(|d| n % d == 0).flat_map(|d| [d, n / d]).collect();
    all.dedup();
    all
}
