//! Joins the pieces of a formula into a line: which brackets pair up, and what goes between each two neighbours.

use super::TIE;
use super::linear::Linear;
use crate::notation::Charset;

/// How a piece looks to the neighbour on one side of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Number,
    /// One plain letter, which may be part of a word.
    Latin,
    Name,
    Text,
    /// An end such as that of `√x` or `e^x`, which a neighbour that touched it would seem to be part of.
    Trailing,
    /// The outside of a pair of brackets.
    Bracket,
    Suffix,
    /// `∂`, which is one with what follows it.
    Differential,
    Function,
    Large,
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
        matches!(self, Number | Latin | Name | Text | Trailing | Bracket | Suffix | Close)
    }

    fn starts_factor(self) -> bool {
        use Edge::*;
        matches!(self, Number | Latin | Name | Bracket | Differential | Function | Large | Slash)
    }
}

/// How loosely a piece holds together, tightest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Bracketed,
    Atom,
    Power,
    Product,
    Quotient,
    Loose,
}

#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    pub first: Edge,
    pub last: Edge,
    pub shape: Shape,
}

impl Piece {
    pub fn new(text: impl Into<String>, edge: Edge) -> Self {
        Self { text: text.into(), first: edge, last: edge, shape: Shape::Atom }
    }

    pub fn loose(text: String) -> Self {
        Self { shape: Shape::Loose, ..Self::new(text, Edge::Text) }
    }

    pub fn between(self, open: &str, close: &str) -> Self {
        let text = format!("{open}{}{close}", self.text);
        match open {
            "" => Self::loose(text),
            "(" | "[" | "{" => Self { shape: Shape::Bracketed, ..Self::new(text, Edge::Bracket) },
            _ => Self::new(text, Edge::Name),
        }
    }

    pub fn bracketed(self) -> Self {
        self.between("(", ")")
    }

    pub fn is_bracketed(&self) -> bool {
        self.shape == Shape::Bracketed
    }

    pub fn is_word(&self) -> bool {
        self.text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
    }

    /// As it follows a slash or a root sign.
    pub fn operand(self) -> String {
        if self.shape > Shape::Power { self.bracketed().text } else { self.text }
    }

    /// As it stands before a subscript or a power.
    pub fn base(self) -> Self {
        if self.shape > Shape::Atom { self.bracketed() } else { self }
    }
}

pub fn join(pieces: impl Iterator<Item = Piece>, style: Linear) -> Piece {
    let mut row: Vec<Piece> = Vec::new();
    for mut piece in pieces.filter(|piece| !piece.text.is_empty()) {
        let opener = row.iter().rposition(|piece| piece.last == Edge::Open);
        let after_operand = row.last().is_some_and(|last| last.last.ends_operand());
        let closes_bar = |at: usize| after_operand && piece.text.starts_with(&row[at].text);
        match (piece.first, opener) {
            (Edge::Close | Edge::Bar, Some(at)) if piece.first == Edge::Close || closes_bar(at) => {
                let inside = chain(row.split_off(at + 1), style);
                let open = row.remove(at);
                // The closing piece carries any power of the whole bracket.
                let whole = inside.between(&open.text, &piece.text);
                piece = match piece.shape {
                    Shape::Atom => whole,
                    shape => Piece { shape, last: style.charset.pick(Edge::Name, Edge::Trailing), ..whole },
                };
            }
            (Edge::Bar, _) => (piece.first, piece.last) = (Edge::Open, Edge::Open),
            _ => {}
        }
        row.push(piece);
    }
    chain(row, style)
}

/// Joins pieces whose brackets are already paired.
fn chain(mut row: Vec<Piece>, style: Linear) -> Piece {
    if row.len() == 1 {
        return row.remove(0);
    }
    let row = words(row, style);
    let mut whole = Piece::new("", Edge::Space);
    let mut space = None;
    for (index, piece) in row.iter().enumerate() {
        if piece.first == Edge::Space {
            space = Some(piece.text.as_str());
            continue;
        }
        let next = row[index + 1..].iter().find(|next| next.text != TIE);
        let is_factor = next.is_some_and(|next| next.first.starts_factor() && next.text != ".");
        let is_argument = matches!(whole.last, Edge::Function | Edge::Differential | Edge::Slash);
        let piece = match piece.clone() {
            piece if piece.shape == Shape::Quotient && is_argument => piece.bracketed(),
            piece if piece.shape == Shape::Quotient && is_factor => {
                Piece { first: Edge::Trailing, last: Edge::Trailing, ..piece.bracketed() }
            }
            piece if piece.first == Edge::Binary && !whole.last.ends_operand() => Piece::new(piece.text, Edge::Sign),
            piece => piece,
        };
        whole = append(whole, piece, space.take(), style);
    }
    whole
}

