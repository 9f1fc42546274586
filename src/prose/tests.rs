use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag};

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
<rate>raw</rate>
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

<rate>raw</rate>";
    assert_eq!(shown(EVERY_BLOCK, 24), expected);
}

#[test]
fn a_handouts_markdown_reads_the_same_as_its_source() {
    assert_eq!(shown(&Prose::new(EVERY_BLOCK).markdown(Charset::Unicode), 24), shown(EVERY_BLOCK, 24));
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
    let texts = [
        "It costs $5 and $10.",
        "From $5-$10, or $3/$4.",
        "Pay 5 $ now and 10 $ later.",
        "From $ 5 - $ 10, or 5 $ - 10 $.",
        "The price ($) and the cost ($).",
        "A $ sign, and another $ sign.",
        "Set $HOME and $PATH, or ${A} and ${B}.",
    ];
    for text in texts {
        assert_eq!(shown(text, 80), text);
        assert_eq!(Prose::new(text).faults(), []);
    }
    assert_eq!(shown(r"It is $5 for each $x_1$, or \$x\$.", 80), "It is $5 for each x₁, or $x$.");
}

/// The text shows as expected, has no fault, and shows the same after a trip through a Markdown handout.
#[track_caller]
fn assert_opens(text: &str, expected: &str) {
    let prose = Prose::new(text);
    assert_eq!((prose.faults(), prose.stray_maths()), (Vec::new(), None), "{text}");
    assert_eq!(shown(text, 60), expected, "{text}");
    assert_eq!(shown(&prose.markdown(Charset::Unicode), 60), expected, "{}", prose.markdown(Charset::Unicode));
}

#[test]
fn maths_is_found_wherever_jupyter_finds_it() {
    assert_opens(r"A rate $ \alpha $, a weight $ w $ and $x^2 $.", "A rate α, a weight w and x².");
    assert_opens(r"So \(\eta\) or \\(x\\), in \[1\].", "So η or x, in [1].");
    assert_opens(r"About $\pm$2 and $\text{if $x$ is odd}$.", "About ±2 and if x is odd.");
    assert_opens("Then\n\\begin{equation}\ny = 2x\n\\end{equation}\nholds.", "Then\n\n    y = 2x\n\nholds.");
    assert_opens("$$\na\n- b\n\n=\nc % a comment\n$$", "    a − b = c");
    assert_opens("> $$\n> a > b\n> $$", "│     a > b");
    assert_opens("| loss |\n|-|\n| $|x|$ |", "loss\n────\n|x|");
    assert_opens("Both `$a$` and `$` and $b$.\n\n    $c$", "Both $a$ and $ and b.\n\n  $c$");
}

#[test]
fn code_stays_code_throughout_a_very_long_text() {
    let prose = Prose::new(&"```\n$\\nosuch$\n\nmore\n```\n\nThen `$\\nosuch$` and $x$.\n\n".repeat(12_000));
    assert_eq!(prose.faults(), []);
}

#[test]
fn html_for_layout_is_followed_and_hides_no_maths() {
    assert_opens("<a name=\"top\"></a>\nTake $\\eta$ **small**.", "Take η small.");
    assert_opens("<center>\n    <font color='red'>$x^2$</font><br><br>10<sup>3</sup>\n</center>", "x²\n10^3");
    assert_opens("<h3>Note</h3><!-- $ \\draft -->a <b>bold </b>word", "Note\na bold word");
    assert_opens("<img src=\"a.png\" width=300> if a<b and c>d", "image (a.png) if a<b and c>d");
    assert_eq!(shown("<aside>\n$x^2$", 60), "<aside> x²");
}

#[test]
fn emphasis_needs_no_spaces_in_a_script_that_has_none() {
    assert_eq!(Prose::new("**提示：**先求导").html(), "<p><strong>提示：</strong>先求导</p>\n");
    assert_eq!(Prose::new("叫做**“梯度”**的").html(), "<p>叫做<strong>“梯度”</strong>的</p>\n");
    let handout = Prose::new("**提示：**先求导").markdown(Charset::Unicode);
    assert!(Parser::new(&handout).any(|event| event == Event::Start(Tag::Strong)), "{handout}");
}

