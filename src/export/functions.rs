//! The number-theoretic functions, spelled in each language. They need be right only where the
//! machine does not fault.

use super::Language;
use super::code::{Code, Page, list};
use crate::machine::Op;

/// The names that the definitions take.
pub(super) const RESERVED: &str = "binomial bit_length divisors gcd ipow is_prime isqrt prime sigma totient";

struct Helper {
    name: &'static str,
    parameters: &'static [&'static str],
    about: &'static str,
    /// The lines of the body in each language. One that has the function built in has none.
    python: &'static [&'static str],
    rust: &'static [&'static str],
    c: &'static [&'static str],
}

/// A call of the function, whose definition is added to the page.
pub(super) fn call(page: &mut Page, language: Language, op: Op, arguments: Vec<Code>) -> Code {
    if op == Op::Prime {
        // C needs this one first, and its name sorts so.
        page.helpers.insert(helper(Op::IsPrime).definition(language));
    }
    let helper = helper(op);
    page.helpers.insert(helper.definition(language));
    Code::call(helper.name, arguments)
}

impl Helper {
    fn definition(&self, language: Language) -> String {
        let Self { name, about, .. } = self;
        let parameters = |before: &str, after: &str| {
            list(self.parameters.iter().map(|name| format!("{before}{name}{after}")))
        };
        let body = |lines: &[&str]| lines.iter().map(|line| format!("\n    {line}")).collect::<String>();
        match language {
            Language::Python => {
                format!("def {name}({}):\n    \"\"\"{about}\"\"\"{}", parameters("", ""), body(self.python))
            }
            Language::Rust => {
                format!(
                    "/// {about}\nfn {name}({}) -> i64 {{{}\n}}",
                    parameters("", ": i64"),
                    body(self.rust)
                )
            }
            Language::C => {
                format!("static int64_t {name}({}) {{{}\n}}", parameters("int64_t ", ""), body(self.c))
            }
        }
    }
}

