//! The settings that a sweep varies, and their ranges.

use crate::descent::{Changes, Fault, Settings};
use crate::diagnostic::Diagnostic;
use crate::notation::{exact, list};

/// A range is logarithmic if its top is so many times its bottom: 100, less a little for rounding.
const LOG_RATIO: f64 = 99.999;
/// How far within its range a trial is made, if the end itself is not allowed, as a rate of 0 is not.
const JUST_INSIDE: f64 = 1e-4;

/// One setting or two. The first runs along the bottom of the chart.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep(pub(in crate::plot) Vec<SweptSetting>);

#[derive(Clone, Debug, PartialEq)]
pub struct SweptSetting {
    /// As the lesson names it, such as `beta`; and in full, such as `constants.beta`.
    pub name: String,
    key: String,
    pub range: [f64; 2],
    is_whole: bool,
}

impl Sweep {
    /// Each name is a setting that takes a number, a constant, or a parameter whose start is to vary.
    pub fn new(ranges: &[(String, [f64; 2])], settings: &Settings) -> Result<Self, Vec<Fault>> {
        if !(1..=2).contains(&ranges.len()) {
            let fault = Diagnostic::error(format!("a sweep varies one setting or two, not {}", ranges.len()));
            return Err(vec![Fault::new("sweep", fault.help("write it like { rate = [0.001, 1] }"))]);
        }
        let (mut swept, mut faults) = (Vec::<SweptSetting>::new(), Vec::new());
        for (name, range) in ranges {
            let mut report = |fault| faults.push(Fault::new(format!("sweep.{name}"), fault));
            match SweptSetting::new(name, *range, settings) {
                Ok(setting) if swept.iter().any(|other| other.key == setting.key) => {
                    report(Diagnostic::error(format!("`{name}` is swept twice")).help("keep one of them"));
                }
                Ok(setting) => swept.push(setting),
                Err(fault) => report(fault),
            }
        }
        if faults.is_empty() { Ok(Self(swept)) } else { Err(faults) }
    }

    /// Each name with its range, as a lesson writes them.
    pub fn ranges(&self) -> Vec<(String, [f64; 2])> {
        self.0.iter().map(|setting| (setting.name.clone(), setting.range)).collect()
    }

    /// Whether each setting that it varies has an effect among these.
    pub fn applies_to(&self, settings: &Settings) -> bool {
        self.0.iter().all(|setting| full_key(&setting.key, settings).is_ok())
    }

    /// The change that gives the swept settings the values at a point of the chart.
    pub fn changes_at(&self, point: [f64; 2]) -> Option<Changes> {
        let mut changes = Changes::default();
        for (setting, value) in self.0.iter().zip(point) {
            changes = changes.with(&setting.change(value).ok()?);
        }
        Some(changes)
    }

    /// The settings of the trial that lies these shares of the way along each range, if they are allowed.
    pub(super) fn trial(&self, base: &Settings, shares: [f64; 2]) -> Option<Settings> {
        let at = |shares: [f64; 2]| base.changed(&self.changes_at(self.point(shares))?).ok();
        at(shares).or_else(|| at(shares.map(|share| share.clamp(JUST_INSIDE, 1.0 - JUST_INSIDE))))
    }

    pub(in crate::plot) fn point(&self, shares: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.0.get(axis).map_or(0.0, |setting| setting.at(shares[axis])))
    }

    /// The keys with the swept settings made alike, so that two runs on the same chart of a sweep compare equal.
    pub(in crate::plot) fn other_keys(&self, settings: &Settings) -> Changes {
        settings.spelled_out().with(&self.changes_at(self.point([0.5; 2])).unwrap_or_default())
    }

    pub(super) fn varies_a_count(&self) -> bool {
        self.0.iter().any(|setting| setting.is_whole)
    }

    /// Whether a trial has a cost of its own to compile.
    pub(super) fn varies_a_constant(&self) -> bool {
        self.0.iter().any(|setting| setting.key.split_once('.').is_some_and(|(key, _)| key == "constants"))
    }
}

