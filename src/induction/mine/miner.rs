//! The course of mining: solving for each sequence, and then the phases.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use super::index::{Index, WINDOW};
use super::lineup::Lineup;
use super::matcher::Matcher;
use super::solved::{self, Solving};
use super::{Match, Mined};
use crate::checkpoint::{Matched, Mining};
use crate::induction::Effort;
use crate::prior::{Learner, Model};
use crate::search::{Problem, Solver, Swept, Wanted, schedule, share_out};
use crate::task::Cases;
use crate::{Adaptation, Ending, Event, Machine, Observer, Options, Program, Progress, Result, Task};

/// Sequences are solved for in runs of this many, and reported after so many runs on each thread.
const RUN: usize = 64;
const RUNS: usize = 64;
/// The bank makes no program twice, so it is given the work of a phase that is so much later.
const BANK_LEAD: u32 = 4;

pub(super) struct Miner<'a> {
    machine: &'a Machine,
    matcher: &'a Arc<Matcher>,
    options: &'a Options,
    /// The prior that it starts from, which prices what is solved for and what the bank makes.
    model: Arc<Model>,
    learner: Learner,
    matches: Sender<Match>,
    /// What the checkpoint held at the start.
    known: Mining,
}

impl<'a> Miner<'a> {
    /// Reports the matches of the checkpoint, and learns what that had learned.
    pub fn new(
        machine: &'a Machine,
        matcher: &'a Arc<Matcher>,
        options: &'a Options,
        matches: Sender<Match>,
    ) -> Result<Self> {
        let mut miner = Self {
            machine,
            matcher,
            options,
            model: Arc::new(Model::for_search(options.prior.as_ref(), matcher.machine.clone())?),
            learner: Learner::new(machine, options.prior.as_ref(), Adaptation::Contexts)?,
            matches,
            known: Mining::default(),
        };
        let Some(checkpoint) = &options.checkpoint else { return Ok(miner) };
        miner.known = checkpoint.edit(|contents| contents.mining.clone());
        for Matched { sequence, program, offset, exact, solved, bits } in
            std::mem::take(&mut miner.known.matches)
        {
            if sequence >= matcher.collection.count() || !matcher.mark(sequence) {
                return Err(checkpoint.damaged("it has a match too many"));
            }
            let (id, program) =
                (matcher.collection.name(sequence).into(), checkpoint.program(&matcher.machine, &program)?);
            let bits = bits.parse().map_err(|error| checkpoint.damaged(error))?;
            miner.report(vec![Match { sequence, id, program, offset, exact, solved, bits }]);
        }
        for program in &miner.known.taught {
            miner.learner.add(&checkpoint.program(&matcher.machine, program)?);
        }
        Ok(miner)
    }

    pub fn run(mut self) -> Result<Mined> {
        self.solve_each()?;
        let (matcher, options, limits, index) =
            (self.matcher, self.options, &self.matcher.limits, Arc::new(self.index()));
        let (lookup, lineup) = (index.clone(), Arc::new(Lineup::new(matcher.clone(), index)));
        let task = Task::inputs(WINDOW.map(|index| [index]))
            .check_all(move |outputs, _| lookup.lookup(outputs).next().is_some());
        let (banked, is_new) = (self.problem(&task, options)?, Arc::new(AtomicBool::new(false)));
        let banking = Options {
            observer: self.observer(&lineup, &self.model, Some(is_new.clone())),
            ..options.clone()
        };
        let mut bank = Solver::new(&banked, &banking, limits);
        let mut new_phases = options.new_phases;
        let (mut recalled, mut candidates, mut fallback) = (None, self.known.candidates, None);
        let (ending, phase) = schedule(&banked.model, options.max_phase, limits, |phase| {
            options.observer.tell(Progress { phase, candidates });
            if Some(phase) <= self.known.phase {
                recalled = Some(phase);
                return Ok(Swept {
                    ending: (self.known.phase == Some(phase) && matcher.is_done()).then_some(Ending::Found),
                    work: None,
                });
            }
            let mut sweeping =
                Options { prior: Some(self.learner.prior()), strict: true, new_phases, ..options.clone() };
            let swept = self.problem(&task, &sweeping)?;
            sweeping.observer = self.observer(&lineup, &swept.model, None);
            let mut solver = Solver::new(&swept, &sweeping, limits).in_role("sweep")?.on_all_threads();
            self.offer_known(&lineup, &swept.model)?;
            let is_swept = solver.recalls(phase);
            let ending = solver
                .advance_beside(phase, || {
                    if is_swept || !options.shard.is_first() {
                        return Ok(());
                    }
                    // The bank grows again to where it was, but all that it makes on the way has been tried.
                    recalled.take().map_or(Ok(()), |phase| bank.advance_shortcuts(phase + BANK_LEAD))?;
                    is_new.store(true, Relaxed);
                    bank.advance_shortcuts(phase + BANK_LEAD)
                })?
                .ending;
            recalled = if is_swept { Some(phase) } else { recalled };
            new_phases = new_phases.map(|left| left.saturating_sub((!is_swept).into()));
            (candidates, fallback) =
                (candidates.saturating_add(solver.candidates()), fallback.take().or(solver.fallback()));
            if !options.shard.is_whole() {
                return Ok(Swept { ending: Some(Ending::Paused), work: None });
            }
            self.conclude(phase, &lineup, candidates);
            Ok(Swept { ending: matcher.is_done().then_some(Ending::Found).or(ending), work: None })
        })?;
        Ok(Mined {
            prior: self.learner.prior(),
            effort: Effort { ending, phase, candidates, elapsed: limits.elapsed(), fallback },
        })
    }

