//! A program that steers an agent through a maze which it cannot see, in instructions of a host:
//! `cargo run --release --example maze [FILE]`.

mod world;

use std::process::ExitCode;

use levin_jit::{Error, Options, Result, Search};
use world::Maze;

fn main() -> ExitCode {
    read_maze().and_then(|maze| solve(&maze)).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn read_maze() -> Result<Maze> {
    let Some(path) = std::env::args_os().nth(1) else { return Maze::parse(include_str!("maze.txt")) };
    let text = std::fs::read_to_string(&path).map_err(Error::input);
    text.and_then(|text| Maze::parse(&text)).map_err(|error| error.in_file(path.display()))
}

fn solve(maze: &Maze) -> Result<ExitCode> {
    let ((width, height), free, shortest) = (maze.size(), maze.free_fields(), maze.shortest_path().len());
    println!("{width} x {height}, {free} free fields, a shortest path of {shortest} steps");

    let report = Search::new(&maze.machine()?, &maze.task(), Options::default())?.run()?;
    let effort = format!("{} candidates, {} steps, {:.2?}", report.candidates, report.steps, report.elapsed);
    let Some(solution) = report.solution else {
        println!("no program up to phase {}: {effort}", report.phase);
        return Ok(ExitCode::FAILURE);
    };
    let route = maze.route(&solution.program)?;
    println!("found in phase {}: {effort}\n", report.phase);
    println!("{}\n\n{}\n", solution.program, solution.program.readable(&[]));
    println!("{}It walks {} fields in {} steps.", maze.draw(&route), route.len(), solution.steps);
    Ok(ExitCode::SUCCESS)
}
