//! Weighing the accounts of a sequence by the lengths of their descriptions.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{Continuation, Forecast, Rule};
use crate::induction::judge::{Judge, Trial};
use crate::induction::speller::Speller;

use crate::induction::Effort;

use crate::prior::Model;
use crate::search::{Limits, Words, exception_bits, tolerance};
use crate::{Machine, Options, Program, Result, Terms};

/// The steps that a program gets for one term.
const STEPS: u64 = 1 << 24;
/// The steps for all terms together, for a program that is no shorter than a convincing account.
const RIVAL_STEPS: u64 = 1 << 27;
/// The share of the prior that goes to the fallback, in bits.
const FALLBACK: f64 = 2.0;
/// An account that is this much longer than the best is not worth seeking.
pub(super) const MARGIN: f64 = 7.0;
/// One that is this much longer than the fallback may still be the best guess there is.
const HOPE: f64 = 24.0;
/// Phases up to this one take a few milliseconds. After it, an account that is this much shorter than
/// the fallback ends the search.
pub(super) const CHEAP_PHASE: u32 = 18;
const CONVINCING: f64 = 20.0;
/// The odds that a pattern is a passing one, if it has held for half of the terms.
const PASSING: f64 = 0.3;

/// The bits that say that a term is mistyped, and the most starting terms of an account in which one is.
const MISTYPED: f64 = 2.0;
const MAX_STARTS_BEFORE_EXCEPTIONS: usize = 5;

/// A program that may give the terms, and the bits that say which it is.
pub(super) struct Proposal {
    pub words: Words,
    pub offset: i32,
    pub bits: f64,
    /// Whether those bits settle the starting terms too.
    pub has_starts: bool,
}

struct Account {
    program: Program,
    offset: i32,
    starts: usize,
    exceptions: Vec<(usize, BigInt)>,
    bits: f64,
    continuation: Vec<BigInt>,
}

pub(super) struct Mixture<'a> {
    pub machine: Arc<Machine>,
    pub terms: &'a [BigInt],
    /// The indices that the first term may have.
    pub offsets: Vec<i32>,
    model: Arc<Model>,
    next: usize,
    max_length: usize,
    judge: Judge<'a>,
    /// Has spelled all terms, and the bits of none, of the first, of the first two and so on.
    speller: Speller,
    spelled: Vec<f64>,
    accounts: Vec<Account>,
    /// Each program that was proposed, the least that it was offered for, and its account if it has one.
    proposed: FxHashMap<(Words, i32), (f64, Option<usize>)>,
    /// The bits of the shortest account.
    best: f64,
}

impl<'a> Mixture<'a> {
    pub fn new(
        machine: &Machine,
        terms: &'a Terms,
        next: usize,
        options: &Options,
        limits: &'a Limits,
    ) -> Result<Self> {
        let (machine, mut speller) = (Arc::new(machine.clone()), Speller::default());
        let spelled = [0.0].into_iter().chain(terms.values.iter().map(|term| speller.add(term))).collect();
        Ok(Self {
            terms: &terms.values,
            offsets: terms.offset.map_or(vec![0, 1], |offset| vec![offset]),
            model: Arc::new(Model::for_search(options.prior.as_ref(), machine.clone())?),
            next,
            max_length: options.max_length,
            judge: Judge::new(&machine, &terms.values, limits),
            speller,
            spelled,
            accounts: Vec::new(),
            proposed: FxHashMap::default(),
            best: f64::INFINITY,
            machine,
        })
    }

    pub fn model(&self) -> Arc<Model> {
        self.model.clone()
    }

    /// The bits that say how many first terms a program needs, and spell them.
    pub fn price_of_starts(&self, count: usize) -> f64 {
        // A small number is likeliest, but a recurrence of any order is not much of a surprise.
        ((count + 2) as f64 * (count + 3) as f64 / 2.0).log2() + self.spelled[count]
    }

    /// The bits beyond which an account does not matter.
    pub fn horizon(&self) -> f64 {
        (self.best + MARGIN).min(self.fallback() + HOPE)
    }

    /// Whether later phases are unlikely to change the forecast.
    pub fn is_settled(&self, phase: u32) -> bool {
        f64::from(phase) + self.price_of_starts(0) >= self.best.min(self.fallback()) + MARGIN
            || phase >= CHEAP_PHASE && self.is_convinced()
    }

