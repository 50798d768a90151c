//! Adaptive against plain Levin search, on ever farther goals in one maze:
//! `cargo run --release --example farther_goals`.

#[allow(dead_code)]
#[path = "maze/world.rs"]
mod world;

use std::num::NonZeroUsize;

use levin_jit::{Adaptation, Options, Result, Search, learn};
use world::Maze;

/// The goals lie this many steps apart on a shortest path.
const SPACING: usize = 10;

fn main() -> Result<()> {
    let maze = Maze::parse(include_str!("maze/maze.txt"))?;
    let (machine, path) = (maze.machine()?, maze.shortest_path());
    let goals: Vec<_> = path.rchunks(SPACING).rev().map(|stretch| stretch[stretch.len() - 1]).collect();
    let tasks = goals.iter().map(|&goal| Ok(maze.with_goal(goal)?.task())).collect::<Result<Vec<_>>>()?;
    // On one thread, the steps are the same in every run.
    let options = Options { threads: Some(NonZeroUsize::MIN), time: None, ..Options::default() };

    let mut plain = 0;
    for task in &tasks {
        plain += Search::new(&machine, task, options.clone())?.run()?.steps;
    }
    println!("{} goals\nplain: {plain} steps", tasks.len());
    let rates = [0.05, 0.2].map(|rate| Adaptation::Addresses { rate });
    for adaptation in rates.into_iter().chain([Adaptation::Contexts]) {
        let steps: u64 =
            learn(&machine, &tasks, adaptation, &options)?.tasks.iter().map(|attempt| attempt.steps).sum();
        println!("{adaptation:?}: {steps} steps, {:.1} times fewer", plain as f64 / steps as f64);
    }
    Ok(())
}
