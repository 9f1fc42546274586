//! Seeded property tests of the three readers: any input gives a value or a fault with a place, and never a panic.

use std::path::Path;

use downhill::data::{self, Table};
use downhill::diagnostic::{Diagnostic, Source};
use downhill::formula::{Array, value_of};
use downhill::lesson::{self, Depth};
use downhill::notation::Charset;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// The fault can be shown safely, and its span lies on whole characters of the text that it points into.
fn assert_sound(fault: &Diagnostic) {
    let source = fault.source.as_ref().unwrap_or_else(|| panic!("no file in {fault:?}"));
    assert!(fault.span.clone().is_none_or(|span| source.text.get(span).is_some()), "{fault:?}");
    assert!(!fault.render(Charset::Unicode, false).contains(|c: char| c.is_control() && c != '\n'), "{fault:?}");
    assert!(fault.render(Charset::Ascii, false).is_ascii(), "{fault:?}");
}

fn assert_placed(fault: &Diagnostic) {
    assert_sound(fault);
    assert!(fault.span.is_some(), "no place in {fault:?}");
}

/// Text made of these pieces, which `¦` separates.
fn jumble(pieces: &'static str, most: usize) -> impl Strategy<Value = String> {
    vec(select(pieces.split('¦').collect::<Vec<_>>()), 0..most).prop_map(|pieces| pieces.concat())
}

/// One of the ways in which a table is saved.
#[derive(Clone, Debug)]
struct Dialect {
    separator: &'static str,
    line_end: &'static str,
    preamble: &'static str,
    between_rows: &'static str,
    decimal_comma: bool,
    grouped: bool,
    quoted: bool,
    trailing: bool,
    labelled: bool,
}

prop_compose! {
    fn dialect()(
        separator in select(vec![",", ", ", ";", "\t", " ", "   "]),
        line_end in select(vec!["\n", "\r\n", "\r"]),
        preamble in select(vec!["", "\u{feff}", "My data\n", "Results, 2024\n\n", "# from the \"lab\n# 1 2\n"]),
        between_rows in select(vec!["", "\n", "# 5, checked\n"]),
        [decimal_comma, grouped, quoted, trailing, labelled] in any::<[bool; 5]>(),
    ) -> Dialect {
        Dialect { separator, line_end, preamble, between_rows, decimal_comma, grouped, quoted, trailing, labelled }
    }
}

impl Dialect {
    /// A number of hundredths, so that its decimal mark is never in doubt.
    fn number(&self, hundredths: Option<i32>) -> String {
        let Some(hundredths) = hundredths else { return "NA".to_owned() };
        let (mark, group) = if self.decimal_comma { (",", ".") } else { (".", ",") };
        let whole = downhill::notation::count(u64::from(hundredths.unsigned_abs() / 100));
        let whole = whole.replace(',', if self.grouped { group } else { "" });
        format!("{}{whole}{mark}{:02}", if hundredths < 0 { "-" } else { "" }, hundredths.unsigned_abs() % 100)
    }

    fn line(&self, label: &str, fields: impl Iterator<Item = String>) -> String {
        let quote = |field: String| {
            if self.quoted || field.contains(&self.separator[..1]) { format!("\"{field}\"") } else { field }
        };
        let fields: Vec<_> = self.labelled.then(|| label.to_owned()).into_iter().chain(fields).map(quote).collect();
        fields.join(self.separator) + if self.trailing { self.separator } else { "" } + "\n"
    }

    fn file(&self, rows: &[Vec<String>]) -> String {
        let header = self.line("who", (0..rows[0].len()).map(|column| format!("x{column}")));
        let rows: Vec<_> = rows.iter().map(|row| self.line("Ann Lee", row.iter().cloned())).collect();
        format!("{}{header}{}", self.preamble, rows.join(self.between_rows)).replace('\n', self.line_end)
    }

    fn fields(&self, rows: &[Vec<Option<i32>>]) -> Vec<Vec<String>> {
        rows.iter().map(|row| row.iter().map(|value| self.number(*value)).collect()).collect()
    }
}

