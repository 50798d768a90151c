//! C. It takes `int` to have 32 bits, and `>>` on a negative number to fill with the sign.

use std::collections::BTreeSet;

use super::code::{Code, Page, list, symbol};
use super::names::{Alphabet, Names};
use super::tree::{self, Function, Operation, Passes, Statement, Term, Variable};
use super::{Language, functions};
use crate::machine::{Op, Word};

/// The keywords up to C23, the macros that are in lower case, and what the code itself names.
const RESERVED: &str = "alignas alignof asm auto bool break case char const constexpr continue default do \
    double else enum extern false float for goto if inline int long nullptr register restrict return short \
    signed sizeof static static_assert struct switch thread_local true typedef typeof typeof_unqual union \
    unsigned void volatile while assert errno i386 linux stderr stdin stdout unix int64_t size_t uint8_t \
    uint16_t uint32_t uint64_t f floor_div floor_mod invert llabs max memset min opaque pick sar shl shr";

/// A larger tape is static, because it could overflow a thread's stack.
const MAX_STACK_BYTES: usize = 1 << 16;

pub(super) fn emit(function: &Function, columns: &[String]) -> String {
    let mut names = Names::new(function, columns, Alphabet::LowerCase, &[RESERVED, functions::RESERVED]);
    let mut printer = Printer {
        function,
        integer: type_name(function.word),
        print: names.fresh(&["print"]),
        next: names.fresh(&["next"]),
        names,
        headers: ["stdint"].into(),
        page: Page::default(),
    };
    printer.header();
    function.body.iter().for_each(|statement| printer.statement(statement));
    printer.page.close();
    let includes: String = printer.headers.iter().map(|name| format!("#include <{name}.h>\n")).collect();
    format!("{includes}\n{}\n", printer.page.text("\n\n"))
}

struct Printer<'a> {
    function: &'a Function,
    /// The word's type.
    integer: String,
    /// The name of the callback.
    print: String,
    /// The name of the position in the stream.
    next: String,
    names: Names,
    headers: BTreeSet<&'static str>,
    page: Page,
}

