//! Whole files, as people save them, against the values that they hold.

use std::fmt::Write;

use super::*;
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::Charset;

fn read(text: &str) -> Result<Table, Diagnostic> {
    read_bytes("a.csv", text.as_bytes(), ReadOptions::default())
}

fn named(names: &[String]) -> ReadOptions<'_> {
    ReadOptions { names: Some(names), ..ReadOptions::default() }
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

/// A space at the start of each row keeps it from the fast path.
#[test]
fn plain_rows_read_as_padded_ones_do() {
    let fields = ["7", "-0", "+1.5", ".5", "5.", "1.234", "1e3", "1e", "1e999", "inf", "nan", "0x1", "1-2", "1,5", ""];
    for (field, end) in fields.iter().flat_map(|field| ["\n", "\r\n"].map(|end| (field, end))) {
        for other in ["2", "2.5", "2,5"] {
            let values = |padding: &str| {
                let rows = [format!("{other};{other}"), format!("{field};3"), format!("4;{field}"), "9;1".to_owned()];
                let text = format!("x;y{end}") + &rows.map(|row| format!("{padding}{row}{end}")).concat();
                format!("{:?}", ["x", "y"].map(|name| numbers(&text, name).map_err(|fault| fault.message)))
            };
            assert_eq!(values(""), values(" "), "{field:?} under {other:?}");
        }
    }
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
        assert_eq!(csv(&read_bytes("a", bytes, ReadOptions::default()).unwrap()), "größe,体重\n1.5,2\n");
    }
}

#[test]
fn a_file_with_no_header_keeps_its_first_row() {
    let names = ["x".to_owned(), "y".to_owned()];
    for file in ["1,5\n2,6\n", "1 5\n2 6\n", "1,0;5,0\n2,0;6,0\n", "# my data\n1 5\n2 6\n", "Title,\n1,5\n2,6\n"] {
        assert_holds(file, "c2", &[5.0, 6.0]);
        assert_eq!(csv(&read_bytes("a", file.as_bytes(), named(&names)).unwrap()), "x,y\n1,5\n2,6\n", "{file:?}");
    }
    assert_holds("Ann,NA\nBo,6\n", "c2", &[f64::NAN, 6.0]);
    assert_holds("Ann,2019,2020\nBo,2018,2021\n", "c2", &[2019.0, 2018.0]);
}

