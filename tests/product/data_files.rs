//! Data files through the built program: the same fit however a table is saved, and a clear error for each fault.

use std::fs::{self, File};
use std::path::Path;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::tempdir;

const PENGUINS: &str = include_str!("../../lessons/data/penguins.csv");

fn downhill(folder: &Path, arguments: &[&str]) -> Output {
    cargo_bin_cmd!("downhill").current_dir(folder).env("LC_ALL", "C.UTF-8").args(arguments).output().unwrap()
}

fn fit(path: &Path, model: &str, target: &str) -> Output {
    fit_with(path, model, target, &["--format", "json"])
}

fn fit_with(path: &Path, model: &str, target: &str, flags: &[&str]) -> Output {
    let file = path.file_name().unwrap().to_str().unwrap();
    downhill(path.parent().unwrap(), &[&["try", "--data", file, "--model", model, "--target", target], flags].concat())
}

fn refusal(path: &Path) -> String {
    let output = fit(path, "w*x + b", "y");
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]), "{}", path.display());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_fault_is_named_with_its_place_and_its_fix() {
    insta::with_settings!({ snapshot_path => "../fixtures/data/messages", prepend_module_to_snapshot => false }, {
        insta::glob!("../fixtures/data", "*.csv", |path| insta::assert_snapshot!("fault", refusal(path)));
    });
}

#[test]
fn the_penguins_give_one_fit_however_they_are_saved() {
    let german = PENGUINS.replace(',', ";").replace('.', ",").replace('\n', ";\r\n");
    let utf_16 = format!("\u{feff}{}", PENGUINS.replace(',', "\t").replace('\n', "\r\n"));
    let files = [
        format!("\u{feff}Pinguine;;\r\n;;\r\n{german}").into_bytes(),
        utf_16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("# Palmer Station\n{}", PENGUINS.replace(',', "   ")).into_bytes(),
        PENGUINS.replace(",3750,", ",\"3,750\",").replace("NA", "").into_bytes(),
        PENGUINS.bytes().map(|byte| if byte == b'T' { 0xde } else { byte }).collect(),
    ];
    let folder = tempdir().unwrap();
    let path = folder.path().join("penguins.csv");
    for file in files {
        fs::write(&path, file).unwrap();
        let output = fit(&path, "w*flipper_length_mm + b", "body_mass_g");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let run = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"][0];
        assert_eq!(run["rows"], 342);
        // Least squares on the file, in exact fractions.
        assert!((run["exact"]["parameters"]["w"].as_f64().unwrap() - 49.6855664061001).abs() < 1e-9);
    }
}

#[test]
fn a_table_gives_its_fit_from_flags_and_from_the_lesson_that_they_print() {
    // Each table lies exactly on the line with this slope.
    let cases = [
        (&b"0,1\n2,7\n4,13\n"[..], "w*x + b", "y", "--names x,y --header", 2, 3.0),
        (b"0,1\n2,7\n4,13\n", "w*c1 + b", "c2", "--no-header", 3, 3.0),
        (b"\xb3\xa4,y\n1,2\n3,10\n", "w*长 + b", "y", "--encoding gbk", 2, 4.0),
        (b"1  9  \"a b\"\n2  ?  \"c\"\n3  5  \"d\"\nnan  1  \"e\"\n", "w*c1 + b", "c2", "", 2, -2.0),
        (b"x,won\n2,False\n6,True\n", "w*x + b", "won", "", 2, 0.25),
        (
            b"\"k\",\"age\"\n\"an ox\",\"2 to 5\"\n\"a hen\",\"6 to 9\"\n",
            "w*(k==\"an ox\") + b",
            "age==\"6 to 9\"",
            "",
            2,
            -1.0,
        ),
        (b"x,y\n0,1.5,4\n1,2.5,9\n", "w*x + b", "y", "", 2, 5.0),
        (b"k,y\nNA,9\nEU,5\nAS,2\n", "w*(k==\"NA\") + v*(k==\"EU\") + b", "y", "", 3, 7.0),
    ];
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.csv");
    for (file, model, target, flags, rows, slope) in cases {
        fs::write(&path, file).unwrap();
        let flags: Vec<&str> = flags.split_whitespace().collect();
        let printed = |format| fit_with(&path, model, target, &[&flags[..], &["--format", format]].concat());
        fs::write(folder.path().join("a.toml"), printed("toml").stdout).unwrap();
        for output in [printed("json"), downhill(folder.path(), &["run", "a.toml", "--format", "json"])] {
            assert!(output.status.success(), "{model}: {}", String::from_utf8_lossy(&output.stderr));
            let run = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["runs"][0];
            assert_eq!(run["rows"], rows, "{model}");
            assert!((run["exact"]["parameters"]["w"].as_f64().unwrap() - slope).abs() < 1e-9, "{model}");
        }
    }
}

#[test]
fn a_file_with_no_header_asks_for_names_even_with_a_start() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, "3,4\n5,9\n").unwrap();
    let output = fit_with(&path, "w*x + b", "c2", &["--start", "w=0,b=0", "--format", "json"]);
    assert!(String::from_utf8_lossy(&output.stderr).contains("--names x,y"));
}

#[test]
fn a_header_in_another_encoding_asks_for_utf_8() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.csv");
    fs::write(&path, b"gr\xf6\xdfe,y\n1,2\n2,5\n").unwrap();
    assert!(String::from_utf8_lossy(&fit(&path, "w*größe + b", "y").stderr).contains("save the file as UTF-8"));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("huge.csv");
    File::create(&path).unwrap().set_len(1_000_000_001).unwrap();
    assert!(refusal(&path).contains("larger than the limit of 1 GB"));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("pipe.csv");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert!(refusal(&path).contains("not a regular file"));
}

#[test]
fn the_example_in_the_docs_is_read_as_it_says() {
    let page = include_str!("../../docs/data.md");
    let fence = |mark| page.split_once(mark).unwrap().1.split_once("```").unwrap().0;
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("houses.csv"), fence("```csv\n")).unwrap();
    fs::write(folder.path().join("houses.toml"), fence("```toml\n")).unwrap();
    let (command, expected) = fence("```console\n$ downhill ").split_once('\n').unwrap();
    let output = downhill(folder.path(), &command.split(' ').collect::<Vec<_>>());
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
}