fn hundredths() -> impl Strategy<Value = Vec<Vec<Option<i32>>>> {
    let value = || prop::option::weighted(0.9, prop_oneof![-999..999, -999_999_999..999_999_999]);
    let has_numbers = |rows: &Vec<Vec<Option<i32>>>| rows.iter().filter(|row| !row.contains(&None)).count() > 1;
    (2..5usize).prop_flat_map(move |width| vec(vec(value(), width), 3..8)).prop_filter("too many gaps", has_numbers)
}

fn read(file: &str) -> Result<Table, Diagnostic> {
    data::read_bytes("a.csv", file, data::ReadOptions::default())
}

fn numbers(file: &str, column: usize) -> Result<Vec<Option<f64>>, Diagnostic> {
    let table = read(file)?;
    let values = table.column(&format!("x{column}")).unwrap_or_else(|| panic!("{file:?} gave {table:?}")).numbers()?;
    Ok(values.iter().map(|value| Some(*value).filter(|value| !value.is_nan())).collect())
}

const LESSON: &str = r#"title = "Größe"
[data.line]
rows = 5
generate = { x = "uniform(0, 1)", y = "2*x + normal(0, 0.1)" }
[data.typed]
columns = { x = [1, 2], kind = ["a", "NA"] }
[[cell]]
id = "fit"
text = 'The slope is $\frac{1}{2} θ^2$.'
[cell.descent]
data = "line"
model = "w*x + b"
target = "y"
start = { w = 0, b = 0 }
bounds = { w = [0, inf] }
rate = 0.01
batch = 2
steps = 9
charts = ["cost", "fit"]
[[cell.compare]]
label = "bold"
method = "adam"
[[cell.note]]
step = 1
text = "Closer."
[[cell.expect]]
run = "bold"
holds = "cost < 100"
[cell.challenge]
goal = "cost < 0.2"
adjust = ["rate"]
solution = { rate = 0.5 }
[[cell]]
id = "quiz"
text = "Why?"
[cell.quiz]
question = "Which?"
choices = [{ text = "This", correct = true, why = "So." }, { text = "That", why = "No." }]
"#;

/// The lesson, with a few of its words and signs replaced.
fn damaged_lesson() -> impl Strategy<Value = String> {
    let words = r#"¦0¦-1¦1e999¦nan¦true¦"x"¦[]¦{}¦[¦"¦$¦\¦=¦,¦é¦\u001b¦rate¦cell¦w¦newton"#;
    vec((any::<Index>(), jumble(words, 3)), 1..4).prop_map(|edits| {
        let breaks = |c: char| !c.is_alphanumeric();
        let parts = LESSON.split_inclusive(breaks).flat_map(|part| <[_; 2]>::from(part.split_at(part.len() - 1)));
        let mut parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
        edits.iter().for_each(|(index, text)| *index.get_mut(&mut parts) = text);
        parts.concat()
    })
}

fn check(text: &str) -> lesson::Reading {
    lesson::read("a.toml", text, Path::new("."), Depth::Check(&mut |_| {}))
}

#[test]
fn the_lesson_that_is_damaged_starts_sound() {
    assert_eq!(check(LESSON).faults, []);
}

