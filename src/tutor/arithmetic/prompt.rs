//! What a learner needs in order to work out the next step by hand.

use super::clause::{Clause, digits_to_tell};
use super::opening::{self, model_in_words};
use super::page::Page;
use super::rule::in_symbols;
use super::slope::Slopes;
use super::worked::{self, MethodStep};
use crate::descent::{Run, Search, Settings, Step};
use crate::notation::{Charset, Line, Role, short};
use crate::tutor::brief;

/// How much of the rule the learner works through.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// All of it, from what it remembers.
    Whole,
    /// Just the lines that move the parameters. What they use is given.
    Moves,
}

/// What the next step is worked out from, without its answer, in at most so many lines.
pub fn prompt(run: &Run, rows: usize, columns: usize, charset: Charset) -> Vec<Line> {
    let (settings, page) = (run.settings(), Page { rows, columns, charset, is_steady: false });
    let Some(step) = run.next_step() else {
        return run.last_step().map_or_else(|| opening::lines(run, page), |step| worked::lines(settings, step, page));
    };
    let slopes = Slopes { objective: run.objective(), theta: run.parameters(), batch: step.rows.as_deref() };
    let asking = Asking { settings, step, method: MethodStep::new(settings, step), page };
    let entries = run.parameters().len();
    let values = |count: usize| (0..count).map(|entry| slopes.label(entry).and(Clause::value(step.gradient()[entry])));

    let by_hand = slopes.formulas(4 * rows).filter(|_| slopes.are_practical()).and_then(|formulas| {
        let error = run.objective().fit().map(|fit| Clause::plain(model_in_words(fit, settings)));
        let slopes: Vec<Clause> = slopes.givens().into_iter().chain(error).chain(formulas).collect();
        // The status line has the parameters and the rate too, so they are the first to go.
        let without_givens = || page.stack([page.flow([slopes.clone(), asking.rule(Part::Moves)].concat())]);
        asking.fitted(&slopes, entries).or_else(|| without_givens().filter(|_| settings.is_plain()))
    });
    let most = entries.min(4 * rows);
    by_hand
        .or_else(|| (1..=most).rev().find_map(|count| asking.fitted(&values(count).collect::<Vec<_>>(), count)))
        .unwrap_or_else(|| page.some(values(entries.min(most + 1))))
}

struct Asking<'a> {
    settings: &'a Settings,
    step: &'a Step,
    method: MethodStep<'a>,
    page: Page,
}

impl Asking<'_> {
    /// The prompt for so many entries of θ, with these clauses for their slopes.
    fn fitted(&self, slopes: &[Clause], count: usize) -> Option<Vec<Line>> {
        [Part::Whole, Part::Moves].into_iter().find_map(|part| {
            let (givens, rule, page) = (self.givens(part, count), self.page.flow(self.rule(part)), self.page);
            let slopes = if self.needs_slopes(part) { slopes } else { &[] };
            let apart = page.stack([page.flow(givens.clone()), page.flow(slopes.to_vec()), rule.clone()]);
            apart.or_else(|| page.stack([page.flow([&givens, slopes].concat()), rule]))
        })
    }

    fn rule(&self, part: Part) -> Vec<Clause> {
        let moves = |line: usize| self.settings.rule().is_none_or(|rule| rule.assigned[line].is_some());
        let lines = in_symbols(self.settings, Role::Plain).into_iter().enumerate();
        lines.filter(|(line, _)| part == Part::Whole || moves(*line)).map(|(_, clause)| clause).collect()
    }

    fn needs_slopes(&self, part: Part) -> bool {
        let Some(rule) = self.settings.rule().filter(|_| part == Part::Moves) else {
            return self.settings.search() != Some(Search::Newton) || self.step.gradient().len() == 1;
        };
        let mut moves = rule.lines.iter().zip(&rule.assigned).filter(|(_, own)| own.is_some());
        self.settings.built_in().is_none() || moves.any(|(line, _)| line.reads("g"))
    }

    /// Where so many entries stand before the step, what else the rule reads about them, and the rate.
    fn givens(&self, part: Part, count: usize) -> Vec<Clause> {
        let (settings, Step { before, after, .. }) = (self.settings, self.step);
        let memory = settings.rule().map_or(&[][..], |rule| &rule.memory);
        let (own_memory, shared_memory): (Vec<_>, Vec<_>) = memory
            .iter()
            .filter(|_| part == Part::Whole)
            .partition(|kept| kept.shape.size() == before.parameters.len());
        let entry = |entry: usize| {
            let (from, to) = (before.parameters[entry], after.parameters[entry]);
            let value = Clause::written(digits_to_tell(from, to), Role::Plain, |figures| figures.number(from));
            let mut clause = Clause::plain(format!("{} = ", brief(&settings.names()[entry]))).and(value);
            for kept in &own_memory {
                clause = clause.then(format!(", {} {}", kept.name, short(before.memory[kept.first + entry])));
            }
            if part == Part::Moves || settings.search().is_some() {
                for used in (self.method.update)(entry).quantities.into_iter().filter(|used| used.is_used_directly) {
                    clause = clause.then(format!(", {} ", used.name)).and(used.value);
                }
            }
            match settings
                .bounds
                .as_ref()
                .map(|bounds| bounds[entry])
                .filter(|ends| ends.low.is_finite() || ends.high.is_finite())
            {
                Some(range) => clause.then(format!(", kept in [{}, {}]", short(range.low), short(range.high))),
                None => clause,
            }
        };
        let named = |name: &str, value: Clause| Clause::plain(format!("{name} = ")).and(value);
        let mut givens: Vec<Clause> = (0..count).map(entry).collect();
        for kept in shared_memory {
            givens.push(named(&kept.name, Clause::list(before.memory[kept.entries()].iter().copied().take(8))));
        }
        let used = self.method.shared.iter().filter(|used| part == Part::Moves && used.is_used_directly);
        givens.extend(used.map(|used| named(&used.name, used.value.clone())));

        let inputs = self.step.inputs(settings);
        let rate = if settings.search() == Some(Search::Backtracking) { settings.rate.at(0, 0) } else { inputs.rate };
        let numbers = [("t", inputs.t as f64), ("epoch", inputs.epoch as f64), ("cost", inputs.cost)];
        let constants =
            settings.constants.iter().filter(|(_, value)| value.values.len() == 1 && settings.built_in().is_none());
        let is_read = |name: &str| {
            let lines = settings.rule().into_iter().flat_map(|rule| rule.lines.iter().zip(&rule.assigned));
            { lines }.any(|(line, own)| (part == Part::Whole || own.is_some()) && line.reads(name))
        };
        let read = numbers.into_iter().chain(constants.map(|(name, value)| (name.as_str(), value.values[0])));
        let read = read.filter(|(name, _)| is_read(name)).chain([("rate", rate)]);
        givens.extend(read.map(|(name, value)| Clause::plain(format!("{name} = {}", short(value)))));
        givens
    }
}
