//! Building and running emitted code in each language.

use std::path::Path;
use std::process::Command;

use levin_jit::{BigInt, Language, Machine, Word};

/// Endless printers are compared on so many values.
pub const MAX_OUTPUT: usize = 40;

/// Lets the code share a file with others, as `f0`, `f1` and so on.
pub fn in_namespace(language: Language, number: usize, code: &str) -> String {
    match language {
        Language::Python => {
            let body: String = code.lines().map(|line| format!("    {line}\n")).collect();
            format!("def define():\n{body}    return f\nf{number} = define()\n")
        }
        Language::Rust => {
            // Some programs never halt and are not called. Their helpers must be used all the same.
            let code = code.replace("pub fn f(", "#[allow(dead_code)]\npub fn f(");
            format!("mod m{number} {{\n{code}}}\n#[allow(unused_imports)]\nuse m{number}::f as f{number};\n")
        }
        Language::C => {
            let helpers =
                code.lines().filter_map(|line| line.strip_prefix("static ")?.split([' ', '(']).nth(1));
            helpers.chain(["f"]).fold(code.to_owned(), |code, name| {
                format!("#define {name} {name}{number}\n{code}#undef {name}\n")
            })
        }
    }
}

/// A statement that prints the output of one run on a line.
pub fn call(language: Language, machine: &Machine, number: usize, arguments: &[BigInt]) -> String {
    let spell =
        |value| if language == Language::C { format!("(word){value}ull") } else { format!("{value}") };
    let mut arguments: Vec<_> = arguments.iter().map(spell).collect();
    if machine.prints() && language != Language::Python {
        arguments.push("show".into());
    }
    let call = format!("f{number}({})", arguments.join(", "));
    match (language, machine.prints()) {
        (Language::Python, true) => format!("show(islice({call}, {MAX_OUTPUT}))\n"),
        (Language::Python, false) => format!("show([{call}])\n"),
        (_, true) => format!("{call}; end_line();\n"),
        (_, false) => format!("show({call}); end_line();\n"),
    }
}

/// Builds and runs a whole file, and returns what it prints.
pub fn execute(language: Language, word: Word, definitions: &str, calls: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let write = |name, source: String| std::fs::write(folder.join(name), source).unwrap();
    match language {
        Language::Python => {
            let show = "def show(values): print(''.join(f'{value} ' for value in values))";
            write("all.py", format!("{definitions}from itertools import islice\n{show}\n{calls}"));
            return run(folder, "python3", "-W error all.py");
        }
        Language::Rust => {
            let main = format!(
                "use std::sync::atomic::{{AtomicUsize, Ordering::Relaxed}};
                static SHOWN: AtomicUsize = AtomicUsize::new(0);
                fn show(value: {word}) -> bool {{
                    print!(\"{{value}} \");
                    SHOWN.fetch_add(1, Relaxed) + 1 < {MAX_OUTPUT}
                }}
                fn end_line() {{ println!(); SHOWN.store(0, Relaxed); }}
                fn main() {{\n{calls}}}"
            );
            write("all.rs", format!("{definitions}{main}"));
            run(folder, "rustc", "--edition 2021 -D warnings -o all all.rs");
        }
        Language::C => {
            let (sign, format) = if word.is_signed() { ("", "%jd") } else { ("u", "%ju") };
            let main = format!(
                "#include <stdbool.h>\n#include <stdio.h>
                typedef {sign}int{}_t word;
                static int shown;
                static bool show(word value) {{
                    printf(\"{format} \", ({sign}intmax_t)value);
                    return ++shown < {MAX_OUTPUT};
                }}
                static void end_line(void) {{ puts(\"\"); shown = 0; }}
                int main(void) {{\n{calls}}}\n",
                word.bits()
            );
            write("all.c", format!("{definitions}{main}"));
            // The sanitizer hides some warnings, so it has a build of its own.
            run(folder, "cc", "-std=c11 -pedantic -Wall -Wextra -Werror -S all.c");
            run(
                folder,
                "cc",
                "-std=c11 -fsanitize=undefined -fsanitize-undefined-trap-on-error -o all all.c",
            );
        }
    }
    run(folder, folder.join("all"), "")
}

fn run(folder: &Path, program: impl AsRef<Path>, arguments: &str) -> String {
    let mut command = Command::new(program.as_ref());
    let output = command.args(arguments.split_whitespace()).current_dir(folder).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{errors}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
