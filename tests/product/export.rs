//! `downhill export`: what a handout holds, that strangers' text stays text in it, and that it spares its sources.

use std::fs;
use std::process::Output;

use assert_cmd::cargo::cargo_bin_cmd;
use pulldown_cmark::{Event, Options, Parser, Tag};
use tempfile::{TempDir, tempdir};

const LESSON: &str = r#"
title = "Bowl"
data.points.file = "points.csv"

[[cell]]
id = "fit"
text = 'Halve $\frac{x}{2}$.'
descent = { data = "points", model = "w*x", target = "y", start = { w = 0 }, rate = 0.5, steps = 3, charts = ["fit", "curve", "cost", "rate"] }
compare = [{ label = "bolder", rate = 0.75 }]
note = [{ step = 1, text = "Half way there." }]
challenge = { goal = "cost < 1e-9", hints = ["Secret hint"], solution = { rate = 1 } }

[[cell]]
id = "ask"
quiz = { question = "Which way?", choices = [{ text = "Up" }, { text = "Down", correct = true, why = "Secret reason" }] }
"#;
const POINTS: &str = "x,y\n1,8\n-1,-8\n2,NA\n";

struct Folder(TempDir);

impl Folder {
    fn with(lesson: &str) -> Self {
        let folder = Self(tempdir().unwrap());
        folder.write("1.toml", lesson);
        folder.write("points.csv", POINTS);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn export(&self, arguments: &str) -> Output {
        cargo_bin_cmd!("downhill").current_dir(&self.0).arg("export").args(arguments.split(' ')).output().unwrap()
    }

    fn handout(&self, arguments: &str) -> String {
        let output = self.export(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

fn unfolded(handout: &str) -> String {
    handout.split("<details>").map(|part| part.rsplit("</details>").next().unwrap()).collect()
}

#[test]
fn both_forms_give_the_results_and_fold_the_answers_away() {
    for format in ["markdown", "html"] {
        let handout = Folder::with(LESSON).handout(&format!("1.toml --format {format}"));
        let in_sight = unfolded(&handout);
        // Each step covers half, or three quarters, of the way to 8.
        for shown in ["w = 7", "w = 7.875", "w = 8", "2 rows (1 left out for gaps)", "Half way there.", "Which way?"] {
            assert!(in_sight.contains(shown), "{shown} is not in {in_sight}");
        }
        for secret in ["Secret hint", "Secret reason", "rate 1", "The answer is"] {
            assert!(handout.contains(secret) && !in_sight.contains(secret), "{secret} in {handout}");
        }
    }
}

#[test]
fn a_sheet_and_its_key_number_the_exercises_alike_and_each_is_set_apart() {
    for flag in ["", " --no-answers"] {
        let handout = Folder::with(LESSON).handout(&format!("1.toml --format markdown{flag}"));
        let frame: Vec<&str> = handout.lines().filter(|line| line.starts_with("###") || *line == "---").collect();
        assert_eq!(frame, ["### Challenge 1", "---", "### Question 2", "---"]);
    }
}

#[test]
fn the_page_has_each_chart_and_real_maths_and_needs_nothing_else() {
    let page = Folder::with(LESSON).handout("1.toml --format html");
    assert_eq!(page.matches("<svg ").count(), 4);
    assert!(page.contains("<mfrac><mi>x</mi><mn>2</mn></mfrac>"));
    for fetching in ["<script", "<link", "src=", "url(", "@import"] {
        assert!(!page.contains(fetching), "{fetching}");
    }
}

#[test]
fn markdown_has_braille_charts_or_is_all_ascii() {
    let folder = Folder::with(&LESSON.replace("Halve", "Hälve ‹b›"));
    let markdown = folder.handout("1.toml --format markdown");
    assert!(markdown.contains(|c| ('⠁'..='⣿').contains(&c)) && markdown.contains(r"$\frac{x}{2}$"));
    let ascii = folder.handout("1.toml --format markdown --ascii");
    assert!(ascii.is_ascii() && ascii.contains("Halve &lt;b&gt;"), "{ascii}");
}

#[test]
fn a_course_is_one_handout_with_contents() {
    let folder = Folder::with(LESSON);
    folder.write("2.toml", "title = 'Second'\n[[cell]]\ntext = 'More.'");
    assert_eq!(folder.handout(". --output all.html"), "");
    let page = folder.read("all.html");
    assert!(page.contains(r##"<a href="#lesson-2">Second</a>"##) && page.contains(r#"id="lesson-2""#));
    assert!(page.find("<h1>Bowl").unwrap() < page.find("<h1>Second").unwrap());
}

#[test]
fn the_output_never_replaces_a_lesson_or_its_data() {
    let folder = Folder::with(LESSON);
    fs::hard_link(folder.0.path().join("1.toml"), folder.0.path().join("link.md")).unwrap();
    for output in ["1.toml", "./points.csv", "link.md"] {
        assert_eq!(folder.export(&format!("1.toml --output {output}")).status.code(), Some(2), "{output}");
    }
    assert_eq!([folder.read("1.toml"), folder.read("points.csv")], [LESSON, POINTS]);
}

#[test]
fn the_output_never_replaces_another_lessons_table_or_a_file_that_could_be_one() {
    let folder = Folder::with(LESSON);
    folder.write("2.toml", "title = 'Second'\ndata.d.file = 'table.md'\n[[cell]]\ntext = 'More.'");
    folder.write("3.toml", "title = 'Faulty\ndata.d.file = 'other.html'");
    let tables = ["table.md", "other.html", "unused.csv", "no-extension"];
    tables.iter().for_each(|table| folder.write(table, POINTS));
    for (lesson, table) in ["1.toml", ".", "4"].into_iter().flat_map(|lesson| tables.map(|table| (lesson, table))) {
        assert!(!folder.export(&format!("{lesson} --output {table}")).status.success(), "{lesson} to {table}");
        assert_eq!(folder.read(table), POINTS);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_is_spared_in_a_folder_whose_name_is_not_unicode() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9"));
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("1.toml"), LESSON.replace("points.csv", "points.md")).unwrap();
    fs::write(folder.join("points.md"), POINTS).unwrap();
    cargo_bin_cmd!("downhill").current_dir(&folder).args(["export", "1.toml", "-o", "points.md"]).assert().code(2);
    assert_eq!(fs::read_to_string(folder.join("points.md")).unwrap(), POINTS);
}

#[test]
fn an_earlier_handout_is_replaced_under_any_name() {
    let folder = Folder::with(LESSON);
    for output in ["out.md", "out.txt", "page --format html"] {
        folder.write("1.toml", LESSON);
        folder.handout(&format!("1.toml --output {output}"));
        folder.write("1.toml", &LESSON.replace("Which way?", "Whither?"));
        folder.handout(&format!("1.toml --output {output}"));
        assert!(folder.read(output.split(' ').next().unwrap()).contains("Whither?"));
    }
}

#[test]
fn a_faulty_lesson_leaves_the_old_handout() {
    let folder = Folder::with(&LESSON.replace("w*x", "w*"));
    folder.write("old.md", "old");
    assert_eq!(folder.export("1.toml --output old.md").status.code(), Some(1));
    assert_eq!(folder.read("old.md"), "old");
}

/// A lesson with `@` in every field that reaches a handout.
const EVERY_FIELD: &str = r#"
title = "@"
summary = "@"
data."@".columns = { "x@" = [1, 2, 4], "y@" = [0, 1, 1], kind = ["@", "b", "@"] }

[[cell]]
id = "@"
text = "@\n\n@ $\\text{<script>} \\operatorname{<script>} a<b$ ~~~\n\n```@"
compare = [{ label = "2@", constants = { "k@" = 2 } }]
note = [{ step = 1, when = { start = { "w@" = 1 } }, text = "@" }]
challenge = { goal = "`w@` > 9", hints = ["@"], solution = { start = { "w@" = 10 } } }

[cell.descent]
label = "@"
data = "@"
holdout = "@"
model = "`w@`*`x@` + b*`k@`*(kind == '@')"
target = "`y@`"
start = { "w@" = 0, b = 0 }
constants = { "k@" = 1 }
rate = 0.001
steps = 2
charts = ["fit", "contour", "surface", "cost", "parameters"]

[[cell]]
id = "ask"
quiz = { question = "@", why = "@", choices = [{ text = "@", why = "@", correct = true }, { text = "@" }] }
"#;

#[test]
fn hostile_text_stays_text_in_every_field() {
    let payloads = [
        r#"<script>\"></title></details>"#,
        r"[a](javascript:x) ![b](https://example.org/b.png) ‹script›",
        r"\u001b[2J\u009b\u202e&#27;",
        r"|\n\n<script>\n\n~~~",
    ];
    for payload in payloads {
        let folder = Folder::with(&EVERY_FIELD.replace('@', payload));
        let [page, unicode, ascii] =
            ["html", "markdown", "markdown --ascii"].map(|format| folder.handout(&format!("1.toml --format {format}")));
        for handout in [&page, &unicode, &ascii] {
            assert!(!handout.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{handout}");
        }
        assert!(["<script", "<img", "\"javascript:"].iter().all(|live| !page.contains(live)), "{page}");
        assert_eq!(page.matches("<details>").count(), page.matches("</details>").count());
        for event in [&unicode, &ascii].into_iter().flat_map(|text| Parser::new_ext(text, Options::ENABLE_TABLES)) {
            match event {
                Event::Html(html) => {
                    assert!(html.starts_with("<details><summary>") || &*html == "</details>\n", "{html}")
                }
                Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("https:"), "{dest_url}"),
                other => assert!(!matches!(other, Event::InlineHtml(_) | Event::Start(Tag::Image { .. })), "{other:?}"),
            }
        }
    }
}

#[test]
fn what_a_descent_hides_is_folded_away_and_its_quiz_follows_it() {
    let lesson = "title = 'T'\n[[cell]]\nid = 'a'\nquiz = { question = 'What went wrong?', answer = 1 }\n\
        descent = { function = 'x^2', start = { x = 1 }, rate = 1.125, steps = 9, hide = ['diagnosis', 'settings'] }";
    let lesson = downhill::lesson::read("t", lesson, "".as_ref(), downhill::lesson::Depth::Open).opened().unwrap();
    let form = downhill::export::Markdown(downhill::notation::Charset::Unicode);
    let chapter = downhill::export::chapter(&lesson, &form, downhill::export::Answers::Folded, &mut |_| {});
    let handout = downhill::export::Form::document(&form, None, &[chapter]);
    let in_view: String = handout.split("</details>").filter_map(|part| part.split("<details>").next()).collect();
    for secret in ["1.125", "Diverging", "slope = "] {
        assert!(handout.contains(secret) && !in_view.contains(secret), "{secret} in\n{handout}");
    }
    assert!(in_view.contains("Cost by step") && in_view.contains("What went wrong?"), "{handout}");
}
