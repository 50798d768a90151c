//! A canonical text of what a machine does. Stored files depend on it, so its wording must stay.

use super::{Action, Control, Effect, Expr, Machine, Op, Tape};

impl Machine {
    /// All that decides what the machine's programs do, and their order on a tie. The name, comments,
    /// layout and search defaults of its file are no part of it, and it is the same in every release.
    pub fn identity(&self) -> String {
        let mut lines = vec![format!("word {}", self.word), format!("inputs {}", self.inputs)];
        lines.extend(self.tape.map(|Tape { cells, start }| format!("tape {cells} {start}")));
        let traits = [("literals", self.has_literals()), ("prints", self.prints), ("host", self.has_host())];
        lines.extend(traits.iter().filter(|(_, holds)| *holds).map(|(name, _)| name.to_string()));
        lines.extend(self.instructions.iter().map(|instruction| {
            let effects: Vec<_> = instruction.effects().map(effect).collect();
            format!("{} = {}", instruction.name, effects.join(" | "))
        }));
        lines.join("\n")
    }
}

fn effect(Effect { pops, actions, pushes, steps, control }: &Effect) -> String {
    let mut parts = vec![format!("pop({pops})")];
    parts.extend(actions.iter().map(|action| match action {
        Action::Require(value) => call("require", [value]),
        Action::SetCell(value) => call("set", [value]),
        Action::Move(distance) => format!("move({distance})"),
        Action::Print(value) => call("print", [value]),
        Action::Call(number) => format!("call({number})"),
    }));
    parts.push(call("push", pushes));
    parts.extend(steps.iter().map(|steps| call("steps", [steps])));
    parts.extend(match control {
        Control::Next => None,
        Control::Repeat(count) => Some(call("repeat", [count])),
        Control::While(condition) => Some(call("while", [condition])),
        Control::Close => Some("close".into()),
        Control::Halt => Some("halt".into()),
    });
    parts.join(" ")
}

fn call<'a>(name: &str, operands: impl IntoIterator<Item = &'a Expr>) -> String {
    format!("{name}({})", operands.into_iter().map(expression).collect::<Vec<_>>().join(","))
}

fn expression(expr: &Expr) -> String {
    match expr {
        Expr::Const(bits) => bits.to_string(),
        Expr::Popped(place) => format!("popped{place}"),
        Expr::Input(number) => format!("input{number}"),
        Expr::InputAt(number) => call("input", [&**number]),
        Expr::Index(outwards) => format!("index{outwards}"),
        Expr::Cell => "cell".into(),
        Expr::Read => "read".into(),
        Expr::Reply => "reply".into(),
        Expr::Binary(op, parts) => call(operation(*op), &parts[..op.arity()]),
        Expr::Select(parts) => call("select", &**parts),
    }
}

fn operation(op: Op) -> &'static str {
    match op {
        Op::Add => "add",
        Op::Sub => "sub",
        Op::Mul => "mul",
        Op::Div => "div",
        Op::Mod => "mod",
        Op::And => "and",
        Op::Or => "or",
        Op::Xor => "xor",
        Op::Shl => "shl",
        Op::Shr => "shr",
        Op::Sar => "sar",
        Op::Eq => "eq",
        Op::Ne => "ne",
        Op::Lt => "lt",
        Op::Le => "le",
        Op::Min => "min",
        Op::Max => "max",
        function => function.function_name().expect("every other operation is a function"),
    }
}
