//! Tables are read as people save them, or refused with the line, the value and the cause.

use levin_jit::{BigInt, Error, Machine, Options, Search, Table, Task};

fn parse(text: &str) -> Table {
    Table::parse(text).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn names(table: &Table) -> Vec<&str> {
    table.columns.iter().map(String::as_str).collect()
}

fn values(table: &Table) -> Vec<Vec<BigInt>> {
    table.rows.iter().map(|row| row.cells.iter().flatten().cloned().collect()).collect()
}

#[track_caller]
fn assert_refused(text: &str, line: usize, parts: &[&str]) {
    let Err(Error::Input { place, cause }) = Table::parse(text).and_then(|table| Task::try_from(&table))
    else {
        panic!("{text:?} was accepted")
    };
    assert_eq!(place.line, Some(line), "{text:?}: {cause}");
    assert!(parts.iter().all(|part| cause.contains(part)), "{text:?}: {cause}");
}

#[test]
fn every_layout_gives_the_clean_table() {
    let expected = [[12, 18, 6], [-7, 0, 1]].map(|row| row.map(BigInt::from));
    for text in [
        "x,y,out\n12,18,6\n-7,0,1\n",
        "12,18,6\n-7,0,1",
        "x;y;out\r\n12;18;6\r\n-7;0;1\r\n",
        "x\ty\tout\r12\t18\t6\r-7\t0\t1\r",
        "  x   y  out\n 12  18    6\n -7   0    1  \n",
        "x\ty\tout\n12 18\t6\n-7 0 1\n",
        "x, y, out\n12,\t18,\t6\n -7 , 0 , 1\n",
        "```csv\nx,y,out\n12,18,6\n-7,0,1\n```\n",
        "name,x,date,y,out,Remarks\nAnn,12,2024-01-05,18,6,checked\n,-7,5 Jan 2024,0,1\n",
        "x,y,out,note\n12,18,6,\n-7,0,1,\n",
        "\u{feff}12,18,6\n-7,0,1\n",
        "\u{feff}sep=;\nx;y;out\n12;18;6\n-7;0;1\n",
        "sep=|\nx|y|out\n12|18|6\n-7|0|1\n",
        "| x | y | out |\n|---|--:|:---:|\n| 12 | 18 | 6 |\n| -7 | 0 | 1 |\n",
        "|    |   x |   y |   out |\n|---:|----:|----:|------:|\n|  0 |  12 |  18 |     6 |\n|  1 |  -7 |   0 |     1 |",
        "\"x\",\"y\",\"out\"\n\"12\",\"18\",\"6\"\n\"-7\", \"0\", \"1\"\n",
        "\"12\" \"18\" \"6\"\n\"-7\" \"0\" \"1\"\n",
        "x,y,out,,\n12,18,6,,\n-7,0,1,\n",
        ",,,\n,x,y,out\n,12,18,6\n,-7,0,1\n",
        "\nx,y,out\n\n12,18,6\n,,\n \t\n-7,0,1\n,,\n\n",
        "# \"note\nx,y,out\n#1,2,3\n12,18,6 # six\n  # a, b\n-7,0,1\n####\n",
        "Table 1,,\nExported,2024-01-05\n\nx,y,out\n12,18,6\n-7,0,1\n",
        "Results, by hand, 3rd try\n\nx,y,out\n12,18,6\n-7,0,1\n",
        "Results of 2024\n12,18,6\n-7,0,1\n",
        "Some results that we like\nx y out\n12 18 6\n-7 0 1\n",
        "\"Unclosed title\n12,18,6\n\"-7\",0,1\n",
        ",x,y,out\n0,12,18,6\n1,-7,0,1\n",
        "\tx\ty\tout\n0\t12\t18\t6\n1\t-7\t0\t1\n",
        "Unnamed: 0,x,y,out\n0,12,18,6\n1,-7,0,1\n",
        "\"\",\"x\",\"y\",\"out\"\n\"1\",12,18,6\n\"2\",-7,0,1\n",
        "#,x,y,out\n1,12,18,6\n2,-7,0,1\n",
        "12.0,+18,6.00\n\u{2212}7,0.000,1.\n",
        "12,0;18,0;6,0\n-7,0;0,0;1,0\n",
        "0xC,0X12,0b110\n-0x7,False,TRUE\n",
        "\u{a0}12\u{a0},18\u{202f},6\n-7,\u{a0}0,1\n",
        "1.200000e+01 1.800000e+01 6.000000e+00\n-7.000000e+00 0.000000e+00 1.000000e+00\n",
    ] {
        let table = parse(text);
        assert_eq!(names(&table), ["x", "y", if text.contains("out") { "out" } else { "z" }], "{text:?}");
        assert_eq!(values(&table), expected, "{text:?}");
    }
}

#[test]
fn columns_keep_their_names() {
    for (text, expected) in [
        ("Größe (cm),année 1\n1,2", ["Größe (cm)", "année 1"]),
        ("n,2^n\n1,2", ["n", "2^n"]),
        ("a, b;c\n1;2", ["a, b", "c"]),
        ("\"a, b\",\"wrapped\nname\"\n1,2", ["a, b", "wrapped name"]),
        ("\"the input\" result\n1 2", ["the input", "result"]),
        ("input 1   the result\n1         2", ["input 1", "the result"]),
    ] {
        assert_eq!(names(&parse(text)), expected);
    }
    assert_eq!(names(&parse("1 2 3 4 5 6 7 8 9")), ["x", "y", "z", "w", "u", "v", "x7", "x8", "x9"]);
}

#[test]
fn rows_know_their_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "sep=,\nTitle\n\n\"a\nb\",c\n# note\n1,2\n\n\n,\n3,4\n".replace('\n', ending);
        assert_eq!(parse(&text).rows.iter().map(|row| row.line).collect::<Vec<_>>(), [7, 11]);
    }
}

