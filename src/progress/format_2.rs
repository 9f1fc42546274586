//! The text of a progress file: its version, and then each lesson's record.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::change::Progress;

/// Raising it needs a tested migration from every earlier one.
pub const VERSION: i64 = 2;

#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub version: i64,
    pub progress: Progress,
}

/// The TOML of each record, by its key, as it was last written.
#[derive(Default)]
pub struct RecordTexts(HashMap<String, String>);

impl RecordTexts {
    pub fn forget(&mut self, key: &str) {
        self.0.remove(key);
    }

    pub fn whole_file(&mut self, progress: &Progress) -> Result<String, toml::ser::Error> {
        let without_records = Progress { migrated: progress.migrated.clone(), ..Progress::default() };
        let mut text = toml::to_string(&Contents { version: VERSION, progress: without_records })?;
        for (key, record) in &progress.lessons {
            if !self.0.contains_key(key) {
                let in_its_place = under("progress", under("lessons", under(key, record)));
                self.0.insert(key.clone(), toml::to_string(&in_its_place)?);
            }
            text.extend(["\n", &self.0[key]]);
        }
        Ok(text)
    }
}

fn under<T>(key: &str, value: T) -> BTreeMap<&str, T> {
    BTreeMap::from([(key, value)])
}