impl Printer<'_> {
    fn header(&mut self) {
        let Self { function, integer, print, next, names, headers, page } = self;
        let (inputs, used) = (names.inputs(function.inputs), function.used());
        let mut parameters: Vec<_> = inputs.iter().map(|name| format!("{integer} {name}")).collect();
        for (&number, callee) in &function.callees {
            let operands = vec![integer.clone(); callee.operands];
            page.line(signature(integer, callee.has_result, names.callee(number), &operands) + ";");
        }
        if !function.callees.is_empty() {
            page.line("");
        }
        if function.prints {
            headers.insert("stdbool");
            parameters.push(format!("bool (*{print})({integer})"));
            page.line("/* Passes each value of the output to the callback, until that returns false. */");
        }
        page.open(signature(integer, function.has_result, "f", &parameters));
        for unused in (0..function.inputs).map(Variable::Input).filter(|input| !used.contains(input)) {
            page.line(format!("(void){};", &names[unused]));
        }
        if function.prints && !function.has_output() {
            page.line(format!("(void){print};"));
        }
        if let Some(tape) = function.tape.filter(|_| used.contains(&Variable::Tape)) {
            let (name, cells) = (&names[Variable::Tape], tape.cells);
            if cells * function.word.bits() as usize / 8 <= MAX_STACK_BYTES {
                page.line(format!("{integer} {name}[{cells}] = {{0}};"));
            } else {
                headers.insert("string");
                page.line(format!("static {integer} {name}[{cells}]; /* So f is not reentrant. */"));
                page.line(format!("memset({name}, 0, sizeof {name});"));
            }
            page.line(format!("int {} = {};", &names[Variable::Head], tape.start));
        }
        if used.contains(&Variable::Stream) {
            headers.insert("stddef");
            page.line(format!("const {integer} {}[] = {{{}}};", &names[Variable::Stream], list(inputs)));
            page.line(format!("size_t {next} = 0;"));
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Let(pairs) => {
                for (variable, value) in pairs {
                    let value = self.stored(value);
                    self.page.line(format!("{} {} = {value};", self.integer, &self.names[*variable]));
                }
                return;
            }
            Statement::Set(pairs) => return self.assign(pairs),
            Statement::SetCell(value) => self.stored(value).assigned_to(&self.names.cell()),
            Statement::Move(by) => self.names.move_head(*by),
            Statement::SkipInput => format!("{}++", self.next),
            Statement::Print(value) => {
                let value = self.value(value);
                format!("if (!{}({value})) return", self.print)
            }
            Statement::Require(test) => {
                self.headers.insert("assert");
                format!("assert({})", self.value(test))
            }
            Statement::Call { number, operands, result } => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                let call = Code::call(self.names.callee(*number), operands);
                result.map_or(call.to_string(), |result| {
                    format!("{} {} = {call}", self.integer, &self.names[result])
                })
            }
            Statement::Return(Some(value)) => format!("return {}", self.value(value)),
            Statement::Return(None) => "return".into(),
            Statement::Loop(passes, body) => {
                let header = match passes {
                    Passes::Forever => "for (;;)".into(),
                    Passes::While(test) => format!("while ({})", self.value(test)),
                    Passes::Counted { index, count } => self.counted(*index, count, body),
                };
                self.page.open(header);
                body.iter().for_each(|statement| self.statement(statement));
                return self.page.close();
            }
        };
        self.page.line(line + ";");
    }

    /// Assigns one by one, and holds a value back if a later one needs the old.
    fn assign(&mut self, pairs: &[(Variable, Term)]) {
        let mut held_back = Vec::new();
        for (position, (variable, value)) in pairs.iter().enumerate() {
            let (value, name) = (self.stored(value), self.names[*variable].to_owned());
            if pairs[position + 1..].iter().flat_map(|(_, later)| later.reads()).any(|read| read == *variable)
            {
                let new = self.names.fresh(&[&format!("new_{name}")]);
                self.page.line(format!("{} {new} = {value};", self.integer));
                held_back.push(format!("{name} = {new};"));
            } else {
                self.page.line(value.assigned_to(&name) + ";");
            }
        }
        held_back.into_iter().for_each(|line| self.page.line(line));
    }

    fn counted(&mut self, index: Variable, count: &Term, body: &[Statement]) -> String {
        let (mut last, mut saved) = (self.value(count).to_string(), String::new());
        let is_steady = match count {
            Term::Variable(variable) => !tree::changed(body).contains(variable),
            _ => matches!(count, Term::Const(_)),
        };
        if !is_steady {
            let name = self.names.fresh(&["n", "count"]);
            saved = format!(", {name} = {last}");
            last = name;
        }
        let (integer, i, word) = (&self.integer, &self.names[index], self.function.word);
        if !tree::read(body).contains(&index) {
            format!("for ({integer} {i} = 0{saved}; {i} < {last}; {i}++)")
        } else if word.is_signed() || matches!(*count, Term::Const(bits) if bits < word.mask()) {
            format!("for ({integer} {i} = 1{saved}; {i} <= {last}; {i}++)")
        } else {
            // `i <= last` would always hold for the largest word.
            format!("for ({integer} {i} = 0{saved}; {i}++ < {last};)")
        }
    }

    /// The term where an assignment converts it to the word anyway, if that lets it read as `a += b`.
    fn stored(&mut self, term: &Term) -> Code {
        match term {
            Term::Apply(operation @ Operation::Binary(Op::Add | Op::Sub), operands)
                if matches!(operands[0], Term::Cell | Term::Variable(_)) =>
            {
                self.apply(*operation, operands)
            }
            _ => self.value(term),
        }
    }

    fn value(&mut self, term: &Term) -> Code {
        use Operation::*;
        let word = self.function.word;
        match term {
            Term::Const(bits) if word.decode(*bits) == i64::MIN.into() => Code::atom("INT64_MIN"),
            Term::Const(bits @ 0x8000_0000..) if !word.is_signed() => {
                Code::Atom(format!("{}u", Code::number(word, *bits)))
            }
            Term::Const(bits) => Code::number(word, *bits),
            Term::Variable(variable) => Code::atom(&self.names[*variable]),
            Term::Cell => Code::Atom(self.names.cell()),
            Term::Read => {
                let (next, stream) = (&self.next, &self.names[Variable::Stream]);
                Code::Conditional(format!("{next} < {} ? {stream}[{next}++] : 0", self.function.inputs))
            }
            // GCC warns of comparing the complement of a promoted word, even after a cast.
            Term::Apply(operation, operands) if word.bits() < 32 && term.is_comparison() => {
                let guard = |a: &Term| if may_be_complement(a, word) { a.opaque() } else { a.clone() };
                self.apply(*operation, &operands.iter().map(guard).collect::<Vec<_>>())
            }
            Term::Apply(operation, operands) => {
                let code = self.apply(*operation, operands);
                let spills =
                    matches!(operation, Negate | Complement | Binary(Op::Add | Op::Sub | Op::Mul | Op::Shl));
                let is_promoted = word.bits() < 32 && !matches!(code, Code::Atom(_));
                if spills && is_promoted { code.after(format!("({})", self.integer)) } else { code }
            }
        }
    }

    /// On a word narrower than `int`, the result may have bits beyond the word.
    fn apply(&mut self, operation: Operation, operands: &[Term]) -> Code {
        use Operation::*;
        let word = self.function.word;
        let mut codes = operands.iter().map(|operand| self.value(operand)).collect::<Vec<_>>().into_iter();
        if let Some((name, definition)) = helper(operation, operands, word) {
            self.page.helpers.insert(definition);
            return Code::call(name, codes);
        }
        if let Function(op) = operation {
            return functions::call(&mut self.page, Language::C, op, codes.collect());
        }
        let mut first = codes.next().expect("an operation has an operand");
        if operation == Pick {
            self.page.helpers.insert(pick(word, codes.len()));
            return Code::call(
                "pick",
                [first, Code::Atom(format!("({}[]){{{}}}", self.integer, list(codes)))],
            );
        }
        let typing = if matches!(operation, Binary(Op::Shl | Op::Shr)) { &operands[..1] } else { operands };
        match operation {
            Select | Abs | Mirrored(_) | Binary(Op::Eq | Op::Ne | Op::Lt | Op::Le) => {}
            // The product of two promoted halves can overflow an `int`.
            Binary(Op::Mul) if word.bits() == 16 => first = first.after("(uint32_t)"),
            _ if typing.iter().all(may_be_int) => first = first.after(format!("({})", self.integer)),
            _ => {}
        }
        match (codes.next(), codes.next()) {
            (Some(yes), Some(no)) => Code::Conditional(format!("{first} ? {yes} : {no}")),
            (Some(second), None) => first.infix(symbol(operation), second),
            _ if operation == Abs => {
                self.headers.insert("stdlib");
                Code::call("llabs", [first])
            }
            _ => first.after(symbol(operation)),
        }
    }
}

