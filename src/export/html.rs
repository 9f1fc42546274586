//! A handout as one web page, with SVG charts and MathML. It has no scripts and fetches nothing.

use super::{Chapter, Form};
use crate::notation::{Charset, Line, Role};
use crate::plot::{ChartKind, ChartRenderer, Scene};
use crate::prose::{Prose, escape_html as escape};

const STYLE: &str = include_str!("page.css");
const FOLD_SWITCH: &str = r##"<aside><a class="unfold" href="#answers">Unfold the answers</a><a class="fold" href="#top">Fold the answers</a></aside>
"##;

pub struct Html;

impl Form for Html {
    fn document(&self, course: Option<&str>, lessons: &[Chapter]) -> String {
        let (title, contents) = match lessons {
            [only] => (escape(&only.title), String::new()),
            _ => (escape(course.unwrap_or("A course in gradient descent")), contents(course, lessons)),
        };
        let article = |(Chapter { title, summary, body }, number): (&Chapter, usize)| {
            let (title, summary) = (escape(title), wrap("p", &escape(summary)));
            format!("<article id=\"lesson-{number}\">\n<header><h1>{title}</h1>{summary}</header>\n{body}</article>\n")
        };
        let articles: String = lessons.iter().zip(1..).map(article).collect();
        let switch = if articles.contains("<details>") { FOLD_SWITCH } else { "" };
        format!(
            r##"<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{STYLE}</style>
</head>
<body id="answers">
{switch}{contents}{articles}<footer>The keys named here belong to <code>downhill</code>, where each descent can be stepped through.</footer>
</body>
</html>
"##
        )
    }

    fn prose(&self, prose: &Prose) -> String {
        prose.html()
    }

    fn paragraph(&self, line: &Line) -> String {
        wrap("p", &inline(line))
    }

    fn verbatim(&self, draw: &dyn Fn(Charset) -> Vec<Line>) -> String {
        wrap("pre", &draw(Charset::Unicode).iter().map(|line| escape(&line.text())).collect::<Vec<_>>().join("\n"))
    }

    fn settings(&self, settings: &[(String, String)]) -> String {
        let entry =
            |(key, value): &(String, String)| format!("<div><dt>{}</dt><dd>{}</dd></div>", escape(key), escape(value));
        wrap("dl class=\"settings\"", &settings.iter().map(entry).collect::<String>())
    }

    fn table(&self, header: &[&str], rows: &[Vec<String>]) -> String {
        let header: String = header.iter().map(|name| format!("<th>{}</th>", escape(name))).collect();
        let row = |row: &Vec<String>| {
            wrap("tr", &row.iter().map(|cell| format!("<td>{}</td>", escape(cell))).collect::<String>())
        };
        wrap("table class=\"results\"", &(wrap("tr", &header) + &rows.iter().map(row).collect::<String>()))
    }

    fn charts(&self, renderer: &ChartRenderer, charts: &[(ChartKind, Scene)]) -> String {
        let images: Vec<String> = charts.iter().flat_map(|(kind, scene)| renderer.svg(*kind, scene)).collect();
        wrap("figure", &images.join("\n"))
    }

    fn labelled(&self, entries: &[(Line, String)]) -> String {
        let entry = |(label, body): &(Line, String)| format!("<dt>{}</dt><dd>{body}</dd>", inline(label));
        wrap("dl class=\"labelled\"", &entries.iter().map(entry).collect::<String>())
    }

    fn exercise(&self, title: &str, body: &str) -> String {
        wrap("section", &format!("<header>{title}</header>\n{body}"))
    }

    fn folded(&self, title: &str, body: &str) -> String {
        wrap("details", &format!("<summary>{title}</summary>\n{body}"))
    }
}

fn contents(course: Option<&str>, lessons: &[Chapter]) -> String {
    let entry = |(Chapter { title, summary, .. }, number): (&Chapter, usize)| {
        format!("<li><a href=\"#lesson-{number}\">{}</a> <span>{}</span></li>\n", escape(title), escape(summary))
    };
    let title = escape(course.unwrap_or("Lessons"));
    format!("<nav><h1>{title}</h1>\n<ol>\n{}</ol></nav>\n", lessons.iter().zip(1..).map(entry).collect::<String>())
}

/// An element around some HTML, or nothing if there is none. `tag` may have attributes.
fn wrap(tag: &str, html: &str) -> String {
    let name = tag.split(' ').next().unwrap_or(tag);
    if html.is_empty() { String::new() } else { format!("<{tag}>{html}</{name}>\n") }
}

fn inline(line: &Line) -> String {
    let spans = line.0.iter().map(|span| (span.role, escape(&span.text)));
    let marked = spans.map(|(role, text)| match role {
        Role::Code => format!("<code>{text}</code>"),
        Role::Strong => format!("<strong>{text}</strong>"),
        Role::Good => format!("<strong class=\"good\">{text}</strong>"),
        Role::Warning => format!("<strong class=\"warning\">{text}</strong>"),
        Role::Bad => format!("<strong class=\"bad\">{text}</strong>"),
        _ => text,
    });
    marked.collect()
}
