//! A formula as MathML Core. The LaTeX library's own writer is not used: it copies `\operatorname{<script>}` and
//! `<` into the page unescaped.

use pulldown_latex::event::{Font, ScriptPosition};

use super::glyphs;
use super::tree::{Class, GridKind, Node};
use crate::prose::escape::escape_html;

const SCRIPT_CAPITALS: (&str, &str) = ("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "𝒜ℬ𝒞𝒟ℰℱ𝒢ℋℐ𝒥𝒦ℒℳ𝒩𝒪𝒫𝒬ℛ𝒮𝒯𝒰𝒱𝒲𝒳𝒴𝒵");
const THIN_SPACE: &str = r#"<mspace width="0.17em"></mspace>"#;

pub fn write(nodes: &[Node], display: bool) -> String {
    let mode = if display { r#" display="block""# } else { "" };
    format!("<math{mode}>{}</math>", Writer { display, font: None }.row(nodes))
}

#[derive(Clone, Copy)]
struct Writer {
    display: bool,
    font: Option<Font>,
}

impl Writer {
    fn row(self, nodes: &[Node]) -> String {
        let mut row = String::from("<mrow>");
        let mut before = None;
        for node in nodes {
            let class = class(node);
            let after_operand = matches!(before, Some(Class::Letter | Class::Number | Class::Text | Class::Close));
            let is_argument =
                before == Some(Class::Function) && matches!(class, Class::Letter | Class::Number | Class::Function);
            if is_argument || class == Class::Function && after_operand {
                row += THIN_SPACE;
            }
            row += &match node {
                Node::Symbol(Class::Binary, sign) if !after_operand && before != Some(Class::Bar) => {
                    format!(r#"<mo lspace="0" rspace="0">{}</mo>"#, escape_html(sign))
                }
                _ => self.node(node),
            };
            if !matches!(node, Node::Space(_)) {
                before = Some(class);
            }
        }
        row + "</mrow>"
    }

    fn node(self, node: &Node) -> String {
        let element = |tag: &str, parts: &[&Node]| {
            let name = tag.split(' ').next().unwrap_or(tag);
            format!("<{tag}>{}</{name}>", parts.iter().map(|part| self.node(part)).collect::<String>())
        };
        match node {
            Node::Symbol(class, text) => self.symbol(*class, text),
            Node::Space(ems) => format!(r#"<mspace width="{ems:.2}em"></mspace>"#),
            Node::Group(nodes) => self.row(nodes),
            Node::Compact(nodes) => format!(r#"<mrow displaystyle="false">{}</mrow>"#, self.row(nodes)),
            Node::Styled(font, nodes) => Self { font: Some(*font), ..self }.row(nodes),
            Node::Fenced(open, nodes, close) => {
                let [open, close] = [open, close].map(|end| {
                    end.map(|end| format!("<mo>{}</mo>", escape_html(&end.to_string()))).unwrap_or_default()
                });
                format!("<mrow>{open}{}{close}</mrow>", self.row(nodes))
            }
            Node::Fraction(top, bottom) => element("mfrac", &[top, bottom]),
            Node::Stack(top, bottom) => element(r#"mfrac linethickness="0""#, &[top, bottom]),
            Node::Root { radicand, index: None } => element("msqrt", &[radicand]),
            Node::Root { radicand, index: Some(index) } => element("mroot", &[radicand, index]),
            Node::Accent { base, mark: '/', .. } => element(r#"mrow style="text-decoration:line-through""#, &[base]),
            Node::Accent { base, mark, above } => {
                let (tag, kind) = if *above { ("mover", "accent") } else { ("munder", "accentunder") };
                let stretchy = !matches!(**base, Node::Symbol(..));
                let mark = glyphs::in_alphabet(&mark.to_string(), ("^~‾", "ˆ˜¯")).unwrap_or(mark.to_string());
                format!(r#"<{tag} {kind}="true">{}<mo stretchy="{stretchy}">{mark}</mo></{tag}>"#, self.node(base))
            }
            Node::Scripts { base, below, above, position } => {
                let stacked =
                    *position == ScriptPosition::AboveBelow || *position == ScriptPosition::Movable && self.display;
                let tags = if stacked { ["munder", "mover", "munderover"] } else { ["msub", "msup", "msubsup"] };
                match (below, above) {
                    (Some(below), Some(above)) => element(tags[2], &[base, below, above]),
                    (Some(below), None) => element(tags[0], &[base, below]),
                    (None, Some(above)) => element(tags[1], &[base, above]),
                    (None, None) => self.node(base),
                }
            }
            Node::Grid(kind, rows) => self.grid(*kind, rows),
        }
    }

    fn symbol(self, class: Class, text: &str) -> String {
        let alphabet = match self.font {
            Some(Font::DoubleStruck) => glyphs::DOUBLE_STRUCK,
            Some(Font::Script) => SCRIPT_CAPITALS,
            _ => ("", ""),
        };
        let text = escape_html(&glyphs::in_alphabet(text, alphabet).unwrap_or_else(|| text.to_owned()));
        let font = match self.font {
            Some(Font::Bold) => r#" mathvariant="normal" style="font-weight:bold""#,
            Some(Font::BoldSymbol | Font::BoldItalic) => r#" style="font-weight:bold""#,
            Some(Font::UpRight | Font::SansSerif | Font::Monospace) => r#" mathvariant="normal""#,
            _ if text.starts_with(|c| matches!(c, 'Α'..='Ω' | '∇')) => r#" mathvariant="normal""#,
            _ => "",
        };
        match class {
            Class::Binary if text == "/" => "<mi>/</mi>".to_owned(),
            Class::Binary if text == "×" => r#"<mo lspace="0.22em" rspace="0.22em">×</mo>"#.to_owned(),
            Class::Number => format!("<mn>{text}</mn>"),
            Class::Letter => format!("<mi{font}>{text}</mi>"),
            Class::Text => format!("<mtext{font}>{}</mtext>", text.replace(' ', "\u{a0}")),
            Class::Function => format!(r#"<mi mathvariant="normal">{text}</mi>"#),
            Class::Open | Class::Close | Class::Bar => {
                format!(r#"<mo stretchy="false" lspace="0" rspace="0">{text}</mo>"#)
            }
            Class::Relation => format!(r#"<mo stretchy="false">{text}</mo>"#),
            Class::Large | Class::Binary | Class::Punctuation => format!("<mo>{text}</mo>"),
        }
    }

    /// The page's style sheet aligns the columns, by the table's class.
    fn grid(self, kind: GridKind, rows: &[Vec<Vec<Node>>]) -> String {
        let attributes = match kind {
            GridKind::Matrix => r#"class="matrix""#,
            GridKind::Cases => r#"class="cases""#,
            GridKind::Aligned => r#"class="aligned" displaystyle="true""#,
        };
        let cell = |cell: &Vec<Node>| format!("<mtd>{}</mtd>", self.row(cell));
        let row = |row: &Vec<Vec<Node>>| format!("<mtr>{}</mtr>", row.iter().map(cell).collect::<String>());
        format!("<mtable {attributes}>{}</mtable>", rows.iter().map(row).collect::<String>())
    }
}

/// The part that a node plays in its row. Anything built of parts is an operand, as a letter is.
fn class(node: &Node) -> Class {
    match node {
        Node::Symbol(class, _) => *class,
        Node::Scripts { base, .. } => class(base),
        _ => Class::Letter,
    }
}
