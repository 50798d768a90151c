//! `levin solve`

mod json;
mod text;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use clap::{ArgGroup, Args};
use levin_jit::{
    BigInt, Checkpoint, Ending, Error, Event, Language, Machine, Marks, Observer, Options, Report, Result,
    Search, Shard, Solution, Table, Task,
};

use crate::job::Job;
use crate::options::{CheckpointFlag, MachineFlags, SearchFlags, one_of};
use crate::{Exit, Failure, input, output};

/// The most time that is kept back from a search for each row that its answer is run on.
const MOST_FOR_A_ROW: Duration = Duration::from_micros(2);

/// Find a program that fits a table of examples, or prints some output
#[derive(Args)]
#[command(
    group = ArgGroup::new("task").required(true),
    group = ArgGroup::new("rows"),
    after_help = "The machine is int for a table and bf otherwise, and the time limit is 60 seconds.\n\nExamples:\n  levin solve examples/factorial.csv --emit python\n  levin solve --examples 3=6 4=24 5=120 6=720 '10=?'\n  levin solve --output 1,2,4,8 --prefix"
)]
pub struct Arguments {
    /// A table with the input columns and then the output column, or - for standard input
    #[arg(groups = ["task", "rows"])]
    table: Option<String>,
    /// A few examples instead of a table, as in '3 -> 6, 4 -> 24' or 12,18=6 7,5=1
    #[arg(long, value_name = "EXAMPLE", groups = ["task", "rows"], num_args = 1..)]
    examples: Vec<String>,
    /// Print these values and halt
    #[arg(long, value_name = "1,2,4", group = "task", value_delimiter = ',', allow_hyphen_values = true, value_parser = input::integer)]
    output: Vec<BigInt>,
    /// Print the bytes of this text and halt
    #[arg(long, group = "task", allow_hyphen_values = true)]
    text: Option<String>,
    /// Accept any program whose output starts so
    #[arg(long, conflicts_with = "rows")]
    prefix: bool,
    /// Accept any program whose `out` satisfies this on every row; it may name the columns
    #[arg(long, value_name = "EXPR", requires = "rows", allow_hyphen_values = true)]
    check: Option<String>,
    /// Ask for different outputs on all rows
    #[arg(long, requires = "rows")]
    distinct: bool,
    /// Seek the largest sum of this over the rows, until the time is up
    #[arg(long, value_name = "EXPR", requires = "rows", allow_hyphen_values = true)]
    maximize: Option<String>,
    /// Seek the smallest sum likewise
    #[arg(
        long,
        value_name = "EXPR",
        requires = "rows",
        conflicts_with = "maximize",
        allow_hyphen_values = true
    )]
    minimize: Option<String>,
    /// An output column; each gets a program of its own [default: the last, or none under a condition]
    #[arg(long, value_name = "COLUMN", requires = "rows")]
    target: Vec<String>,
    /// The columns that a program may read [default: all but the targets]
    #[arg(long, value_name = "A,B", requires = "rows", value_delimiter = ',')]
    inputs: Vec<String>,
    /// The table has every input there is, so a magic constant is welcome
    #[arg(long, requires = "rows")]
    whole_domain: bool,
    /// Find constants for the holes of this expression, each written ? or as in ?[1..255]
    #[arg(
        long,
        value_name = "EXPR",
        requires = "rows",
        allow_hyphen_values = true,
        conflicts_with = "count"
    )]
    template: Option<String>,
    /// List this many solutions that behave differently
    #[arg(long, value_name = "N", requires = "rows", default_value_t = NonZeroUsize::MIN)]
    count: NonZeroUsize,
    /// Score the answer on the rows of another table with the same columns
    #[arg(long, value_name = "FILE", requires = "rows")]
    test: Option<String>,
    /// Print the answer as a standalone function
    #[arg(long, value_name = "LANGUAGE", value_parser = one_of::<Language>(Language::NAMES))]
    emit: Option<Language>,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    checkpoint: CheckpointFlag,
    /// Run part K of N of each phase. Its --checkpoint is the result to merge
    #[arg(long, value_name = "K/N", help_heading = "Long searches")]
    shard: Option<Shard>,
    /// Give the answer from the checkpoints of all shards, and search no further
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "shard", help_heading = "Long searches")]
    merge: Vec<String>,
}