#[test]
fn a_wrong_cell_is_named_in_any_row() {
    for (cell, cause) in [
        ("abc", "not an integer"),
        ("1O", "not an integer"),
        ("#N/A", "not an integer"),
        ("####", "not an integer"),
        ("2.5", "not a whole number"),
        ("1e-3", "not a whole number"),
        ("\"1,000\"", "thousands"),
        ("1.000", "thousands"),
        ("1\u{a0}000", "thousands"),
        ("1.2E+17", "rounded"),
        ("9007199254740992.0", "rounded"),
    ] {
        let parts = [cell.trim_matches('"'), cause];
        for row in [format!("{cell},2"), format!("2,{cell}")] {
            assert_refused(&format!("{row}\n3,4\n"), 1, &parts);
            assert_refused(&format!("{row}\n"), 1, &parts);
            assert_refused(&format!("x,out\n{row}\n3,4\n"), 2, &parts);
            assert_refused(&format!("Title\n{row}\n3,4\n"), 2, &parts);
            assert_refused(&format!("x,out\n3,4\n\n{row}\n"), 4, &parts);
        }
    }
}

#[test]
fn a_wrong_shape_is_named() {
    assert_refused("x,y,out\n1,2,3\n4,5\n", 3, &["`4,5`", "2 value", "line 1 has 3"]);
    assert_refused("x,out\n1,2\n1,000,5\n", 3, &["`1,000,5`", "3 value"]);
    assert_refused("x,out\n1,2,3\n", 2, &["3 value", "line 1 has 2"]);
    assert_refused("x,y,out\n1,,3\n", 2, &["`1,,3`", "empty cell in column 2"]);
    assert_refused("x,y,out\n1,2,\n", 2, &["empty cell in column 3"]);
    assert_refused("x,y,out\n,2,3\n", 2, &["empty cell in column 1"]);
    assert_refused("1\t2\t3\n1\t\t3\t4\n", 2, &["empty cell in column 2"]);
    assert_refused("x,out\n1,2\nx,out\n3,4\n", 3, &["`x`"]);
    assert_refused("x,out\n1,2\n\"3,4\n5,6\n", 3, &["3,4"]);
    assert_refused("n,n\n1,2\n", 1, &["two columns", "`n`"]);
    assert_refused(",x,out\n0,1,2\n5,3,4\n", 3, &["no name", "`5`"]);
    assert_refused("out\n1\n2\n", 2, &["one column"]);
    assert_refused(",out\n0,1\n1,2\n", 2, &["one column", "numbers the rows"]);
    assert_refused("1,1,500\n2,3,000\n", 2, &["`3,000`", "thousands"]);
    assert_refused("n val\n1 1,000\n2 2,000\n", 2, &["`1,000`", "thousands"]);
    assert_refused("1 -> 1\n2 -> 4\n", 1, &["arrow"]);
    for text in ["", "\n,,\n", "# note", "x,out\n"] {
        assert_refused(text, 1, &["no rows"]);
    }
}

