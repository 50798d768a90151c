//! Writing programs from formulas, in whatever instructions a machine has.

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use smallvec::SmallVec;

use crate::machine::{Control, Effect, Expr, Machine, Op, Template, Token};

/// Instructions that push one value. A method gives `None` if the machine cannot say the thing.
pub(crate) type Words = Vec<Token>;

/// A coefficient, and what it multiplies; `None` is the number one.
pub(crate) type Term = (BigInt, Option<Words>);

#[derive(Clone, Copy)]
pub(crate) struct Writer<'a>(pub &'a Machine);

impl Writer<'_> {
    /// The instruction of a pure machine that has this effect, inside loops and outside them.
    pub fn find(
        self,
        pops: usize,
        pushes: impl IntoIterator<Item = Expr>,
        control: Control,
    ) -> Option<Token> {
        let pushes: SmallVec<[Expr; 3]> = pushes.into_iter().collect();
        self.matching(|own| own.pops == pops && own.pushes == *pushes && own.control == control)
    }

    fn matching(self, test: impl Fn(&Effect) -> bool) -> Option<Token> {
        let index = self.0.instructions.iter().position(|instruction| instruction.effects().all(&test))?;
        Some(Token::Instruction(index as u8))
    }

    pub fn leaf(self, value: Expr) -> Option<Words> {
        Some(vec![self.find(0, [value], Control::Next)?])
    }

    /// The instruction that pops so many values and pushes these of them.
    pub fn shuffle(self, pops: usize, pushes: &[usize]) -> Option<Token> {
        self.find(pops, pushes.iter().copied().map(Expr::Popped), Control::Next)
    }

    pub fn operator(self, op: Op) -> Option<Token> {
        self.matching(|own| own.as_operator() == Some(op))
    }

    pub fn word(self, bits: u64) -> Option<Words> {
        Some(vec![self.0.constant(bits)])
            .filter(|words| self.0.has_literals() || matches!(words[0], Token::Instruction(_)))
    }

    /// The word that some instructions push, if they are a lone constant.
    pub fn as_constant(self, words: &[Token]) -> Option<u64> {
        let &[token] = words else { return None };
        self.0.effect(token, false).as_constant()
    }

    pub fn number(self, value: &BigInt) -> Option<Words> {
        self.word(self.0.word().encode(value)?)
    }

    /// An instruction of two operands. If one starts with the whole of the other, that is computed once.
    pub fn apply(self, instruction: Token, commutes: bool, mut a: Words, mut b: Words) -> Words {
        if commutes
            && !b.starts_with(&a)
            && (a.starts_with(&b) || self.as_constant(&a).is_some() || a.len() < b.len())
        {
            (a, b) = (b, a);
        }
        if let Some(dup) = self.shuffle(1, &[0, 0]).filter(|_| a.len() > 1 && b.starts_with(&a)) {
            b.splice(..a.len(), [dup]);
        }
        [a, b, vec![instruction]].concat()
    }

    pub fn binary(self, op: Op, a: Words, b: Words) -> Option<Words> {
        Some(self.apply(self.operator(op)?, op.commutes(), a, b))
    }

    /// A template with the words for each input, and a constant in each hole.
    pub fn fill(self, template: &Template, inputs: &[Words], values: &[u64]) -> Option<Words> {
        self.expression(&template.expression, &|place| {
            inputs.get(place).cloned().or_else(|| self.word(values[place - inputs.len()]))
        })
    }

    fn expression(self, expr: &Expr, popped: &dyn Fn(usize) -> Option<Words>) -> Option<Words> {
        let part = |part: &Expr| self.expression(part, popped);
        match expr {
            Expr::Const(bits) => self.word(*bits),
            Expr::Popped(place) => popped(*place),
            Expr::Select(parts) => self.select(part(&parts[0])?, part(&parts[1])?, part(&parts[2])?),
            Expr::Binary(op, parts) if op.arity() == 1 => self.function(*op, part(&parts[0])?),
            Expr::Binary(Op::Ne, parts) if self.operator(Op::Ne).is_none() => {
                self.binary(Op::Eq, part(&Expr::Binary(Op::Eq, parts.clone()))?, self.word(0)?)
            }
            Expr::Binary(op, parts) => {
                Some([part(&parts[0])?, part(&parts[1])?, vec![self.operator(*op)?]].concat())
            }
            _ => None,
        }
    }

    /// A function of one operand.
    pub fn function(self, op: Op, operand: Words) -> Option<Words> {
        let call = Expr::binary(op, Expr::Popped(0), Expr::Const(0));
        Some([operand, vec![self.find(1, [call], Control::Next)?]].concat())
    }

    /// The input whose number is computed.
    pub fn input_at(self, number: Words) -> Option<Words> {
        Some(
            [number, vec![self.find(1, [Expr::InputAt(Box::new(Expr::Popped(0)))], Control::Next)?]].concat(),
        )
    }

    /// `condition ? yes : no`, where all three are computed.
    pub fn select(self, condition: Words, yes: Words, no: Words) -> Option<Words> {
        let choice = Expr::select(Expr::Popped(0), Expr::Popped(1), Expr::Popped(2));
        Some([condition, yes, no, vec![self.find(3, [choice], Control::Next)?]].concat())
    }

    /// The sum of a term over the passes of a counted loop.
    pub fn total(self, count: Words, term: Words) -> Option<Words> {
        let (open, close) =
            (self.find(1, [], Control::Repeat(Expr::Popped(0)))?, self.find(0, [], Control::Close)?);
        Some([self.word(0)?, count, vec![open], term, vec![self.operator(Op::Add)?, close]].concat())
    }

    /// `a * factor` or `a / factor`, left out if the factor is one.
    pub fn scaled(self, op: Op, a: Words, factor: &BigInt) -> Option<Words> {
        if factor.is_one() { Some(a) } else { self.binary(op, a, self.number(factor)?) }
    }

    /// Joins constants that are added, multiplied by or divided by, one after the other. Two small ones can
    /// cost fewer bits than their sum does as a literal, but nobody wants to read `x + 8 - 1`.
    pub fn tidy(self, words: Words) -> Words {
        let word = self.0.word();
        let step = |constant: Token, operator: Token| {
            let op = self
                .0
                .effect(operator, false)
                .as_operator()
                .filter(|op| matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div))?;
            let value = BigInt::from(word.decode(self.as_constant(&[constant])?));
            Some(if op == Op::Sub { (Op::Add, -value) } else { (op, value) })
                .filter(|(_, value)| op != Op::Div || value.is_positive())
        };
        let join = |&[a, first, b, second]: &[Token; 4]| match (step(a, first)?, step(b, second)?) {
            ((op @ (Op::Mul | Op::Div), a), (same, b)) if op == same => {
                Some([self.number(&(a * b))?, vec![first]].concat())
            }
            ((Op::Add, a), (Op::Add, b)) => self.sum([(BigInt::one(), Some(Words::new())), (a + b, None)]),
            _ => None,
        };
        words.into_iter().fold(Words::new(), |mut tidy, token| {
            tidy.push(token);
            if let Some(joined) = tidy.last_chunk().and_then(join) {
                tidy.splice(tidy.len() - 4.., joined);
            }
            tidy
        })
    }

    /// Subtracts the terms whose coefficients are negative, after the others.
    pub fn sum(self, terms: impl IntoIterator<Item = Term>) -> Option<Words> {
        let mut terms: Vec<_> = terms.into_iter().filter(|(coefficient, _)| !coefficient.is_zero()).collect();
        if let Some(positive) = terms.iter().position(|(coefficient, _)| coefficient.is_positive()) {
            terms[..=positive].rotate_right(1);
        }
        let term = |coefficient: &BigInt, value: Option<Words>| match value {
            Some(value) => self.scaled(Op::Mul, value, coefficient),
            None => self.number(coefficient),
        };
        let mut terms = terms.into_iter();
        let Some((coefficient, value)) = terms.next() else { return self.word(0) };
        terms.try_fold(term(&coefficient, value)?, |sum, (coefficient, value)| {
            // The lowest word has no opposite.
            let is_subtracted = coefficient.is_negative() && coefficient != i64::MIN.into();
            let (op, coefficient) =
                if is_subtracted { (Op::Sub, -coefficient) } else { (Op::Add, coefficient) };
            Some([sum, term(&coefficient, value)?, vec![self.operator(op)?]].concat())
        })
    }

    /// A polynomial in one variable, from its coefficients, lowest first.
    pub fn polynomial_in(self, coefficients: &[BigInt], variable: &Words) -> Option<Term> {
        let monomials: Vec<_> =
            coefficients.iter().cloned().zip((0..).map(|exponent| vec![exponent])).collect();
        self.polynomial(&monomials, std::slice::from_ref(variable))
    }

    /// A polynomial in Horner's form, as a term. Each monomial has one exponent for each variable.
    pub fn polynomial(self, monomials: &[(BigInt, Vec<usize>)], variables: &[Words]) -> Option<Term> {
        let monomials: Vec<_> =
            monomials.iter().filter(|(coefficient, _)| !coefficient.is_zero()).cloned().collect();
        let Some(variable) =
            (0..variables.len()).find(|&variable| monomials.iter().any(|(_, powers)| powers[variable] > 0))
        else {
            return Some((monomials.into_iter().map(|(coefficient, _)| coefficient).sum(), None));
        };
        let (mut multiples, rest): (Vec<_>, Vec<_>) =
            monomials.into_iter().partition(|(_, powers)| powers[variable] > 0);
        for (_, powers) in &mut multiples {
            powers[variable] -= 1;
        }
        let (coefficient, factor) = self.polynomial(&multiples, variables)?;
        let own = variables[variable].clone();
        let product = (
            coefficient,
            Some(factor.map_or(Some(own.clone()), |factor| self.binary(Op::Mul, factor, own))?),
        );
        if rest.is_empty() {
            return Some(product);
        }
        // A common factor is taken out, which makes the constants smaller.
        let mut terms = [product, self.polynomial(&rest, variables)?];
        let sign = if terms.iter().all(|(coefficient, _)| coefficient.is_negative()) { -1 } else { 1 };
        let common = num_integer::gcd(terms[0].0.clone(), terms[1].0.clone()) * sign;
        for (coefficient, _) in &mut terms {
            *coefficient /= &common;
        }
        Some((common, Some(self.sum(terms)?)))
    }
}
