use proptest::prelude::*;
use pulldown_cmark::{Options, Parser, Tag};

use super::*;
use crate::notation::Role;

fn shown(text: &str, columns: usize) -> String {
    Prose::new(text).lines(columns, Charset::Unicode).iter().map(Line::text).collect::<Vec<_>>().join("\n")
}

const EVERY_BLOCK: &str = "\
# Title

Walk *against* the slope,
see [the notes](https://example.org). $$x^2$$ Then:

1. one step that is rather long
   - inside
2. two

> quoted
>
> twice

```python
for x in xs:
    step(x)
```

| rate | cost |
|---|--:|
| $\\eta$ | 1 |

---
<b>raw</b>
";

#[test]
fn blocks_are_wrapped_and_parted_by_one_blank_line() {
    let expected = "\
Title

Walk against the slope,
see the notes
(https://example.org).

  x²

Then:

1. one step that is
   rather long
   • inside
2. two

│ quoted
│
│ twice

  for x in xs:
      step(x)

rate  cost
────  ────
η        1

────────────────────────

<b>raw</b>";
    assert_eq!(shown(EVERY_BLOCK, 24), expected);
}

#[test]
fn a_handouts_markdown_reads_the_same_as_its_source() {
    assert_eq!(shown(&Prose::new(EVERY_BLOCK).markdown(), 24), shown(EVERY_BLOCK, 24));
}

#[test]
fn words_carry_their_roles() {
    let line = Line::new("a", Role::Strong).and(" ", Role::Plain).and("b", Role::Code).and("c", Role::Maths);
    assert_eq!(*Prose::new("**a** `b`$c$").lines(80, Charset::Unicode), [line]);
}

#[test]
fn short_maths_stays_whole_and_long_maths_breaks_after_an_operator() {
    assert_eq!(shown("so then $x = y + 1$.", 14), "so then\nx = y + 1.");
    assert_eq!(shown("$aaaa + bbbb = cccc + dddd$", 14), "aaaa + bbbb =\ncccc + dddd");
}

#[test]
fn prices_are_not_maths() {
    for text in ["It costs $5 and $10.", "From $5-$10, or $3/$4."] {
        assert_eq!(shown(text, 80), text);
    }
}

#[test]
fn a_table_with_no_room_lists_each_row() {
    assert_eq!(shown("|first|second|third|\n|-|-|-|\n|1|2|3|", 14), "first: 1\nsecond: 2\nthird: 3");
}

#[test]
fn a_fault_points_at_its_place_in_the_text() {
    let text = r"é $x$ and $1 + \thetaa$ or $$\frac{1}$$";
    let faults = Prose::new(text).faults();
    let places: Vec<_> = faults.iter().map(|fault| &text[fault.span.clone().unwrap()]).collect();
    assert_eq!(places, [r"\thetaa", r"$$\frac{1}$$"]);
    assert_eq!(faults[0].help.as_deref(), Some(r"did you mean `\theta`?"));
}

#[test]
fn html_has_no_tag_script_or_image_of_the_authors() {
    let text = "<i>a</i> [b](JavaScript:x) [c](data:text/html,x) ![d](https://example.org/d.png) &#27;";
    let expected = "<p>&lt;i&gt;a&lt;/i&gt; b c <a href=\"https://example.org/d.png\">d</a> ?</p>\n";
    assert_eq!(Prose::new(text).html(), expected);
}

#[test]
fn deep_nesting_is_shown_within_the_width() {
    for unit in ["> ", "- ", "[", "*a ", "$", "{", "![a]("] {
        let prose = Prose::new(&(unit.repeat(20_000) + "x"));
        let lines = prose.lines(40, Charset::Ascii);
        assert!(lines.iter().all(|line| line.width() <= 40) && lines.iter().any(|line| line.text().contains('x')));
        assert!(prose.html().contains('x') && prose.markdown().contains('x'));
    }
}

const FRAGMENTS: [&str; 34] = [
    "\n",
    "\n",
    "\n\n",
    " ",
    "    ",
    "\t",
    "> ",
    "- ",
    "1. ",
    "# ",
    "```",
    "~~~",
    "`",
    "$",
    "$$",
    "*",
    "\\",
    "|",
    "[",
    "]",
    "!",
    "a",
    "勾",
    "\x1b",
    "&#27;",
    "&lt;",
    "<script>",
    "<",
    "(javascript:x)",
    "[a]",
    "(b)",
    ": javascript:x",
    "\n|a|b|\n|-|-|\n",
    "<javascript:x>",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_fits_its_width_and_stays_inert(
        fragments in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..14),
        columns in 0usize..30,
    ) {
        let prose = Prose::new(&fragments.concat());
        for line in prose.lines(columns, Charset::Ascii).iter() {
            prop_assert!(line.width() <= columns.max(1) && line.text().bytes().all(|byte| (32..127).contains(&byte)));
        }
        let (html, markdown) = (prose.html(), prose.markdown());
        prop_assert!(!html.contains("<script") && !html.contains("=\"javascript") && !html.contains('\x1b'));
        prop_assert!(!markdown.contains('\x1b'));
        for options in [Options::empty(), Options::ENABLE_TABLES, Options::ENABLE_TABLES | Options::ENABLE_MATH] {
            for event in Parser::new_ext(&markdown, options) {
                let is_live = match &event {
                    Event::Start(Tag::Link { dest_url, .. }) => dest_url.starts_with("javascript:"),
                    other => matches!(other, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. })),
                };
                prop_assert!(!is_live, "{markdown:?} holds {event:?}");
            }
        }
    }
}
