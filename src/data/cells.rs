//! Turns a block of rows into cells. Every cell is one `f64`, so a column of numbers is ready as it stands.

use std::sync::Arc;

use super::MAX_COLUMNS;
use super::fields::{Cursor, Row, Separator};
use super::layout::Layout;
use super::number::is_missing;
use super::sample::Hashed;
use crate::diagnostic::{Diagnostic, Source};
use crate::notation::plural;

/// Where a field of text starts. In a cell it rides in the unused bits of a NaN; the plain NaN is a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub block: usize,
    pub offset: usize,
}

const TEXT_TAG: u64 = 0x7ffc << 48;

impl Place {
    /// A file of the largest size has a few thousand blocks, each far below 4 GB.
    fn cell(self) -> f64 {
        f64::from_bits(TEXT_TAG | (self.block as u64) << 32 | self.offset as u64)
    }

    pub fn of(cell: f64) -> Option<Self> {
        let bits = cell.to_bits();
        (bits >> 48 == TEXT_TAG >> 48)
            .then_some(Self { block: (bits >> 32) as u16 as usize, offset: bits as u32 as usize })
    }
}

pub struct Cells {
    pub block: Arc<Source>,
    /// Row after row.
    pub values: Vec<f64>,
    /// Whether any cell points into the block.
    pub has_text: bool,
    /// Where the last row starts.
    pub last_row: Option<usize>,
}

impl Cells {
    /// The cells of the file's block of this index.
    pub fn read(block: Arc<Source>, index: usize, layout: &Layout) -> Result<Self, Diagnostic> {
        let width = layout.columns.len();
        let mut values = Vec::with_capacity(block.text.len() / 8);
        let mut last_row = None;
        let mut cursor = Cursor::new(&block.text, layout.separator, 0);
        while cursor.find_row() {
            let (start, kept) = (cursor, values.len());
            let is_usual = push_row(&mut cursor, index, layout, &mut values) && start.rest()[0] != b'#';
            if !is_usual {
                cursor = start;
                if !is_data(&cursor.row(), layout).map_err(|fault| fault.within(&block))? {
                    values.truncate(kept);
                    continue;
                }
            }
            debug_assert_eq!(values.len(), kept + width);
            last_row = Some(start.at);
        }
        let has_text = values.iter().any(|cell| Place::of(*cell).is_some());
        Ok(Self { block, values, has_text, last_row })
    }
}

/// Pushes a row's cells, and says whether it is beyond doubt: of the right width, well quoted, and with a number.
fn push_row(cursor: &mut Cursor, block: usize, layout: &Layout, values: &mut Vec<f64>) -> bool {
    let (mut ended, mut has_number) = (false, false);
    for plan in &layout.columns {
        if ended {
            return false;
        }
        if !plan.is_text
            && plan.style.has_decimal_point()
            && let Some((value, ends_row)) = cursor.plain_number()
        {
            values.push(value);
            (ended, has_number) = (ends_row, true);
            continue;
        }
        let field = cursor.field();
        if field.is_unclosed() {
            return false;
        }
        let number = if plan.is_text { None } else { plan.style.read(&field.text) };
        let place = Place { block, offset: field.span.start };
        values.push(number.unwrap_or(if is_missing(&field.text) { f64::NAN } else { place.cell() }));
        ended = field.ends_row;
        has_number |= number.is_some();
    }
    while !ended {
        let extra = cursor.field();
        if !extra.text.is_empty() {
            return false;
        }
        ended = extra.ends_row;
    }
    has_number
}

/// Whether a doubtful row is data, or is to be passed over.
fn is_data(row: &Row, layout: &Layout) -> Result<bool, Diagnostic> {
    let width = layout.columns.len();
    let hashed = layout.hashed.judge(row, width);
    if row.is_blank() || hashed == Hashed::Comment {
        Ok(false)
    } else if let Some(field) = row.fields.iter().find(|field| field.is_unclosed()) {
        Err(field.unclosed_fault())
    } else if hashed == Hashed::Unclear {
        Err(Diagnostic::error("this line could be a comment or a row of data")
            .at(row.fields[0].span.clone())
            .help("for a comment, put a space after the #; for data, put this field in \"quotes\""))
    } else if row.fits(width) && row.fields.len() <= MAX_COLUMNS {
        Ok(true)
    } else {
        Err(ragged(row, layout))
    }
}

fn ragged(row: &Row, layout: &Layout) -> Diagnostic {
    let width = layout.columns.len();
    let fields = if row.filled > width { row.filled } else { row.fields.len() };
    let others = if layout.headed { "the header has" } else { "the other rows have" };
    let fault = Diagnostic::error(format!("this row has {}, but {others} {width}", plural(fields as u64, "field")));
    if fields < width {
        return fault
            .at(row.span())
            .help("write NA for each missing value, or start the line with `# ` if it is a note");
    }
    fault.at(row.fields[width].span.start..row.span().end).help(match layout.separator {
        Separator::Byte(b',') => {
            "remove the extra field, or put \"quotes\" around a value with a comma, such as \"1,234\""
        }
        Separator::Byte(_) => "remove the extra field, or put \"quotes\" around a value that holds the separator",
        _ => "remove the extra field, or put \"quotes\" around a value with a space",
    })
}
