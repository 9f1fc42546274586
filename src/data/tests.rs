//! Whole files, as people save them, against the values that they hold.

use std::fmt::Write;

use super::*;
use crate::diagnostic::Diagnostic;
use crate::notation::Charset;

fn read(text: &str) -> Result<Table, Diagnostic> {
    read_bytes("a.csv", text.as_bytes(), None)
}

fn numbers(text: &str, name: &str) -> Result<Vec<f64>, Diagnostic> {
    let table = read(text)?;
    let column = table.column(name).unwrap_or_else(|| panic!("no {name} in {table:?} from {text:?}"));
    Ok(column.numbers()?.to_vec())
}

#[track_caller]
fn assert_holds(text: &str, name: &str, values: &[f64]) {
    // As text, so that NaN equals NaN.
    let held = numbers(text, name).map_err(|fault| fault.message);
    assert_eq!(format!("{held:?}"), format!("Ok({values:?})"), "{name} in {text:?}");
}

#[track_caller]
fn assert_refused(text: &str, name: &str, place: &str, cause: &str) {
    let shown = numbers(text, name).expect_err(text).render(Charset::Unicode, false);
    assert!(shown.contains(&format!("a.csv:{place}\n")) && shown.contains(cause), "{text:?}\n{shown}");
}

fn csv(table: &Table) -> String {
    let mut bytes = Vec::new();
    table.write_csv(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn every_way_to_save_a_table_gives_its_values() {
    let files = [
        "x,y\n1.5,1200\n-2,850\n",
        "x,y\r\n1.5,1200\r\n-2,850",
        "x,y\r1.5,1200\r-2,850\r",
        "\u{feff}x;y\n1.5;1200\n-2;850\n",
        "x;y\n1,5;1200\n-2;850\n",
        "x;y\n1,5;1.200\n−2;850\n",
        "x;y\n1,5;1\u{a0}200,00\n-2;850\n",
        "x\ty\n1,5\t1200\n-2\t850\n",
        "x\ty\n1.5\t1,200\n-2\t850\n",
        "x\t\ty\n1.5\t1200\n-2\t\t850\n",
        "   x     y\n 1.5  1200\n  -2   850\n",
        "x y\n1,5 1200\n-2 850\n",
        "first name   x     y\nAnn Lee    1.5  1200\nBo          -2   850\n",
        "| x | y |\n|---|---|\n| 1.5 | 1200 |\n| -2 | 850 |\n",
        "x,y\n1.5,\"1,200\"\n-2,850\n",
        "x,y\n\"1,5\",1200\n-2,850\n",
        " x , \"y\" \n 1.5 , \"1200\"\n-2, 8.5e2\n",
        "My data\nx, y\n1.5, 1200\n-2, 850\n",
        "Prices, by size\nx,y\n1.5,1200\n-2,850\n",
        "Report,,\nYear,2024,\n,,\nx,y,\n1.5,1200,\n,,\n-2,850,\n,,\n",
        "Results of run 7\n\nx y\n1.5 1200\n-2 850\n",
        "sep=;\nx;y\n1,5;1200\n-2;850\n",
        "Sizes,,Prices\nname,x,y\na,1.5,1200\nb,-2,850\n",
        "# it's 5\" long, \"or so\n#gain 5\nx,y\n1.5,1200\n\n  \n# note\n#note\n#7,8\n-2,850\n",
        "# x y\n1.5 1200\n-2 850\n",
        "#x,y\n1.5,1200\n-2,850\n",
        "#,x,y\n1,1.5,1200\n2,-2,850\n",
        "x,y\n1.5,1200,\n-2,850,,\n",
        "x,y,\n1.5,1200,odd\n-2,850,\n",
        "\"\",\"x\",\"y\"\n\"1\",1.5,1200\n\"2\",-2,850\n",
        "\"x\" \"y\"\n\"1\" 1.5 1200\n\"2\" -2 850\n",
        "x\ty\n1\t1.5\t1200\n2\t-2\t850\n",
        "x,note,y\n1.5,\"a, \"\"b\"\"\n7,8,9\",1200\n-2,\"Big\" 5\" nail,850\n",
        "when,x,y,y2,y2\n2024-01-05 10:00,1.5,1200,a;b,inf\n31.01.2024,-2,850,c;d,\n",
        "colour,x,y\n#ff0000,1.5,1200\n#00ff00,-2,850\n",
        "note,x,y\n#N/A,1.5,1200\nfine,-2,850\n",
    ];
    for file in files {
        assert_holds(file, "x", &[1.5, -2.0]);
        assert_holds(file, "y", &[1200.0, 850.0]);
    }
}

#[test]
fn excels_utf_16_is_read() {
    let units = || "\u{feff}größe\t体重\r\n1,5\t2\r\n".encode_utf16();
    for bytes in [units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), units().flat_map(u16::to_be_bytes).collect()]
    {
        assert_eq!(csv(&read_bytes("a", &bytes, None).unwrap()), "größe,体重\n1.5,2\n");
    }
}

#[test]
fn a_file_with_no_header_keeps_its_first_row() {
    let names = ["x".to_owned(), "y".to_owned()];
    for file in ["1,5\n2,6\n", "1 5\n2 6\n", "1,0;5,0\n2,0;6,0\n", "# my data\n1 5\n2 6\n", "Title,\n1,5\n2,6\n"] {
        assert_holds(file, "c2", &[5.0, 6.0]);
        assert_eq!(csv(&read_bytes("a", file.as_bytes(), Some(&names)).unwrap()), "x,y\n1,5\n2,6\n", "{file:?}");
    }
    assert_holds("Ann,NA\nBo,6\n", "c2", &[f64::NAN, 6.0]);
    assert_holds("Ann,2019,2020\nBo,2018,2021\n", "c2", &[2019.0, 2018.0]);
}

#[test]
fn names_must_agree_with_the_file() {
    let fault = |file: &str, names: &str| {
        let names: Vec<String> = names.split(',').map(str::to_owned).collect();
        read_bytes("a", file.as_bytes(), Some(&names)).unwrap_err().message
    };
    assert_eq!(fault("1,2,3\n", "x,y"), "this file has 3 columns, but `names` gives 2 names");
    assert_eq!(fault("1,2\n", "x,x"), "`names` gives `x` twice");
    assert_eq!(fault("y,x\n1,2\n", "x,y"), "this header and `names` put `y` in different columns");
}

#[test]
fn details_above_the_header_are_not_data() {
    assert_holds("Station,Oslo\nYear,2024\n\nmonth,rain\nMay,5\nJune,6\n", "rain", &[5.0, 6.0]);
    assert_refused("month,rain\nMay,5\n\nmonth,rain\nJune,6\n", "rain", "4:7", "repeat of the header");
}

#[test]
fn a_header_may_hold_numbers() {
    assert_holds("country,2019,2020\nPeru,1.5,2\nChad,3,4\n", "2019", &[1.5, 3.0]);
    assert_holds("dose,10,20\n1,1.5,2\n2,3,4\n", "10", &[1.5, 3.0]);
    assert_holds(",0,1\n0,1.5,2\n1,3,4\n", "0", &[1.5, 3.0]);
}

#[test]
fn one_column_is_a_table() {
    assert_holds("Body mass\n1.5\nNA\n2\n", "Body mass", &[1.5, f64::NAN, 2.0]);
    assert_holds("x\n1,5\n2,25\n", "x", &[1.5, 2.25]);
    assert_holds("1\n2\n", "c1", &[1.0, 2.0]);
    assert_refused("x\n1,234\n2,345\n", "x", "2:1", "ambiguous");
}

#[test]
fn only_gaps_and_na_are_missing() {
    assert_holds("x,y\n1,\n2,NA\n3, \"\" \n4,0\n", "y", &[f64::NAN, f64::NAN, f64::NAN, 0.0]);
    assert_holds("x\ty\tz\n\t1\t2\n3\t\t4\n", "y", &[1.0, f64::NAN]);
    assert_refused("x,y\n1,2\n2,nan\n", "y", "3:3", "write NA or nothing");
}

#[test]
fn a_mark_that_could_mean_two_things_is_refused() {
    assert_refused("x;y\n1;1,234\n2;2,345\n", "y", "2:3", "could be 1234 or 1.234");
    assert_refused("x;y\n1;1.234\n2;850\n", "y", "2:3", "could be 1234 or 1.234");
    assert_refused("x\ty\n1\t1,234\n2\t2,345\n", "y", "2:3", "ambiguous");
    assert_refused("x;y\n1;2.5\n2;1,234\n", "y", "3:3", "ambiguous");
    assert_refused("x;y;z\n1,5;1,234;2.5\n", "y", "2:5", "ambiguous");
    assert_refused("x;y\n1;2,5\n2;3,5\n3;4.5\n", "y", "4:3", "one decimal mark");
    assert_holds("x;y\n1;1,234\n2;2,345\n", "x", &[1.0, 2.0]);
    assert_holds("x;y\n0,5;1,234\n2;2,345\n", "y", &[1.234, 2.345]);
    assert_holds("x\ty\n1\t1.234\n", "y", &[1.234]);
}

#[test]
fn a_ragged_row_is_refused_wherever_it_is() {
    assert_refused("x,y\n1\n2,3\n4,5\n", "x", "2:1", "has 1 field, but the header has 2");
    assert_refused("x,y\n1,2\n3,1,234\n4,5\n", "x", "3:5", "has 3 fields");
    assert_refused("x,y\n1,1,234\n2,2,345\n", "x", "2:5", "has 3 fields");
    assert_refused("x,y,\n1,2,\n3,1,234\n4,5,\n", "x", "3:5", "has 3 fields");
    assert_refused("x,y,z\n1,2\n3,4\n", "x", "2:1", "the header has 3");
    assert_refused("1,2,3\n4,5\n6,7\n", "c1", "1:5", "the other rows have 2");
    assert_refused("1,2\n3\n4,5\n", "c1", "2:1", "has 1 field");
    assert_refused("x, y\n1, 2\n3 4\n5, 6\n", "x", "3:1", "has 1 field");
    assert_refused("x y z\n1 2 3\n4   6\n7 8 9\n", "x", "3:1", "write NA");
}

#[test]
fn an_unclosed_quote_swallows_no_rows() {
    assert_refused("n,x\n\"a,1\nb,2\n", "x", "2:1", "never closed");
    assert_refused("n,x\nz,0\n\"a,1\nb,2\n\"c\",3\n", "x", "3:1", "never closed");
}

#[test]
fn text_is_refused_only_in_a_used_column() {
    let cases = [
        ("abc", "is not a number"),
        ("inf", "too large"),
        ("1e999", "too large"),
        ("$5", "currency"),
        ("5%", "percentage"),
        ("(5)", "minus sign"),
        ("#DIV/0!", "spreadsheet's error"),
    ];
    for (value, cause) in cases {
        for (file, place) in [(format!("x,y\n1,{value}\n2,3\n"), "2:3"), (format!("x,y\n1,3\n2,{value}\n"), "3:3")] {
            assert_refused(&file, "y", place, cause);
            assert_holds(&file, "x", &[1.0, 2.0]);
        }
    }
    assert_refused("x,y\ncm,(kg)\n1,2\n", "x", "2:1", "units");
    assert_refused("x,y\n1,2\nx,y\n3,4\n", "x", "3:1", "repeat of the header");
    assert_refused("x,x,y\n1,2,3\n", "x", "1:3", "more than one column");
}

#[test]
fn totals_are_not_taken_for_data() {
    assert_refused("n,x\na,1\nb,2\nTotal:,3\n", "x", "4:1", "totals");
    assert_refused("n,x\na,1\nb,2\nMean,1.5\n", "x", "4:1", "averages");
    assert_refused("x,y\n1,0.1\n2,0.2\n3,0.3\n5,0.1\n11,0.7\n", "x", "6:1", "totals");
    assert_holds("x,y\n1,2\n2,4\n3,6\n", "y", &[2.0, 4.0, 6.0]);
    assert_holds("rating,x\naverage,1\ngood,2\naverage,3\n", "x", &[1.0, 2.0, 3.0]);
}

#[test]
fn a_hashed_row_among_rows_of_text_is_not_guessed_at() {
    assert_refused("n,x\na,1\n#b,2\nc,3\n", "x", "3:1", "comment or a row");
    assert_holds("n,x\na,1\n#12 Elm St,2\nc,3\n", "x", &[1.0, 2.0, 3.0]);
}

#[test]
fn unreadable_bytes_matter_only_where_they_are_used() {
    let table = read_bytes("a", b"gr\xf6\xdfe,town,x\n1,K\xf6ln,2\n", None).unwrap();
    assert_eq!(*table.column("x").unwrap().numbers().unwrap(), [2.0]);
    assert!(table.column("größe").unwrap().numbers().unwrap_err().sentence().contains("save the file as UTF-8"));
    assert!(table.column("town").unwrap().matches("Köln").unwrap_err().sentence().contains("save the file as UTF-8"));
}

#[test]
fn text_matches_however_its_accents_are_encoded() {
    let table = read("cafe\u{301},x\nZoe\u{308},1\nNA,2\n007,3\nBob,4\n").unwrap();
    let matches = |text| format!("{:?}", table.column("café").unwrap().matches(text).map_err(|fault| fault.sentence()));
    assert_eq!(matches("Zoë"), "Ok([1.0, NaN, 0.0, 0.0])");
    assert_eq!(matches("7"), "Ok([0.0, NaN, 0.0, 0.0])");
    assert!(matches("bob").contains("did you mean"));
    assert!(table.column("x").unwrap().matches("1").is_err());
}

#[test]
fn output_holds_no_formula_and_no_escape() {
    let text = ["=1+1", " @x", "-3", "-3+A1", "a\x1b[2J,b"].map(|text| Some(text.to_owned()));
    let table = Table::new(vec![
        Column::from_text("+name", text.to_vec()),
        Column::from_numbers("x", vec![-1.5, f64::NAN, 0.1 + 0.2, 1e-300, 7.0]),
    ]);
    assert_eq!(csv(&table), "'+name,x\n'=1+1,-1.5\n' @x,NA\n-3,0.30000000000000004\n'-3+A1,1e-300\n\"a?[2J,b\",7\n");
}

#[test]
fn a_file_of_many_blocks_keeps_its_order_and_its_line_numbers() {
    const ROWS: u32 = 80_000;
    let mut file = "note,x,y\r\n".to_owned();
    (0..ROWS).for_each(|row| write!(file, "\"é\r\n{row},0\r\n\",{row},1\r\n").unwrap());
    file += "end,80000,oops\r\n";
    assert!(numbers(&file, "x").unwrap().into_iter().eq((0..=ROWS).map(f64::from)));
    assert_refused(&file, "y", &format!("{}:11", 3 * ROWS + 2), "oops");
}

#[test]
fn only_a_regular_file_within_the_limit_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    std::fs::write(&path, "12345").unwrap();
    assert_eq!(read_regular(&path, 5).unwrap(), b"12345");
    assert!(read_regular(&path, 4).unwrap_err().message.ends_with("larger than the limit of 4 bytes"));
    assert!(read_regular(folder.path(), 5).unwrap_err().message.ends_with("is a folder, not a regular file"));
}