#[test]
fn a_long_lesson_is_read_whole_and_its_faults_keep_their_places() {
    // Long enough to be parsed in several parts, with a table declared between a cell and its descent.
    let filler = "[[cell]]\ntext = '''\n[[cell]] $x$\n'''\n".repeat(5000);
    let table = r#"[data.t]
columns = { x = [1, 2.5e0, # note
  0x10,], names = ['a', 'c', 'NA'], k = ["\u00e9", "]", ''] }
"#;
    let descent = "[cell.descent]\ndata = 't'\nfunction = '(w - x)^2'\nstart = { w = 0 }\nrate = 0.1\n";
    let text = format!("title = 'a'\n{filler}[[cell]]\nid = 'fit'\n{table}{descent}{filler}");
    let lesson = check(&text).lesson.unwrap();
    assert_eq!((lesson.cells.len(), &*lesson.cells[10_000].id), (10_001, "cell-10001"));
    assert!(lesson.cells[5000].descent().is_some());
    let mut csv = Vec::new();
    lesson.tables["t"].write_csv(&mut csv).unwrap();
    assert_eq!(str::from_utf8(&csv).unwrap(), "x,names,k\n1,a,é\n2.5,c,]\n16,NA,NA\n");

    for (old, new) in [("rate", "raet"), ("0x10", "'ten'"), ("0x10", "true"), ("'fit'", "'cell-1'")] {
        let text = text.replace(old, new);
        assert_eq!(&text[check(&text).faults[0].span.clone().unwrap()], new);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(300) })]

    #[test]
    fn a_table_has_the_same_values_in_every_dialect(dialect in dialect(), rows in hundredths()) {
        let file = dialect.file(&dialect.fields(&rows));
        for column in 0..rows[0].len() {
            let values = rows.iter().map(|row| row[column].map(|value| f64::from(value) / 100.0)).collect();
            prop_assert_eq!(numbers(&file, column), Ok(values), "{:?}", file);
        }
    }

    #[test]
    fn a_word_among_numbers_is_underlined(dialect in dialect(), rows in hundredths(), row: Index, column: Index) {
        let (mut fields, column) = (dialect.fields(&rows), column.index(rows[0].len()));
        fields[row.index(rows.len())][column] = "oops".to_owned();
        let file = dialect.file(&fields);
        let fault = numbers(&file, column).expect_err(&file);
        prop_assert_eq!(fault.source.unwrap().text[fault.span.unwrap()].trim_matches('"').to_owned(), "oops", "{:?}", file);
    }

    #[test]
    fn a_row_with_a_field_too_many_is_refused(dialect in dialect(), rows in hundredths(), row: Index) {
        let mut fields = dialect.fields(&rows);
        fields[1..][row.index(rows.len() - 1)].push(dialect.number(Some(700)));
        let file = dialect.file(&fields);
        prop_assert!(read(&file).expect_err(&file).message.contains("but the header has"), "{:?}", file);
    }

    #[test]
    fn written_numbers_read_back_bit_for_bit(values in vec(prop::num::f64::NORMAL | prop::num::f64::NEGATIVE | prop::num::f64::POSITIVE, 1..20)) {
        let mut file = Vec::new();
        Table::new(vec![data::Column::from_numbers("x0", values.clone())]).write_csv(&mut file).unwrap();
        prop_assert_eq!(numbers(str::from_utf8(&file).unwrap(), 0), Ok(values.into_iter().map(Some).collect()));
    }

    #[test]
    fn any_data_file_gives_columns_or_a_sound_fault(file in jumble(",¦,¦;¦\t¦ ¦\n¦\n¦\r¦\"¦#¦1¦234¦.¦-¦e¦x¦NA¦é¦\u{a0}¦\x1b¦\0¦Total", 40)) {
        match read(&file) {
            Err(fault) => assert_sound(&fault),
            Ok(table) => for name in table.names() {
                match table.column(name).unwrap().numbers() {
                    Ok(values) => prop_assert!(values.len() == table.rows() && !values.iter().any(|value| value.is_infinite())),
                    Err(fault) => assert_placed(&fault),
                }
            },
        }
    }

    #[test]
    fn any_formula_gives_a_value_or_a_placed_fault(text in jumble("x¦θ¦2¦.¦e¦(¦(¦)¦)¦+¦-¦−¦*¦/¦^¦²¦,¦ ¦`¦\"¦==¦<¦ and ¦[¦]¦@¦sum¦if¦zeros¦sin¦min¦\x1b", 14)) {
        if let Err(fault) = value_of(&text, &[("x", Array::number(0.5)), ("θ", Array::vector(vec![2.0, 3.0]))]) {
            assert_placed(&fault.within(&Source::new("formula", text)));
        }
    }

    #[test]
    fn any_lesson_is_read_or_has_a_placed_error(text in damaged_lesson()) {
        let reading = check(&text);
        prop_assert_eq!(reading.lesson.is_none(), reading.faults.iter().any(Diagnostic::is_error));
        reading.faults.iter().for_each(assert_placed);
    }
}

#[test]
fn a_cell_too_large_to_parse_in_little_memory_is_told_the_limit() {
    let list = vec!["{ text = 'a' }"; 50_000].join(",");
    assert!(check(&format!("title = 't'\ncell = [{list}]")).faults[0].message.contains("at most 120,000"));
    let column = vec!["1"; 200_000].join(",");
    assert!(
        check(&format!("title = 't'\n[data.d]\ncolumns = {{ x = [{column}] }}\n[[cell]]\ntext = 'a'"))
            .faults
            .is_empty()
    );
}