fn append(left: Piece, right: Piece, space: Option<&str>, style: Linear) -> Piece {
    use Edge::*;
    if left.text.is_empty() {
        return if right.first == Sign { Piece { shape: Shape::Loose, ..right } } else { right };
    }
    let joint = match (space, joint(&left, &right, style)) {
        (Some(wide), _) if wide != TIE => wide,
        (Some(_), "") if !style.tight => TIE,
        (_, joint) => joint,
    };
    let bond = match (left.last, right.first) {
        (_, Suffix) | (Differential, _) => Shape::Atom,
        (Number, Number) if joint.is_empty() => Shape::Atom,
        (Function | Latin | Name, Bracket) if left.text.len() == 1 || left.last == Function => Shape::Power,
        (_, Binary) if ["·", "×", "*"].contains(&right.text.as_str()) => Shape::Product,
        (_, Binary | Relation | Punctuation | Sign) | (Function | Large, _) => Shape::Loose,
        (_, Slash) => Shape::Quotient,
        _ => Shape::Product,
    };
    let shape = bond.max(left.shape).max(right.shape);
    let last = if right.first == Suffix { Name } else { right.last };
    Piece { text: left.text + joint + &right.text, first: left.first, last, shape }
}

/// What goes between two neighbours. A line may break after a relation, an operator or a comma.
fn joint(left: &Piece, right: &Piece, style: Linear) -> &'static str {
    use Edge::*;
    let times = style.charset.pick(TIE, if style.tight { "*" } else { "\u{a0}*\u{a0}" });
    let is_worded = |piece: &Piece| piece.text.ends_with(|c: char| c.is_ascii_alphabetic());
    match (left.last, right.first) {
        (Open | Sign | Slash | Differential, _) | (_, Close | Suffix | Punctuation | Slash) => "",
        (Relation, Relation) => "",
        (edge, Number) if edge.ends_operand() && right.text.starts_with([',', '.']) => "",
        (Binary | Relation, _) if style.tight && !is_worded(left) => "",
        (_, Binary | Relation) if style.tight && !is_worded(right) => "",
        (Punctuation, _) if style.tight => "",
        (Binary | Relation | Punctuation, _) => " ",
        (_, Open) | (Function | Latin | Name | Text | Number | Bracket, Bracket) => "",
        (_, Binary | Relation | Text | Large) | (Function | Large | Text, _) => TIE,
        (Trailing, Bracket) if left.text.ends_with("^(-1)") => TIE,
        (Number, next) if left.text.ends_with([',', '.']) => {
            if next == Number {
                ""
            } else {
                " "
            }
        }
        (Number, Number) => style.charset.pick("\u{a0}·\u{a0}", times),
        _ if right.shape == Shape::Quotient => times,
        // `2x1` would read as two times one.
        (Number, Latin) if !right.text.as_bytes().get(1).is_some_and(u8::is_ascii_digit) => "",
        (Number | Latin | Name | Bracket, Latin | Name) if style.charset == Charset::Unicode => "",
        _ => times,
    }
}

/// Makes one piece of letters that belong together: `dx`, a word such as `MSE`, or the indices in `x_{ij}`.
fn words(row: Vec<Piece>, style: Linear) -> Vec<Piece> {
    let is_letter = |piece: &Piece| piece.last == Edge::Latin && piece.text.len() == 1;
    let is_d = |piece: &Piece| piece.text == "d" || piece.text == "d^2";
    let runs = row.chunk_by(|left, right| {
        is_letter(left) && right.first == Edge::Latin || is_d(left) && matches!(right.first, Edge::Latin | Edge::Name)
    });
    let merge = |run: &[Piece]| match run {
        [first, .., last] if run.len() > 2 || style.tight || is_d(first) => {
            let shape = if is_d(first) { last.shape } else { Shape::Product };
            let text = run.iter().map(|piece| piece.text.as_str()).collect();
            vec![Piece { text, first: Edge::Latin, last: last.last, shape }]
        }
        _ => run.to_vec(),
    };
    runs.flat_map(merge).collect()
}