    /// Takes the shortcuts for single sequences, unless the search is strict.
    fn solve_each(&self) -> Result<()> {
        let (collection, limits, threads) =
            (&self.matcher.collection, &self.matcher.limits, self.options.thread_count());
        let (solving, count, wave) =
            (Solving::new(self.matcher, &self.model), collection.count(), RUN * RUNS * threads);
        for first in (self.known.solved..count)
            .step_by(wave)
            .take_while(|_| !self.options.strict && !limits.are_reached())
        {
            let end = count.min(first + wave);
            let runs: Vec<_> = (first..end)
                .step_by(RUN)
                .map(|first| (first..end.min(first + RUN), OnceLock::new()))
                .collect();
            share_out(
                &mut vec![(); threads],
                &runs,
                limits,
                || Ok(()),
                |(), (run, found)| {
                    let solve = |sequence| {
                        solving.solve(
                            sequence,
                            &collection.terms(sequence).take(solved::TERMS).collect::<Vec<_>>(),
                        )
                    };
                    found.get_or_init(|| {
                        run.clone()
                            .take_while(|_| !limits.are_reached())
                            .filter_map(solve)
                            .collect::<Vec<_>>()
                    });
                    Ok(())
                },
            )?;
            let mut found: Vec<_> =
                runs.into_iter().flat_map(|(_, found)| found.into_inner()).flatten().collect();
            found.retain(|each| self.matcher.mark(each.sequence));
            self.note(&found, |mining| mining.solved = end);
            self.report(found);
        }
        Ok(())
    }

    /// Indexes the sequences that are left.
    fn index(&self) -> Index {
        let (Matcher { collection, limits, .. }, mut index) = (&**self.matcher, Index::default());
        let left = (0..collection.count()).filter(|&sequence| !self.matcher.is_matched(sequence));
        for sequence in left.take_while(|_| !limits.are_reached()) {
            index.add(
                sequence,
                &collection.terms(sequence).take(WINDOW[WINDOW.len() - 1] + 1).collect::<Vec<_>>(),
            );
        }
        index.finish();
        self.known.closed.iter().for_each(|&hash| index.close(hash));
        index
    }

    fn problem(&self, task: &Task, options: &Options) -> Result<Problem> {
        let mut problem = Problem::new(self.machine, Cases::new(task, self.machine)?, options)?;
        problem.wanted = Wanted::Each;
        Ok(problem)
    }

    /// Offers the lineup each program of the sweep or, while they are new, of the bank.
    fn observer(
        &self,
        lineup: &Arc<Lineup>,
        model: &Arc<Model>,
        bank_is_new: Option<Arc<AtomicBool>>,
    ) -> Observer {
        let (lineup, model, checkpoint) = (lineup.clone(), model.clone(), self.options.checkpoint.clone());
        Observer::new(move |event| {
            if let Event::Improved(solution) = event
                && bank_is_new.as_ref().is_none_or(|is_new| is_new.load(Relaxed))
                && let (words, is_banked) = (solution.program.tokens(), bank_is_new.is_some())
                && lineup.offer(words, model.bits(words), is_banked)
                && let Some(checkpoint) = &checkpoint
            {
                checkpoint.edit(|contents| {
                    contents.mining.suspects.push((solution.program.to_string(), is_banked))
                });
            }
        })
    }

    /// Offers the lineup what the checkpoint has of the phase that is next.
    fn offer_known(&mut self, lineup: &Lineup, learned: &Model) -> Result<()> {
        let (Some(checkpoint), limits) = (&self.options.checkpoint, &self.matcher.limits) else {
            return Ok(());
        };
        let (suspects, mut threads) =
            (std::mem::take(&mut self.known.suspects), vec![(); self.options.thread_count()]);
        share_out(
            &mut threads,
            &suspects,
            limits,
            || Ok(()),
            |(), (text, is_banked)| {
                if !limits.are_reached() {
                    let (program, model) = (
                        checkpoint.program(&self.matcher.machine, text)?,
                        if *is_banked { &self.model } else { learned },
                    );
                    lineup.offer(program.tokens(), model.bits(program.tokens()), *is_banked);
                }
                Ok(())
            },
        )
    }

    /// Reports the matches of a phase, and learns from them.
    fn conclude(&mut self, phase: u32, lineup: &Lineup, candidates: u64) {
        let verdicts = lineup.close();
        let taught: Vec<_> = verdicts
            .taught
            .into_iter()
            .map(|words| Program::new(self.matcher.machine.clone(), words))
            .collect();
        taught.iter().for_each(|program| self.learner.add(program));
        self.note(&verdicts.matches, |mining| {
            mining.taught.extend(taught.iter().map(Program::to_string));
            mining.closed.extend(verdicts.given_up);
            (mining.phase, mining.candidates, mining.suspects) = (Some(phase), candidates, Vec::new());
        });
        self.report(verdicts.matches);
    }

    /// Adds a step's matches and other changes to the checkpoint, unless it was cut short and must be taken again.
    fn note(&self, matches: &[Match], change: impl FnOnce(&mut Mining)) {
        let Some(checkpoint) =
            self.options.checkpoint.as_ref().filter(|_| self.matcher.limits.ending().is_none())
        else {
            return;
        };
        let saved = |&Match { sequence, ref program, offset, exact, solved, bits, .. }| Matched {
            sequence,
            program: program.to_string(),
            offset,
            exact,
            solved,
            bits: bits.to_string(),
        };
        checkpoint.edit(|contents| {
            contents.mining.matches.extend(matches.iter().map(saved));
            change(&mut contents.mining);
        });
    }

    fn report(&self, matches: Vec<Match>) {
        // Whoever has stopped listening has cancelled the search too.
        matches.into_iter().for_each(|found| _ = self.matches.send(found));
    }
}
