//! Finds the choice that a learner picked, in a quiz whose choices may since have been reworded or reordered.

use super::record::Attempt;
use crate::lesson::{Choice, Choices};

/// What it counts for, beside a likeness of 0 to 1 between the texts, that two choices are both right or both wrong,
/// and that they stand in the same place.
const SAME_VERDICT: f64 = 0.25;
const SAME_PLACE: f64 = 0.15;
/// A choice whose verdict has changed is the same choice only if its text is at least this alike.
const ALIKE: f64 = 0.5;

/// The rising indices among today's choices of those that were picked. `None` if none of them is left.
pub fn picks(choices: &Choices, attempt: &Attempt) -> Option<Vec<usize>> {
    let found = attempt.answer.iter().filter_map(|text| find_choice(&choices.list, text, attempt));
    Some(Vec::from_iter(found.collect::<std::collections::BTreeSet<usize>>())).filter(|picks| !picks.is_empty())
}

/// The index among today's choices of the one that had this text. `None` if it has been taken out.
fn find_choice(choices: &[Choice], picked: &str, attempt: &Attempt) -> Option<usize> {
    if let Some(index) = choices.iter().position(|choice| choice.text.source() == picked) {
        return Some(index);
    }
    match attempt.offered.iter().position(|text| text == picked) {
        Some(old_index) => find_reworded(choices, old_index, attempt),
        None => most_alike_with_verdict(choices, picked, attempt.marked_right),
    }
}

/// It goes by the choices on offer when the right one was picked, so adding or removing one later changes no mark.
pub fn every_wrong_choice_was_tried(choices: &[Choice], wrong: &[Attempt], right: &Attempt) -> bool {
    let picked: Vec<usize> =
        wrong.iter().filter_map(|attempt| find_choice(choices, &attempt.text(), attempt)).collect();
    let is_right_or_tried = |index: usize| choices[index].correct || picked.contains(&index);
    if right.offered.is_empty() {
        return (0..choices.len()).all(is_right_or_tried);
    }
    right.offered.iter().all(|text| {
        wrong.iter().any(|attempt| attempt.text() == *text)
            || find_choice(choices, text, right).is_some_and(is_right_or_tried)
    })
}

/// Pairs the texts that are gone with those that are new, the likeliest pair first.
fn find_reworded(choices: &[Choice], picked: usize, attempt: &Attempt) -> Option<usize> {
    let is_gone = |text: &str| choices.iter().all(|choice| choice.text.source() != text);
    let is_new = |choice: &Choice| attempt.offered.iter().all(|text| text != choice.text.source());
    let mut pairs = Vec::new();
    for (old, text) in attempt.offered.iter().enumerate().filter(|(_, text)| is_gone(text)) {
        for (new, choice) in choices.iter().enumerate().filter(|(_, choice)| is_new(choice)) {
            let likeness = likeness(text, choice);
            let place = if old == new { SAME_PLACE } else { 0.0 };
            if attempt.correct.contains(&old) == choice.correct {
                pairs.push((likeness + place + SAME_VERDICT, old, new));
            } else if likeness >= ALIKE {
                pairs.push((likeness + place, old, new));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    while let Some(&(_, old, new)) = pairs.first() {
        if old == picked {
            return Some(new);
        }
        pairs.retain(|(_, other_old, other_new)| *other_old != old && *other_new != new);
    }
    None
}

/// For an answer from format 1, which kept no list of the other choices.
fn most_alike_with_verdict(choices: &[Choice], picked: &str, was_right: bool) -> Option<usize> {
    let candidates = choices.iter().enumerate().filter(|(_, choice)| choice.correct == was_right);
    let scored: Vec<(f64, usize)> = candidates.map(|(index, choice)| (likeness(picked, choice), index)).collect();
    let (likeness, index) = *scored.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    (was_right || scored.len() == 1 || likeness >= ALIKE).then_some(index)
}

fn likeness(text: &str, choice: &Choice) -> f64 {
    strsim::sorensen_dice(&text.to_lowercase(), &choice.text.source().to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prose::Prose;

    /// Choices parted by `|`. A star marks a correct one.
    fn choices(list: &str) -> Vec<Choice> {
        let choice = |text: &str| Choice {
            text: Prose::new(text.trim_start_matches('*')),
            correct: text.starts_with('*'),
            why: Prose::default(),
        };
        list.split('|').map(choice).collect()
    }

    #[test]
    fn a_picked_choice_is_found_after_any_edit_that_keeps_it() {
        let cases = [
            ("Left|*Right|Still", 1, "*Right|Still|Left", Some(0)),
            ("Left|*Right|Still", 0, "*Right|Still|Back the way it came", Some(2)),
            ("no|maybe|*yes", 1, "It does not|It depends|*It does", Some(1)),
            ("no|*yes", 1, "*It does|It never will", Some(0)),
            ("no|*yes", 0, "*It does|It never will", Some(1)),
            ("increases|decreases|*stays", 0, "decreases fast|goes up|*stays", Some(1)),
            ("It overshots|*It crawls", 0, "It crawls|*It overshoots", Some(1)),
            ("*The cost rises|The cost falls", 1, "The cost rises fast|*The cost falls fast", Some(1)),
            ("Left|*Right|Still", 2, "Left|*Right", None),
            ("Left|*Right|Sideways", 0, "*Right|Sideways on", None),
            ("Left|*Right", 0, "*Neither|Right", None),
        ];
        for (before, picked, after, found) in cases {
            let attempt = Attempt::of_choices(&choices(before), &[picked]);
            assert_eq!(find_choice(&choices(after), &attempt.answer[0], &attempt), found, "{before} to {after}");
        }
    }
}
