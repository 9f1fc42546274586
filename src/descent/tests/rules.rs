use super::{BOWL, STUDY, assert_close, ended, fault, settings, try_settings};
use crate::descent::{Changes, Ending, Failure, MethodName};

fn rule(problem: &str, update: &str, more: &str) -> String {
    format!("{problem}; update = '''{update}'''; {more}")
}

/// The values are PyTorch 2.13's, in float64.
#[test]
fn published_optimisers_written_as_rules_match_pytorch() {
    let adamax = "m = 0.9*m + 0.1*g; u = max(0.999*u, abs(g) + 1e-8); θ ← θ − η/(1 − 0.9^(t + 1))·m/u";
    let nadam = "mu = 0.9*(1 - 0.5*0.96^(0.004*(t + 1))); next = 0.9*(1 - 0.5*0.96^(0.004*(t + 2)))
        product = if(t == 0, 1, product)*mu   # memory starts at 0
        m = 0.9*m + 0.1*g ¦ s = 0.999*s + 0.001*g^2
        theta -= rate*((1 - mu)/(1 - product)*g + next/(1 - product*next)*m)
            / (sqrt(s/(1 - 0.999^(t + 1))) + 1e-8)";
    let radam = "n = t + 1; m = 0.9*m + 0.1*g; s = 0.999*s + 0.001*g^2; far = 2/0.001 - 1
        rho = far - 2*n*0.999^n/(1 - 0.999^n)
        scale = sqrt((rho - 4)*(rho - 2)*far/((far - 4)*(far - 2)*rho))*sqrt(1 - 0.999^n)/(sqrt(s) + 1e-8)
        theta <- theta - rate*m/(1 - 0.9^n)*if(rho > 5, scale, 1)";
    let rprop = "agrees = sign(g*last); size = if(t == 0, rate, size)*if(agrees > 0, 1.2, if(agrees < 0, 0.5, 1))
        last = if(agrees < 0, 0, g); theta += -size*sign(last)";
    let cases = [
        (adamax, [0.7858141675249597, -0.3306619368786701]),
        (nadam, [0.9293678298173448, -0.36719130859689864]),
        (radam, [1.009365067398321, 0.2887722814663658]),
        (rprop, [-0.5134340151083001, 0.03905911414783987]),
    ];
    for (update, want) in cases {
        assert_close(ended(&rule(BOWL, update, "rate = 0.1; steps = 25")).parameters(), &want);
    }
}

#[test]
fn each_built_in_rules_text_takes_the_same_steps_as_a_rule_of_ones_own() {
    let clashing = "function = 'theta^2 + 3*g^2 + velocity^4 + m^2'; start = { theta = 1, g = 2, velocity = 1, m = 3 }";
    for method in MethodName::all().map(MethodName::built_in).filter(|method| method.search.is_none()) {
        for problem in [BOWL, clashing] {
            let built_in = ended(&format!("{problem}; method = '{}'; rate = 0.03; steps = 12", method.name));
            let text = built_in.settings().update_text().unwrap();
            assert_eq!(
                ended(&rule(problem, &text, "rate = 0.03; steps = 12")).parameters(),
                built_in.parameters(),
                "{text}"
            );
            assert_eq!(built_in.settings().slips().len(), method.slips.len());
        }
    }
}

#[test]
fn a_rule_sees_its_batchs_columns_and_the_values_that_earlier_lines_left() {
    let together = "error = b + w*hours - score; b -= rate*mean(error); w -= rate*(error @ hours)/sum(0*hours + 1)";
    for more in ["", "batch = 2", "batch = 1; standardize = true"] {
        let more = format!("rate = 0.02; steps = 9; {more}");
        assert_close(
            ended(&rule(STUDY, together, &more)).parameters(),
            ended(&format!("{STUDY}; {more}")).parameters(),
        );
    }
    // The scores' mean is 6.08, that of the hours 3, and that of their products 22.34.
    let in_turn = "b -= mean(b + w*hours - score); w -= 0.1*mean((b + w*hours - score)*hours)";
    assert_close(ended(&rule(STUDY, in_turn, "steps = 1")).parameters(), &[6.08, 0.1 * (22.34 - 3.0 * 6.08)]);
}

#[test]
fn a_rule_may_read_the_cost_and_assign_one_entry() {
    let polyak = ended("function = 'x^2'; start = { x = 8 }; update = 'x -= cost/norm(g)^2*g'; steps = 2");
    assert_eq!(polyak.parameters(), [2.0]);
    let in_turn = "i = t - 2*floor(t/2); theta[i] -= rate*g[i]";
    assert_close(
        ended(&rule("function = 'x^2 + y^2'; start = { x = 1, y = 1 }", in_turn, "rate = 0.25; steps = 3"))
            .parameters(),
        &[0.25, 0.5],
    );
    // The first row's score is 2.1.
    let batch_cost = ended(&rule(STUDY, "b = cost", "batch = 1; order = 'cycle'; steps = 1"));
    assert_close(batch_cost.parameters(), &[2.205, 0.0]);
}

