//! `[[cell.expect]]`: what a lesson claims about its runs, and whether that is so.

use super::document::Place;
use super::reader::Reader;
use super::{Labelled, raw};
use crate::descent::{Given, Measure, Parameter, Run, Settings, word};
use crate::diagnostic::Diagnostic;
use crate::formula::{Array, Shape};
use crate::notation::{digits, exact, list};
use crate::tutor::{agrees, diagnose};

impl Reader<'_> {
    /// `started` holds the runs when the lesson is being checked, and is empty when it is only opened.
    pub fn claim(&mut self, claim: &raw::Expect, runs: &[Labelled], started: &mut [Run], place: &Place) -> Option<()> {
        let before = self.faults.len();
        let label = claim.run.as_ref().unwrap_or(&runs[0].label);
        let Some(index) = runs.iter().position(|run| run.label == *label) else {
            let labels = runs.iter().map(|run| run.label.as_str());
            let fault = Diagnostic::error(format!("no run has the label `{label}`"))
                .help(format!("use {}", list(labels.clone(), "or")));
            self.report(&place.get("run"), fault.suggest(label, labels));
            return None;
        };
        let changed = match &claim.when {
            Some(when) => Some(self.settings(&runs[index].settings, when, &place.get("when"))?),
            None => None,
        };
        let settings = changed.as_ref().unwrap_or(&runs[index].settings);
        for (name, given) in claim.parameters.iter().flatten() {
            if let Err(fault) = claimed_values(name, given, settings) {
                self.faults.push(place.get("parameters").get(name).at_key(fault));
            }
        }
        let report = |faults: Vec<_>| faults.into_iter().for_each(|fault| self.report(&place.get("holds"), fault));
        let holds = claim.holds.as_ref().map(|text| Measure::new(text, settings)).transpose().map_err(report).ok()?;
        if claim.within.is_some_and(|within| !(0.0..f64::INFINITY).contains(&within)) {
            self.error(&place.get("within"), "`within` must be 0 or more", "give a small number, such as 1e-4");
        }
        let numbers = claim.cost.is_some() || claim.parameters.as_ref().is_some_and(|claimed| !claimed.is_empty());
        if self.intact && !numbers && claim.status.is_none() && claim.diagnosis.is_none() && holds.is_none() {
            self.error(place, "this claims nothing", "add `parameters`, `cost`, `status`, `diagnosis` or `holds`");
        }
        let own = started.get_mut(index).filter(|_| self.faults.len() == before)?;
        match changed {
            Some(settings) => self.verify(claim, holds.as_ref(), &mut Run::new(settings), place),
            None => self.verify(claim, holds.as_ref(), own, place),
        }
        Some(())
    }

    fn verify(&mut self, claim: &raw::Expect, holds: Option<&Measure>, run: &mut Run, place: &Place) {
        self.claims += 1;
        self.seek(run, claim.step.unwrap_or(u64::MAX));
        let step = run.step();
        if let (Some(wanted), Some(ending)) = (claim.step.filter(|wanted| *wanted > step), run.ending()) {
            let message =
                format!("the run never reaches step {wanted}: it ends at step {step} ({})", ending.status().name());
            return self.error(&place.get("step"), message, format!("write step = {step}, or let the run go further"));
        }
        let is_right = |got: f64, want: f64| {
            want.is_finite()
                && claim.within.map_or(agrees(got, want), |within| (got - want).abs() <= within * want.abs().max(1.0))
        };
        // The shortest of these that passes is the one to paste.
        let pasted = |got: f64| {
            [digits(got, 7), digits(got, 12)]
                .into_iter()
                .find(|text| text.parse().is_ok_and(|read| is_right(got, read)))
                .unwrap_or_else(|| format!("{got:e}"))
        };
        let mut claimed = Vec::new();
        for (name, given) in claim.parameters.iter().flatten() {
            let Ok((own, wanted)) = claimed_values(name, given, run.settings()) else { continue };
            claimed.push((place.get("parameters").get(name), name.as_str(), own.array(run.parameters()), wanted));
        }
        claimed.extend(claim.cost.map(|want| (place.get("cost"), "cost", Array::number(run.cost()), vec![want])));
        for (place, name, got, wanted) in claimed {
            let Some(entry) = (0..wanted.len()).find(|entry| !is_right(got.values[*entry], wanted[*entry])) else {
                continue;
            };
            let rounded: Vec<f64> = got.values.iter().map(|value| pasted(*value).parse().unwrap_or(*value)).collect();
            let to_paste =
                if got.shape == Shape::Number { pasted(got.values[0]) } else { word(&Given::of(got.shape, &rounded)) };
            let (entry_name, value) = (got.shape.entry_name(name, entry), pasted(got.values[entry]));
            let message = format!("at step {step}, {entry_name} is {value}, not {}", exact(wanted[entry]));
            self.error(&place, message, format!("write {} = {to_paste}", super::write::key(name)));
        }
        if let Some(holds) = holds.filter(|holds| !holds.holds(run.settings(), run.state())) {
            self.error(
                &place.get("holds"),
                format!("this does not hold at step {step}"),
                format!("there, {}", holds.describe(run.settings(), run.state(), exact)),
            );
        }
        if let Some((want, diagnosis)) = claim.diagnosis.map(|want| (want, diagnose(run)))
            && ![diagnosis.kind, diagnosis.descent_kind].contains(&want)
        {
            let got = diagnosis.kind;
            let message = format!("at step {step} the diagnosis is \"{}\", not \"{}\"", got.name(), want.name());
            self.error(&place.get("diagnosis"), message, format!("write diagnosis = \"{}\"", got.name()));
        }
        if let Some(want) = claim.status {
            self.seek(run, u64::MAX);
            if let Some(got) = run.ending().map(|ending| ending.status()).filter(|got| *got != want) {
                let message =
                    format!("the run ends at step {} as \"{}\", not \"{}\"", run.step(), got.name(), want.name());
                self.error(&place.get("status"), message, format!("write status = \"{}\"", got.name()));
            }
        }
    }
}

/// The parameter that a claim names, and the values that it claims.
fn claimed_values<'a>(
    name: &str,
    given: &Given,
    settings: &'a Settings,
) -> Result<(&'a Parameter, Vec<f64>), Diagnostic> {
    let names = || settings.parameters().iter().map(|own| own.name.as_str());
    let Some(own) = settings.parameters().iter().find(|own| own.name == name) else {
        let fault =
            Diagnostic::error(format!("`{name}` is not a parameter")).help(format!("use {}", list(names(), "or")));
        return Err(fault.suggest(name, names()));
    };
    let array =
        given.array(|_| Err(Diagnostic::error("a claimed value is a number or a list").help("remove the quotes")))?;
    if array.shape == own.shape {
        return Ok((own, array.values));
    }
    Err(Diagnostic::error(format!("{name} {}, but this {}", own.shape.described(), array.shape.described())).help(
        format!("give all of it, or claim one entry with `holds`, as in \"{} > 0\"", own.shape.entry_name(name, 0)),
    ))
}
