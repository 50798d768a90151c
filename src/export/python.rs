//! Python, and the readable form, which is Python without the ceremony.

use super::code::{Code, Page, list, symbol};
use super::names::{Alphabet, Names};
use super::tree::{self, Function, Operation, Passes, Purpose, Statement, Term, Variable};
use super::{Language, functions};
use crate::machine::Op;

const RESERVED: &str = "False None True and as assert async await break class continue def del elif else \
    except finally for from global if import in is lambda nonlocal not or pass raise return try while with \
    yield abs f int iter max min next range sar math pick";

pub(super) fn readable(function: &Function, columns: &[String]) -> String {
    let mut printer = Printer::new(function, Names::new(function, columns, Alphabet::Unicode, &[]));
    if let [Statement::Return(Some(result))] = &function.body[..] {
        return printer.value(result).to_string();
    }
    printer.block(&function.body);
    printer.page.text("")
}

pub(super) fn emit(function: &Function, columns: &[String]) -> String {
    let mut printer = Printer::new(
        function,
        Names::new(function, columns, Alphabet::Ascii, &[RESERVED, functions::RESERVED]),
    );
    printer.header();
    printer.block(&function.body);
    let text = printer.page.text("\n\n\n");
    let import = if text.contains("math.") { "import math\n\n\n" } else { "" };
    format!("{import}{text}\n")
}

struct Printer<'a> {
    function: &'a Function,
    /// Whether the code must run, or only be read.
    runs: bool,
    names: Names,
    page: Page,
}

impl<'a> Printer<'a> {
    fn new(function: &'a Function, names: Names) -> Self {
        Self { function, runs: function.purpose == Purpose::Running, names, page: Page::default() }
    }

    fn header(&mut self) {
        let Self { function, names, page, .. } = self;
        let (inputs, used) = (list(names.inputs(function.inputs)), function.used());
        page.line(format!("def f({inputs}):"));
        page.depth += 1;
        if function.prints {
            page.line(r#""""Yield each value of the output.""""#);
            if !function.has_output() {
                page.line("yield from ()");
            }
        }
        if let Some(tape) = function.tape.filter(|_| used.contains(&Variable::Tape)) {
            page.line(format!("{} = [0] * {}", &names[Variable::Tape], tape.cells));
            page.line(format!("{} = {}", &names[Variable::Head], tape.start));
        }
        if used.contains(&Variable::Stream) {
            page.line(format!("{} = iter([{inputs}])", &names[Variable::Stream]));
        }
    }

    fn block(&mut self, block: &[Statement]) {
        if block.is_empty() {
            self.page.line("pass");
        }
        for statement in block {
            let line = self.statement(statement);
            self.page.line(line);
            if let Statement::Loop(_, body) = statement {
                self.page.depth += 1;
                self.block(body);
                self.page.depth -= 1;
            }
        }
    }

    /// The first line of a statement.
    fn statement(&mut self, statement: &Statement) -> String {
        match statement {
            Statement::Let(pairs) | Statement::Set(pairs) => {
                let targets = list(pairs.iter().map(|&(variable, _)| &self.names[variable]));
                format!("{targets} = {}", list(pairs.iter().map(|(_, value)| self.value(value))))
            }
            Statement::SetCell(value) => self.value(value).assigned_to(&self.names.cell()),
            Statement::Move(by) => self.names.move_head(*by),
            Statement::SkipInput => self.value(&Term::Read).to_string(),
            Statement::Print(value) if self.runs => format!("yield {}", self.value(value)),
            Statement::Print(value) => format!("print({})", self.value(value)),
            Statement::Require(test) => format!("assert {}", self.unfinished(test).0),
            Statement::Call { number, operands, result } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                let call = Code::call(self.names.callee(*number), operands);
                result.map_or(call.to_string(), |result| call.assigned_to(&self.names[result]))
            }
            Statement::Return(Some(value)) => format!("return {}", self.value(value)),
            Statement::Return(None) => "return".into(),
            Statement::Loop(Passes::Forever, _) => "while True:".into(),
            Statement::Loop(Passes::While(test), _) => format!("while {}:", self.unfinished(test).0),
            Statement::Loop(Passes::Counted { index, count }, body) => {
                let last = self.value(count);
                let is_used = tree::read(body).contains(index);
                let range = match *count {
                    _ if !self.runs => format!("1..{}", last.tight()),
                    _ if !is_used => format!("range({last})"),
                    Term::Const(bits) => format!("range(1, {})", self.function.word.decode(bits) + 1),
                    _ => format!("range(1, {})", last.infix("+", Code::atom("1"))),
                };
                format!("for {} in {range}:", if is_used { &self.names[*index] } else { "_" })
            }
        }
    }

    /// The term as an integer in the word's range.
    fn value(&mut self, term: &Term) -> Code {
        let word = self.function.word;
        match self.congruent(term) {
            (code, true) if self.runs && !word.is_signed() => {
                code.infix("&", Code::Atom(format!("{:#X}", word.mask())))
            }
            (code, _) => code,
        }
    }

