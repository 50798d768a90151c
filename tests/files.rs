//! Files are opened by name, and written whole or not at all.

use std::fs;
use std::io::ErrorKind;

use levin_jit::{Collection, Error, Machine, Prior, Table, files};

#[test]
fn a_name_is_built_in_or_else_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.toml");
    fs::write(&path, Machine::built_in_source("bf").unwrap()).unwrap();
    assert_eq!(Machine::open(&path).unwrap().identity(), Machine::open("bf").unwrap().identity());
    assert!(Machine::open("itn").unwrap_err().to_string().contains("the built-in ones are int"));
    assert!(Prior::open(&path).unwrap_err().to_string().contains("own.toml, line"));
}

#[test]
fn a_missing_file_is_named_with_its_kind() {
    let name = "no/such.file";
    for error in [
        Machine::open(name).unwrap_err(),
        Prior::open(name).unwrap_err(),
        Table::open(name).unwrap_err(),
        Collection::open(name).unwrap_err(),
        Prior::check_save(name).unwrap_err(),
        files::write(name, "text").unwrap_err(),
    ] {
        assert!(
            matches!(&error, Error::File { path, kind: ErrorKind::NotFound, .. } if path == name),
            "{error:?}"
        );
    }
}

#[test]
fn a_table_may_be_utf_16_or_have_latin_1_names() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    let wide: Vec<_> =
        "\u{feff}ann\u{e9}e\tout\r\n1\t2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&wide[..], b"ann\xe9e,out\n1,2\n"] {
        fs::write(&path, bytes).unwrap();
        assert_eq!(Table::open(&path).unwrap().rows[0].cells, [Some(1.into()), Some(2.into())]);
    }
}

#[test]
fn a_prior_replaces_nothing_but_a_prior() {
    let folder = tempfile::tempdir().unwrap();
    let [path, table] = ["prior.toml", "table.csv"].map(|name| folder.path().join(name));
    for name in ["int", "seq"] {
        let prior = Prior::open(name).unwrap();
        prior.save(&path).unwrap();
        assert_eq!(Prior::open(&path).unwrap().to_string(), prior.to_string());
    }
    files::write(&table, "1,2").unwrap();
    assert!(Prior::open("int").unwrap().save(&table).is_err() && Prior::uniform().save(&path).is_err());
    assert_eq!(files::read(&table).unwrap(), "1,2");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn writing_keeps_a_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    files::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    files::write(&link, "new").unwrap();
    assert_eq!(files::read(&file).unwrap(), "new");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn writing_replaces_nothing_but_a_plain_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let _listener = std::os::unix::net::UnixListener::bind(&path).unwrap();
    assert!(files::write(&path, "text").unwrap_err().to_string().contains("not a plain file"));
    assert!(!path.is_file());
}
