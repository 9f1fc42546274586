//! The structure of a formula, built from the LaTeX parser's flat events.

use std::iter::Peekable;

use pulldown_latex::event::{
    Content, DelimiterType, DimensionUnit, EnvironmentFlow, Event, Font, Grouping, ScriptPosition, ScriptType,
    StateChange, Style, Visual,
};

use super::glyphs;
use crate::diagnostic::Diagnostic;
use crate::notation::printable;

pub const MAX_DEPTH: usize = 40;

pub fn too_deep() -> Diagnostic {
    Diagnostic::error(format!("this maths is nested past the limit of {MAX_DEPTH} levels"))
        .help("give a part of it a name, and show that part by itself")
}

/// The part that a symbol plays, which decides the space around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Number,
    Letter,
    Text,
    Function,
    /// A sum, product or integral sign.
    Large,
    Binary,
    Relation,
    Open,
    Close,
    /// `|` or `‖`, which may open or close.
    Bar,
    Punctuation,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Symbol(Class, String),
    /// So many ems wide.
    Space(f32),
    Group(Vec<Node>),
    Styled(Font, Vec<Node>),
    /// At the size of running text even in a display, as `\tfrac` is.
    Compact(Vec<Node>),
    /// Between delimiters that grow with it.
    Fenced(Option<char>, Vec<Node>, Option<char>),
    Fraction(Box<Node>, Box<Node>),
    /// A fraction with no line, as in a binomial coefficient.
    Stack(Box<Node>, Box<Node>),
    Root {
        radicand: Box<Node>,
        index: Option<Box<Node>>,
    },
    Accent {
        base: Box<Node>,
        mark: char,
        above: bool,
    },
    Scripts {
        base: Box<Node>,
        below: Option<Box<Node>>,
        above: Option<Box<Node>>,
        position: ScriptPosition,
    },
    Grid(GridKind, Vec<Vec<Vec<Node>>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridKind {
    Matrix,
    Cases,
    /// Equations, whose columns meet in pairs.
    Aligned,
}

pub fn build(events: Vec<Event>) -> Result<Vec<Node>, Diagnostic> {
    Builder(events.into_iter().peekable()).row(0)
}

struct Builder<'a>(Peekable<std::vec::IntoIter<Event<'a>>>);