#[test]
fn a_wrong_rule_is_told_where_and_how_to_mend_it() {
    let cases = [
        ("v = 0.9*v + g\ntheta -= rtae*v", "rtae", "did you mean `rate`?"),
        ("thetta = theta - rate*g", "thetta", "did you mean `theta`?"),
        ("v = g", "v", "assigns no parameter"),
        ("theta - rate*g", "theta - rate*g", "assigns nothing"),
        ("g = 2*g\ntheta -= g", "g", "cannot be assigned"),
        ("x -= rate*g", "rate*g", "`gradient.x`"),
        ("x, y = 1, 2", "x, y", "only one name"),
        ("theta -= rate*(g\ny = 1", "(", "never closed"),
        ("theta = theta - rate*[g]", "[g]", "round ones"),
    ];
    for (update, place, words) in cases {
        let faults = try_settings(&rule(BOWL, update, "rate = 0.1")).unwrap_err();
        let (key, fault) = (&faults[0].key, &faults[0].diagnostic);
        assert_eq!((key.as_str(), &update[fault.span.clone().unwrap()]), ("update", place));
        assert!(fault.sentence().contains(words), "{}", fault.sentence());
    }
    assert!(fault(&rule(BOWL, &"x -= g[0];".repeat(101), "")).contains("at most 100 lines"));
    assert!(fault(&rule(STUDY, "old = old + hours; w -= mean(old)", "batch = 2")).contains("kept from step to step"));
    assert!(fault(&rule(BOWL, "theta -= rate*g", "")).contains("needs a `rate`"));
}

#[test]
fn a_list_in_a_rule_takes_a_number_beside_a_column() {
    let problem = "data = 'study'; model = 'theta @ [1, hours]'; target = 'score'; start = { theta = [0, 0] }";
    let update = "error = theta @ [1, hours] - score; theta -= rate*([1, hours] @ error)/5";
    // From 0 the slopes are −mean(score) = −6.08 and −mean(hours × score) = −22.34.
    assert_close(ended(&rule(problem, update, "rate = 0.01; steps = 1")).parameters(), &[0.0608, 0.2234]);
    let mixing = "theta -= rate*softmax(transpose([1, hours]))[0]";
    assert!(fault(&rule(problem, mixing, "rate = 0.01")).contains("would mix the batch's rows"));
}

#[test]
fn memory_may_need_its_own_shape_to_be_assigned() {
    let problem = "function = '(x^2 + y^2)/2'; start = { x = 1, y = 2 }";
    let restarting = "v = if(v @ g < 0, 0, 0.5*v) + g; theta -= rate*v";
    // The first step overshoots to (−0.5, −1), so the second drops its velocity.
    assert_close(ended(&rule(problem, restarting, "rate = 1.5; steps = 2")).parameters(), &[0.25, 0.5]);
    assert!(fault(&rule(problem, "v = v + rate @ g; theta -= v", "rate = 1")).contains("rate is a number"));
}

#[test]
fn unread_memory_and_hidden_names_get_a_warning() {
    let warnings =
        |keys: &str| settings(keys).rule().unwrap().warnings.iter().map(|it| it.message.clone()).collect::<Vec<_>>();
    assert_eq!(
        warnings(&rule(BOWL, "v = 0.9*v + g; theta -= g/9", "")),
        ["`v` is assigned, but no other line reads it"]
    );
    let hidden = rule(BOWL, "theta -= t*g", "constants = { t = 0.1 }");
    assert_eq!(warnings(&hidden), ["your own `t` hides the one that a rule is given"]);
}

#[test]
fn a_rule_that_fails_names_its_line() {
    let cases = [
        (
            "s = g^2\n\nd = ln(2 - t)\ntheta -= d*s/1000",
            2,
            Failure::InRule { line: 3, operation: Some("ln(0)".into()) },
        ),
        ("s = exp(s + 500)\ntheta -= g/s", 1, Failure::InRule { line: 1, operation: None }),
        ("y = 0\nx *= 1e60", 1, Failure::TooLarge { parameter: 0, line: Some(2) }),
    ];
    for (update, step, failure) in cases {
        let run = ended(&rule(BOWL, update, ""));
        assert_eq!((run.step(), run.ending()), (step, Some(&Ending::Failed(failure))), "{update}");
    }
}

#[test]
fn naming_a_method_or_an_update_drops_the_other() {
    let written = settings(&format!("{BOWL}; method = 'adam'; rate = 1"))
        .changed(&Changes::typed("update", "x -= 1").unwrap())
        .unwrap();
    assert!(written.built_in().is_none() && written.keys.method.is_none());
    assert!(written.changed(&Changes::typed("method", "gd").unwrap()).unwrap().is_plain());
    assert!(fault(&rule(BOWL, "x -= 1", "method = 'gd'")).contains("takes the place of `method`"));
}

/// With errors of −2.1, −3.9, −6.2, −7.8 and −10.4, the last three are past the corner at 4.
#[test]
fn a_loss_may_be_a_formula() {
    let huber =
        "loss = 'if(abs(prediction - target) < k, (prediction - target)^2/2, k*abs(prediction - target) - k^2/2)'";
    let run = ended(&format!("{STUDY}; {huber}; constants = {{ k = 4 }}; rate = 1; steps = 1"));
    assert_close(run.parameters(), &[(2.1 + 3.9 + 12.0) / 5.0, (2.1 + 7.8 + 48.0) / 5.0]);
    let weighted = ended(&format!("{STUDY}; loss = 'same*(prediction - target)^2/14'; rate = 0.01"));
    assert_close(weighted.parameters(), ended(&format!("{STUDY}; rate = 0.01")).parameters());
    assert!(fault(&format!("{STUDY}; loss = 'squard'; rate = 1")).contains("did you mean `squared`?"));
}
