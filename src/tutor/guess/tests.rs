use super::Mistake::*;
use super::*;
use crate::tutor::fixtures::{METHODS, STUDY, run};

/// The slope is 6x + 1 and the cost 16 at the start, so the first step goes from 2 to 2 − 0.05 × 13 = 1.35.
const BOWL: &str = "function = '3*x^2 + x + 2'; start = { x = 2 }; rate = 0.05";

fn verdict(keys: &str, step: u64, typed: &[&str]) -> Verdict {
    let verdict = judge(&run(keys, step), &typed.iter().map(|text| (*text).to_owned()).collect::<Vec<_>>()).unwrap();
    assert!(fits(&verdict.text()), "{}", verdict.text());
    verdict
}

#[test]
fn a_right_answer_is_accepted_as_a_number_or_as_arithmetic() {
    for typed in ["1.35", "1,35", " 1.350 ", "135e-2", "2 - 0.05*13", "2 − 0,05 × 13", "x - rate*(6x + 1)", "27/20"]
    {
        assert!(verdict(BOWL, 0, &[typed]).right, "{typed}");
    }
}

#[test]
fn a_right_answer_is_accepted_to_the_digits_typed() {
    // The steps go to 1.35, 0.895, 0.5765, 0.35355 and 0.197485.
    for (typed, right) in [("0.197", true), ("0.20", true), ("0.1975", true), ("0.19", false), ("0.1985", false)] {
        assert_eq!(verdict(BOWL, 4, &[typed]).right, right, "{typed}");
    }
    assert!(verdict(BOWL, 4, &["0.3536 - 0.05*3.121"]).right);
}

#[test]
fn a_guess_too_rough_to_tell_from_the_old_value_is_not_accepted() {
    let slow = BOWL.replace("0.05", "1e-4");
    let rough = verdict(&slow, 0, &["2.0"]);
    assert!(!rough.right && rough.text().contains("digit"), "{}", rough.text());
    assert!(verdict(&slow, 0, &["1.9987"]).right);
}

#[test]
fn an_empty_text_skips_its_parameter() {
    assert!(verdict(&format!("{STUDY}; rate = 0.1"), 0, &["", "1.633"]).right);
}

#[test]
fn each_mistake_is_named() {
    let with = |more: &str| format!("{BOWL}; {more}");
    let rate = |rate: &str, more: &str| format!("{}; {more}", BOWL.replace("0.05", rate));
    let slip = |method| OfTheRule(&crate::descent::MethodName::find(method).unwrap().built_in().slips[0].lesson);
    // The rows' errors are −1, −1 and −4, at 1, 2 and 4 hours.
    let study = |more: &str| format!("{STUDY}; rate = 0.1; {more}");
    let cases: [(Mistake, String, u64, &[&str]); 26] = [
        (ForgotMemory, with("update = \"v = 0.5*v + g\\nx -= rate*v\""), 1, &["0.895"]),
        (WrongSign, with("update = 'x -= rate*sign(g)'"), 0, &["2.05"]),
        (WrongSign, with(""), 0, &["2.65"]),
        (RateLeftOut, with(""), 0, &["-11"]),
        (SumForMean, study(""), 0, &["1.6", "2.9"]),
        (MeanForSum, study("reduce = 'sum'"), 0, &["1.2", "1.63"]),
        (ForgotColumn, study(""), 0, &["1.2", "1.2"]),
        (WrongSign, study(""), 0, &["0.8", "7.33"]),
        (LostHalf, study(""), 0, &["1.4", "2.27"]),
        (LostTwo, with(""), 0, &["1.675"]),
        (ValueForSlope, with(""), 0, &["1.2"]),
        (OneAtATime, study(""), 0, &["1.2", "1 + 0.1*(0.8 + 0.8*2 + 3.8*4)/3"]),
        (ForgotBound, with("bounds = { x = [1.5, 9] }"), 0, &["1.35"]),
        (RefusedStep, rate("0.4", "method = 'double-halve'"), 0, &["-3.2"]),
        (UnhalvedRate, rate("0.9", "method = 'backtracking'"), 0, &["-9.7"]),
        (slip("momentum"), with("method = 'momentum'"), 1, &["0.895"]),
        (slip("nesterov"), with("method = 'nesterov'; momentum = 0.5"), 0, &["1.35"]),
        (slip("adam"), with("method = 'adam'"), 0, &["2 - 0.05*1.3/sqrt(0.169)"]),
        (PlainStep, with("method = 'newton'"), 0, &["1.35"]),
        (ForgotPenalty, study("penalty = 'w^2'"), 0, &["1.2", "1.633"]),
        (AllRows, study("batch = 1; order = 'cycle'"), 0, &["1.2", "1.633"]),
        (OldRate, rate("'0.05/(2*t + 1)'", ""), 1, &["0.895"]),
        (OldSlope, with(""), 1, &["0.70"]),
        (SlopeLeftOut, with(""), 0, &["1.95"]),
        (StepOnly, with(""), 0, &["0.65"]),
        (SlopeOnly, with(""), 0, &["13"]),
    ];
    for (mistake, keys, step, typed) in cases {
        let verdict = verdict(&keys, step, typed);
        assert_eq!((verdict.right, verdict.mistake), (false, Some(mistake)), "{}", verdict.text());
    }
}

#[test]
fn a_guess_that_no_mistake_explains_is_told_so() {
    let verdict = verdict(BOWL, 0, &["1.07"]);
    assert_eq!((verdict.right, verdict.mistake), (false, None));
    assert!(verdict.text().contains("1.35") && verdict.text().contains("no usual slip"), "{}", verdict.text());
}

#[test]
fn text_that_cannot_be_read_names_its_field() {
    for text in ["1 +", "banana", "1/0"] {
        let fault = judge(&run(&format!("{STUDY}; rate = 0.1"), 0), &["1".to_owned(), text.to_owned()]).unwrap_err();
        assert_eq!(fault.0, 1, "{text}");
    }
}

#[test]
fn every_methods_own_step_is_accepted_and_its_reverse_is_not() {
    for method in METHODS {
        let keys = format!("{STUDY}; rate = 0.01; method = '{method}'");
        let (old, new) = (run(&keys, 2), run(&keys, 3));
        let texts = |sign: f64| {
            [0, 1].map(|i| (old.parameters()[i] + sign * (new.parameters()[i] - old.parameters()[i])).to_string())
        };
        assert!(judge(&old, &texts(1.0)).unwrap().right, "{method}");
        assert_eq!(judge(&old, &texts(-1.0)).unwrap().mistake, Some(WrongSign), "{method}");
    }
}
