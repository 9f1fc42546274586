//! A learner's progress in one course: each lesson with its record.

use std::sync::Arc;

use super::change::{Change, Edit, Progress, RecordRef};
use super::identity::Identity;
use super::matching::match_records;
use super::record::LessonRecord;
use super::standing::Standing;
use super::store::Stored;
use crate::lesson::{Course, digest};

pub struct CourseProgress<'a> {
    course: &'a Course,
    progress: Progress,
    /// For each of [`Course::known_files`], the key of its record.
    keys: Vec<Option<String>>,
    /// The records of format 1 that have been taken in here, but not yet in the file.
    migrations: Vec<Change>,
}

impl<'a> CourseProgress<'a> {
    pub fn new(stored: Stored, course: &'a Course) -> Self {
        let Stored { progress, old_files, .. } = stored;
        let keys = match_records(&progress.lessons, course).into_iter().map(|key| key.map(str::to_owned)).collect();
        let mut this = Self { course, progress, keys, migrations: Vec::new() };
        for old_file in old_files {
            for old in old_file.migrate(course, |digest| !this.progress.migrated.contains(&digest)) {
                let record = this.reference_by_file(old.file);
                let change = Change::new(&record, Edit::Migrate { digest: old.digest, old: Box::new(old.record) });
                this.progress.apply(&change);
                this.keys[old.file] = Some(record.key.clone());
                this.migrations.push(change);
            }
        }
        this
    }

    /// The record of the lesson at this index in the course.
    pub fn record(&self, index: usize) -> Option<&LessonRecord> {
        self.progress.lessons.get(self.key(index)?)
    }

    pub fn key(&self, index: usize) -> Option<&str> {
        self.keys[self.course.known_index(index)].as_deref()
    }

    /// Whether any lesson in the course's folder has the record with this key.
    pub fn is_in_use(&self, key: &str) -> bool {
        self.keys.iter().any(|used| used.as_deref() == Some(key))
    }

    pub fn standing(&self, index: usize) -> Standing {
        Standing::new(self.course.file(index), self.record(index))
    }

    /// The index of the lesson that the learner was last in.
    pub fn last_open(&self) -> Option<usize> {
        let started = self.course.all().filter_map(|index| Some((index, self.record(index)?)));
        let latest = started.filter(|(_, record)| record.place.is_some()).max_by_key(|(_, record)| record.active);
        latest.map(|(index, _)| index)
    }

    /// Names the lesson's record, or a new one, for making changes to it.
    pub fn reference(&self, index: usize) -> Arc<RecordRef> {
        self.reference_by_file(self.course.known_index(index))
    }

    /// Gives the lesson a record that no other lesson has, although nothing shows any more that it is this one's.
    pub fn assign(&mut self, index: usize, key: &str) {
        self.keys[self.course.known_index(index)] = Some(key.to_owned());
    }

    /// The changes that make the file agree with what was found here. Saving them lets each record follow its lesson
    /// through one edit after another.
    pub fn updates(&self) -> Vec<Change> {
        let mut changes = self.migrations.clone();
        for (index, (file, key)) in self.course.known_files().iter().zip(&self.keys).enumerate() {
            let Some(record) = key.as_ref().and_then(|key| self.progress.lessons.get(key)) else { continue };
            if !record.identity.is_up_to_date(file, self.course) && file.outline().is_some() {
                changes.push(Change::new(&self.reference_by_file(index), Edit::Identify));
            }
        }
        changes
    }

    fn reference_by_file(&self, index: usize) -> Arc<RecordRef> {
        let identity = Identity::of(&self.course.known_files()[index], self.course);
        let key = self.keys[index].clone().unwrap_or_else(|| self.free_key(&identity));
        let resets = self.progress.lessons.get(&key).map_or(0, |record| record.resets);
        Arc::new(RecordRef { key, identity, resets })
    }

    /// It depends only on the lesson, so two terminals that start the same lesson at once share one record.
    fn free_key(&self, identity: &Identity) -> String {
        let mut key = match identity.path() {
            Some(path) => format!("{:016x}", digest(path.as_os_str().as_encoded_bytes())),
            None => identity.id.clone().unwrap_or_default(),
        };
        while self.progress.lessons.contains_key(&key) {
            key = format!("{:016x}", digest(key.as_bytes()));
        }
        key
    }
}
