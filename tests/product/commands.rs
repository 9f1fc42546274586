//! The commands that need no terminal.

use std::path::Path;

use serde_json::{Value, json};

/// The exit status, standard output and standard error of a call from the project's folder.
pub fn downhill(arguments: &[&str]) -> (i32, String, String) {
    in_folder(Path::new(env!("CARGO_MANIFEST_DIR")), arguments)
}

pub fn in_folder(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_downhill"))
        .args(arguments)
        .current_dir(folder)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn first_run(arguments: &[&str]) -> Value {
    let (status, output, errors) = downhill(&[arguments, &["--format", "json"]].concat());
    assert_eq!(status, 0, "{errors}");
    serde_json::from_str::<Value>(&output).unwrap()["runs"][0].take()
}

#[track_caller]
fn assert_close(got: &Value, want: f64) {
    assert!((got.as_f64().unwrap() / want - 1.0).abs() < 1e-9, "{got} against {want}");
}

const PENGUINS: [&str; 5] = ["try", "--data", "lessons/data/penguins.csv", "--target", "body_mass_g"];

#[test]
fn every_claim_in_the_course_holds_and_all_of_its_prose_fits() {
    let (status, output, errors) = downhill(&["check", "--strict", "lessons"]);
    assert_eq!(
        (status, output.lines().count()),
        (0, downhill::lesson::Course::find(None).unwrap().all().len()),
        "{errors}"
    );
}

#[test]
fn published_results_are_reproduced() {
    let (status, _, errors) = downhill(&["check", "tests/fixtures/published.toml"]);
    assert_eq!(status, 0, "{errors}");
}

#[test]
fn each_fault_in_a_lesson_gets_one_message_with_its_place_and_a_fix() {
    insta::glob!("../fixtures", "faults/*.toml", |path| {
        let (status, _, errors) =
            in_folder(path.parent().unwrap(), &["check", "--strict", path.file_name().unwrap().to_str().unwrap()]);
        assert_eq!((status, errors.matches("--> ").count(), errors.matches("= help: ").count()), (1, 1, 1), "{errors}");
        insta::with_settings!({ snapshot_path => "../fixtures/faults/messages", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!("check", errors);
        });
    });
}

#[test]
fn all_of_a_files_faults_are_reported_in_one_go_however_it_was_saved() {
    let lesson = "title = 'Трудности'\n[[cell]]\ntxet = 'a'\n[[cell]]\ntext = 'b'\n[cell.descent]\nfunction = '''\nx^2 + y'''\n\
        start = { x = 1 }\nrate = 0\n[[cell]]\ntext = 'c'\n[cell.descent]\nfunction = 'x^2'\nstart = { x = 1 }\nrate = 0.1\n\
        [[cell.expect]]\nstep = 1\ncost = 0.5\n";
    let windows = format!("\u{feff}{}", lesson.replace('\n', "\r\n"));
    let folder = tempfile::tempdir().unwrap();
    let old_mac = lesson.replace('\n', "\r");
    for bytes in [
        lesson.as_bytes(),
        old_mac.as_bytes(),
        windows.as_bytes(),
        &windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    ] {
        std::fs::write(folder.path().join("a.toml"), bytes).unwrap();
        let (status, _, errors) = in_folder(folder.path(), &["check", "a.toml"]);
        let places: Vec<&str> =
            errors.lines().filter_map(|line| line.split_once("a.toml:")).map(|(_, place)| place).collect();
        assert_eq!((status, places), (1, vec!["3:1", "8:7", "10:8", "19:8"]), "{errors}");
    }
}

#[test]
fn run_prints_one_object_at_full_precision() {
    let run = first_run(&["run", "1", "--cell", "first-steps", "--steps", "1"]);
    let point = |step, x: f64| json!({"step": step, "parameters": {"x": x}, "cost": x * x});
    assert_eq!(run["trace"], json!([point(0, 1.0), point(1, 0.8)]));
    assert_eq!(run["exact"], json!({"parameters": {"x": 0.0}, "cost": 0.0, "original_units": null}));
    let facts = ["cell", "label", "status", "steps", "rows", "max_stable_rate"].map(|key| run[key].clone());
    assert_eq!(json!(facts), json!(["first-steps", "main", "finished", 1, null, 1.0]));
    assert_eq!(run["diagnosis"]["kind"], "descending");
}

#[test]
fn csv_holds_every_nth_step_and_no_spreadsheet_formula() {
    let (_, output, _) = downhill(&[
        "try", "x^2", "--rate", "0.25", "--steps", "5", "--every", "2", "--label", "=1+1", "--format", "csv",
    ]);
    let rows: Vec<&str> = output.lines().skip(1).map(|row| row.strip_prefix("cell-1,'=1+1,").unwrap()).collect();
    assert_eq!(rows, ["0,1,1", "2,0.0625,0.25", "4,0.00390625,0.0625", "5,0.0009765625,0.03125"]);
}

/// The optimum was confirmed in exact fractions.
#[test]
fn try_finds_the_parameters_and_a_stable_rate_by_itself() {
    let call = [&PENGUINS[..], &["--model", "w*flipper_length_mm + b"]].concat();
    let run = first_run(&call);
    assert_eq!((&run["rows"], &run["left_out"]), (&json!(342), &json!(2)));
    assert_close(&run["exact"]["parameters"]["w"], 49.6855664061001);
    assert_close(&run["exact"]["parameters"]["b"], -5780.83135807706);
    assert!(run["rate"].as_f64() < run["max_stable_rate"].as_f64());
    let scaled = first_run(&[&call[..], &["--standardize"]].concat());
    assert_close(&scaled["original_units"]["w"], 49.6855664061001);
    assert!(downhill(&[&call[..], &["--format", "table"]].concat()).2.contains("a stable rung"));
}

#[test]
fn try_tells_a_slip_from_a_parameter() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("d.csv"), "x1,x2,age,flipper_length_mm,y\n1,2,3,4,5\n2,1,5,3,1\n4,4,1,1,2\n")
        .unwrap();
    let fit = |model| {
        in_folder(folder.path(), &["try", "--data", "d.csv", "--target", "y", "--model", model, "--format", "json"])
    };
    for model in [
        "w1*x1 + w2*x2 + b",
        "w_age*age + bias",
        "slope*flipper_length_mm + intercept",
        "theta0 + theta1*x1",
        "a*x1 + w10*x2",
    ] {
        assert_eq!(fit(model).0, 0, "{model}: {}", fit(model).2);
    }
    let slips = [
        ("w*flipper_lenght_mm", "flipper_length_mm"),
        ("w*Age", "age"),
        ("w*x3", "x1"),
        ("w*sine(x1)", "sin"),
        ("wx1 + b", "w*x1"),
        ("w*flipper", "flipper_length_mm"),
    ];
    assert!(fit("w*size + b").2.contains("there is no column `size`"));
    for (model, meant) in slips {
        let (status, _, errors) = fit(model);
        assert!(status == 1 && errors.contains(&format!("did you mean `{meant}`?")), "{model}: {errors}");
    }
}

