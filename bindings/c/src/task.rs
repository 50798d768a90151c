//! Tasks, and their conditions.

use std::ffi::{c_char, c_void};
use std::mem::{MaybeUninit, take};

use levin_jit::{Machine, Result, Steps, Table, Task};

use crate::arguments::{User, answer, array, integers, matrix, required, text};
use crate::error::{LevinError, guard};
use crate::machine::LevinMachine;

/// What a program of some machine must do. `levin_solve` checks that its parts fit each other.
pub struct LevinTask {
    pub(crate) machine: Machine,
    pub(crate) task: Task,
}

/// The steps that a check may still spend. It lasts for one call of the check.
pub struct LevinSteps<'a>(&'a mut Steps);

/// Whether `output` is right for a row of `count` inputs.
pub type LevinCheckEach = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        inputs: *const i64,
        count: usize,
        output: i64,
        steps: &mut LevinSteps,
    ) -> bool,
>;

/// Whether the `outputs` of all `count` rows are right together.
pub type LevinCheckAll = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        outputs: *const i64,
        count: usize,
        steps: &mut LevinSteps,
    ) -> bool,
>;

fn create(
    machine: Option<&LevinMachine>,
    out: Option<&mut MaybeUninit<Box<LevinTask>>>,
    task: impl FnOnce(&Machine) -> Result<Task>,
) -> Option<Box<LevinError>> {
    answer(out, || {
        let machine = required("machine", machine)?.0.clone();
        Ok(Box::new(LevinTask { task: task(&machine)?, machine }))
    })
}

/// Adds a condition. If its `argument` is bad, the task stays as it was.
fn amend<T>(
    task: Option<&mut LevinTask>,
    argument: impl FnOnce() -> Result<T>,
    add: impl FnOnce(Task, T) -> Task,
) -> Option<Box<LevinError>> {
    guard(|| {
        let (task, argument) = (&mut required("task", task)?.task, argument()?);
        *task = add(take(task), argument);
        Ok(())
    })
}

/// Map each row of `inputs`, which are stored row by row, to its output. If `outputs` is NULL, a
/// condition is to be added instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_examples(
    machine: Option<&LevinMachine>,
    inputs: *const i64,
    outputs: *const i64,
    rows: usize,
    columns: usize,
    out: Option<&mut MaybeUninit<Box<LevinTask>>>,
) -> Option<Box<LevinError>> {
    create(machine, out, |machine| {
        // SAFETY: the caller passes so many rows and columns.
        let inputs = unsafe { matrix("inputs", inputs, rows, columns) }?.map(|row| integers(machine, row));
        if outputs.is_null() {
            return Ok(Task::inputs(inputs));
        }
        // SAFETY: the caller passes an output for each row.
        let outputs = unsafe { array("outputs", outputs, rows) }?;
        Ok(Task::examples(inputs.zip(integers(machine, outputs))))
    })
}

/// Map the other columns of a CSV file to its last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_open(
    machine: Option<&LevinMachine>,
    path: *const c_char,
    out: Option<&mut MaybeUninit<Box<LevinTask>>>,
) -> Option<Box<LevinError>> {
    create(machine, out, |_| {
        // SAFETY: the caller passes text.
        let path = unsafe { text("path", path) }?;
        Ok(Task::try_from(&Table::open(path)?).map_err(|error| error.in_file(path))?.named(path))
    })
}

/// Print these values and halt or, with `prefix`, print them first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_output(
    machine: Option<&LevinMachine>,
    values: *const i64,
    count: usize,
    prefix: bool,
    out: Option<&mut MaybeUninit<Box<LevinTask>>>,
) -> Option<Box<LevinError>> {
    create(machine, out, |machine| {
        // SAFETY: the caller passes so many values.
        let values = integers(machine, unsafe { array("values", values, count) }?);
        Ok(if prefix { Task::prefix(values) } else { Task::output(values) })
    })
}

/// An expression over the columns (`x`, `y`, ... unless a file names them) and `out`, which must not
/// be zero on any row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_check(
    task: Option<&mut LevinTask>,
    expression: *const c_char,
) -> Option<Box<LevinError>> {
    // SAFETY: the caller passes text.
    amend(task, || unsafe { text("expression", expression) }, Task::check)
}

/// The sum of an expression over the rows is to be as large as it can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_maximize(
    task: Option<&mut LevinTask>,
    expression: *const c_char,
) -> Option<Box<LevinError>> {
    // SAFETY: the caller passes text.
    amend(task, || unsafe { text("expression", expression) }, Task::maximize)
}

/// The sum of an expression over the rows is to be as small as it can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_minimize(
    task: Option<&mut LevinTask>,
    expression: *const c_char,
) -> Option<Box<LevinError>> {
    // SAFETY: the caller passes text.
    amend(task, || unsafe { text("expression", expression) }, Task::minimize)
}

/// A test of each row. It is called from any thread, from several at once, and on any output, even
/// one that no program gives. It must give the same answer each time. `user` must outlive the task.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_check_each(
    task: Option<&mut LevinTask>,
    check: LevinCheckEach,
    user: *mut c_void,
) -> Option<Box<LevinError>> {
    let user = User::new(user);
    let add = |task: Task, check: unsafe extern "C" fn(_, _, _, _, &mut LevinSteps) -> bool| {
        // SAFETY: the caller vouches for `check` and `user`, and the rest is borrowed for the call.
        task.check_each(move |inputs, output, steps| unsafe {
            check(user.pointer(), inputs.as_ptr(), inputs.len(), output, &mut LevinSteps(steps))
        })
    };
    amend(task, || required("check", check), add)
}

/// Like `levin_task_check_each`, for the outputs of all rows at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn levin_task_check_all(
    task: Option<&mut LevinTask>,
    check: LevinCheckAll,
    user: *mut c_void,
) -> Option<Box<LevinError>> {
    let user = User::new(user);
    let add = |task: Task, check: unsafe extern "C" fn(_, _, _, &mut LevinSteps) -> bool| {
        // SAFETY: the caller vouches for `check` and `user`, and the rest is borrowed for the call.
        task.check_all(move |outputs, steps| unsafe {
            check(user.pointer(), outputs.as_ptr(), outputs.len(), &mut LevinSteps(steps))
        })
    };
    amend(task, || required("check", check), add)
}

/// Charges a check's own work to the program. Once this returns false, the check can give up.
#[unsafe(no_mangle)]
pub extern "C" fn levin_steps_spend(steps: Option<&mut LevinSteps>, count: u64) -> bool {
    steps.is_some_and(|steps| steps.0.spend(count))
}

#[unsafe(no_mangle)]
pub extern "C" fn levin_task_free(task: Option<Box<LevinTask>>) {
    drop(task);
}
