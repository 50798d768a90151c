//! Rust.

use super::code::{Code, Page, list, symbol};
use super::names::{Alphabet, Names};
use super::tree::{self, Function, Operation, Passes, Statement, Term, Variable, Variables};
use super::{Language, functions};
use crate::machine::{Op, Word};

const RESERVED: &str = "abstract as async await become box break const continue crate do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return self static struct super trait true try type typeof unsafe unsized use virtual where while \
    yield f floor_div floor_mod opaque pick sar shl shr";

pub(super) fn emit(function: &Function, columns: &[String]) -> String {
    let mut names = Names::new(function, columns, Alphabet::LowerCase, &[RESERVED, functions::RESERVED]);
    let (print, changed) = (names.fresh(&["print"]), tree::changed(&function.body));
    let mut printer = Printer { word: function.word, names, print, changed, page: Page::default() };
    printer.header(function);
    for statement in &function.body {
        match statement {
            Statement::Return(Some(result)) => {
                let result = printer.value(result);
                printer.page.line(result);
            }
            _ => printer.statement(statement),
        }
    }
    printer.page.close();
    printer.page.text("\n\n") + "\n"
}

struct Printer {
    word: Word,
    names: Names,
    /// The name of the callback.
    print: String,
    changed: Variables,
    page: Page,
}

impl Printer {
    fn header(&mut self, function: &Function) {
        let (word, used) = (self.word, function.used());
        let inputs = self.names.inputs(function.inputs);
        let parameters = inputs.iter().enumerate().map(|(number, name)| {
            format!("{}{name}: {word}", if used.contains(&Variable::Input(number)) { "" } else { "_" })
        });
        if function.prints {
            let print = format!("{}{}", if function.has_output() { "mut " } else { "_" }, self.print);
            let callback = format!("{print}: impl FnMut({word}) -> bool");
            self.page
                .line("/// Passes each value of the output to the callback, until that returns `false`.");
            self.page.open(format!("pub fn f({})", list(parameters.chain([callback]))));
        } else {
            let result = if function.has_result { format!(" -> {word}") } else { String::new() };
            self.page.open(format!("pub fn f({}){result}", list(parameters)));
        }
        if let Some(tape) = function.tape.filter(|_| used.contains(&Variable::Tape)) {
            self.page.line(format!("{}: usize = {};", self.binding(Variable::Head), tape.start));
            self.page.line(format!("{} = vec![0{word}; {}];", self.binding(Variable::Tape), tape.cells));
        }
        if used.contains(&Variable::Stream) {
            self.page.line(format!(
                "let mut {} = [{}].into_iter();",
                &self.names[Variable::Stream],
                list(inputs)
            ));
        }
    }

    fn binding(&self, variable: Variable) -> String {
        format!("let {}{}", if self.changed.contains(&variable) { "mut " } else { "" }, &self.names[variable])
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Let(pairs) => {
                for (variable, value) in pairs {
                    let value = self.typed(value);
                    self.page.line(format!("{} = {value};", self.binding(*variable)));
                }
                return;
            }
            Statement::Set(pairs) => match &pairs[..] {
                [(variable, value)] => self.value(value).assigned_to(&self.names[*variable]),
                _ => {
                    let targets = list(pairs.iter().map(|&(variable, _)| &self.names[variable]));
                    format!("({targets}) = ({})", list(pairs.iter().map(|(_, value)| self.value(value))))
                }
            },
            Statement::SetCell(value) => self.value(value).assigned_to(&self.names.cell()),
            Statement::Move(by) => self.names.move_head(*by),
            Statement::SkipInput => format!("{}.next()", &self.names[Variable::Stream]),
            Statement::Require(test) => format!("assert!({})", self.bare(test)),
            Statement::Call { number, operands, result } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                let call = Code::call(self.names.callee(*number), operands);
                result.map_or(call.to_string(), |result| call.assigned_to(&self.binding(result)))
            }
            Statement::Return(Some(value)) => format!("return {}", self.value(value)),
            Statement::Return(None) => "return".into(),
            Statement::Print(value) => {
                let value = self.value(value);
                return self.block(format!("if !{}({value})", self.print), &[Statement::Return(None)]);
            }
            Statement::Loop(passes, body) => {
                let header = match passes {
                    Passes::Forever => "loop".into(),
                    Passes::While(test) => format!("while {}", self.bare(test)),
                    Passes::Counted { index, count } => {
                        let count = self.typed(count).tight();
                        if tree::read(body).contains(index) {
                            format!("for {} in 1..={count}", &self.names[*index])
                        } else {
                            format!("for _ in 0..{count}")
                        }
                    }
                };
                return self.block(header, body);
            }
        };
        self.page.line(line + ";");
    }

    fn block(&mut self, header: String, body: &[Statement]) {
        self.page.open(header);
        body.iter().for_each(|statement| self.statement(statement));
        self.page.close();
    }

    /// The term where nothing around it tells its type. Only a constant does not tell its own.
    fn typed(&mut self, term: &Term) -> Code {
        match (term, self.value(term)) {
            (Term::Const(_), Code::Atom(digits)) => Code::Atom(format!("{digits}_{}", self.word)),
            (Term::Const(_), Code::Prefix(sign, digits)) => {
                Code::Atom(format!("{digits}_{}", self.word)).after(sign)
            }
            (_, code) => code,
        }
    }

    fn value(&mut self, term: &Term) -> Code {
        let code = self.bare(term);
        if term.is_comparison() { Code::call(&format!("{}::from", self.word), [code]) } else { code }
    }

    /// Like [`value`](Self::value), but a comparison is left as a `bool`.
    fn bare(&mut self, term: &Term) -> Code {
        match term {
            Term::Const(bits) => Code::number(self.word, *bits),
            Term::Variable(variable) => Code::atom(&self.names[*variable]),
            Term::Cell => Code::Atom(self.names.cell()),
            Term::Read => Code::Atom(format!("{}.next().unwrap_or(0)", &self.names[Variable::Stream])),
            Term::Apply(operation, operands) => self.apply(*operation, operands),
        }
    }

    fn apply(&mut self, operation: Operation, operands: &[Term]) -> Code {
        if let Some(method) = method(operation, operands, self.word) {
            let name = format!("{}.{method}", self.typed(&operands[0]).tight());
            return Code::call(&name, operands[1..].iter().map(|operand| self.value(operand)));
        }
        if let Some((name, definition)) = helper(operation, operands, self.word) {
            self.page.helpers.insert(definition);
            return Code::call(name, operands.iter().map(|operand| self.value(operand)));
        }
        match operands {
            _ if let Operation::Function(op) = operation => {
                let arguments = operands.iter().map(|operand| self.value(operand)).collect();
                functions::call(&mut self.page, Language::Rust, op, arguments)
            }
            [number, inputs @ ..] if operation == Operation::Pick => {
                self.page.helpers.insert(pick(self.word));
                let inputs = Code::Atom(format!("&[{}]", list(inputs.iter().map(|input| self.value(input)))));
                Code::call("pick", [self.value(number), inputs])
            }
            [a] if operation == Operation::Complement => self.value(a).after("!"),
            [a] => self.value(a).after(symbol(operation)),
            [a, b] => self.value(a).infix(symbol(operation), self.value(b)),
            _ => {
                let (test, yes, no) = (&operands[0], &operands[1], &operands[2]);
                let yes = if matches!(no, Term::Const(_)) { self.typed(yes) } else { self.value(yes) };
                Code::Conditional(format!("if {} {{ {yes} }} else {{ {} }}", self.bare(test), self.value(no)))
            }
        }
    }
}

