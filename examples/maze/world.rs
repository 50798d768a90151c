//! A maze, and an agent in it that senses only whether the fields next to it are free.
//!
//! The moves are those of Wiering and Schmidhuber (1996): walk until a condition holds, then turn.

use std::collections::{HashMap, HashSet, VecDeque};
use std::iter::successors;
use std::sync::Arc;

use levin_jit::{Error, Host, Machine, Program, Reply, Result, RunOptions, Task};

/// A row and a column, counted from 0.
pub type Field = (usize, usize);

/// Quarter turns to the right. A heading is the turn from north.
type Turn = u8;
const AHEAD: Turn = 0;
const RIGHT: Turn = 1;
const BACK: Turn = 2;
const LEFT: Turn = 3;

/// Each with the side on which a free field ends the walk, as a wall ahead always does, and the turn after it.
const MOVES: [(&str, Option<Turn>, Turn); 8] = [
    ("wall_left", None, LEFT),
    ("wall_right", None, RIGHT),
    ("left_gap_left", Some(LEFT), LEFT),
    ("left_gap_right", Some(LEFT), RIGHT),
    ("left_gap", Some(LEFT), AHEAD),
    ("right_gap_left", Some(RIGHT), LEFT),
    ("right_gap_right", Some(RIGHT), RIGHT),
    ("right_gap", Some(RIGHT), AHEAD),
];

/// A grid with a start, and a goal that can be reached from it. All around the grid is wall.
#[derive(Debug, Clone)]
pub struct Maze {
    /// Whether each field is free, by rows.
    free: Arc<[Vec<bool>]>,
    start: Field,
    goal: Field,
}

#[derive(Clone, Hash)]
struct Agent {
    field: Field,
    heading: Turn,
    /// It cannot sense this, but knows when it stands there.
    goal: Field,
    /// The fields walked. A search keeps none, or no two of its states would be equal.
    route: Option<Vec<Field>>,
}

impl Maze {
    /// Reads rows of `#` for a wall and `.` for a free field, with one `S` for the start, where the
    /// agent faces north, and one `G` for the goal.
    pub fn parse(text: &str) -> Result<Self> {
        let (mut free, mut start, mut goal) = (Vec::<Vec<_>>::new(), None, None);
        for (row, line) in text.trim_end().lines().enumerate() {
            let refuse = |cause: String| Err(Error::input(cause).at_line(row + 1));
            for (column, symbol) in line.chars().enumerate() {
                let mark = match symbol {
                    '#' | '.' => continue,
                    'S' => &mut start,
                    'G' => &mut goal,
                    _ => return refuse(format!("{symbol:?} in column {} is none of # . S G", column + 1)),
                };
                if mark.replace((row, column)).is_some() {
                    return refuse(format!("there is a second `{symbol}`"));
                }
            }
            if let Some(first) = free.first().filter(|first| first.len() != line.len()) {
                return refuse(format!(
                    "this row has {} fields, and the first has {}",
                    line.len(),
                    first.len()
                ));
            }
            free.push(line.chars().map(|symbol| symbol != '#').collect());
        }
        let start = start.ok_or_else(|| Error::input("there is no start, `S`"))?;
        let goal = goal.ok_or_else(|| Error::input("there is no goal, `G`"))?;
        Self { free: free.into(), start, goal }.with_goal(goal)
    }

    /// The same maze with its goal on another free field, which cannot be the start.
    pub fn with_goal(&self, goal: Field) -> Result<Self> {
        let maze = Self { goal, ..self.clone() };
        let cause = match goal {
            _ if !maze.is_free(goal) => "the goal is not on a free field",
            _ if goal == maze.start => "the goal is on the start",
            _ if maze.shortest_path().is_empty() => "there is no way from the start to the goal",
            _ => return Ok(maze),
        };
        Err(Error::input(cause))
    }

    /// The width and the height.
    pub fn size(&self) -> (usize, usize) {
        (self.free[0].len(), self.free.len())
    }

