//! Identifiers: the user's column names made safe, and names for everything else around them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;

use super::tree::{self, Function, Passes, Statement, Variable};

const INPUTS: [&str; 6] = ["x", "y", "z", "w", "u", "v"];
const LOCALS: [&str; 10] = ["a", "b", "c", "d", "e", "g", "h", "r", "s", "t"];
const INDICES: [&str; 4] = ["i", "j", "k", "m"];

/// Latin letters with accents, after their plain spelling.
const PLAIN_LETTERS: &str = "a:àáâãäåāăą c:çćč d:ďđð e:èéêëēėęě g:ğ i:ìíîïīįı l:łľ n:ñńň o:òóôõöøōő r:ř \
    s:śšşș t:ťţț u:ùúûüūůűų y:ýÿ z:źżž ae:æ oe:œ ss:ß th:þ";

/// The characters that a name may have, besides the underscore.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alphabet {
    Unicode,
    Ascii,
    /// Capitals would draw a warning in Rust, and could name a macro in C.
    LowerCase,
}

/// The distinct names of one function.
pub(super) struct Names {
    /// Lists of words that the language or the printer needs, with spaces between them.
    reserved: &'static [&'static str],
    taken: BTreeSet<String>,
    /// For each list of choices, the number that it has got to.
    rounds: BTreeMap<String, usize>,
    variables: BTreeMap<Variable, String>,
    callees: BTreeMap<u8, String>,
}

impl Names {
    pub fn new(
        function: &Function,
        columns: &[String],
        alphabet: Alphabet,
        reserved: &'static [&'static str],
    ) -> Self {
        let mut names = Self {
            reserved,
            taken: BTreeSet::new(),
            rounds: BTreeMap::new(),
            variables: BTreeMap::new(),
            callees: BTreeMap::new(),
        };
        // These come first, because the embedder defines them once for all programs.
        for (&number, callee) in &function.callees {
            let name = identifier(&callee.name, alphabet);
            let name = names.fresh(&[if name.is_empty() { "call" } else { &name }]);
            names.callees.insert(number, name);
        }
        let column = |number: usize| columns.get(number).map_or("", String::as_str);
        let mut inputs: Vec<_> =
            (0..function.inputs).map(|number| (number, identifier(column(number), alphabet))).collect();
        // A column that is named well already has the first claim to its name.
        inputs.sort_by_key(|(number, name)| (name.is_empty(), name != column(*number)));
        for (number, name) in inputs {
            let default = INPUTS[number % INPUTS.len()];
            names.assign(Variable::Input(number), &[if name.is_empty() { default } else { &name }]);
        }
        names.assign(Variable::Tape, &["tape"]);
        names.assign(Variable::Head, &["p"]);
        names.assign(Variable::Stream, &["inputs"]);
        for statement in tree::statements(&function.body) {
            match statement {
                Statement::Let(pairs) => pairs.iter().for_each(|&(local, _)| names.assign(local, &LOCALS)),
                Statement::Call { result: Some(local), .. } => names.assign(*local, &LOCALS),
                Statement::Loop(Passes::Counted { index, .. }, _) => names.assign(*index, &INDICES),
                _ => {}
            }
        }
        names
    }

    /// Takes the first of `choices` that is free, with a number after it if none is.
    pub fn fresh(&mut self, choices: &[&str]) -> String {
        let reserved = self.reserved.iter().flat_map(|words| words.split_whitespace());
        let spell = |round: usize, choice: &str| match round {
            1 if reserved.clone().any(|word| word == choice) => format!("{choice}_"),
            1 => choice.to_owned(),
            _ => format!("{}_{round}", choice.trim_end_matches('_')),
        };
        let round = self.rounds.entry(choices.join(" ")).or_insert(1);
        let name = loop {
            match choices.iter().map(|choice| spell(*round, choice)).find(|name| !self.taken.contains(name)) {
                Some(name) => break name,
                None => *round += 1,
            }
        };
        self.taken.insert(name.clone());
        name
    }

    /// The names of the first so many inputs.
    pub fn inputs(&self, count: usize) -> Vec<&str> {
        (0..count).map(|number| &self[Variable::Input(number)]).collect()
    }

    /// The name of the host's function of a number.
    pub fn callee(&self, number: u8) -> &str {
        &self.callees[&number]
    }

    /// The cell under the head, which every language spells alike.
    pub fn cell(&self) -> String {
        format!("{}[{}]", &self[Variable::Tape], &self[Variable::Head])
    }

    /// A move of the head, likewise.
    pub fn move_head(&self, by: i64) -> String {
        format!("{} {}= {}", &self[Variable::Head], if by < 0 { '-' } else { '+' }, by.abs())
    }

    fn assign(&mut self, variable: Variable, choices: &[&str]) {
        if !self.variables.contains_key(&variable) {
            let name = self.fresh(choices);
            self.variables.insert(variable, name);
        }
    }
}

impl Index<Variable> for Names {
    type Output = str;

    fn index(&self, variable: Variable) -> &str {
        &self.variables[&variable]
    }
}

/// The words of `text`, joined by underscores. It is empty if the alphabet can spell none of them.
fn identifier(text: &str, alphabet: Alphabet) -> String {
    let spelled: String = match alphabet {
        Alphabet::Unicode => text.to_owned(),
        Alphabet::Ascii => text.chars().map(to_ascii).collect(),
        Alphabet::LowerCase => text.chars().map(to_ascii).collect::<String>().to_ascii_lowercase(),
    };
    let words: Vec<_> =
        spelled.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
}

fn to_ascii(letter: char) -> String {
    let lower = letter.to_lowercase().next().unwrap_or(letter);
    let mut table = PLAIN_LETTERS.split(' ').filter_map(|entry| entry.split_once(':'));
    match table.find(|(_, accented)| accented.contains(lower)) {
        _ if letter.is_ascii() => letter.into(),
        Some((plain, _)) if letter.is_uppercase() => plain.to_ascii_uppercase(),
        Some((plain, _)) => plain.into(),
        // A combining accent is part of the letter before it.
        None if ('\u{300}'..='\u{36f}').contains(&letter) => String::new(),
        None => " ".into(),
    }
}
