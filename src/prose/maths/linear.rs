//! Fractions, roots, scripts and grids written on one line, with brackets wherever the line would be ambiguous.

use pulldown_latex::event::Font;

use super::glyphs::{self, NO_BREAK_SPACE};
use super::row::{self, Edge, Piece, Precedence, Style};
use super::tree::{Class, GridKind, Node};
use crate::notation::Charset;

/// Writes nodes on one line.
#[derive(Clone, Copy)]
pub struct Linear {
    pub charset: Charset,
    /// In a subscript or a power, where operators get no space.
    in_script: bool,
}

impl Linear {
    pub fn new(charset: Charset) -> Self {
        Self { charset, in_script: false }
    }

    pub fn row(self, nodes: &[Node]) -> Piece {
        row::join(nodes.iter().map(|node| self.piece(node)), Style { charset: self.charset, in_script: self.in_script })
    }

    fn piece(self, node: &Node) -> Piece {
        match node {
            Node::Symbol(class, text) => self.symbol(*class, text),
            Node::Space(ems) => Piece::new(if *ems < 1.0 { NO_BREAK_SPACE } else { "   " }, Edge::Space),
            Node::Group(nodes) | Node::Compact(nodes) => self.row(nodes),
            Node::Styled(font, nodes) => self.styled(*font, nodes),
            Node::Fenced(open, nodes, close) => {
                // On one line, cases need an end as well as a start.
                let close = close.or((*open == Some('{')).then_some('}'));
                let [open, close] = [*open, close].map(|end| glyphs::spell(&String::from_iter(end), self.charset));
                self.row(nodes).between(&open, &close)
            }
            Node::Fraction(numerator, denominator) => self.fraction(numerator, denominator),
            Node::Stack(top, bottom) => {
                Piece::loose(format!("{} choose {}", self.piece(top).into_operand(), self.piece(bottom).into_operand()))
            }
            Node::Root { radicand, index } => self.root(radicand, index.as_deref()),
            Node::Accent { base, mark, .. } => self.accent(base, *mark),
            Node::Scripts { base, below, above, .. } => self.scripts(base, below.as_deref(), above.as_deref()),
            Node::Grid(kind, rows) => {
                let between = if *kind == GridKind::Matrix { ", " } else { " " };
                let cells = |row: &Vec<Vec<Node>>| row.iter().map(|cell| self.row(cell).text).collect::<Vec<_>>();
                let rows: Vec<_> = rows.iter().map(|row| cells(row).join(between).trim().to_owned()).collect();
                Piece::loose(rows.join("; "))
            }
        }
    }

    fn symbol(self, class: Class, text: &str) -> Piece {
        let edge = match (class, text) {
            (Class::Letter, "∂") => Edge::Differential,
            (Class::Letter, "∇" | "Δ") => self.charset.pick(Edge::Differential, Edge::Function),
            (Class::Letter, "′" | "!" | "%" | "°") => Edge::Suffix,
            (Class::Letter | Class::Binary, "/") => Edge::Slash,
            (Class::Letter, "…" | "⋯") | (Class::Text, _) => Edge::Text,
            (Class::Letter, ":") | (Class::Punctuation, _) => Edge::Punctuation,
            (Class::Letter, _) if text.is_ascii() => Edge::Latin,
            (Class::Letter, _) => Edge::Name,
            (Class::Number, _) => Edge::Number,
            (Class::Function, _) => Edge::Function,
            (Class::Large, _) => Edge::Large,
            (Class::Binary, _) => Edge::Binary,
            (Class::Relation, _) => Edge::Relation,
            (Class::Open, _) => Edge::Open,
            (Class::Close, _) => Edge::Close,
            (Class::Bar, _) => Edge::Bar,
        };
        let precedence =
            if text.trim().contains(' ') && class != Class::Function { Precedence::Product } else { Precedence::Atom };
        Piece { precedence, ..Piece::new(glyphs::spell(text.trim(), self.charset), edge) }
    }