fn pick(word: Word) -> String {
    format!(
        "/// Value k, or 0 if there is none.\nfn pick(k: {word}, values: &[{word}]) -> {word} {{\n    \
         usize::try_from(k).ok().and_then(|k| values.get(k).copied()).unwrap_or(0)\n}}"
    )
}

/// The method that does an operation, if it takes one.
fn method(operation: Operation, operands: &[Term], word: Word) -> Option<&'static str> {
    use Operation::*;
    let by_positive = matches!(operands, &[_, Term::Const(bits)] if word.decode(bits) > 0);
    Some(match (operation, word.is_signed()) {
        (Abs | Binary(Op::Min | Op::Max), _) => symbol(operation),
        (Function(Op::Sqrt), _) => "isqrt",
        (Binary(Op::Div), true) if by_positive => "div_euclid",
        (Binary(Op::Mod), true) if by_positive => "rem_euclid",
        (Binary(Op::Add), false) => "wrapping_add",
        (Binary(Op::Sub), false) => "wrapping_sub",
        (Binary(Op::Mul), false) => "wrapping_mul",
        (Negate, false) => "wrapping_neg",
        _ => return None,
    })
}

/// The name and definition of the function that does an operation, if it takes one.
fn helper(operation: Operation, operands: &[Term], word: Word) -> Option<(&'static str, String)> {
    use Operation::*;
    let (bits, last) = (word.bits(), word.bits() - 1);
    let (name, about, body) = match (operation, word.is_signed()) {
        (Binary(Op::Shl | Op::Shr), _) if operands[1].is_plain_shift(word) => return None,
        (Binary(Op::Shl), _) => {
            ("shl", "Shifts left by any count.", format!("if b < {bits} {{ a << b }} else {{ 0 }}"))
        }
        (Binary(Op::Shr), false) => {
            ("shr", "Shifts right by any count.", format!("if b < {bits} {{ a >> b }} else {{ 0 }}"))
        }
        (Binary(Op::Shr), true) => ("shr", "Shifts right by any count.", format!("a >> b.min({last})")),
        (Binary(Op::Sar), _) => (
            "sar",
            "Shifts right, filling with the top bit.",
            format!("((a as i{bits}) >> b.min({last})) as {word}"),
        ),
        (Binary(Op::Div), true) => (
            "floor_div",
            "Divides, rounding down.",
            "a / b - i64::from(a % b != 0 && (a < 0) != (b < 0))".into(),
        ),
        (Binary(Op::Mod), true) => (
            "floor_mod",
            "The remainder that has the sign of the divisor.",
            "let r = a.wrapping_rem(b);\n    if r != 0 && (r < 0) != (b < 0) { r + b } else { r }".into(),
        ),
        (Opaque, _) => ("opaque", "Keeps the compiler from objecting to a foregone result.", "a".into()),
        _ => return None,
    };
    let parameters = list(["a", "b"][..operands.len()].iter().map(|name| format!("{name}: {word}")));
    Some((name, format!("/// {about}\nfn {name}({parameters}) -> {word} {{\n    {body}\n}}")))
}