#[test]
fn names_must_agree_with_the_file() {
    let fault = |file: &str, names: &str| {
        let names: Vec<String> = names.split(',').map(str::to_owned).collect();
        read_bytes("a", file.as_bytes(), named(&names)).unwrap_err().message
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
fn the_usual_marks_for_a_missing_number_are_gaps() {
    // `?`, and the default `na_values` of pandas' `read_csv`.
    let marks =
        "?||\"\"|#N/A|#N/A N/A|#NA|-1.#IND|-1.#QNAN|-NaN|-nan|1.#IND|1.#QNAN|<NA>|N/A|NA|NULL|NaN|None|n/a|nan|null";
    for mark in marks.split('|') {
        assert_holds(&format!("x,y\n1,{mark}\n2,5\n4,0\n"), "y", &[f64::NAN, 5.0, 0.0]);
        assert_holds(&format!("{mark},1\n5,2\n0,4\n"), "c1", &[f64::NAN, 5.0, 0.0]);
    }
    assert_holds("x\ty\tz\n\t1\t2\n3\t\t4\n", "y", &[1.0, f64::NAN]);
    assert_holds("18.5  130.0\t\"van one\"\n25.0  ?\t\"van two\"\n", "c2", &[130.0, f64::NAN]);
    assert_refused("x,y\n1,2\n2,-\n", "y", "3:3", "write NA or nothing");
}

#[test]
fn a_mark_is_a_value_where_it_could_be_a_category() {
    let table = read("garage,region,x\nNone,NA,1\nAttached,EU,2\n?,,3\nnull,EU,4\n").unwrap();
    let matches =
        |name, text, compared| format!("{:?}", table.column(name).unwrap().matches_among(text, compared).unwrap());
    assert_eq!(matches("garage", "None", &["None"]), "[1.0, 0.0, NaN, 0.0]");
    assert_eq!(matches("garage", "Attached", &["Attached"]), "[0.0, 1.0, NaN, 0.0]");
    assert_eq!(matches("region", "EU", &["EU"]), "[NaN, 1.0, NaN, 1.0]");
    assert_eq!(matches("region", "EU", &["EU", "NA"]), "[0.0, 1.0, NaN, 1.0]");
    assert_eq!(matches("region", "NA", &["NA"]), "[1.0, 0.0, NaN, 0.0]");
}

#[test]
fn true_and_false_are_one_and_zero() {
    let file = "x,passed\n1,False\n2,TRUE\n3,None\n4,True\n5,false\n";
    assert_holds(file, "passed", &[0.0, 1.0, f64::NAN, 1.0, 0.0]);
    let matches = read(file).unwrap().column("passed").unwrap().matches("False").unwrap();
    assert_eq!(format!("{matches:?}"), "[1.0, 0.0, NaN, 0.0, 0.0]");
    assert_refused("x,y\n1,2.5\n2,TRUE\n", "y", "3:3", "is not a number");
    assert_refused("x,y\n1,no\n2,yes\n", "y", "2:3", "y == \"yes\"");
}

#[test]
fn classes_are_the_distinct_texts_in_sorted_order() {
    let table = read("kind,typo,x\nrose,1,1\nNA,2,2\niris,3x,3\nZoe\u{308},4,4\nrose,5,5\nZoë,6,7\n").unwrap();
    let classes = table.column("kind").unwrap().classes().unwrap();
    assert_eq!(classes.names, ["Zoë", "iris", "rose"]);
    assert_eq!(format!("{:?}", classes.numbers), "[2.0, NaN, 1.0, 0.0, 2.0, 0.0]");
    assert_eq!(["kind", "typo", "x"].map(|name| table.column(name).unwrap().is_text()), [true, false, false]);
}

#[test]
fn a_first_row_of_numbers_that_could_be_names_needs_a_word_from_the_user() {
    let doubtful = [
        "0,1\n7,9\n8,3\n",
        "0 1 2\n0.5 7 9\n",
        "0;1\n7,5;9\n",
        "0,1,kind\n7,9,cat\n",
        "0\n7.5\n8.5\n",
        "2019,2020\n7,9\n",
        "1,2\n0.5,1.5\n1.5,2.5\n3.5,0.5\n",
        "400,410,420\n7,9,8\n8,3,5\n6,5,4\n",
    ];
    for file in doubtful {
        assert_refused(file, "c1", "1:1", "--no-header");
        let rows = |header| read_bytes("a", file, ReadOptions { header, ..ReadOptions::default() }).unwrap().rows();
        assert_eq!([rows(Some(true)), rows(Some(false))], [file.lines().count() - 1, file.lines().count()], "{file:?}");
    }
    for file in ["1,2\n2,4\n3,6\n4,8\n", "0,0\n0,1\n", "0.0,1.0\n1.0,3.0\n", "1,2,3\n4,5,6\n7,8,9\n", "0\n1\n2\n"] {
        assert_eq!(read(file).unwrap().rows(), file.lines().count(), "{file:?}");
    }
}

#[test]
fn names_do_not_turn_a_header_of_numbers_into_data() {
    let names = ["a", "b", "c"].map(str::to_owned);
    for file in ["0,1,2\n0,7,9\n", ",0,1\n0,7,9\n", "0,1,y\n0,7,9\n"] {
        assert!(read_bytes("a", file, named(&names)).unwrap_err().sentence().contains("--header"), "{file:?}");
        let table = read_bytes("a", file, ReadOptions { header: Some(true), ..named(&names) }).unwrap();
        assert_eq!(csv(&table), "a,b,c\n0,7,9\n");
    }
}

#[test]
fn a_table_of_text_is_not_split_at_its_spaces() {
    for separator in [",", ";", "\t"] {
        for quote in ["", "\""] {
            let rows = [["size", "age"], ["very big", "2 to 5 days"], ["so small", "6 to 9 days"]];
            let file = rows.map(|row| row.map(|field| format!("{quote}{field}{quote}")).join(separator)).join("\n");
            assert_eq!(csv(&read(&file).unwrap()), "size,age\nvery big,2 to 5 days\nso small,6 to 9 days\n");
        }
    }
}

#[test]
fn a_header_that_is_one_short_leaves_the_first_field_as_a_row_name() {
    for file in ["x,y\n0,1.5,1200\n1,-2,850\n", "x,y\n1,1.5,1200\n4,-2,850\n", "x;y\nAnn;1,5;1200\nBo;-2;850\n"] {
        assert_holds(file, "x", &[1.5, -2.0]);
        assert_holds(file, "y", &[1200.0, 850.0]);
    }
    // y may be 2,5 and 4,1.
    assert_refused("x,y\n1,2,5\n2,4,1\n", "x", "2:5", "name every column");
    assert_refused("x,y\n2019,2.5,7\n2020,4.5,1\n", "x", "2:10", "name every column");
}

#[test]
fn a_markdown_fence_is_named() {
    assert_refused("```csv\nx,y\n1,2\n```\n", "x", "1:1", "Markdown code fence");
    assert_refused("Here it is:\n\n~~~\nx\n1\n~~~\nEnjoy!\n", "x", "3:1", "Markdown code fence");
    assert_holds("note,x\n\"a\n```\nb\",1\n", "x", &[1.0]);
}

#[test]
fn a_named_encoding_is_read() {
    let files: [(&str, &[u8], &str); 3] = [
        ("gbk", b"\xb3\xa4\xb6\xc8,y\n1,2\n", "长度"),
        ("Shift_JIS", b"\x95\x5c,y\n1,2\n", "表"),
        ("latin1", b"h\xf6he,y\n1,2\n", "höhe"),
    ];
    for (label, bytes, name) in files {
        let options = ReadOptions { encoding: Some(encoding(label).unwrap()), ..ReadOptions::default() };
        assert_eq!(csv(&read_bytes("a", bytes, options).unwrap()), format!("{name},y\n1,2\n"));
        let unnamed = read_bytes("a", bytes, ReadOptions::default()).unwrap();
        assert!(unnamed.help_for_unknown_column().unwrap().contains("--encoding"));
    }
}

#[test]
fn a_table_past_a_limit_is_told_the_limit() {
    let read_six = |text| read::read_text(&Source::new("a.csv", text), ReadOptions::default(), 6);
    assert_eq!(read_six("x,y\n1,2\n\n\n\n\n3,4\n# note\n5,6\n").unwrap().rows(), 3);
    assert_eq!(
        read_six("x,y\n1,2\n3,4\n5,6\n7,8\n").unwrap_err().message,
        "this table has more values than the limit of 6"
    );
    let wide = "x,".repeat(MAX_COLUMNS) + "y\n";
    assert_eq!(read(&wide).unwrap_err().message, "this row has more columns than the limit of 1,000,000");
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
fn a_short_table_ends_in_totals_only_where_chance_is_unlikely() {
    assert_refused("x,y\n1,10\n2,25\n4,31\n7,66\n", "x", "5:1", "totals");
    assert_refused("x,y\n1.5,10\n2.5,25\n4,35\n", "x", "4:1", "totals");
    assert_refused("n,x\na,12\nb,30\n,42\n", "x", "4:1", "totals");
    assert_refused("n,x\na,10\nb,20\nAll shops,30\n", "x", "4:1", "totals");
    let honest =
        ["1,2\n2,4\n3,6", "1,3\n2,5\n3,8", "2,4\n3,6\n5,10", "0,0\n0,1\n1,0\n1,1", "1,5\n2,\n3,", "a,3\nb,4\nc,7"];
    for rows in honest {
        assert_eq!(read(&format!("x,y\n{rows}\n")).unwrap().rows(), rows.lines().count());
    }
    assert_holds("film,x\nUp,3\nJaws,4\nTotal Recall,5\n", "x", &[3.0, 4.0, 5.0]);
}

#[test]
fn a_hashed_row_among_rows_of_text_is_not_guessed_at() {
    assert_refused("n,x\na,1\n#b,2\nc,3\n", "x", "3:1", "comment or a row");
    assert_holds("n,x\na,1\n#12 Elm St,2\nc,3\n", "x", &[1.0, 2.0, 3.0]);
}

#[test]
fn unreadable_bytes_matter_only_where_they_are_used() {
    let table = read_bytes("a", b"gr\xf6\xdfe,town,x\n1,K\xf6ln,2\n", ReadOptions::default()).unwrap();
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
fn a_long_file_keeps_its_order_and_its_line_numbers() {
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