#[test]
fn a_first_row_with_a_typo_is_no_header_or_title() {
    for row in ["l,2", "1O,2O", "1m2", "1/2", "1.2", "1 2", "1;2"] {
        assert_refused(&format!("{row}\n3,4\n5,6\n"), 1, &[]);
        assert_refused(&format!("x,out\n{row}\n3,4\n5,6\n"), 2, &[]);
    }
    assert_refused("x,out\none,two\n3,4\n", 2, &["`one,two`", "line 1"]);
}

#[test]
fn one_changed_character_never_loses_a_row() {
    for clean in ["x,y,out\n10,2,3\n4,5,6\n", "10,2\n4,5\n", "10 2\n4 5\n", "x;out\n1;2\n4;5\n"] {
        for (position, _) in clean.match_indices(|c| c != '\n') {
            for typo in ["", "l", "O", ".", ",", ";", " ", "\t", "\"", "-", "é"] {
                let text = format!("{}{typo}{}", &clean[..position], &clean[position + 1..]);
                match Table::parse(&text) {
                    Ok(table) => assert_eq!(table.rows.len(), 2, "{text:?}"),
                    Err(error) => assert!(error.to_string().starts_with("line "), "{text:?}: {error}"),
                }
            }
        }
    }
}

/// The rows that a task gets from the columns `a` and `out`, as the outputs of `x` and the wanted ones.
fn used(text: &str) -> Result<Vec<[BigInt; 2]>, Error> {
    let task = Task::from_table(&Table::parse(text)?, &["a"], Some("out"))?;
    let program = levin_jit::Program::parse(&Machine::built_in("int")?, "x")?;
    let misses = task.marks(&program)?.misses.into_iter();
    Ok(misses.map(|miss| [miss.computed.unwrap(), miss.given.unwrap()]).collect())
}

#[test]
fn a_column_that_is_not_used_may_hold_anything() {
    let expected = [[1, 10], [2, 20], [3, 30]].map(|row| row.map(BigInt::from));
    for text in [
        "name,a,out\nAnn,1,10\nBob,2,20\nZo\u{eb},3,30",
        "Title\n\nname,a,note,out\nAnn van der Berg,1,a long remark,10\nBob,2,,20\n,3,7,30",
        "date;a;out;price\n2024-01-05;1;10;2,50\n5 Jan 2024;2;20;1.000\n#N/A;3;30;NaN",
        "a,out,note\n1,10\n2,20,\"one, two\nand 3 more\"\n3,30,",
        "a,note,out\n1,item #1,10\n# a comment\n2,\"room 4 #2\",20\n3,#3,30",
        "name\ta\tout\nAnn Lee\t1\t10\n\t2\t20\n5\" nail\t3\t30",
        "name,a,out\n\"Ann\nLee\",1,10\nBob,2,20\nCy,3,30",
        "name  a  out\nAnn   1  10\nBob   2  20\nCy    3  30",
        ",a,out\n7,1,10\n0,2,20\n4,3,30",
        "\"\",\"a\",\"out\"\n\"Mazda RX4\",1,10\n\"Fiat 128\",2,20\n\"Volvo\",3,30",
    ] {
        assert_eq!(used(text), Ok(expected.to_vec()), "{text:?}");
    }
    assert_eq!(names(&parse(",a,out\nAnn,1,10\nBob,2,20")), ["a", "out"]);
}

