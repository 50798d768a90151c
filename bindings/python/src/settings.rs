//! Keyword arguments as the machine and the options of a search.

use levin_jit::{Error, Options, Shard};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::checkpoint::Checkpoint;
use crate::errors::Result;
use crate::integer;
use crate::interrupt::Interrupt;
use crate::keyword::{Keyword, NATURAL, POSITIVE, TRUTH};
use crate::machine::Machine;
use crate::prior::Prior;

pub struct Settings {
    pub machine: levin_jit::Machine,
    pub options: Options,
    pub interrupt: Interrupt,
}

impl Settings {
    pub fn new(machine: &Machine, keywords: &Bound<PyDict>) -> Result<Self> {
        let mut interrupt = Interrupt::default();
        let mut options = Options { time: None, cancel: interrupt.cancel.clone(), ..Options::default() };
        let (mut only, mut without, mut constants) = (Vec::<String>::new(), Vec::<String>::new(), Vec::new());
        for (name, value) in keywords {
            let keyword = Keyword { name: name.extract()?, value };
            match keyword.name.as_str() {
                "only" => only = keyword.get("a list of names")?,
                "without" => without = keyword.get("a list of names")?,
                "constants" => constants = integer::all(&keyword.value)?,
                "prior" => options.prior = Some(keyword.get::<PyRef<Prior>>("a prior")?.0.clone()),
                "c" => options.c = Some(keyword.get(POSITIVE)?),
                "min_steps" => options.min_steps = Some(keyword.get(NATURAL)?),
                "max_length" => options.max_length = keyword.get(NATURAL)?,
                "max_phase" => options.max_phase = keyword.phase()?,
                "time" => options.time = keyword.time()?,
                "strict" => options.strict = keyword.get(TRUTH)?,
                "no_prune" => options.prune = !keyword.get::<bool>(TRUTH)?,
                "count" => options.count = keyword.get(POSITIVE)?,
                "backend" => options.backend = keyword.get::<&str>("a name")?.parse()?,
                "compile_after" => options.compile_after = keyword.get(NATURAL)?,
                "threads" => options.threads = Some(keyword.get(POSITIVE)?),
                "memory" => options.memory = keyword.size()?,
                "cancel" => interrupt.watch(keyword.event()?),
                "checkpoint" => {
                    options.checkpoint = Some(keyword.get::<PyRef<Checkpoint>>("a path")?.0.clone())
                }
                "shard" => {
                    let (number, count) = keyword.get("a pair")?;
                    options.shard = Shard::new(number, count)?;
                }
                "new_phases" => options.new_phases = Some(keyword.get(NATURAL)?),
                name => return Err(Error::input(format!("there is no option `{name}`")).into()),
            }
        }
        Ok(Self { machine: machine.inner.clone().adjusted(&only, &without, &constants)?, options, interrupt })
    }
}