    pub fn free_fields(&self) -> usize {
        self.free.iter().flatten().filter(|&&free| free).count()
    }

    /// The field after each step of a shortest path. The last is the goal.
    pub fn shortest_path(&self) -> Vec<Field> {
        // Searching from the goal leaves each field with the next one on its way there.
        let (mut onward, mut queue) = (HashMap::from([(self.goal, None)]), VecDeque::from([self.goal]));
        while let Some(field) = queue.pop_front() {
            for next in [AHEAD, RIGHT, BACK, LEFT].into_iter().filter_map(|way| self.neighbour(field, way)) {
                onward.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    Some(field)
                });
            }
        }
        successors(Some(self.start), |field| *onward.get(field)?).skip(1).collect()
    }

    /// The moves in this maze, with constants and counted loops.
    pub fn machine(&self) -> Result<Machine> {
        self.machine_with(None)
    }

    /// To reach the goal. Its row and column are the inputs, so one machine serves every goal.
    pub fn task(&self) -> Task {
        Task::goal([[self.goal.0, self.goal.1]])
    }

    /// The field after each step that a program walks.
    pub fn route(&self, program: &Program) -> Result<Vec<Field>> {
        let tracing = Program::parse(&self.machine_with(Some(Vec::new()))?, &program.to_string())?;
        let (_, agent) = tracing
            .run_for_state::<Agent>(&[self.goal.0.into(), self.goal.1.into()], &RunOptions::default())?;
        Ok(agent.route.unwrap_or_default())
    }

    /// The maze with an `o` on each field of a route, and its other free fields blank.
    pub fn draw(&self, route: &[Field]) -> String {
        let route: HashSet<_> = route.iter().collect();
        let symbol = |field: Field| match field {
            _ if field == self.start => 'S',
            _ if field == self.goal => 'G',
            _ if route.contains(&field) => 'o',
            _ if self.is_free(field) => ' ',
            _ => '#',
        };
        let (width, height) = self.size();
        (0..height)
            .flat_map(|row| (0..width).map(move |column| symbol((row, column))).chain(['\n']))
            .collect()
    }

    fn machine_with(&self, route: Option<Vec<Field>>) -> Result<Machine> {
        let field = self.start;
        let agent = move |goal: &[i64]| Agent {
            field,
            heading: AHEAD,
            goal: (goal[0] as usize, goal[1] as usize),
            route: route.clone(),
        };
        let mut host = Host::new(agent).hashed();
        for (name, gap, turn) in MOVES {
            let maze = self.clone();
            host = host.instruction(name, 0, 0, move |agent, _| maze.walk(agent, gap, turn));
        }
        Machine::parse("maze", include_str!("machine.toml"))?.with_host(host)
    }

    /// Looks for the gap only after a step, so that a move can leave the one that it stands at.
    fn walk(&self, agent: &mut Agent, gap: Option<Turn>, turn: Turn) -> Reply {
        let mut walked = 0;
        while let Some(field) = self.neighbour(agent.field, agent.heading) {
            (agent.field, walked) = (field, walked + 1);
            if let Some(route) = &mut agent.route {
                route.push(field);
            }
            if field == agent.goal {
                return Reply::solved().taking(walked);
            }
            if gap.is_some_and(|side| self.neighbour(field, agent.heading + side).is_some()) {
                break;
            }
        }
        agent.heading = (agent.heading + turn) % 4;
        Reply::done().taking(walked)
    }

    /// The next field in a direction, if it is free.
    fn neighbour(&self, (row, column): Field, heading: Turn) -> Option<Field> {
        let (down, across) = [(-1, 0), (0, 1), (1, 0), (0, -1)][usize::from(heading % 4)];
        Some((row.wrapping_add_signed(down), column.wrapping_add_signed(across)))
            .filter(|&next| self.is_free(next))
    }

    fn is_free(&self, (row, column): Field) -> bool {
        self.free.get(row).and_then(|fields| fields.get(column)) == Some(&true)
    }
}