    fn styled(self, font: Font, nodes: &[Node]) -> Piece {
        let piece = Self { in_script: self.in_script || font == Font::UpRight, ..self }.row(nodes);
        match (font, glyphs::in_alphabet(&piece.text, glyphs::DOUBLE_STRUCK)) {
            (Font::DoubleStruck, Some(set)) if self.charset == Charset::Unicode => Piece::new(set, Edge::Name),
            (Font::UpRight, _) if piece.text.len() > 1 && piece.is_word() => Piece::new(piece.text, Edge::Text),
            _ => piece,
        }
    }

    fn fraction(self, numerator: &Node, denominator: &Node) -> Piece {
        let (top, bottom) = (self.piece(numerator), self.piece(denominator));
        if let (Charset::Unicode, Some(glyph)) = (self.charset, glyphs::vulgar_fraction(&top.text, &bottom.text)) {
            return Piece::new(glyph, Edge::Number);
        }
        let top = if top.precedence > Precedence::Product { top.bracketed() } else { top };
        let text = format!("{}/{}", top.text, bottom.into_operand());
        Piece { text, first: top.first, last: Edge::Name, precedence: Precedence::Quotient }
    }

    fn root(self, radicand: &Node, index: Option<&Node>) -> Piece {
        let radicand = self.piece(radicand);
        let text = match (index, self.charset) {
            (Some(index), _) => format!("{}^(1/{})", radicand.into_base().text, self.piece(index).into_operand()),
            (None, Charset::Unicode) => format!("√{}", radicand.into_operand()),
            (None, Charset::Ascii | Charset::AsciiSymbols) => format!("sqrt({})", radicand.text),
        };
        Piece { text, first: Edge::Name, last: Edge::OpenEnded, precedence: Precedence::Power }
    }

    fn accent(self, base: &Node, mark: char) -> Piece {
        let base = self.piece(base);
        let Some(name) = glyphs::accent_name(mark) else { return base };
        let mut letters = base.text.chars();
        let text = match (self.charset, letters.next()) {
            (Charset::Unicode, Some(letter))
                if base.precedence == Precedence::Atom && !letters.any(|c| c.is_ascii()) =>
            {
                glyphs::accented(letter, mark) + &base.text[letter.len_utf8()..]
            }
            (Charset::Ascii | Charset::AsciiSymbols, _) if base.precedence == Precedence::Atom => {
                format!("{}_{name}", base.text)
            }
            _ => format!("{name}({})", base.text),
        };
        Piece::new(text, Edge::Name)
    }

    fn scripts(self, base: &Node, below: Option<&Node>, above: Option<&Node>) -> Piece {
        let base = self.piece(base);
        // The index of `arg max` needs no brackets before it.
        let mut piece = if base.last == Edge::Function { base } else { base.into_base() };
        let is_name = matches!(piece.last, Edge::Latin | Edge::Name);
        let mut is_open_ended = false;
        for (script, sign, alphabet) in [(below, '_', glyphs::LOWERED), (above, '^', glyphs::RAISED)] {
            let Some(script) = script else { continue };
            let script = Self { in_script: true, ..self }.piece(script);
            let is_long_word = script.is_word() && script.text.len() > 2;
            let small = glyphs::in_alphabet(&script.text, alphabet).filter(|_| !is_long_word && !is_open_ended);
            match small {
                Some(small) if self.charset == Charset::Unicode => piece.text += &small,
                _ if sign == '^' && script.text == "'" => piece.text += "'",
                _ if sign == '_' && is_name && script.text.bytes().all(|byte| byte.is_ascii_digit()) => {
                    piece.text += &script.text;
                }
                _ => {
                    let is_plain = script.is_word() && (sign == '_' || script.precedence == Precedence::Atom);
                    let is_bare = is_plain || script.is_bracketed() || script.text.chars().count() == 1;
                    piece.text.push(sign);
                    piece.text += &if is_bare { script.text } else { script.bracketed().text };
                    is_open_ended = sign == '^' || self.charset == Charset::Unicode;
                }
            }
        }
        if above.is_some() {
            piece.precedence = piece.precedence.max(Precedence::Power);
        }
        if piece.last.ends_operand() || piece.text.is_empty() {
            piece.last = if is_open_ended { Edge::OpenEnded } else { Edge::Name };
        } else if piece.last == Edge::Differential && is_open_ended {
            piece.last = Edge::Function;
        }
        piece
    }
}
