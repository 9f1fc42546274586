//! Joins the pieces of a formula into a line: which brackets pair up, and what goes between each two neighbours.

use super::glyphs::NO_BREAK_SPACE;
use crate::notation::Charset;

#[derive(Clone, Copy)]
pub struct Style {
    pub charset: Charset,
    /// In a subscript or a power, where operators get no space.
    pub in_script: bool,
}

/// What a piece starts or ends with, which decides the space between it and its neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Number,
    /// One plain letter, which may be part of a word.
    Latin,
    Name,
    Text,
    /// An end such as that of `√x` or `e^x`, which a neighbour that touched it would seem to be part of.
    OpenEnded,
    /// The outside of a pair of brackets.
    Bracket,
    /// A prime, `!`, `%` or `°`.
    Suffix,
    /// `∂`, which touches what follows it.
    Differential,
    Function,
    /// A sum, product or integral sign.
    Large,
    /// A plus or minus with nothing before it.
    Sign,
    Binary,
    Relation,
    Slash,
    Punctuation,
    Space,
    Open,
    Close,
    Bar,
}

impl Edge {
    pub fn ends_operand(self) -> bool {
        use Edge::*;
        matches!(self, Number | Latin | Name | Text | OpenEnded | Bracket | Suffix | Close)
    }

    fn starts_factor(self) -> bool {
        use Edge::*;
        matches!(self, Number | Latin | Name | Bracket | Differential | Function | Large | Slash)
    }
}

/// The loosest operation at the top level of a piece, which decides whether it needs brackets. Tightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Bracketed,
    Atom,
    Power,
    Product,
    Quotient,
    Loose,
}

/// Part of a formula, already written as text.
#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    pub first: Edge,
    pub last: Edge,
    pub precedence: Precedence,
}

impl Piece {
    pub fn new(text: impl Into<String>, edge: Edge) -> Self {
        Self { text: text.into(), first: edge, last: edge, precedence: Precedence::Atom }
    }

    pub fn loose(text: String) -> Self {
        Self { precedence: Precedence::Loose, ..Self::new(text, Edge::Text) }
    }

    pub fn between(self, open: &str, close: &str) -> Self {
        let text = format!("{open}{}{close}", self.text);
        match open {
            "" => Self::loose(text),
            "(" | "[" | "{" => Self { precedence: Precedence::Bracketed, ..Self::new(text, Edge::Bracket) },
            _ => Self::new(text, Edge::Name),
        }
    }

    pub fn bracketed(self) -> Self {
        self.between("(", ")")
    }

    pub fn is_bracketed(&self) -> bool {
        self.precedence == Precedence::Bracketed
    }

    pub fn is_word(&self) -> bool {
        self.text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
    }

    /// Its text, in brackets if it needs them after a slash or a root sign.
    pub fn into_operand(self) -> String {
        if self.precedence > Precedence::Power { self.bracketed().text } else { self.text }
    }

    /// Itself, in brackets if it needs them before a subscript or a power.
    pub fn into_base(self) -> Self {
        if self.precedence > Precedence::Atom { self.bracketed() } else { self }
    }
}

/// Makes one piece of a row, pairing its brackets and bars first.
pub fn join(pieces: impl Iterator<Item = Piece>, style: Style) -> Piece {
    let mut row: Vec<Piece> = Vec::new();
    for mut piece in pieces.filter(|piece| !piece.text.is_empty()) {
        if piece.first == Edge::Close {
            unpair_bars(&mut row);
        }
        let opener = row.iter().rposition(|piece| piece.last == Edge::Open);
        let after_operand = row.last().is_some_and(|last| last.last.ends_operand());
        let closes_bar = |at: usize| after_operand && piece.text.starts_with(&row[at].text);
        match (piece.first, opener) {
            (Edge::Close | Edge::Bar, Some(at)) if piece.first == Edge::Close || closes_bar(at) => {
                let inside = join_paired(row.split_off(at + 1), style);
                let open = row.remove(at);
                // The closing piece carries any power of the whole bracket.
                let whole = inside.between(&open.text, &piece.text);
                piece = match piece.precedence {
                    Precedence::Atom => whole,
                    precedence => Piece { precedence, last: style.charset.pick(Edge::Name, Edge::OpenEnded), ..whole },
                };
            }
            (Edge::Bar, _) => (piece.first, piece.last) = (Edge::Open, Edge::Open),
            _ => {}
        }
        row.push(piece);
    }
    join_paired(row, style)
}

/// A bar that is still open when its bracket closes only divides, as in `P(y|x)`.
fn unpair_bars(row: &mut [Piece]) {
    let is_bracket = |piece: &Piece| piece.last == Edge::Open && !piece.text.starts_with(['|', '‖']);
    let inside = row.iter().rposition(is_bracket).map_or(row.len(), |bracket| bracket + 1);
    for bar in row[inside..].iter_mut().filter(|piece| piece.last == Edge::Open) {
        (bar.first, bar.last) = (Edge::Slash, Edge::Slash);
    }
}