#[test]
fn a_macro_holds_for_the_texts_after_it() {
    let mut macros = Macros::default();
    let mut next = |text| Prose::with_macros(text, &mut macros);
    let first = next(r"$\newcommand{\norm}[1]{\|#1\|} \def\w{\mathbf w} \DeclareMathOperator*{\tr}{tr}$");
    let second = next(r"$\norm{\w}^2 + \tr A$");
    assert_eq!((first.lines(80, Charset::Ascii).len(), second.faults()), (0, Vec::new()));
    assert_eq!(second.lines(80, Charset::Ascii)[0].text(), "||w||^2 + tr A");
    assert_eq!(shown(&second.markdown(Charset::Unicode), 80), "‖w‖² + tr A");
    assert!(next(r"$\def\a{\a\a}\a$").faults()[0].message.contains(r"`\a` makes this maths more than"));
}

#[test]
fn a_fault_is_blamed_on_its_own_command() {
    let cases = [
        (r"$$\sum\limits_i {a \over b} \text{\LaTeX} \tag{1} \thetta$$", r"\thetta"),
        (r"$\left( x \label{a}$", r"\left"),
        (r"$\frac{1}{2$", "{"),
        (r"$$\begin{tabular}x\end{tabular}$$", r"\begin{tabular}"),
        (r"$\def\w{w}$ $\w + \alpah$", r"\alpah"),
        ("- $$\n  a +\n  \\bta\n  $$", r"\bta"),
    ];
    for (text, culprit) in cases {
        assert_eq!(&text[Prose::new(text).faults()[0].span.clone().unwrap()], culprit);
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
    let text = "<x>a</x> <i onclick=\"f()\">i</i> <a href=\"javascript:x\">j</a> [b](JavaScript:x) [c](data:text/html,x) ![d](https://example.org/d.png) &#27;";
    let expected = "<p>&lt;x&gt;a&lt;/x&gt; <em>i</em> j b c <a href=\"https://example.org/d.png\">d</a> ?</p>\n";
    assert_eq!(Prose::new(text).html(), expected);
}

#[test]
fn a_link_after_an_exclamation_mark_does_not_become_an_image() {
    assert_eq!(Prose::new("\\![a](b) !**[c](d)**").markdown(Charset::Unicode), "\\![a](b) !**[c](d)**");
}

#[test]
fn deep_nesting_is_shown_within_the_width() {
    for unit in ["> ", "- ", "[", "*a ", "$", "{", "![a](", "<a ", "\\(", "\\begin{align}", "$\\text{"] {
        let prose = Prose::new(&(unit.repeat(20_000) + "x"));
        let lines = prose.lines(40, Charset::Ascii);
        assert!(lines.iter().all(|line| line.width() <= 40) && lines.iter().any(|line| line.text().contains('x')));
        assert!(prose.html().contains('x') && prose.markdown(Charset::Unicode).contains('x'));
    }
}

const FRAGMENTS: [&str; 52] = [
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
    "$\\def\\a#1{#1é#}",
    "\\a",
    "\\text",
    "{",
    "}",
    "\\begin{align}",
    "\\end{align}",
    "**",
    "<b>",
    "</b>",
    "<br>",
    "<a href='javascript:x'>",
    "<img src=a>",
    "\\(",
    "\\)",
    "%",
    "：",
    "\u{fdd0}",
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
        for fault in prose.faults().into_iter().chain(prose.stray_maths()) {
            prop_assert!(fault.span.is_some_and(|span| prose.source().get(span).is_some()));
        }
        let (html, markdown) = (prose.html(), prose.markdown(Charset::Unicode));
        prop_assert!(!html.contains("<script") && !html.contains("=\"javascript") && !html.contains('\x1b'));
        prop_assert!(!markdown.contains('\x1b'));
        prop_assert_eq!(html.matches("<strong>").count(), html.matches("</strong>").count());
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