#[test]
fn text_in_other_columns_hides_no_mistake() {
    for (text, cause) in [
        ("name,a,out\nAnn,1,10\nBob,two,20", "line 3: `two` is not an integer"),
        ("name,a,out\nAnn Lee Ho,1,10\n\nBob,n/a,n/a\nCy,3,30", "line 4: `n/a` is not an integer"),
        ("name,a,out\nAnn,1,10\nname,a,out\nCy,3,30", "line 3: `a` is not an integer"),
        ("name,a,out\nAnn,1,10\nBob,2,20\nTotal:,3,30", "line 4: `Total:,3,30` sums up other rows"),
        ("a,out,weight\n1,10,5\n20,6\n", "line 3: `20,6` has 2 value(s)"),
        ("a,out,note\n1,10,,5\n", "line 2: `1,10,,5` has an empty cell"),
        ("a,out,note\n1,10,\"open\n2,20,b\n3,30,c", "line 2: a quote"),
        ("a,out,note\n1,10,\"open\n2,20\n", "line 2: a quote"),
        ("name,a,out\nAnn,1,10\n\"Bob,2,20\n\"Cy\",3,30", "line 3: a quote"),
    ] {
        let error = used(text).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_column_that_may_be_data_is_not_left_out_unasked() {
    assert_refused("a,b,prime\n1,2,yes\n3,4,no", 2, &["`yes`", "to leave the column `prime` out"]);
    assert_refused("day,out\nMon,1\nTue,2", 2, &["`Mon`"]);
    assert_refused("a,b,out\n1,,3\n4,,6", 2, &["empty cell"]);
    for cell in ["$5", "5 kg", "2.5", "\u{ff15}"] {
        assert_refused(&format!("a,b,out\n1,{cell},3\n4,{cell},6"), 2, &[cell]);
    }
}

#[test]
fn a_condition_reads_no_column_of_text() {
    let table = parse("n,limit,note\n1,5,7\n2,6,late");
    let search = |check| {
        let task = Task::from_table(&table, &["n"], None).unwrap().check(check);
        Search::new(&Machine::built_in("int").unwrap(), &task, Options::default()).map(drop)
    };
    assert_eq!(search("out > limit"), Ok(()));
    assert_eq!(search("out > note"), Err(Error::input("`late` is not an integer").at_line(3)));
}

#[test]
fn a_table_without_names_takes_those_of_another() {
    let named = |text, other| parse(text).named_like(&parse(other)).columns.join(" ");
    assert_eq!(named("1,2", "n,out\n3,4"), "n out");
    assert_eq!(named("1,2", "x,out\n3,4"), "x out");
    assert_eq!(named("out,n\n1,2", "n,out\n3,4"), "out n");
    assert_eq!(named("x,y\n1,2", "y,x\n3,4"), "x y");
    assert_eq!(named("1,2,3", "n,out\n3,4"), "x y z");
}

#[test]
fn examples_are_read_as_people_type_them() {
    let typed: [&[&str]; 11] = [
        &["0=1 -2=30"],
        &["0=1", "-2=30"],
        &["0", "=", "1", "-2", "=", "30"],
        &["0=1,-2=30"],
        &["0 -> 1; -2 => 30;"],
        &["f(0) = 1, f(-2) = 30"],
        &["{0: 1, \u{2212}2: 0x1E}"],
        &["0,1; -2,30"],
        &["0,1 -2,30"],
        &["0 1", "-2, 30"],
        &["[(0, 1), (-2, 30)]"],
    ];
    for arguments in typed {
        assert_eq!(Table::parse_inline(arguments), Table::parse("0,1\n-2,30"), "{arguments:?}");
    }
    for text in ["12,18 -> 6 7,5 -> ?", "12 18=6, 7 5=?", "(12,18)->6 (7,5)->?", "12,18,6 7,5,?"] {
        assert_eq!(Table::parse_inline(&[text]), Table::parse("12,18,6\n7,5,?"), "{text}");
    }
}

#[test]
fn a_mistyped_example_is_named() {
    for (text, cause) in [
        (" ", "no examples"),
        ("1=2 3", "`3` has no output"),
        ("1=2 3=", "`3 =` has no output"),
        ("1=2,3; 4=5,6", "`3` has no output"),
        ("1=2 3 4=5", "example 2 has 3 value(s), but the first has 2"),
        ("1=2 3=4.5", "example 2, `3 4.5`: `4.5` is not a whole number"),
        ("x=1", "`x` is not an integer"),
        ("1,000=1 2,000=2", "thousands separator"),
        ("1; 2; 3", "inputs and then an output"),
    ] {
        let error = Table::parse_inline(&[text]).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn cells_have_at_most_5000_digits() {
    let longest = "9".repeat(5000);
    assert_eq!(
        parse(&format!("1,-{longest}")).rows[0].cells[1].as_ref().unwrap().to_string(),
        format!("-{longest}")
    );
    for digits in [5001, 1_000_000] {
        assert_refused(&format!("1,{}", "9".repeat(digits)), 1, &["999...`", "5000 digits"]);
    }
}

#[test]
fn a_long_table_is_read_whole() {
    let text: String = (0..100_000u64).map(|n| format!("{n},{}\n", n * n)).collect();
    let table = parse(&text);
    assert_eq!(table.rows.len(), 100_000);
    assert!(
        table
            .rows
            .iter()
            .all(|row| row.cells == [row.line - 1, (row.line - 1).pow(2)].map(|cell| Some(cell.into())))
    );
}