/// Joins pieces whose brackets are already paired.
fn join_paired(mut row: Vec<Piece>, style: Style) -> Piece {
    if row.len() == 1 {
        return row.remove(0);
    }
    let row = merge_words(row, style);
    let mut whole = Piece::new("", Edge::Space);
    let mut space = None;
    for (index, piece) in row.iter().enumerate() {
        if piece.first == Edge::Space {
            space = Some(piece.text.as_str());
            continue;
        }
        let next = row[index + 1..].iter().find(|next| next.text != NO_BREAK_SPACE);
        let is_factor = next.is_some_and(|next| next.first.starts_factor() && next.text != ".");
        let is_argument = matches!(whole.last, Edge::Function | Edge::Differential | Edge::Slash);
        let piece = match piece.clone() {
            piece if piece.precedence == Precedence::Quotient && is_argument => piece.bracketed(),
            piece if piece.precedence == Precedence::Quotient && is_factor => {
                Piece { first: Edge::OpenEnded, last: Edge::OpenEnded, ..piece.bracketed() }
            }
            piece if piece.first == Edge::Binary && !whole.last.ends_operand() => Piece::new(piece.text, Edge::Sign),
            piece => piece,
        };
        whole = append(whole, piece, space.take(), style);
    }
    whole
}

fn append(left: Piece, right: Piece, space: Option<&str>, style: Style) -> Piece {
    use Edge::*;
    if left.text.is_empty() {
        return if right.first == Sign { Piece { precedence: Precedence::Loose, ..right } } else { right };
    }
    let spacing = match (space, spacing(&left, &right, style)) {
        (Some(wide), _) if wide != NO_BREAK_SPACE => wide,
        (Some(_), "") if !style.in_script => NO_BREAK_SPACE,
        (_, spacing) => spacing,
    };
    let of_join = match (left.last, right.first) {
        (_, Suffix) | (Differential, _) => Precedence::Atom,
        (Number, Number) if spacing.is_empty() => Precedence::Atom,
        (Function | Latin | Name, Bracket) if left.text.len() == 1 || left.last == Function => Precedence::Power,
        (_, Binary) if ["·", "×", "*"].contains(&right.text.as_str()) => Precedence::Product,
        (_, Binary | Relation | Punctuation | Sign) | (Function | Large, _) => Precedence::Loose,
        (_, Slash) => Precedence::Quotient,
        _ => Precedence::Product,
    };
    let precedence = of_join.max(left.precedence).max(right.precedence);
    let last = if right.first == Suffix { Name } else { right.last };
    Piece { text: left.text + spacing + &right.text, first: left.first, last, precedence }
}

/// What goes between two neighbours. A line may break after a relation, an operator or a comma.
fn spacing(left: &Piece, right: &Piece, style: Style) -> &'static str {
    use Edge::*;
    let times = style.charset.pick(NO_BREAK_SPACE, if style.in_script { "*" } else { "\u{a0}*\u{a0}" });
    let is_worded = |piece: &Piece| piece.text.ends_with(|c: char| c.is_ascii_alphabetic());
    match (left.last, right.first) {
        (Open | Sign | Slash | Differential, _) | (_, Close | Suffix | Punctuation | Slash) => "",
        (Relation, Relation) => "",
        (edge, Number) if edge.ends_operand() && right.text.starts_with([',', '.']) => "",
        (Binary | Relation, _) if style.in_script && !is_worded(left) => "",
        (_, Binary | Relation) if style.in_script && !is_worded(right) => "",
        (Punctuation, _) if style.in_script => "",
        (Binary | Relation | Punctuation, _) => " ",
        (_, Open) | (Function | Latin | Name | Text | Number | Bracket, Bracket) => "",
        (_, Binary | Relation | Text | Large) | (Function | Large | Text, _) => NO_BREAK_SPACE,
        (OpenEnded, Bracket) if left.text.ends_with("^(-1)") => NO_BREAK_SPACE,
        (Number, next) if left.text.ends_with([',', '.']) => {
            if next == Number {
                ""
            } else {
                " "
            }
        }
        (Number, Number) => style.charset.pick("\u{a0}·\u{a0}", times),
        _ if right.precedence == Precedence::Quotient => times,
        // `2x1` would read as two times one.
        (Number, Latin) if !right.text.as_bytes().get(1).is_some_and(u8::is_ascii_digit) => "",
        (Number | Latin | Name | Bracket, Latin | Name) if style.charset == Charset::Unicode => "",
        _ => times,
    }
}

/// Makes one piece of letters that belong together: `dx`, a word such as `MSE`, or the indices in `x_{ij}`.
fn merge_words(row: Vec<Piece>, style: Style) -> Vec<Piece> {
    let is_letter = |piece: &Piece| piece.last == Edge::Latin && piece.text.len() == 1;
    let is_d = |piece: &Piece| piece.text == "d" || piece.text == "d^2";
    let runs = row.chunk_by(|left, right| {
        is_letter(left) && right.first == Edge::Latin || is_d(left) && matches!(right.first, Edge::Latin | Edge::Name)
    });
    let merge = |run: &[Piece]| match run {
        [first, .., last] if run.len() > 2 || style.in_script || is_d(first) => {
            let precedence = if is_d(first) { last.precedence } else { Precedence::Product };
            let text = run.iter().map(|piece| piece.text.as_str()).collect();
            vec![Piece { text, first: Edge::Latin, last: last.last, precedence }]
        }
        _ => run.to_vec(),
    };
    runs.flat_map(merge).collect()
}
