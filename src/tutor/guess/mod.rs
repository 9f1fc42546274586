//! Judges a learner's guess at the next step, and names the slip behind a wrong one.

mod mistake;
#[cfg(test)]
mod tests;

pub use mistake::Mistake;

use super::answer::rounding_of;
use super::{brief, fits};
use crate::descent::{Run, Step};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Formula, value_of};
use crate::notation::{digits, list, short};

#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub right: bool,
    pub mistake: Option<Mistake>,
    /// Its opening words, such as "Not quite:". There may be none.
    pub headline: String,
    /// What follows them. Together they take at most two lines at 80 columns.
    pub reason: String,
}

#[cfg(test)]
impl Verdict {
    fn text(&self) -> String {
        format!("{} {}", self.headline, self.reason).trim().to_owned()
    }
}

/// What was typed for one parameter.
struct Guess {
    parameter: usize,
    value: f64,
    /// Half of the last digit typed. Arithmetic has no last digit, and so 0.
    rounding: f64,
    /// The parameter's value before the step.
    old: f64,
}

impl Guess {
    /// Whether it is this number, but for having been worked out from the four digits on the screen.
    fn is(&self, number: f64) -> bool {
        let (miss, step) = ((self.value - number).abs(), (number - self.old).abs());
        let has_fewer_digits = self.rounding > 5e-4 * self.value.abs().max(step);
        let hidden = short(self.old).parse().map_or(0.0, |shown: f64| (shown - self.old).abs());
        let leeway =
            if has_fewer_digits { 1e-9 * step } else { 1e-3 * step + (2.0 * hidden + self.rounding).min(0.1 * step) };
        miss <= leeway + 1e-15 * number.abs()
    }

    fn rounds(&self, number: f64) -> bool {
        self.is(number) || (self.value - number).abs() <= 1.001 * self.rounding
    }
}

/// Judges one text for each parameter, in order, against its value after the next step. An empty text skips its
/// parameter. The fault is that of the first text that cannot be read, with its place in `typed`.
pub fn judge(run: &Run, typed: &[String]) -> Result<Verdict, (usize, Diagnostic)> {
    let wrong = |mistake, (headline, reason)| Verdict { right: false, mistake, headline, reason };
    let right = |(headline, reason)| Verdict { right: true, mistake: None, headline, reason };
    let Some(step) = run.next_step() else {
        return Ok(wrong(None, (String::new(), "The run ends here, so there is no step to guess.".to_owned())));
    };
    let texts = typed.iter().take(run.parameters().len()).enumerate().filter(|(_, text)| !text.trim().is_empty());
    let guess = |(parameter, text): (usize, &String)| {
        let (value, rounding) = read(run, step, text).map_err(|fault| (parameter, fault))?;
        Ok(Guess { parameter, value, rounding, old: run.parameters()[parameter] })
    };
    let guesses = texts.map(guess).collect::<Result<Vec<_>, _>>()?;
    if guesses.is_empty() {
        return Ok(wrong(None, (String::new(), "Nothing was guessed.".to_owned())));
    }

    let answer = &step.after.parameters;
    let all =
        |test: fn(&Guess, f64) -> bool, point: &[f64]| guesses.iter().all(|guess| test(guess, point[guess.parameter]));
    let said = |opening: &str, rest: &str| sentence(run, step, &guesses, opening, rest);
    if all(Guess::is, answer) {
        return Ok(right(said("Right", "")));
    }
    let differs = |point: &[f64]| {
        guesses.iter().any(|guess| {
            (point[guess.parameter] - answer[guess.parameter]).abs()
                > 1e-6 * (answer[guess.parameter] - guess.old).abs()
        })
    };
    let mut slips = Mistake::all_landings(run.settings(), step, run.last_step());
    slips.retain(|(_, point)| differs(point));
    let slip = |fits: &dyn Fn(&[f64]) -> bool| slips.iter().find(|(_, point)| fits(point)).map(|(mistake, _)| *mistake);
    let explained = |mistake: Mistake| format!("You get your answer {}", mistake.lesson());
    let named = |mistake: Mistake| wrong(Some(mistake), said("Not quite", &explained(mistake)));

    if all(Guess::rounds, answer) {
        let classic = || slips.iter().filter(|(mistake, _)| mistake.is_classic());
        if let Some((mistake, _)) = classic().find(|(_, point)| all(Guess::is, point)) {
            return Ok(named(*mistake));
        }
        let is_coarse = (differs(run.parameters()) && all(Guess::rounds, run.parameters()))
            || classic().any(|(_, point)| all(Guess::rounds, point));
        return Ok(match is_coarse {
            true => wrong(
                None,
                said("Too rough to tell", "Yours rounds to that, but so would a wrong answer. Give one more digit."),
            ),
            false => right(said("Right, to the digits you gave", "")),
        });
    }
    // A slip may be made for one parameter and not for another. A guess of one digit fits too many slips to name any.
    let is_telling =
        |guess: &Guess, number: f64| guess.rounds(number) && guess.rounding <= 0.2 * (number - guess.old).abs();
    let in_part = |point: &[f64]| {
        guesses.iter().all(|guess| {
            guess.rounds(answer[guess.parameter])
                || guess.is(point[guess.parameter])
                || is_telling(guess, point[guess.parameter])
        })
    };
    if let Some(mistake) = slip(&|point| all(Guess::is, point)).or_else(|| slip(&in_part)) {
        return Ok(named(mistake));
    }
    // Different slips may lie behind different parameters: the first that can be told is named.
    let mut missed = guesses.iter().filter(|guess| !guess.rounds(answer[guess.parameter]));
    if let Some(guess) = missed.next()
        && let Some(mistake) =
            slip(&|point| guess.is(point[guess.parameter]) || is_telling(guess, point[guess.parameter]))
    {
        return Ok(wrong(
            Some(mistake),
            sentence(run, step, std::slice::from_ref(guess), "Not quite", &explained(mistake)),
        ));
    }
    let share = |guess: &Guess| (guess.value - guess.old) / (answer[guess.parameter] - guess.old);
    let missed: Vec<f64> = guesses.iter().filter(|guess| !guess.rounds(answer[guess.parameter])).map(share).collect();
    let how = match () {
        () if missed.iter().all(|share| (share - 1.0).abs() < 0.1) => "You are close: look for a slip in rounding.",
        () if missed.iter().all(|share| *share == 0.0) => "Yours is the value before the step.",
        () if missed.iter().all(|share| *share > 0.0 && share.is_finite()) => {
            "You went the right way, but no usual slip explains how far. Compare the working."
        }
        () => "Your answer fits none of the usual slips, so compare it with the working.",
    };
    Ok(wrong(None, said("Not quite", how)))
}