/// One thing to solve.
struct Question {
    target: Option<String>,
    task: Task,
    held_back: Option<Task>,
    /// The rows whose target is a `?`: the place of each, and its line.
    open_rows: Vec<(usize, usize)>,
}

/// All that is told of one question.
struct Answer<'a> {
    question: &'a Question,
    names: Vec<String>,
    report: Report,
    code: Option<String>,
    /// What the solution gives on each row, unless the table says it all.
    outputs: Option<Vec<Option<BigInt>>>,
    /// How it does on the held-back rows.
    tested: Option<Marks>,
}

pub fn solve(arguments: &Arguments, json: bool) -> std::result::Result<Exit, Failure> {
    let mut job = Job::start(&arguments.search, Some(60.0))?;
    let machine = arguments.machine.machine(if arguments.has_rows() { "int" } else { "bf" })?;
    let questions = arguments.questions()?;
    if questions.len() > 1 && arguments.emit.is_some() && !json {
        return Err(Error::input(
            "each target's function is called `f`, so emit one target at a time, or add --json",
        )
        .into());
    }
    // To run an answer on rows and report on them takes about as long as it did to read them.
    let rows: usize = questions.iter().map(|question| question.rows_to_run(arguments)).sum();
    let kept_back = job.elapsed().min(MOST_FOR_A_ROW.saturating_mul(rows as u32));
    job.options.time = job.options.time.map(|time| time.saturating_sub(kept_back));
    job.options.observer = improvements(!json && arguments.emit.is_none());
    (job.options.count, job.options.shard) = (arguments.count, arguments.shard.unwrap_or_default());
    job.options.checkpoint = arguments.checkpoint.open()?;
    if !arguments.merge.is_empty() {
        let read = |path: &String| {
            Checkpoint::parse(&input::read(path)?).map_err(|error| error.in_file(input::label(path)))
        };
        let shards = arguments.merge.iter().map(read).collect::<Result<Vec<_>>>()?;
        job.options.checkpoint.get_or_insert_default().merge(&shards)?;
        job.options.new_phases = Some(0);
    }
    if questions.len() > 1 && job.options.checkpoint.is_some() {
        return Err(Error::input("a checkpoint holds one search, so give one --target at a time").into());
    }
    let mut answers = Vec::new();
    for question in &questions {
        let share = (questions.len() - answers.len()) as u32;
        let answer = job.run(|options| {
            question.answer(
                &machine,
                arguments,
                Options { time: options.time.map(|left| left / share), ..options.clone() },
            )
        })?;
        output::note_fallback(answer.report.fallback.as_deref());
        if !json {
            text::show(&answer, arguments, &job.options, questions.len() > 1)?;
        }
        answers.push(answer);
    }
    let endings = || answers.iter().map(|answer| answer.report.ending);
    let ending = endings()
        .find(|&ending| ending == Ending::Interrupted)
        .or(endings().find(|&ending| ending != Ending::Found));
    if json {
        output::line(json::of_all(&answers, ending.unwrap_or(Ending::Found)))?;
    }
    Ok(ending.map_or(
        Exit::Done,
        |ending| if ending == Ending::Interrupted { Exit::Interrupted } else { Exit::Short },
    ))
}

impl Question {
    fn lists_outputs(&self, arguments: &Arguments) -> bool {
        arguments.has_conditions() || !self.open_rows.is_empty()
    }

    /// The rows that an answer is run on after the search.
    fn rows_to_run(&self, arguments: &Arguments) -> usize {
        let listed = Some(&self.task).filter(|_| self.lists_outputs(arguments));
        listed.into_iter().chain(&self.held_back).map(Task::rows).sum()
    }

