use proptest::prelude::*;

use super::*;

fn shown(latex: &str, charset: Charset) -> String {
    Maths::parse(latex).unwrap().display(70, charset).join("\n").replace(NO_BREAK_SPACE, " ")
}

fn assert_reads(cases: &[(&str, &str, &str)]) {
    for (latex, unicode, ascii) in cases {
        assert_eq!([shown(latex, Charset::Unicode), shown(latex, Charset::Ascii)], [*unicode, *ascii], "{latex}");
    }
}

#[test]
fn update_rules_read_as_on_a_blackboard() {
    assert_reads(&[
        (
            r"\theta_0 \gets \theta_0 - \eta \frac{\partial J}{\partial \theta_0}",
            "θ₀ ← θ₀ − η ∂J/∂θ₀",
            "theta0 <- theta0 - eta * dJ/dtheta0",
        ),
        (r"v_{t+1} = \beta v_t + \nabla J", "vₜ₊₁ = βvₜ + ∇J", "v_(t+1) = beta * v_t + grad J"),
        (r"\sum_{i=1}^n (\hat y_i - y_i)^2", "∑ᵢ₌₁ⁿ (ŷᵢ − yᵢ)²", "sum_(i=1)^n (y_hat_i - y_i)^2"),
        (r"\|g\|^2 - |-x|", "‖g‖² − |−x|", "||g||^2 - |-x|"),
        (r"\mathbf{w}^\top \bm{x} \in \mathbb{R}", "wᵀx ∈ ℝ", "w^T * x in R"),
        (r"\eta < 2/\lambda_{\max}", "η < 2/λ_max", "eta < 2/lambda_max"),
        (r"2x + 3x_1", "2x + 3x₁", "2x + 3 * x1"),
        (r"MSE = wx + 1{,}000", "MSE = wx + 1,000", "MSE = w * x + 1,000"),
        (r"\text{rate} \times f'(x)", "rate × f′(x)", "rate * f'(x)"),
    ]);
}

#[test]
fn brackets_appear_only_where_a_line_would_be_ambiguous() {
    assert_reads(&[
        (r"\frac{a}{b} + \frac{2a}{b^2}", "a/b + 2a/b²", "a/b + 2a/b^2"),
        (r"\frac{a+b}{2c}", "(a + b)/(2c)", "(a + b)/(2c)"),
        (r"\frac{1}{n} x", "(1/n) x", "(1/n) * x"),
        (r"\frac12 x^2", "½x²", "(1/2) * x^2"),
        (r"\frac{a}{\frac{b}{c}}", "a/(b/c)", "a/(b/c)"),
        (r"\frac{a}{b}^2 {x^2}^3", "(a/b)²(x²)³", "(a/b)^2 * (x^2)^3"),
        (r"\ln\frac{p}{1-p}", "ln(p/(1 − p))", "ln(p/(1 - p))"),
        (r"\frac{g}{\sqrt{s} + \epsilon}", "g/(√s + ε)", "g/(sqrt(s) + epsilon)"),
        (r"\sqrt{2x} + \sqrt{2}x", "√(2x) + √2 x", "sqrt(2x) + sqrt(2) * x"),
        (r"\sqrt[n+1]{x}", "x^(1/(n + 1))", "x^(1/(n + 1))"),
        (r"e^{-x^2} y", "e^(−x²) y", "e^(-x^2) * y"),
        (r"\frac{d^2 y}{dx^2}", "d²y/dx²", "d^2y/dx^2"),
    ]);
}

#[test]
fn displayed_grids_take_two_dimensions() {
    assert_reads(&[
        (
            r"H = \begin{bmatrix} 2 & 0 \\ 0 & 20 \end{bmatrix}",
            "H = ⎡ 2   0 ⎤\n    ⎣ 0  20 ⎦",
            "H = [ 2   0 ]\n    [ 0  20 ]",
        ),
        (
            r"\begin{cases} x & x \ge 0 \\ -x & \text{otherwise} \end{cases}",
            "⎧ x    x ≥ 0\n⎩ −x   otherwise",
            "{ x    x >= 0\n{ -x   otherwise",
        ),
        (r"\begin{aligned} v &= g \\ \theta &= 1 \end{aligned}", "v = g\nθ = 1", "    v = g\ntheta = 1"),
    ]);
}