impl<'a> Builder<'a> {
    /// The next event of the current group or cell.
    fn next(&mut self) -> Option<Event<'a>> {
        self.0.next_if(|event| !matches!(event, Event::End | Event::EnvironmentFlow(_)))
    }

    fn row(&mut self, depth: usize) -> Result<Vec<Node>, Diagnostic> {
        let mut nodes = Vec::new();
        while let Some(event) = self.next() {
            if !matches!(event, Event::StateChange(StateChange::Color(_) | StateChange::Style(Style::Display))) {
                nodes.push(self.node(event, depth)?);
            }
        }
        nodes.retain(|node| !matches!(node, Node::Group(inside) if inside.is_empty()));
        Ok(nodes)
    }

    fn operand(&mut self, depth: usize) -> Result<Box<Node>, Diagnostic> {
        Ok(Box::new(match self.next() {
            Some(event) => self.node(event, depth)?,
            None => Node::Group(Vec::new()),
        }))
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node, Diagnostic> {
        if depth == MAX_DEPTH {
            return Err(too_deep());
        }
        let depth = depth + 1;
        Ok(match event {
            Event::Content(content) => symbol(content),
            Event::Begin(grouping) => self.group(&grouping, depth)?,
            Event::Script { ty, position } => self.scripts(ty, position, depth)?,
            Event::Visual(Visual::Fraction(Some(line))) if line.value == 0.0 => {
                Node::Stack(self.operand(depth)?, self.operand(depth)?)
            }
            Event::Visual(Visual::Fraction(_)) => Node::Fraction(self.operand(depth)?, self.operand(depth)?),
            Event::Visual(Visual::SquareRoot) => Node::Root { radicand: self.operand(depth)?, index: None },
            Event::Visual(Visual::Root) => {
                Node::Root { radicand: self.operand(depth)?, index: Some(self.operand(depth)?) }
            }
            Event::Visual(Visual::Negation) => match *self.operand(depth)? {
                Node::Symbol(Class::Relation, relation) => Node::Symbol(Class::Relation, glyphs::negated(&relation)),
                other => Node::Accent { base: Box::new(other), mark: '/', above: true },
            },
            Event::StateChange(StateChange::Font(Some(font))) => Node::Styled(font, self.row(depth)?),
            Event::StateChange(StateChange::Style(_)) => Node::Compact(self.row(depth)?),
            Event::Space { width: Some(width), .. } if width.value > 0.0 => {
                Node::Space(if width.unit == DimensionUnit::Em { width.value.min(2.0) } else { 0.5 })
            }
            _ => Node::Group(Vec::new()),
        })
    }

    fn group(&mut self, grouping: &Grouping, depth: usize) -> Result<Node, Diagnostic> {
        let mut rows = vec![vec![self.row(depth)?]];
        while let Some(Event::EnvironmentFlow(flow)) = self.0.next() {
            let cell = self.row(depth)?;
            match (flow, rows.last_mut()) {
                (EnvironmentFlow::Alignment, Some(row)) => row.push(cell),
                _ => rows.push(vec![cell]),
            }
        }
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        let flat = |rows: Vec<Vec<Vec<Node>>>| rows.into_iter().flatten().flatten().collect::<Vec<_>>();
        Ok(match grouping {
            Grouping::Normal => match <[Node; 1]>::try_from(flat(rows)) {
                // Braces take the space from around a comma, as in `1{,}000`.
                Ok([Node::Symbol(Class::Punctuation, mark)]) => Node::Symbol(Class::Number, mark),
                Ok([only]) => only,
                Err(nodes) => Node::Group(nodes),
            },
            Grouping::LeftRight(open, close) => Node::Fenced(*open, flat(rows), *close),
            // Every array that reaches the parser has its columns aligned to the left.
            Grouping::Array(_) => Node::Grid(GridKind::Cases, rows),
            Grouping::Cases { left: false } => Node::Fenced(None, vec![Node::Grid(GridKind::Cases, rows)], Some('}')),
            Grouping::Matrix { .. } => Node::Grid(GridKind::Matrix, rows),
            _ => Node::Grid(GridKind::Aligned, rows),
        })
    }

    fn scripts(&mut self, which: ScriptType, position: ScriptPosition, depth: usize) -> Result<Node, Diagnostic> {
        let base = self.operand(depth)?;
        let below = (which != ScriptType::Superscript).then(|| self.operand(depth)).transpose()?;
        let above = (which != ScriptType::Subscript).then(|| self.operand(depth)).transpose()?;
        if let (ScriptPosition::AboveBelow, (Some(script), None) | (None, Some(script))) = (position, (&below, &above))
            && let Node::Symbol(_, text) = &**script
            && let Some(mark) = text.parse().ok().filter(|mark| glyphs::is_accent(*mark))
        {
            return Ok(Node::Accent { base, mark, above: above.is_some() });
        }
        Ok(Node::Scripts { base, below, above, position })
    }
}

fn symbol(content: Content) -> Node {
    let (class, text) = match content {
        // The parser's spelling of `~`.
        Content::Text("&nbsp;") => return Node::Space(0.3),
        Content::Text(text) if text.trim().is_empty() => return Node::Space(0.3),
        Content::Text(text) => (Class::Text, unescaped(text)),
        Content::Number(digits) => (Class::Number, digits.to_owned()),
        Content::Function("mod") => (Class::Binary, "mod".to_owned()),
        Content::Function(name) => (Class::Function, unescaped(name)),
        Content::Ordinary { content: '|', .. } => (Class::Bar, "|".to_owned()),
        Content::Ordinary { content: '‖' | '∥', .. } => (Class::Bar, "‖".to_owned()),
        Content::Ordinary { content, .. } | Content::Delimiter { content: content @ '/', .. } => {
            (Class::Letter, content.into())
        }
        Content::LargeOp { content, .. } => (Class::Large, content.into()),
        Content::BinaryOp { content, .. } => (Class::Binary, content.into()),
        Content::Relation { content, .. } => {
            (Class::Relation, String::from_utf8_lossy(content.encode_utf8_to_buf(&mut [0; 8])).into_owned())
        }
        Content::Delimiter { content, ty: DelimiterType::Open, .. } => (Class::Open, content.into()),
        Content::Delimiter { content, ty: DelimiterType::Close, .. } => (Class::Close, content.into()),
        Content::Delimiter { content, ty: DelimiterType::Fence, .. } => (Class::Bar, content.into()),
        Content::Punctuation('.') => (Class::Number, ".".to_owned()),
        Content::Punctuation(mark) => (Class::Punctuation, mark.into()),
    };
    Node::Symbol(class, printable(&text).into_owned())
}

/// The words of a `\text{…}`, which the parser leaves as they were typed.
fn unescaped(text: &str) -> String {
    let spaced = [r"\,", r"\;", r"\ ", "~"].iter().fold(text.to_owned(), |text, space| text.replace(space, " "));
    "%&_#${}".chars().fold(spaced, |text, mark| text.replace(&format!("\\{mark}"), &mark.to_string()))
}