#[test]
fn a_target_that_is_just_a_columns_name_needs_no_backticks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("ice.csv");
    std::fs::write(&path, "heat,Cones sold (all)\n1,3\n2,6\n").unwrap();
    let run =
        first_run(&["try", "--data", path.to_str().unwrap(), "--model", "w*heat", "--target", "Cones sold (all)"]);
    assert_close(&run["exact"]["parameters"]["w"], 3.0);
}

#[test]
fn an_experiment_printed_as_a_lesson_runs_the_same() {
    let call = [
        &PENGUINS[..],
        &[
            "--model",
            "b + w*bill_depth_mm",
            "--method",
            "adam",
            "--batch",
            "7",
            "--bounds",
            "w=-inf..0",
            "--rate",
            "1/(t + 2)",
        ],
    ]
    .concat();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.toml");
    std::fs::write(&path, downhill(&[&call[..], &["--format", "toml"]].concat()).1).unwrap();
    assert_eq!(first_run(&["run", path.to_str().unwrap()]), first_run(&call));
}

#[test]
fn the_exit_status_tells_a_result_from_a_fault_from_a_wrong_call() {
    let calls: [(&[&str], i32); 9] = [
        (&["try", "-x^2", "--rate", "9", "--format", "json"], 0),
        (&["try", "x^", "--format", "json"], 1),
        (&["run", "nowhere.toml"], 1),
        (&["run", "1", "--cell", "nowhere"], 1),
        (&["data", "2", "nowhere"], 1),
        (&["try", "x^2", "--method", "fastest"], 2),
        (&["try", "x^2", "--momentum", "0.5"], 2),
        (&["try", "--raet"], 2),
        (&["run"], 2),
    ];
    for (call, wanted) in calls {
        let (status, output, errors) = downhill(call);
        assert_eq!(
            (status, output.is_empty(), errors.contains("error")),
            (wanted, wanted != 0, wanted != 0),
            "{call:?}: {errors}"
        );
    }
}

#[test]
fn escape_sequences_in_a_lesson_a_header_or_a_file_name_are_never_printed() {
    let (folder, name) = (tempfile::tempdir().unwrap(), "a\x1b]0;x\x07\u{9b}2J.toml");
    let lesson = "title = \"\\u001b[2J\\u009b\"\ndata.d.file = 'd.csv'\n[[cell]]\nid = \"\\u001bc\"\n\
        descent = { function = 'x^2', start = { x = 1 }, rate = 0.1, label = \"\\u001b[31m\\u009b\" }";
    std::fs::write(folder.path().join("d.csv"), "\x1b[2Ja,b\n1,2\n").unwrap();
    // A file system that refuses the name still has the messages about a missing file to get right.
    std::fs::write(folder.path().join(name), lesson).ok();
    let calls: [&[&str]; 9] = [
        &["check", name],
        &["list", name],
        &["run", name],
        &["run", name, name],
        &["run", name, "--format", "json"],
        &["run", name, "--format", "csv"],
        &["data", name, "d"],
        &["export", name, "--format", "markdown"],
        &["try", "--data", "d.csv", "--model", "w*b", "--target", "c"],
    ];
    for call in calls {
        let (_, output, errors) = in_folder(folder.path(), call);
        let printed = output + &errors;
        assert!(
            !printed.is_empty() && !printed.contains(|c: char| c.is_control() && c != '\n'),
            "{call:?}: {printed:?}"
        );
    }
}

