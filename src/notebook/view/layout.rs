//! Where each part of the screen goes. The rows that a descent's parts get depend on the cell and the terminal but not
//! on the step, so that nothing jumps while the learner steps.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::quiz;
use crate::lesson::PROSE_ROWS;
use crate::notation::Charset;
use crate::notebook::descent::{Mode, OpenDescent};
use crate::notebook::state::Notebook;
use crate::prose::Prose;

/// The bar beside the cell in focus, and the space after it.
pub const MARGIN: u16 = 2;
/// From this width on, the inspector and the editor stand beside the charts.
const WIDE: u16 = 120;
/// From this height on there is room for more working, and for blank rows between the parts.
const TALL: u16 = 30;
/// Below this width sentences take twice the rows.
pub const NARROW: u16 = 68;
/// The charts' rows on an ordinary screen, and the rows that they keep when a question or a narrow screen needs more.
const CHART_ROWS: u16 = 13;
const FEWEST_CHART_ROWS: u16 = 9;

/// The title, the body and the footer.
pub fn page(area: Rect) -> [Rect; 3] {
    Layout::vertical([Length(1), Fill(1), Length(1)]).areas(area)
}

/// The area without the margin at its left.
pub fn indented(area: Rect) -> Rect {
    Rect { x: area.x + MARGIN, width: area.width.saturating_sub(MARGIN), ..area }
}

/// The columns to wrap prose to. The last is the scrollbar's, and very long lines are hard to read.
pub fn prose_columns(area: Rect) -> usize {
    usize::from(area.width.saturating_sub(1)).min(90)
}

pub struct DescentAreas {
    pub prose: Rect,
    pub goal: Rect,
    /// Empty while the inspector takes their place.
    pub charts: Rect,
    pub status: Rect,
    /// The working and the diagnosis, or whatever stands in for them.
    pub details: Rect,
    /// The editor or the inspector, if one is open.
    pub panel: Rect,
}

impl DescentAreas {
    pub fn new(notebook: &Notebook, open: &OpenDescent, body: Rect) -> Self {
        let is_editing = matches!(open.mode, Mode::Editing(_));
        let is_beside = (is_editing || open.inspector.is_some()) && body.width >= WIDE;
        let side_columns = if is_beside { (body.width * 3 / 8).min(72) } else { 0 };
        let [cell, side] = Layout::horizontal([Fill(1), Length(side_columns)]).areas(indented(body));
        let is_covered =
            !is_beside && open.inspector.is_some() && matches!(open.mode, Mode::Stepping | Mode::Guessing(_));

        let rows = Rows::new(notebook, open, cell, is_editing && !is_beside, is_covered);
        let heights = [rows.prose, rows.goal, rows.gap, rows.charts, rows.lower_gap, 1, rows.details];
        let [prose, goal, _, charts, _, status, details] = Layout::vertical(heights.map(Length)).areas(cell);
        let areas = Self { prose, goal, charts, status, details, panel: Rect::ZERO };
        match () {
            () if is_beside => Self { panel: indented(side), ..areas },
            () if is_editing => Self { panel: details, details: Rect::ZERO, ..areas },
            () if is_covered => {
                let [status, panel] = Layout::vertical([Length(1), Fill(1)]).areas(charts.union(status));
                Self { status, panel, charts: Rect::ZERO, ..areas }
            }
            () => areas,
        }
    }
}

#[derive(Default)]
struct Rows {
    prose: u16,
    goal: u16,
    gap: u16,
    charts: u16,
    lower_gap: u16,
    details: u16,
}

impl Rows {
    fn new(notebook: &Notebook, open: &OpenDescent, cell: Rect, has_editor: bool, is_covered: bool) -> Self {
        let mut free = cell.height.saturating_sub(1);
        if open.charts.is_zoomed {
            return Self { charts: free, ..Self::default() };
        }
        let mut take = |wanted: u16, leaving: u16| {
            let rows = wanted.min(free.saturating_sub(leaving));
            free -= rows;
            rows
        };
        let (charset, question) = (notebook.setup.charset, notebook.open.open_question());
        let is_quiet = matches!(open.mode, Mode::Stepping) && open.verdict.is_none() && question.is_none();
        let choices = question
            .map_or(0, |question| quiz::choices_under_charts(question, prose_columns(cell), charset).len() as u16);
        let details = match &open.mode {
            _ if has_editor => (cell.height * 2 / 5).clamp(5, 14),
            _ if is_covered && is_quiet => 0,
            Mode::Ladder(ladder) => ladder.runs.shown().len() as u16,
            _ => usual_details(open, cell).max(choices),
        };
        let (goal, details) = (take(open.descent.challenge.is_some().into(), 0), take(details, 2));

        let wanted = prose_rows(notebook, open, prose_columns(cell), charset);
        let least = take(wanted.min(if cell.height < 16 && details > 3 { 2 } else { PROSE_ROWS as u16 }), 0);
        let kept_for_charts = match &notebook.open.quiz {
            Some(_) => FEWEST_CHART_ROWS.min(cell.height / 3),
            None if cell.width < NARROW => FEWEST_CHART_ROWS,
            None => CHART_ROWS,
        };
        let prose = least + take(wanted - least, kept_for_charts);
        let (gap, lower_gap) =
            (take((prose + goal).min(1), CHART_ROWS), take((cell.height >= TALL).into(), CHART_ROWS));
        // Charts stay wider than they are high, and a sliver of one is no use.
        let charts = if is_covered { free } else { free.min((cell.width * 2 / 5).max(16)) };
        Self { prose, goal, gap, charts: if charts < 3 { 0 } else { charts }, lower_gap, details }
    }
}

/// The rows for the working and, under it, the diagnosis.
fn usual_details(open: &OpenDescent, cell: Rect) -> u16 {
    let lines = if open.is_comparison() { open.descent.runs.len() } else { open.settings().parameters().len() + 2 };
    match cell.height {
        _ if (open.is_by_hand() || open.hidden().working) && !open.is_comparison() => 2,
        TALL.. => lines.clamp(3, usize::from(cell.height) / 5) as u16 + 2,
        16.. if cell.width < NARROW => 5,
        16.. => 4,
        _ => 3,
    }
}

/// The rows of the longest thing that may stand above the charts.
fn prose_rows(notebook: &Notebook, open: &OpenDescent, columns: usize, charset: Charset) -> u16 {
    let height = |prose: &Prose| match &notebook.open.quiz {
        Some(question) => quiz::beside_descent(question, prose, true, columns, charset).len(),
        None => prose.lines(columns, charset).len(),
    };
    let notes = open.descent.notes.iter().map(|note| &note.text);
    notes.chain(&open.hints).map(height).fold(height(&notebook.cell().text), usize::max).min(1000) as u16
}
