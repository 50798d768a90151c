//! The program that spells a string out, in whatever instructions a machine has.

use crate::backend::{Run, State, Stop, Streams};
use crate::ir::{Code, lower};
use crate::machine::{Control, Machine, Shape, Token};

/// The most times that an instruction is repeated to get from one symbol to the next.
const MAX_REPEATS: usize = 256;

/// Instructions that start and end on an empty stack and do not jump.
struct Phrase {
    tokens: Vec<Token>,
    code: Code,
}

/// Takes one symbol, if it is this one.
struct Only(u64);

impl Streams for Only {
    fn print(&mut self, _: usize, value: u64) -> bool {
        value == self.0
    }

    fn read(&mut self, _: usize) -> u64 {
        0
    }

    fn cancelled(&mut self) -> bool {
        false
    }
}

/// A program without loops that prints the symbols, and its steps. Each symbol takes the fewest
/// repeats of one instruction that prints nothing, and then a phrase that prints it.
pub(super) fn spell(machine: &Machine, symbols: &[u64]) -> Option<(Vec<Token>, u64)> {
    let pushing = |symbol| {
        Some(machine.constant(symbol))
            .filter(|token| machine.has_literals() || matches!(token, Token::Instruction(_)))
    };
    if !machine.prints {
        return Some((vec![pushing(symbols[0])?], 1));
    }
    let all = || (0..machine.instructions.len() as u8).map(Token::Instruction);
    let (printers, movers): (Vec<_>, Vec<_>) =
        all().partition(|&token| machine.effect(token, false).prints());
    let phrases = |tokens: &mut dyn Iterator<Item = Vec<Token>>| -> Vec<_> {
        tokens.filter_map(|tokens| Phrase::new(machine, tokens)).collect()
    };
    let movers = phrases(&mut movers.into_iter().map(|token| vec![token]));
    let (mut program, mut state) = (Vec::new(), State::new(machine.tape, 2 * MAX_REPEATS, &[]));
    state.start_host(machine, &[]);
    let (mut moved, mut trial) = (vec![state.clone(); movers.len().max(1)], state.clone());
    for &symbol in symbols {
        let operands = [None, pushing(symbol)].into_iter().chain(all().map(Some));
        let with_printers = |operand: Option<Token>| {
            printers.iter().map(move |&printer| operand.into_iter().chain([printer]).collect())
        };
        let prints = phrases(&mut operands.flat_map(with_printers));
        moved.iter_mut().for_each(|moved| moved.copy_from(&state, 0));
        let mut alive = vec![true; moved.len()];
        let mut attempts =
            (0..=MAX_REPEATS).flat_map(|repeats| (0..movers.len().max(1)).map(move |mover| (repeats, mover)));
        let words = attempts.find_map(|(repeats, mover)| {
            alive[mover] =
                alive[mover] && (repeats == 0 || movers.get(mover)?.run(machine, &mut moved[mover], symbol));
            let print = prints.iter().filter(|_| alive[mover]).find(|print| {
                trial.copy_from(&moved[mover], 0);
                print.run(machine, &mut trial, symbol) && trial.printed == state.printed + 1
            })?;
            Some(
                [
                    movers.get(mover).map_or(Vec::new(), |mover| mover.tokens.repeat(repeats)),
                    print.tokens.clone(),
                ]
                .concat(),
            )
        })?;
        program.extend(words);
        state.copy_from(&trial, 0);
    }
    Some((program, state.steps))
}

impl Phrase {
    fn new(machine: &Machine, tokens: Vec<Token>) -> Option<Self> {
        let (mut shape, effects) =
            (Shape::default(), tokens.iter().map(|&token| machine.effect(token, false)));
        let effects: Vec<_> = effects.collect();
        let fits = effects.iter().all(|effect| effect.control == Control::Next)
            && tokens.iter().all(|&token| shape.advance(machine, token).is_ok())
            && shape.depth() == 0;
        fits.then(|| Self { code: lower(machine.word(), &Shape::default(), &effects), tokens })
    }

    /// Whether it runs to its end, printing nothing but `symbol`.
    fn run(&self, machine: &Machine, state: &mut State, symbol: u64) -> bool {
        Run::whole(&self.code, u64::MAX).interpret(machine.word(), state, &mut Only(symbol), &mut ())
            == Stop::Finished
    }
}