fn helper(op: Op) -> Helper {
    match op {
        Op::Pow => Helper {
            name: "ipow",
            parameters: &["a", "b"],
            about: "The power, for an exponent of any size.",
            python: &[],
            rust: &["a.pow(b.min(64 + b % 2) as u32)"],
            c: &[
                "int64_t power = 1;",
                "for (; b > 0; b /= 2) {",
                "    if (b % 2 == 1) power *= a;",
                "    if (b > 1) a *= a;",
                "}",
                "return power;",
            ],
        },
        Op::Gcd => Helper {
            name: "gcd",
            parameters: &["a", "b"],
            about: "The greatest common divisor.",
            python: &[],
            rust: &["if b == 0 { a.abs() } else { gcd(b, a.wrapping_rem(b)) }"],
            c: &["return b == 0 ? (a < 0 ? -a : a) : b == -1 ? 1 : gcd(b, a % b);"],
        },
        Op::Binomial => Helper {
            name: "binomial",
            parameters: &["n", "k"],
            about: "The number of ways to choose k of n.",
            python: &["return math.comb(n, k) if 0 <= k <= n else 0"],
            rust: &[
                "if k < 0 || k > n {",
                "    return 0;",
                "}",
                "(0..k.min(n - k)).fold(1, |ways, i| ways * i128::from(n - i) / i128::from(i + 1)) as i64",
            ],
            c: &[
                "if (k < 0 || k > n) return 0;",
                "int64_t ways = 1;",
                "for (int64_t i = 0; i < k && i < n - k; i++) {",
                "    ways = ways / (i + 1) * (n - i) + ways % (i + 1) * (n - i) / (i + 1);",
                "}",
                "return ways;",
            ],
        },
        Op::Sqrt => Helper {
            name: "isqrt",
            parameters: &["a"],
            about: "The square root, rounded down.",
            python: &[],
            rust: &[],
            c: &[
                "int64_t root = 0;",
                "for (int64_t bit = INT64_C(1) << 31; bit > 0; bit /= 2) {",
                "    if (root + bit <= a / (root + bit)) root += bit;",
                "}",
                "return root;",
            ],
        },
        Op::Bits => Helper {
            name: "bit_length",
            parameters: &["a"],
            about: "The number of bits in the magnitude.",
            python: &["return a.bit_length()"],
            rust: &["i64::from(64 - a.unsigned_abs().leading_zeros())"],
            c: &["int64_t length = 0;", "for (; a != 0; a /= 2) length++;", "return length;"],
        },
        Op::Prime => Helper {
            name: "prime",
            parameters: &["n"],
            about: "The n-th prime, counting from 1.",
            python: &["p = 1", "while n > 0:", "    p += 1", "    n -= is_prime(p)", "return p"],
            rust: &["(2..).filter(|&p| is_prime(p) == 1).nth(n as usize - 1).unwrap()"],
            c: &["int64_t p = 1;", "while (n > 0) n -= is_prime(++p);", "return p;"],
        },
        Op::IsPrime => Helper {
            name: "is_prime",
            parameters: &["n"],
            about: "1 for a prime, and else 0.",
            python: &["return int(n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1)))"],
            rust: &["i64::from(n > 1 && (2..=n.isqrt()).all(|d| n % d != 0))"],
            c: &[
                "for (int64_t d = 2; d * d <= n; d++) {",
                "    if (n % d == 0) return 0;",
                "}",
                "return n > 1;",
            ],
        },
        Op::Divisors => Helper {
            name: "divisors",
            parameters: &["n"],
            about: "The number of divisors.",
            python: &["return sum(len({d, n // d}) for d in range(1, math.isqrt(n) + 1) if n % d == 0)"],
            rust: &["(1..=n.isqrt()).filter(|d| n % d == 0).map(|d| if d * d == n { 1 } else { 2 }).sum()"],
            c: &[
                "int64_t count = 0;",
                "for (int64_t d = 1; d * d <= n; d++) {",
                "    if (n % d == 0) count += d * d == n ? 1 : 2;",
                "}",
                "return count;",
            ],
        },
        Op::Sigma => Helper {
            name: "sigma",
            parameters: &["n"],
            about: "The sum of the divisors.",
            python: &["return sum(sum({d, n // d}) for d in range(1, math.isqrt(n) + 1) if n % d == 0)"],
            rust: &[
                "(1..=n.isqrt()).filter(|d| n % d == 0).map(|d| if d * d == n { d } else { d + n / d }).sum()",
            ],
            c: &[
                "int64_t sum = 0;",
                "for (int64_t d = 1; d * d <= n; d++) {",
                "    if (n % d == 0) sum += d * d == n ? d : d + n / d;",
                "}",
                "return sum;",
            ],
        },
        Op::Totient => Helper {
            name: "totient",
            parameters: &["n"],
            about: "How many of 1 to n have no factor in common with n.",
            python: &[
                "count = n",
                "for p in range(2, math.isqrt(n) + 1):",
                "    if n % p == 0:",
                "        count -= count // p",
                "    while n % p == 0:",
                "        n //= p",
                "return count - count // n if n > 1 else count",
            ],
            rust: &[
                "let (mut count, mut rest) = (n, n);",
                "for p in 2..=n.isqrt() {",
                "    if rest % p == 0 {",
                "        count -= count / p;",
                "    }",
                "    while rest % p == 0 {",
                "        rest /= p;",
                "    }",
                "}",
                "if rest > 1 { count - count / rest } else { count }",
            ],
            c: &[
                "int64_t count = n;",
                "for (int64_t p = 2; p * p <= n; p++) {",
                "    if (n % p == 0) count -= count / p;",
                "    while (n % p == 0) n /= p;",
                "}",
                "return n > 1 ? count - count / n : count;",
            ],
        },
        _ => unreachable!("{op:?} is an operator"),
    }
}
