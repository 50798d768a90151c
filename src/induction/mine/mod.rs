//! One search against a whole collection of sequences.

mod index;
mod matcher;
mod solved;

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread;

use self::index::{Index, WINDOW};
use self::matcher::Matcher;
use self::solved::Solving;
use super::Effort;
use crate::error::refuse;
use crate::prior::{Learner, Model};
use crate::search::{Problem, Solver, Swept, Wanted, on_deep_stack, schedule, share_out};
use crate::task::Cases;
use crate::{
    Adaptation, Collection, Ending, Event, Machine, Observer, Options, Prior, Program, Progress, Result,
    Task, Word,
};

/// Sequences are solved for in runs of this many.
const RUN: usize = 256;
/// The bank makes no program twice, so it is given the work of a phase that is so much later.
const BANK_LEAD: u32 = 4;

/// A program for a sequence.
#[derive(Debug, Clone)]
pub struct Match {
    /// The place of the sequence in the collection.
    pub sequence: usize,
    /// Its name.
    pub id: String,
    /// On the input `offset + j` it gives term j, if need be on big integers.
    pub program: Program,
    /// The index of the first term.
    pub offset: i32,
    /// False if what was found had to be scaled or shifted, which the program then does at its end.
    pub exact: bool,
    /// Whether its constants were solved for, and not found by the search.
    pub solved: bool,
    /// The length of its description.
    pub bits: f64,
}

/// What came of [`mine`], besides the matches.
#[derive(Debug, Clone)]
pub struct Mined {
    /// The prior, as it has learned from the programs that the search found.
    pub prior: Prior,
    /// It ends as found if every sequence has a program.
    pub effort: Effort,
}

/// Seeks programs of the index for all sequences at once, and hands `take` each match as it is found,
/// for as long as that returns true. No sequence is matched twice.
///
/// ```
/// use levin_jit::{Collection, Machine, Options, mine};
///
/// let collection = Collection::read(b"odd_primes ,3,5,7,11,13,17,19,23,29,31,37,41,43,47,53,59,".to_vec())?;
/// mine(&Machine::built_in("seq")?, &collection, &Options::default(), |found| {
///     assert_eq!((found.program.to_string().as_str(), found.offset), ("x prime", 2));
///     true
/// })?;
/// # Ok::<(), levin_jit::Error>(())
/// ```
pub fn mine(
    machine: &Machine,
    collection: &Collection,
    options: &Options,
    mut take: impl FnMut(Match) -> bool,
) -> Result<Mined> {
    if machine.word() != Word::I64 || machine.prints() || machine.inputs == 0 {
        refuse!(
            "`{}` cannot mine: that takes a machine on i64 that has an input and does not print",
            machine.name()
        );
    }
    let (sender, matches) = mpsc::channel();
    let matcher = Arc::new(Matcher::new(&machine.for_inputs(1), collection, options, sender));
    let watcher = Arc::downgrade(&matcher);
    thread::scope(|scope| {
        // The channel closes when the search lets go of the matcher.
        let search = scope.spawn(move || on_deep_stack(|| search(machine, &matcher, options)));
        if !matches.iter().all(&mut take) {
            watcher.upgrade().inspect(|matcher| matcher.limits.reach(Ending::Interrupted));
        }
        search.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn search(machine: &Machine, matcher: &Arc<Matcher>, options: &Options) -> Result<Mined> {
    let (limits, model) =
        (&matcher.limits, Model::for_search(options.prior.as_ref(), matcher.machine.clone())?);
    let learner = Arc::new(Mutex::new(Learner::new(machine, options.prior.as_ref(), Adaptation::Contexts)?));
    let learned = || learner.lock().unwrap_or_else(PoisonError::into_inner).prior();
    let index = Arc::new(solve_and_index(matcher, &model, options)?);
    let lookup = index.clone();
    let task = Task::inputs(WINDOW.map(|index| [index]))
        .check_all(move |outputs, _| lookup.lookup(outputs).next().is_some());
    let problem = |options: &Options| {
        let mut problem = Problem::new(machine, Cases::new(&task, machine)?, options)?;
        problem.wanted = Wanted::Each;
        Ok(problem)
    };
    // The bank is better at formulas, so the sweep learns from its own programs alone.
    let observer = |learner: Option<Arc<Mutex<Learner>>>| {
        let (matcher, index) = (matcher.clone(), index.clone());
        Observer::new(move |event| {
            let Event::Improved(solution) = event else { return };
            if matcher
                .look_up(&mut matcher.suspect(solution.program.tokens().to_vec(), solution.bits), &index)
            {
                learner.iter().for_each(|learner| {
                    learner.lock().unwrap_or_else(PoisonError::into_inner).add(&solution.program)
                });
            }
        })
    };
    let banking = Options { observer: observer(None), ..options.clone() };
    let banked = problem(&banking)?;
    let (mut bank, mut candidates, mut fallback) = (Solver::new(&banked, &banking, limits), 0, None);
    let (ending, phase) = schedule(&banked.model, options.max_phase, limits, |phase| {
        options.observer.tell(Progress { phase, candidates });
        let sweeping = Options {
            prior: Some(learned()),
            strict: true,
            observer: observer(Some(learner.clone())),
            ..options.clone()
        };
        let swept = problem(&sweeping)?;
        let mut solver = Solver::new(&swept, &sweeping, limits).on_all_threads();
        let ending = solver.advance_beside(phase, || bank.advance_shortcuts(phase + BANK_LEAD))?.ending;
        (candidates, fallback) = (candidates + solver.candidates(), fallback.take().or(solver.fallback()));
        Ok(Swept { ending: matcher.is_done().then_some(Ending::Found).or(ending), work: None })
    })?;
    Ok(Mined {
        prior: learned(),
        effort: Effort { ending, phase, candidates, elapsed: limits.elapsed(), fallback },
    })
}

/// Takes the shortcuts for single sequences, unless the search is strict, and indexes those that are left.
fn solve_and_index(matcher: &Matcher, model: &Model, options: &Options) -> Result<Index> {
    let (collection, limits, solving) = (&matcher.collection, &matcher.limits, Solving::new(matcher, model));
    let runs: Vec<_> = (0..collection.count()).step_by(RUN).filter(|_| !options.strict).collect();
    let in_time = |_: &usize| !limits.are_reached();
    share_out(
        &mut vec![(); options.thread_count()],
        &runs,
        limits,
        || Ok(()),
        |(), &first| {
            for sequence in (first..collection.count().min(first + RUN)).take_while(in_time) {
                solving.solve(sequence, &collection.terms(sequence).take(solved::TERMS).collect::<Vec<_>>());
            }
            Ok(())
        },
    )?;
    let mut index = Index::default();
    for sequence in
        (0..collection.count()).filter(|&sequence| !matcher.is_matched(sequence)).take_while(in_time)
    {
        index.add(
            sequence,
            &collection.terms(sequence).take(WINDOW[WINDOW.len() - 1] + 1).collect::<Vec<_>>(),
        );
    }
    index.finish();
    Ok(index)
}