#[test]
fn the_commands_of_a_jupyter_notebook_are_shown() {
    assert_reads(&[
        (r"\displaystyle\sum\limits_{k=1} ^n k \tag{2} \label{a}", "∑ₖ₌₁ⁿ k   (2)", "sum_(k=1)^n k   (2)"),
        (r"{a + 1 \over b} + \left( 1 \over n \right)", "(a + 1)/b + (1/n)", "(a + 1)/b + (1/n)"),
        (r"\large \color{Teal}{x} \bigg{(} 5% \Bigg) \phantom{y}", "x(5%)", "x(5%)"),
        (r"\left< u \right> \mbox{ if $u^2$}", "⟨u⟩ if u²", "<u> if u^2"),
        (r"\mathop{\arg\max}\limits_y P(y|x)", "arg max_y P(y|x)", "arg max_y P(y|x)"),
        (r"a = 1 \newline b = 2", "a = 1\nb = 2", "a = 1\nb = 2"),
        (r"\begin{equation*} a = 1 \\[2pt] b = 2 \end{equation*}", "a = 1\nb = 2", "a = 1\nb = 2"),
        (r"\begin{eqnarray} ab &=& 1 \nonumber \\ &<& 2 \end{eqnarray}", "ab = 1\n   < 2", "a * b = 1\n      < 2"),
        (r"\left\{ \begin{array}{ll} 10 & a \\ 0 & b \end{array} \right.", "⎧ 10   a\n⎩ 0    b", "{ 10   a\n{ 0    b"),
    ]);
}

#[test]
fn a_grid_with_no_room_goes_on_one_line() {
    let matrix = Maths::parse(r"\begin{bmatrix} 2 & 0 \\ 0 & 20 \end{bmatrix}").unwrap();
    assert_eq!(matrix.display(5, Charset::Unicode), ["[2, 0; 0, 20]"]);
}

#[test]
fn mathml_keeps_names_and_relations_as_text() {
    let mathml = Maths::parse(r"\operatorname{<script>} a < \text{<b>\&}").unwrap().mathml(false);
    assert!(mathml.contains(">&lt;script&gt;</mi>") && mathml.contains(">&lt;</mo>"), "{mathml}");
    assert!(mathml.contains("<mtext>&lt;b&gt;&amp;</mtext>"), "{mathml}");
}

#[test]
fn endless_or_deep_maths_is_refused() {
    let chains = [r"\sqrt", r"\frac1", r"\hat", r"\mathbf", r"\not", r"\overset a"].map(|unit| unit.repeat(200) + " x");
    let others = [r"\def\a{\a\a}\a".to_owned(), "{".repeat(1999) + &"}".repeat(1999), "x".repeat(4001)];
    for latex in chains.iter().chain(&others) {
        assert!(Maths::parse(latex).is_err(), "{latex}");
    }
}

const TOKENS: &str = r"x d 1 2.5 . , - + = < / | ( ) [ ] { } { } ^ _ ^ _ ' & ~ é 勾 \ \\ \, \! \| \% \quad \frac \sqrt \hat
    \text \mathrm \mathbb \bf \left \right \middle \big \sum \limits \sin \operatorname \partial \not \binom \color
    {#é1234} \kern \hspace 1em ` \genfrac \substack \overset \underbrace \relax \hline \pmod \begin{cases} \end{cases}
    \begin{array} {c|c} \end{array} \begin{bmatrix} \end{bmatrix} \begin{aligned} \end{aligned} \begin{alignat} \buildrel
    \over \tag \label \mbox $ % \begin{eqnarray} \end{eqnarray} \newline \cases \Big";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_run_of_tokens_is_shown_or_explained(
        tokens in prop::collection::vec(prop::sample::select(TOKENS.split_whitespace().collect::<Vec<_>>()), 0..9),
        between in " ?",
    ) {
        let latex = tokens.join(&between);
        match Maths::parse(&latex) {
            Ok(maths) => {
                prop_assert!(shown(&latex, Charset::Ascii).is_ascii());
                prop_assert!(!maths.inline(80, Charset::Unicode).contains('\n'));
                let mathml = maths.mathml(true);
                prop_assert_eq!(mathml.matches('<').count(), 2 * mathml.matches("</").count());
            }
            Err(fault) => prop_assert!(fault.help.is_some() && fault.span.is_none_or(|span| latex.get(span).is_some())),
        }
    }
}
