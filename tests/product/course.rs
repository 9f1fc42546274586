//! A teacher's own course: `course.toml`, copies of built-in lessons, and links between lessons.

use std::fs;
use std::path::Path;

use assert_cmd::cargo::cargo_bin_cmd;
use tempfile::TempDir;

const OWN: &str = "title = 'Own'\n[[cell]]\ntext = 'See [lesson #](builtin:momentum) and [lesson #](week2/b.toml).'";

struct Desk(TempDir);

impl Desk {
    /// With `ml/a.toml` and `ml/week2/b.toml`, a draft, and a `course.toml` that has this text.
    fn new(course: &str) -> Self {
        let desk = Self(TempDir::new().unwrap());
        fs::create_dir_all(desk.0.path().join("ml/week2")).unwrap();
        desk.write("ml/a.toml", OWN);
        desk.write("ml/week2/b.toml", "title = 'Second'\n[[cell]]\ntext = 'Back to [lesson #](../a.toml).'");
        desk.write("ml/draft.toml", "title = 'Draft");
        desk.write("ml/course.toml", course);
        desk
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    /// Whether the command succeeded, and all that it printed.
    fn run(&self, command: &str) -> (bool, String) {
        let mut downhill = cargo_bin_cmd!("downhill");
        downhill.current_dir(&self.0).env("DOWNHILL_STATE_DIR", self.0.path().join("state"));
        let output = downhill.args(command.split(' ')).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    fn printed(&self, command: &str) -> String {
        let (succeeded, text) = self.run(command);
        assert!(succeeded, "{command}: {text}");
        text
    }

    /// Opens the notebook, and leaves it at once.
    #[cfg(unix)]
    fn visit(&self, lesson: &str) {
        let launch = crate::pty::downhill(&[lesson]).folder(self.0.path()).state(&self.0.path().join("state"));
        assert_eq!(launch.spawn().wait_for("quit").send("q").exit_code(), 0);
    }

    #[cfg(unix)]
    fn started(&self, course: &str) -> Vec<bool> {
        self.printed(&format!("list {course}")).lines().map(|line| !line.contains("not started")).collect()
    }
}

#[test]
fn a_course_offers_what_it_lists_in_that_order_and_no_draft() {
    let desk = Desk::new("lessons = ['week2/b.toml', 'builtin:momentum', './a.toml']");
    for course in ["ml", "ml/course.toml"] {
        let listed = desk.printed(&format!("list {course}"));
        assert_eq!(listed, " 1  Second    not started\n 2  Momentum  not started\n 3  Own       not started\n");
    }
    assert!(desk.printed("check --strict ml").ends_with("course.toml: 3 lessons\n"));
}

#[test]
fn a_course_file_with_cells_is_a_lesson() {
    let desk = Desk::new("title = 'Of course'\ncell = [{ text = 'Hello' }]");
    assert!(desk.printed("list ml").contains("2  Of course"));
}

#[test]
fn a_fault_in_the_course_file_is_named_with_its_place_and_its_fix() {
    let cases = [
        ("lesons = ['a.toml']", "did you mean `lessons`?"),
        ("lessons = ['builtin:momentun']", "did you mean `momentum`?"),
        ("lessons = ['momentum']", "\"builtin:momentum\" for a built-in lesson"),
        ("lessons = ['a.toml', './a.toml']", "course.toml:1:22"),
        ("lessons = ['b.toml']", "there is no file"),
        ("lessons = 'a.toml'", "course.toml:1:11"),
        ("lessons = []", "at least one lesson"),
        ("[glossary]\nlessons = ['a.toml']", "above any [heading]"),
        ("lessons = ['a.toml']\n[glossary]\nrate = \"$\\theta$\"", "between ''' marks"),
    ];
    for (text, cause) in cases {
        let (succeeded, said) = Desk::new(text).run("check ml");
        assert!(!succeeded && said.contains(cause), "{text}: {said}");
    }
}

#[test]
fn a_link_gives_its_lessons_number_in_this_course_or_else_its_title() {
    let desk = Desk::new("lessons = ['week2/b.toml', 'a.toml']");
    let handout = desk.printed("export ml");
    assert!(handout.contains("See “Momentum” and lesson 1.") && handout.contains("Back to lesson 2."), "{handout}");

    desk.printed("new ml/mine.toml --from momentum");
    desk.write("ml/course.toml", "lessons = ['a.toml', 'mine.toml']");
    assert!(desk.printed("export ml").contains("See lesson 2 and “Second”."));

    fs::remove_file(desk.0.path().join("ml/week2/b.toml")).unwrap();
    assert!(desk.run("check --strict ml/a.toml").1.contains("there is no lesson `week2/b.toml`"));
}

#[test]
fn no_built_in_lesson_names_another_by_a_bare_number_or_as_the_next() {
    for entry in Path::new("lessons").read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let text = fs::read_to_string(entry.path()).unwrap().to_lowercase();
        let words: Vec<&str> = text.split_whitespace().collect();
        let is_bare = |pair: &&[&str]| {
            let is_numbered = matches!(pair[0], "lesson" | "lessons") && pair[1].starts_with(char::is_numeric);
            is_numbered || (matches!(pair[0], "next" | "last" | "previous") && pair[1].starts_with("lesson"))
        };
        assert_eq!(words.windows(2).find(is_bare), None, "in {:?}", entry.path());
    }
}

#[test]
fn two_copies_of_one_built_in_lesson_pass_check() {
    let desk = Desk::new("");
    desk.printed("new own/a.toml --from 10");
    desk.printed("new own/b.toml --from builtin:momentum");
    desk.printed("check --strict own");
}

#[cfg(unix)]
#[test]
fn progress_follows_a_built_in_lesson_into_a_course_and_a_course_with_an_id_into_a_copy() {
    let desk = Desk::new("lessons = ['a.toml', 'builtin:rolling-downhill', 'week2/b.toml']");
    ["1", "ml/week2/b.toml", "ml"].into_iter().for_each(|lesson| desk.visit(lesson));
    assert_eq!(desk.started("ml"), [false, true, true]);

    let copy = |to| std::process::Command::new("cp").args(["-R", "ml", to]).current_dir(&desk.0).status().unwrap();
    copy("without-id");
    assert_eq!(desk.started("without-id"), [false, true, false]);
    desk.write("ml/course.toml", "id = 'ml'\nlessons = ['a.toml', 'builtin:rolling-downhill', 'week2/b.toml']");
    desk.visit("ml");
    copy("with-id");
    assert_eq!([desk.started("ml"), desk.started("with-id")], [[false, true, true]; 2]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_experiment_in_a_folder_whose_name_is_not_utf8_names_its_table_truly() {
    use std::os::unix::ffi::OsStrExt;
    let desk = Desk::new("");
    let folder = desk.0.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    fs::create_dir_all(folder.join("saved")).unwrap();
    fs::write(folder.join("t.csv"), "x,y\n1,2\n2,4\n").unwrap();
    let mut notebook =
        crate::pty::downhill(&["try", "--data", "t.csv", "--model", "w*x", "--target", "y"]).folder(&folder).spawn();
    let clear = "\x7f".repeat(40);
    notebook.wait_for_step(0).send(format!("w{clear}../above\r")).wait_for("UTF-8");
    notebook.send(format!("{clear}saved/below\r")).wait_until("the file", |_| folder.join("saved/below.toml").exists());
    assert!(fs::read_to_string(folder.join("saved/below.toml")).unwrap().contains("file = \"../t.csv\""));
    assert!(!desk.0.path().join("above.toml").exists());
}

#[cfg(unix)]
#[test]
fn taplo_accepts_an_infinite_bound_and_a_course_file_and_no_misspelt_key() {
    if !crate::has(&["taplo", "--version"]) {
        return;
    }
    let desk = Desk::new("");
    let is_accepted = |schema: &str, text: &str| {
        desk.write("schema.json", &desk.printed(schema));
        desk.write("file.toml", text);
        let schema = format!("file://{}/schema.json", desk.0.path().display());
        let mut taplo = std::process::Command::new("taplo");
        taplo.args(["check", "--no-auto-config", "--schema", &schema, "file.toml"]).current_dir(&desk.0);
        taplo.output().unwrap().status.success()
    };
    let lesson = "title = 'a'\n[[cell]]\ndescent = { bounds = { m = [0, inf] } }\ncompare = [{ bounds.m = [-inf, 1] }]";
    assert!(is_accepted("schema", lesson) && !is_accepted("schema", &lesson.replace("bounds", "bonds")));
    let course = "title = 'a'\nlessons = ['b.toml']\nglossary = { c = 'd' }";
    assert!(is_accepted("schema --course", course) && !is_accepted("schema --course", "lesons = []"));
}

#[test]
fn a_sheet_with_no_answers_has_the_questions_and_their_table_and_no_key() {
    let desk = Desk::new("");
    let lesson = r#"title = "Sheet"
        data.homes.columns = { size = [1, 2], price = [317, 529] }
        [[cell]]
        id = "step"
        quiz = { question = "Where is w after a step?", answer = 68.75, why = "SECRET" }
        [[cell]]
        descent = { data = "homes", model = "w*size", target = "price", start = { w = 0 }, rate = 0.1, steps = 1 }
        note = [{ step = 1, text = "SECRET" }]
        [[cell]]
        id = "way"
        quiz = { question = "Which way?", choices = [{ text = "Up", why = "SECRET" }, { text = "Down", correct = true }] }
        [[cell]]
        id = "arrive"
        descent = { function = "x^2", start = { x = 1 }, rate = 0.01, steps = 5, sweep = { rate = [0.01, 1] } }
        challenge = { goal = "cost < 1e-4", hints = ["SECRET"], solution = { rate = 0.437 } }"#;
    desk.write("sheet.toml", lesson);
    for format in ["markdown", "html"] {
        let [whole, sheet] =
            ["", " --no-answers"].map(|flag| desk.printed(&format!("export sheet.toml --format {format}{flag}")));
        for key in ["SECRET", "68.75", "0.437", "The answer is", "is wrong", "exact minimum", "<details"] {
            assert!(whole.contains(key) && !sheet.contains(key), "{key} in {format}");
        }
        for needed in ["Where is w", "Which way?", "Down", "1e-4", "price", "317", "529"] {
            assert!(whole.contains(needed) && sheet.contains(needed), "{needed} in {format}");
        }
    }
}