impl SweptSetting {
    fn new(name: &str, [low, high]: [f64; 2], settings: &Settings) -> Result<Self, Diagnostic> {
        let key = full_key(name, settings)?;
        if !(low < high && (high - low).is_finite()) {
            let fault = Diagnostic::error("a sweep must run from a lower number to a higher one");
            return Err(fault.help("write it like [0.001, 1]"));
        }
        let is_whole = Changes::typed(&key, "1.5").is_err();
        let setting = Self { name: name.to_owned(), key, range: [low, high], is_whole };
        for (just_inside, end) in [(JUST_INSIDE, low), (1.0 - JUST_INSIDE, high)] {
            if let Some(refusal) =
                setting.refusal(setting.at(just_inside), settings).and(setting.refusal(end, settings))
            {
                let fault = Diagnostic::error(format!("this sweep cannot reach {}: {}", exact(end), refusal.message));
                return Err(fault.help("narrow its range"));
            }
        }
        Ok(setting)
    }

    /// Why the setting cannot take this value, if it cannot.
    fn refusal(&self, value: f64, settings: &Settings) -> Option<Diagnostic> {
        match self.change(value) {
            Ok(change) => Some(settings.changed(&change).err()?.into_iter().next()?.diagnostic),
            Err(fault) => Some(fault),
        }
    }

    pub fn is_log(&self) -> bool {
        self.range[0] > 0.0 && self.range[1] >= LOG_RATIO * self.range[0]
    }

    /// The value that lies this share of the way along the range.
    fn at(&self, share: f64) -> f64 {
        let [low, high] = self.range;
        let value = if self.is_log() { low.powf(1.0 - share) * high.powf(share) } else { low + share * (high - low) };
        if self.is_whole { value.round() } else { value }
    }

    fn change(&self, value: f64) -> Result<Changes, Diagnostic> {
        Changes::typed(&self.key, &exact(if self.is_whole { value.round() } else { value }))
    }

    /// Its value among these settings, unless that is a formula or a word.
    pub fn value_in(&self, settings: &Settings) -> Option<f64> {
        settings.spelled_out().entries().get(&self.key)?.parse().ok()
    }
}

/// The key that a name stands for. A constant or a parameter comes before a setting of the same name.
fn full_key(name: &str, settings: &Settings) -> Result<String, Diagnostic> {
    let given = settings.keys.entries();
    let is_number = |key: &String| given.get(key).is_some_and(|value| value.parse::<f64>().is_ok());
    let parts = [format!("constants.{name}"), format!("start.{name}"), name.to_owned()];
    if let Some(key) = parts.into_iter().find(|key| key.contains('.') && is_number(key)) {
        return Ok(key);
    }
    if takes_a_number(name) {
        return match settings.keys.ignores(name) {
            Some(reason) => {
                Err(Diagnostic::error(format!("`{name}` has no effect here: {reason}")).help("sweep something else"))
            }
            None => Ok(name.to_owned()),
        };
    }
    let own_names = given.keys().filter(|key| is_number(key)).filter_map(|key| Some(key.split_once('.')?.1));
    let in_effect =
        crate::descent::Key::names().filter(|key| takes_a_number(key) && settings.keys.ignores(key).is_none());
    let choices: Vec<&str> = in_effect.chain(own_names.take(8)).collect();
    let fault = Diagnostic::error(format!("`{name}` is not a number that a sweep can vary"));
    Err(fault.help(format!("use {}", list(&choices, "or"))).suggest(name, choices.iter().copied()))
}

fn takes_a_number(key: &str) -> bool {
    let typed = Changes::typed(key, "1").ok().and_then(|changes| toml::Table::try_from(changes).ok());
    typed.is_some_and(|keys| keys.get(key).is_some_and(|value| value.is_float() || value.is_integer()))
}