    /// The term as an integer whose low bits are right, and whether it may have others.
    fn congruent(&mut self, term: &Term) -> (Code, bool) {
        match self.unfinished(term) {
            (code, _) if self.runs && term.is_comparison() => (Code::call("int", [code]), false),
            other => other,
        }
    }

    /// Like [`congruent`](Self::congruent), but a comparison is left as a `bool`.
    fn unfinished(&mut self, term: &Term) -> (Code, bool) {
        let code = match term {
            Term::Const(bits) => Code::number(self.function.word, *bits),
            Term::Variable(variable) => Code::atom(&self.names[*variable]),
            Term::Cell => Code::Atom(self.names.cell()),
            Term::Read if self.runs => Code::Atom(format!("next({}, 0)", &self.names[Variable::Stream])),
            Term::Read => Code::atom("read()"),
            Term::Apply(operation, operands) => return self.apply(*operation, operands),
        };
        (code, false)
    }

    fn apply(&mut self, operation: Operation, operands: &[Term]) -> (Code, bool) {
        use Operation::*;
        let (word, symbol) = (self.function.word, symbol(operation));
        match (operation, operands) {
            (Negate | Complement, [a]) => (self.congruent(a).0.after(symbol), true),
            (Binary(op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor)), [a, b]) => {
                let ((a, a_spills), (b, b_spills)) = (self.congruent(a), self.congruent(b));
                let spills = match op {
                    Op::And => a_spills && b_spills,
                    Op::Or | Op::Xor => a_spills || b_spills,
                    _ => true,
                };
                (a.infix(symbol, b), spills)
            }
            (Binary(Op::Shl), [a, b]) => {
                let mut count = self.value(b);
                // The bits that a huge count shifts out would fill the memory first.
                if self.runs && !word.is_signed() && !b.is_plain_shift(word) {
                    count = Code::call("min", [count, Code::number(word, word.bits().into())]);
                }
                (self.congruent(a).0.infix(symbol, count), true)
            }
            (Select, [test, yes, no]) => {
                let (test, no) = (self.unfinished(test).0, self.value(no));
                let yes = match self.value(yes) {
                    nested @ Code::Conditional(_) => nested.tight(),
                    yes => yes.to_string(),
                };
                (Code::Conditional(format!("{yes} if {test} else {no}")), false)
            }
            (Function(op), _) => (self.call(op, operands), false),
            (Pick, _) => (self.pick(operands), false),
            (Ago, [distance]) => (self.ago(distance), false),
            (Binary(Op::Div), [a, b]) => (self.value(a).infix("//", self.value(b)), false),
            (_, [a, b]) if !matches!(operation, Binary(Op::Min | Op::Max | Op::Sar)) => {
                (self.value(a).infix(symbol, self.value(b)), false)
            }
            _ => {
                if self.runs && operation == Binary(Op::Sar) {
                    let (mask, top) = (word.mask(), word.mask() / 2 + 1);
                    self.page.helpers.insert(format!(
                        "def sar(a, n):\n    \"\"\"Shift right, filling with the top bit.\"\"\"\n    \
                         return (((a ^ {top:#X}) - {top:#X}) >> n) & {mask:#X}"
                    ));
                }
                (Code::call(symbol, operands.iter().map(|operand| self.value(operand))), false)
            }
        }
    }

    fn call(&mut self, op: Op, operands: &[Term]) -> Code {
        if let (Op::Pow, [base, exponent]) = (op, operands) {
            return self.value(base).infix("**", self.value(exponent));
        }
        let arguments = operands.iter().map(|operand| self.value(operand)).collect();
        match op {
            _ if !self.runs => Code::call(symbol(Operation::Function(op)), arguments),
            Op::Gcd => Code::call("math.gcd", arguments),
            Op::Sqrt => Code::call("math.isqrt", arguments),
            _ => functions::call(&mut self.page, Language::Python, op, arguments),
        }
    }

    fn pick(&mut self, operands: &[Term]) -> Code {
        if !self.runs {
            return Code::call(symbol(Operation::Pick), [self.value(&operands[0])]);
        }
        self.page.helpers.insert(
            "def pick(k, *values):\n    \"\"\"Value k, or 0 if there is none.\"\"\"\n    \
             return values[k] if 0 <= k < len(values) else 0"
                .into(),
        );
        Code::call("pick", operands.iter().map(|operand| self.value(operand)))
    }

    fn ago(&mut self, distance: &Term) -> Code {
        let n = Term::Variable(Variable::Input(0));
        let index = match distance {
            Term::Apply(Operation::Binary(Op::Sub), operands) if operands[0] == n => operands[1].clone(),
            _ if *distance == n => Term::Const(0),
            _ => Term::binary(Op::Sub, n, distance.clone()),
        };
        let index = self.value(&index);
        Code::call(&self.names[Variable::Input(1)], [index])
    }
}