    /// Takes a program as an account if the interpreter finds that it gives the terms from some point on.
    pub fn propose(&mut self, Proposal { words, offset, bits, has_starts }: Proposal) {
        if !self.machine.is_program(&words) || words.len() > self.max_length || bits > self.horizon() {
            return;
        }
        let program = Program::new(self.machine.clone(), words.clone());

        let key = (words, if program.names_input(0) { offset } else { self.offsets[0] });
        let known = self.proposed.get(&key).copied();
        if known.is_some_and(|(offered, _)| offered <= bits) {
            return;
        }
        // No other description of a program is dearer than writing it out.
        let written = self.model.bits(&key.0) + 2.0;
        let is_rival = self.is_convinced() && bits.min(written) + self.price_of_starts(0) >= self.best;
        let steps = if is_rival { STEPS.min(RIVAL_STEPS / self.terms.len() as u64) } else { STEPS };
        let (trial, mut place) = (Trial::new(&program, key.1, steps), known.and_then(|(_, place)| place));
        let Some(starts) = self.judge.starts(&trial) else { return };
        if known.is_none() && !has_starts {
            self.allow_exceptions(&program, &trial, key.1, starts, bits.min(written));
        }
        let price = self.price_of_starts(starts);
        let total = (bits + if has_starts { 0.0 } else { price }).min(written + price);
        if let Some(account) = place.map(|place| &mut self.accounts[place]) {
            account.bits = account.bits.min(total);
        } else if starts < self.terms.len()
            && total <= self.horizon()
            && let Some(continuation) = self.judge.continuation(&trial, self.next)
        {
            place = Some(self.accounts.len());
            self.accounts.push(Account {
                program,
                offset: key.1,
                starts,
                exceptions: Vec::new(),
                bits: total,
                continuation,
            });
        }
        self.best = place.map_or(self.best, |_| self.best.min(total));
        self.proposed.insert(key, (bits, place));
    }

    /// Adds the account in which a program needs fewer starting terms than `needed`, and a term or two are mistyped.
    fn allow_exceptions(&mut self, program: &Program, trial: &Trial, offset: i32, needed: usize, bits: f64) {
        let (count, terms) = (self.terms.len(), self.terms);
        let correct = |starts| Some((starts, self.judge.correct(trial, starts, tolerance(count - starts))?));
        let Some((starts, replaced)) = (0..needed.min(MAX_STARTS_BEFORE_EXCEPTIONS)).find_map(correct) else {
            return;
        };
        let continuation = self.judge.continuation(trial, self.next);
        let exceptions = self.judge.restore(replaced);
        let price: f64 = exceptions
            .iter()
            .map(|(place, term)| MISTYPED + exception_bits(count, &terms[*place], term))
            .sum();
        let bits = bits + self.price_of_starts(starts) + price;
        // A wrong first term is a starting term.
        if let Some(continuation) = continuation
            .filter(|_| bits <= self.horizon() && exceptions.iter().all(|&(place, _)| place > starts))
        {
            self.best = self.best.min(bits);
            self.accounts.push(Account {
                program: program.clone(),
                offset,
                starts,
                exceptions,
                bits,
                continuation,
            });
        }
    }

    /// Whether some account is far shorter than the fallback.
    pub fn is_convinced(&self) -> bool {
        self.best + CONVINCING <= self.fallback()
    }

    pub fn forecast(self, effort: Effort) -> Forecast {
        let least = self.best.min(self.fallback());
        let weight = |bits: f64| (least - bits).exp2();
        let total =
            self.accounts.iter().map(|account| weight(account.bits)).sum::<f64>() + weight(self.fallback());
        let guess = self.speller.guess(self.terms, self.next);
        let mut groups = BTreeMap::from([(&guess, Vec::new())]);
        self.accounts
            .iter()
            .for_each(|account| groups.entry(&account.continuation).or_default().push(account));
        let continuations = groups.into_iter().map(|(terms, accounts)| {
            let mut speller = self.speller.clone();
            let spelled = terms.iter().map(|term| speller.add(term)).last().unwrap_or_default();
            let lasting = |account: &&Account| weight(account.bits) * self.chance_of_lasting(account.starts);
            let mass = accounts.iter().map(lasting).sum::<f64>() + weight(FALLBACK + spelled);
            let best = accounts.into_iter().min_by(|a, b| a.bits.total_cmp(&b.bits));
            Continuation {
                terms: terms.clone(),
                probability: mass / total,
                bounds: None,
                rule: best.map(|best| self.rule(best)),
            }
        });
        Forecast {
            continuations: continuations.collect(),
            no_pattern: weight(self.fallback()) / total,
            effort,
        }
    }

    /// A pattern that sets in late tends to be a passing one, such as a run between two carries.
    /// The odds of that are taken to fall with the cube of the terms that it has held for.
    fn chance_of_lasting(&self, starts: usize) -> f64 {
        let odds = |held: usize| PASSING * (starts as f64 / held as f64).powi(3);
        let held = self.terms.len() - starts;
        (1.0 + odds(held + self.next)) / (1.0 + odds(held))
    }

    fn rule(&self, Account { program, offset, starts, exceptions, bits, .. }: &Account) -> Rule {
        Rule {
            program: program.to_string(),
            readable: program.readable_as_sequence(),
            offset: *offset,
            starts: self.terms[..*starts].to_vec(),
            exceptions: exceptions.clone(),
            bits: *bits,
        }
    }

    fn fallback(&self) -> f64 {
        FALLBACK + self.spelled[self.terms.len()]
    }
}
