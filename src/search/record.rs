//! The best score so far, which the sweep and the shortcuts share.

use std::sync::{Mutex, PoisonError};

use super::goal::Ceiling;
use super::hit::{Hit, Wanted};
use super::problem::Problem;
use super::{Event, Observer};

pub(super) struct Record<'a> {
    problem: &'a Problem,
    observer: &'a Observer,
    pub ceiling: Ceiling,
    /// The score that the observer was last shown.
    shown: Mutex<i128>,
}

impl<'a> Record<'a> {
    pub fn new(problem: &'a Problem, observer: &'a Observer) -> Self {
        Self { problem, observer, ceiling: Ceiling::at(problem.tolerance), shown: i128::MAX.into() }
    }

    /// Shows the observer a solution, if that is news.
    pub fn note(&self, hit: &Hit) {
        let show = || self.observer.show(Event::Improved(&self.problem.solution(hit, false)));
        match self.problem.wanted {
            Wanted::Each => show(),
            Wanted::BestScore => {
                self.ceiling.lower_to(hit.score);
                let mut shown = self.shown.lock().unwrap_or_else(PoisonError::into_inner);
                if hit.score < *shown {
                    *shown = hit.score;
                    show();
                }
            }
            _ => {}
        }
    }
}
