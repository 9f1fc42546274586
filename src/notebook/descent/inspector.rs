//! The inspector's state: how far it is scrolled, and which entry of θ it works through.

use std::ops::Range;

use crate::descent::{Run, Settings, Step};
use crate::diagnostic::Diagnostic;
use crate::formula::Shape;
use crate::notation::with_symbols;

/// Up to so many entries are all listed and worked through. Of more, the learner picks one.
const MOST_IN_FULL: usize = 13;

pub struct Inspector {
    pub scroll: usize,
    entry: usize,
}

impl Inspector {
    /// It starts on the entry with the steepest slope, since in a network many have none.
    pub fn new(run: &Run) -> Self {
        let gradient = run.last_step().map_or(run.state().gradient(), Step::gradient);
        let slopes = gradient.iter().map(|slope| slope.abs()).enumerate();
        let steepest = slopes.filter(|(_, slope)| *slope > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
        Self { scroll: 0, entry: steepest.map_or(0, |(entry, _)| entry) }
    }

    pub fn shows_one_entry(settings: &Settings) -> bool {
        settings.names().len() > MOST_IN_FULL
    }

    /// The entries to show in full.
    pub fn entries(&self, settings: &Settings) -> Range<usize> {
        let (count, entry) = (settings.names().len(), self.entry.min(settings.names().len() - 1));
        if Self::shows_one_entry(settings) { entry..entry + 1 } else { 0..count }
    }

    /// Goes to the next entry or the one before, and round at the ends.
    pub fn move_by(&mut self, by: isize, settings: &Settings) {
        let here = self.entries(settings).start as isize;
        self.entry = (here + by).rem_euclid(settings.names().len() as isize) as usize;
    }

    /// Goes to an entry such as `W[3, 5]`, or to the first entry of an array.
    pub fn pick(&mut self, typed: &str, settings: &Settings) -> Result<(), Diagnostic> {
        let wanted: String = typed.split_whitespace().collect();
        let name = wanted.split('[').next().unwrap_or_default();
        let parameters = settings.parameters();
        let Some(own) = parameters.iter().find(|own| own.name == name || with_symbols(&own.name) == name) else {
            let fault = Diagnostic::error(format!("there is no parameter `{name}`")).at(0..typed.len());
            let fault = fault.help(format!("type one such as {}", settings.names()[self.entries(settings).start]));
            return Err(fault.suggest(name, parameters.iter().map(|own| own.name.as_str())));
        };
        let index = &wanted[name.len()..];
        let is_meant = |entry: &usize| index.is_empty() || settings.names()[*entry][own.name.len()..] == *index;
        self.entry = own.entries().find(is_meant).ok_or_else(|| {
            let [first, last] = [own.first, own.entries().end - 1].map(|entry| &settings.names()[entry]);
            let help = if own.shape == Shape::Number {
                format!("type {first}")
            } else {
                format!("type one from {first} to {last}")
            };
            Diagnostic::error(format!("`{name}` {}", own.shape.described())).at(0..typed.len()).help(help)
        })?;
        self.scroll = 0;
        Ok(())
    }
}