/// The opening, and after it the true values and the rest. Where room is short, fewer values are given.
fn sentence(run: &Run, step: &Step, guesses: &[Guess], opening: &str, rest: &str) -> (String, String) {
    let value = |guess: &Guess| {
        let (name, new) = (brief(&run.settings().names()[guess.parameter]), step.after.parameters[guess.parameter]);
        let verb = if new == guess.old { "stays at" } else { "goes to" };
        format!("{name} {verb} {}", digits(new, super::arithmetic::digits_to_tell(guess.old, new)))
    };
    let missed = guesses.iter().find(|guess| !guess.rounds(step.after.parameters[guess.parameter]));
    let values = [Some(list(guesses.iter().map(value), "and")), missed.map(value)];
    let mut reasons = values.into_iter().flatten().map(|values| format!("{values}. {rest}"));
    match reasons.find(|reason| fits(&format!("{opening}: {reason}"))) {
        Some(reason) => (format!("{opening}:"), reason),
        None => (format!("{opening}."), rest.to_owned()),
    }
}

/// The value of a number or of arithmetic, and half of a number's last digit.
fn read(run: &Run, step: &Step, typed: &str) -> Result<(f64, f64), Diagnostic> {
    let parameters = run.settings().parameters().iter().map(|own| (own.name.as_str(), own.array(run.parameters())));
    let names: Vec<(&str, Array)> =
        parameters.chain(["rate", "η"].map(|name| (name, Array::number(step.after.rate)))).collect();
    // A comma that has no other meaning is a decimal one.
    let text = if Formula::parse(typed).is_ok() { typed.to_owned() } else { typed.replace(',', ".") };
    let value = value_of(&text, &names)?;
    if !value.is_finite() {
        return Err(Diagnostic::error("this has no value")
            .at(0..text.len())
            .help("type a number, or arithmetic such as 1 - 0.1*2"));
    }
    Ok((value, rounding_of(&text)))
}