fn signature(integer: &str, has_result: bool, name: &str, parameters: &[String]) -> String {
    let parameters = if parameters.is_empty() { "void".into() } else { list(parameters) };
    format!("{} {name}({parameters})", if has_result { integer } else { "void" })
}

fn type_name(word: Word) -> String {
    format!("{}int{}_t", if word.is_signed() { "" } else { "u" }, word.bits())
}

fn pick(word: Word, count: usize) -> String {
    let integer = type_name(word);
    format!(
        "static {integer} pick(uint64_t k, const {integer} values[]) {{\n    \
         return k < {count} ? values[k] : 0;\n}}"
    )
}

/// Whether C may give the term some other type than the word's.
fn may_be_int(term: &Term) -> bool {
    match term {
        Term::Apply(Operation::Select, operands) => operands[1..].iter().all(may_be_int),
        _ => matches!(term, Term::Const(_)) || term.is_comparison(),
    }
}

/// Whether a compiler may rewrite the term as `~a`, as it does `-a - 1` and `255 - a`.
fn may_be_complement(term: &Term, word: Word) -> bool {
    use Operation::*;
    !matches!(term, Term::Const(_) | Term::Apply(Opaque, _))
        && term.parts().any(|part| match part {
            Term::Apply(Binary(Op::Sub), operands) => matches!(operands[0], Term::Const(_)),
            _ => matches!(part, Term::Apply(Negate | Complement, _)) || *part == Term::Const(word.mask()),
        })
}

/// The name and definition of the function that does an operation, if it takes one.
fn helper(operation: Operation, operands: &[Term], word: Word) -> Option<(&'static str, String)> {
    use Operation::*;
    let (integer, bits, last) = (type_name(word), word.bits(), word.bits() - 1);
    let clamped = format!("(b < {last} ? b : {last})");
    let (name, result) = match (operation, word.is_signed()) {
        // Shifting a negative number left is undefined, even by a plain count.
        (Binary(Op::Shl), true) => ("shl", "b < 64 ? (int64_t)((uint64_t)a << b) : 0".into()),
        (Binary(Op::Shl | Op::Shr), _) if operands[1].is_plain_shift(word) => return None,
        (Binary(Op::Shl), false) => ("shl", format!("b < {bits} ? a << b : 0")),
        (Binary(Op::Shr), false) => ("shr", format!("b < {bits} ? a >> b : 0")),
        (Binary(Op::Shr), true) => ("shr", format!("a >> {clamped}")),
        (Binary(Op::Sar), _) => ("sar", format!("({integer})((int{bits}_t)a >> {clamped})")),
        (Binary(Op::Div), true) => ("floor_div", "a / b - (a % b != 0 && (a < 0) != (b < 0))".into()),
        // `INT64_MIN % -1` is undefined.
        (Binary(Op::Mod), true) => {
            ("floor_mod", "b == -1 ? 0 : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)".into())
        }
        // GCC suspects a mistake in the complement of a comparison.
        (Complement, _) if may_be_int(&operands[0]) => ("invert", "~a".into()),
        (Binary(Op::Min), _) => ("min", "a < b ? a : b".into()),
        (Binary(Op::Max), _) => ("max", "a < b ? b : a".into()),
        (Opaque, _) => ("opaque", "a /* The call keeps the compiler from warning. */".into()),
        _ => return None,
    };
    let parameters = list(["a", "b"][..operands.len()].iter().map(|name| format!("{integer} {name}")));
    Some((name, format!("static {integer} {name}({parameters}) {{\n    return {result};\n}}")))
}