    fn answer(&self, machine: &Machine, arguments: &Arguments, options: Options) -> Result<Answer<'_>> {
        let (mut report, names) =
            (Search::new(machine, &self.task, options)?.run()?, self.task.input_names());
        // Shards that were cut short are like any search that was.
        if report.ending == Ending::Paused && report.solution.is_some() {
            report.ending = Ending::Found;
        }
        let program = report.solution.as_ref().map(|solution| &solution.program);

        Ok(Answer {
            question: self,
            code: program.zip(arguments.emit).map(|(program, language)| program.emit(language, &names)),
            outputs: self.lists_outputs(arguments).then(|| report.outputs(&self.task)).flatten(),
            tested: self.held_back.as_ref().map_or(Ok(None), |task| report.marks(task))?,
            names,
            report,
        })
    }
}

impl Arguments {
    fn has_rows(&self) -> bool {
        self.table.is_some() || !self.examples.is_empty()
    }

    fn has_conditions(&self) -> bool {
        self.distinct || self.check.is_some() || self.maximize.is_some() || self.minimize.is_some()
    }

    fn questions(&self) -> Result<Vec<Question>> {
        if !self.has_rows() {
            let text = self.text.iter().flat_map(|text| text.bytes()).map(BigInt::from);
            let values = self.output.iter().cloned().chain(text);
            let task = if self.prefix { Task::prefix(values) } else { Task::output(values) };
            return Ok(vec![Question { target: None, task, held_back: None, open_rows: Vec::new() }]);
        }
        let path = self.table.as_deref().unwrap_or("--examples");
        let table = match self.table {
            Some(_) => input::table(path)?,
            None => Table::parse_inline(&self.examples).map_err(|error| error.in_file(path))?,
        };
        let held_back = self
            .test
            .as_deref()
            .map(|path| Ok::<_, Error>((input::table(path)?.named_like(&table), path)))
            .transpose()?;
        let locate = |path| move |error: Error| error.in_file(input::label(path));
        let question = |(target, task): (Option<String>, Task)| {
            let held_back = held_back.as_ref().map(|(table, path)| {
                Task::from_table(table, &task.input_names(), target.as_deref()).map_err(locate(path))
            });
            let column = table.columns.iter().position(|name| Some(name) == target.as_ref());
            let rows = table
                .rows
                .iter()
                .enumerate()
                .filter(|(_, row)| column.is_some_and(|column| row.cells[column].is_none()));
            Ok(Question {
                task: self.with_conditions(task).named(input::label(path)),
                held_back: held_back.transpose()?.map(|task| self.with_conditions(task)),
                open_rows: rows.map(|(place, row)| (place, row.line)).collect(),
                target,
            })
        };
        if self.inputs.is_empty() {
            for name in table.left_out.iter().filter(|name| !name.is_empty()) {
                output::note(format_args!(
                    "note: the column `{name}` is no input, since it only labels the rows"
                ));
            }
        }
        let conditions_stand_in = self.has_conditions() && self.examples.is_empty();
        let tasks = Task::for_targets(&table, &self.inputs, &self.target, conditions_stand_in);
        tasks.map_err(locate(path))?.into_iter().map(question).collect()
    }

    fn with_conditions(&self, task: Task) -> Task {
        let task = self.check.iter().fold(task, Task::check);
        let task = self.minimize.iter().fold(self.maximize.iter().fold(task, Task::maximize), Task::minimize);
        let task =
            self.template.iter().fold(if self.distinct { task.distinct() } else { task }, Task::template);
        if self.whole_domain { task.whole_domain() } else { task }
    }
}

/// Reports each better score as it is found: as a result if those are text, and else beside the progress.
fn improvements(is_result: bool) -> Observer {
    let start = Instant::now();
    Observer::new(move |event| {
        let Event::Improved(Solution { score: Some(score), program, .. }) = event else { return };
        let line = format!("score {score} after {:.3} s: {program}", start.elapsed().as_secs_f64());
        if is_result {
            // A failure to write shows again with the answer.
            _ = output::line(line);
        } else {
            output::note(line);
        }
    })
}