#[test]
fn the_schema_describes_every_key() {
    fn undescribed(schema: &Value) -> usize {
        let own = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, key)| !key["description"].is_string())
            .count();
        own + schema.as_object().into_iter().flatten().map(|(_, inner)| undescribed(inner)).sum::<usize>()
    }
    let schema: Value = serde_json::from_str(&downhill(&["schema"]).1).unwrap();
    assert_eq!(schema["properties"]["cell"]["items"]["properties"]["descent"]["additionalProperties"], false);
    assert_eq!(undescribed(&schema), 0);
}

#[test]
fn completions_cover_the_usual_shells() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(downhill(&["completions", shell]).1.contains("standardize"), "{shell}");
    }
}

#[test]
fn a_sweep_from_the_command_line_is_saved_with_the_lesson_and_drawn_in_its_handouts() {
    let call = ["try", "2*x^2", "--start", "x=1", "--steps", "3", "--sweep", "rate=0..1", "--format", "toml"];
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sweep.toml"), downhill(&call).1).unwrap();
    for format in ["markdown", "html"] {
        let (code, handout, faults) = in_folder(folder.path(), &["export", "sweep.toml", "--format", format]);
        // On 2x², a rate of 1/4 lands on the minimum.
        assert!(code == 0 && handout.contains("best 0.25") && !handout.contains("working"), "{handout}{faults}");
    }
}

#[test]
fn advice_in_json_is_a_compare_that_ends_at_its_cost() {
    let run = first_run(&[&PENGUINS[..], &["--model", "w*flipper_length_mm + b"]].concat());
    let Value::Object(advice) = &run["diagnosis"]["advice"] else { panic!("{run}") };
    assert_eq!(advice["changes"], json!({ "standardize": true, "rate": 0.3 }));
    assert!(run["diagnosis"]["text"].as_str().unwrap().ends_with("Standardized, at rate 0.3, this ends at 77,273."));
    let flags = ["--model", "w*flipper_length_mm + b", "--standardize", "--rate", "0.3"];
    let followed = first_run(&[&PENGUINS[..], &flags].concat());
    assert_eq!((&followed["cost"], &followed["diagnosis"]["advice"]), (&advice["cost"], &Value::Null));
}

#[test]
fn try_picks_a_start_that_works_and_says_which() {
    let folder = tempfile::tempdir().unwrap();
    // The mass halves every 20 minutes, and a pass takes a score over 60.
    let rows = (0..8).map(|row| format!("{},{},{}\n", 20 * row, 64 >> row, u8::from(row > 3))).collect::<String>();
    std::fs::write(folder.path().join("rows.csv"), format!("t,mass,pass\n{rows}")).unwrap();
    let fit = |model: &str, target: &str| {
        let flags = ["--model", model, "--target", target, "--method", "adam", "--steps", "3000", "--format", "json"];
        let (_, output, errors) = in_folder(folder.path(), &[&["try", "--data", "rows.csv"][..], &flags].concat());
        assert!(errors.contains("With no --start, downhill picked"), "{errors}");
        serde_json::from_str::<Value>(&output).unwrap()["runs"][0].take()
    };
    let rate_of_decay = fit("a*exp(k*t)", "mass")["parameters"]["k"].as_f64().unwrap();
    assert!((rate_of_decay / -(2_f64.ln() / 20.0) - 1.0).abs() < 0.05, "{rate_of_decay}");
    assert!(fit("1/(1 + exp(-(w*t + b)))", "pass")["cost"].as_f64().unwrap() < 0.01);
    assert_ne!(fit("u*tanh(a*t/100 + b) + v*tanh(c*t/100 + d)", "sin(t/25)")["diagnosis"]["kind"], "twin-units");
    assert_eq!(first_run(&["try", "(x - 3)^4"])["trace"][0]["parameters"]["x"], 1.0);
    assert_eq!(first_run(&["try", "cos(x - 1)"])["diagnosis"]["kind"], "local-minimum");
}

#[test]
fn a_picked_start_has_a_way_down_to_a_minimum() {
    for formula in ["(x - 1)^2", "abs(x - 1)", "(1 - x)^2 + 100*(y - x^2)^2"] {
        assert!(first_run(&["try", formula])["trace"][0]["cost"].as_f64().unwrap() > 0.0, "{formula}");
    }
    // From 1 it fades towards 0, and its minimum is -1/sqrt(2e).
    assert!((first_run(&["try", "x*exp(-x^2)"])["cost"].as_f64().unwrap() + 0.4289).abs() < 1e-3);
}
