//! The authors' pages and `downhill new`: every example works as it is written.

use std::fs;
use std::path::Path;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use downhill::notation::Charset;
use downhill::prose::Prose;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use serde_json::Value;
use tempfile::tempdir;

const TUTORIAL: &str = include_str!("../../docs/first-lesson.md");
const FORMAT: &str = include_str!("../../docs/lesson-format.md");
const RULES: &str = include_str!("../../docs/rules.md");
const ARRAYS: &str = include_str!("../../docs/arrays.md");
const CHARTS: &str = include_str!("../../docs/charts.md");
const EXERCISES: &str = include_str!("../../docs/exercises.md");
const COURSE: &str = include_str!("../../docs/course.md");
const FORMULAS: &str = include_str!("../../docs/formulas.md");

fn downhill(folder: &Path, arguments: &[&str]) -> Output {
    cargo_bin_cmd!("downhill").current_dir(folder).args(arguments).output().unwrap()
}

fn printed(folder: &Path, arguments: &[&str]) -> String {
    let output = downhill(folder, arguments);
    assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Does as the page says. A fence that names a file writes it, and TOML that names none is added to the last lesson.
fn follow(page: &str) {
    let folder = tempdir().unwrap();
    let (folder, mut name, mut lesson) = (folder.path(), String::new(), String::new());
    let events: Vec<Event> = TextMergeStream::new(Parser::new(page)).collect();
    for pair in events.windows(2) {
        let [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(fence))), Event::Text(text)] = pair else { continue };
        match fence.split(' ').collect::<Vec<_>>()[..] {
            ["toml", file @ "ml101/course.toml"] => {
                name = file.to_owned();
                fs::write(folder.join(file), &**text).unwrap();
            }
            ["csv", file] => fs::write(folder.join(file), &**text).unwrap(),
            ["toml", file] => (name, lesson) = (file.to_owned(), text.to_string()),
            ["toml"] => lesson += text,
            ["console"] => text.split("$ downhill ").skip(1).for_each(|exchange| run(folder, exchange)),
            _ => panic!("no test follows the example marked `{fence}`"),
        }
        if fence.starts_with("toml") && lesson.contains("[[cell]]") {
            fs::write(folder.join(&name), &lesson).unwrap();
            printed(folder, &["check", "--strict", &name]);
        }
    }
    assert!(folder.join(name).is_file(), "the page has no lesson");
}

/// A command's arguments, and on the lines below them how its output starts.
fn run(folder: &Path, exchange: &str) {
    let (command, expected) = exchange.split_once('\n').unwrap();
    let output = printed(folder, &command.split(' ').take_while(|word| *word != ">").collect::<Vec<_>>());
    assert!(output.starts_with(expected), "{command} printed {output}");
}

/// The rows of the tables whose first heading is this one. Each cell is its pieces of code, or else of text.
fn rows(page: &str, heading: &str) -> Vec<Vec<Vec<String>>> {
    let (mut found, mut row, mut wanted) = (Vec::new(), Vec::<Vec<String>>::new(), false);
    for event in TextMergeStream::new(Parser::new_ext(page, Options::ENABLE_TABLES)) {
        match event {
            Event::Start(Tag::TableHead | Tag::TableRow) => row.clear(),
            Event::Start(Tag::TableCell) => row.push(Vec::new()),
            Event::Code(text) | Event::Text(text) if &*text != " or " => {
                row.last_mut().into_iter().for_each(|cell| cell.push(text.to_string()));
            }
            Event::End(TagEnd::TableHead) => wanted = row[0] == [heading],
            Event::End(TagEnd::TableRow) if wanted => found.push(row.clone()),
            _ => {}
        }
    }
    assert!(!found.is_empty(), "no table is headed {heading}");
    found
}

/// The formula's value where x is 3 and y is 2, unless it is refused.
fn value(formula: &str) -> Option<f64> {
    let folder = tempdir().unwrap();
    let descent = format!("{{ function = '{formula}', start = {{ x = 3, y = 2 }}, rate = 1, steps = 0 }}");
    fs::write(folder.path().join("f.toml"), format!("title = 'f'\n[[cell]]\ndescent = {descent}")).unwrap();
    let output = downhill(folder.path(), &["run", "f.toml", "--format", "json"]);
    serde_json::from_slice::<Value>(&output.stdout).ok()?["runs"][0]["cost"].as_f64()
}

#[test]
fn each_page_can_be_followed_to_the_letter() {
    [TUTORIAL, FORMAT, FORMULAS, RULES, ARRAYS, CHARTS, EXERCISES, COURSE].into_iter().for_each(follow);
}

#[test]
fn formulas_have_the_values_shown() {
    for row in [FORMULAS, ARRAYS].into_iter().flat_map(|page| rows(page, "Formula")) {
        let (got, want) = (value(&row[0][0]), row[1][0].parse::<f64>().unwrap());
        assert!(got.is_some_and(|got| (got - want).abs() < 1e-12), "{row:?} gave {got:?}");
    }
}

#[test]
fn refused_formulas_are_refused_and_their_fixes_work() {
    for row in rows(FORMULAS, "Refused") {
        assert!(value(&row[0][0]).is_none() && row[1].iter().all(|fix| value(fix).is_some()), "{row:?}");
    }
}

#[test]
fn latex_looks_as_shown() {
    for row in rows(FORMAT, "LaTeX") {
        let shown = |charset| Prose::new(&format!("${}$", row[0][0])).lines(80, charset)[0].text();
        assert_eq!([shown(Charset::Unicode), shown(Charset::Ascii)], [&*row[1][0], &*row[2][0]]);
    }
}

/// Each key in a schema, and each word that a key takes, in quotes.
fn vocabulary(schema: &Value) -> Vec<String> {
    match schema {
        Value::Array(items) => items.iter().flat_map(vocabulary).collect(),
        Value::Object(fields) => {
            let keys = schema["properties"].as_object().into_iter().flat_map(|keys| keys.keys().cloned());
            let words = schema["enum"].as_array().into_iter().flatten().chain(fields.get("const"));
            keys.chain(words.map(Value::to_string)).chain(fields.values().flat_map(vocabulary)).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn the_reference_has_every_key_and_word_of_the_schema() {
    let mut words = vocabulary(&serde_json::from_str(&printed(Path::new("."), &["schema"])).unwrap());
    assert!(words.contains(&"tolerance".to_owned()) && words.contains(&"\"adam\"".to_owned()));
    words.retain(|word| ![FORMAT, RULES, CHARTS, EXERCISES].iter().any(|page| page.contains(&format!("`{word}`"))));
    assert_eq!(words, [""; 0]);
}

#[test]
fn a_new_lesson_passes_check_under_its_files_name() {
    let folder = tempdir().unwrap();
    printed(folder.path(), &["new", "course/02-ada's-plants.toml"]);
    printed(folder.path(), &["check", "--strict", "course"]);
    assert!(printed(folder.path(), &["run", "course"]).starts_with("Ada's plants\n"));
}

#[test]
fn new_never_overwrites() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("mine.toml"), "mine").unwrap();
    let output = downhill(folder.path(), &["new", "mine.toml"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("already exists"));
    assert_eq!(fs::read_to_string(folder.path().join("mine.toml")).unwrap(), "mine");
}
