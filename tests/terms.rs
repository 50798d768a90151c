//! A file of terms gives the same sequence however it was saved, or is refused with the line and the cause.

use levin_jit::{Collection, Terms, parse_strings};

#[test]
fn an_index_is_never_taken_for_a_term() {
    for text in [
        "3,5,\n4,6,\n5,70,\n",
        "\"n\",\"a(n)\"\n\"3\",\"5\"\n\"4\",\"6\"\n\"5\",\"70\"\n",
        "Report 2024\nExported,2024-01-05\n\nn,a\n3,5\n4,6\n,\n5,70\n",
        "sep=;\nn;a\n3;5,0\n4;6,0\n5;70,0\n",
        "A table of terms\n3 5\n4\t6\n  5  70\n",
        "#\tn = 3..5\n3 5 # odd\n4 6\n5 70\n",
    ] {
        assert_eq!(
            Terms::parse(text),
            Ok(Terms { offset: Some(3), ..Terms::from_iter([5, 6, 70]) }),
            "{text:?}"
        );
    }
}

#[test]
fn one_column_and_wrapped_lists_have_no_index() {
    for text in [
        "Title\n\n\"term\"\n\"1\"\n\"2\"\n\"3\"\n\"4\"\n",
        "1,\n2,\n3,\n4,\n",
        "1\n2\n3\n4\n...\n",
        "[\n1,\n2,\n3,\n4\n]",
        "1, 2,\n3, 4,\n",
        "1 2 3\n4\n",
        ",term\n0,1\n1,2\n2,3\n3,4\n",
    ] {
        assert_eq!(Terms::parse(text), Ok(Terms::from_iter([1, 2, 3, 4])), "{text:?}");
    }
}

#[test]
fn no_term_is_lost_or_made_up() {
    for (text, cause) in [
        ("n,a\n,5\n1,6\n2,7\n", "line 2: `,5` has an empty cell"),
        ("0,\n1,6\n2,7\n3,8\n", "line 2: `1,6` has 2 value(s)"),
        ("0 5\n1\n2 7\n3 8\n", "line 2: `1` has 1 value(s)"),
        ("0,5,\n1,6,\n2,7,\n4,8,\n", "line 4: each line holds an index and a term"),
        ("0 5\n1 ?\n2 7\n", "line 2: `?` leaves a term out"),
        ("1\n#DIV/0!\n3\n", "line 2: `#DIV/0!` is not an integer"),
        ("1,2,#N/A,4", "`#N/A` is not an integer"),
        ("term\nNaN\n2\n3\n", "line 2: `NaN` is not a row of integers"),
        ("1\n12\n1,234\n", "line 3: `1,234` has 2 value(s)"),
        ("n,a,b\n1,5,6\n2,7,8\n3,9,9\n", "line 2: there are 3 columns"),
        ("(0, 5)\n(1, 6)\n", "line 1: `5)` is not an integer"),
    ] {
        let error = Terms::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(cause), "{text:?}: {error}");
    }
}

#[test]
fn a_failed_cell_is_no_comment_in_any_file() {
    let errors = [
        Collection::read(b"A1 ,1,\nA2 ,1,#N/A,3,".to_vec()).unwrap_err(),
        parse_strings("01\n#N/A").unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.to_string()), ["line 2: `#N/A` is not an integer"; 2]);
}
