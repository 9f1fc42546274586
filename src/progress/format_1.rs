//! Reads progress format 1, which release 0.1.0 wrote: a file for each course, with a record for each lesson.
//!
//! A record can be turned into format 2 only beside its lesson, so that happens when its course is next used. The old
//! file is never changed. It is renamed once all of its records have been taken in.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::identity::are_near_titles;
use super::record::{Attempt, CellRecord, CellState, History, LessonRecord, Place, Time};
use crate::descent::Changes;
use crate::files::canonical_folder;
use crate::lesson::{Answer, Choices, Course, Exercise, LessonFile, short_digest};

const BUILT_IN: &str = "built-in";
/// The built-in challenges had two hints each, but for these, which had three.
const WITH_THREE_HINTS: [&str; 5] = ["reach-the-bottom", "fit-in-thirty", "off-the-saddle", "true-fare", "island"];
/// Stands for the time when an answer was shown. Attempts are numbered from 1 before it, and on from it afterwards.
const SHOWN: Time = Time(1000);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OldFile {
    version: u64,
    /// The absolute path of the course's folder, or [`BUILT_IN`].
    course: String,
    progress: OldProgress,
    #[serde(skip)]
    pub path: PathBuf,
    /// Of the file's bytes.
    #[serde(skip)]
    pub digest: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OldProgress {
    /// The key of the lesson last open.
    last: Option<String>,
    /// By the keys that [`old_keys`] gives.
    lessons: BTreeMap<String, OldLesson>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OldLesson {
    place: String,
    index: usize,
    length: usize,
    exercises: Vec<String>,
    finished: bool,
    cells: BTreeMap<String, OldCell>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct OldCell {
    step: u64,
    run: usize,
    changes: BTreeMap<String, Changes>,
    guessed: u64,
    answers: Vec<String>,
    attempts: Vec<OldAttempt>,
    /// The solution, or a quiz's answer, counted as the last hint.
    hints: usize,
    solved: bool,
}

#[derive(Clone, Debug, Deserialize)]
struct OldAttempt {
    answer: String,
    right: bool,
}

/// An old record, turned into format 2 for one lesson.
pub struct Migrated {
    /// The index in [`Course::known_files`].
    pub file: usize,
    pub digest: u32,
    pub record: LessonRecord,
}

impl OldFile {
    /// `None` unless the bytes are a whole file of format 1.
    pub fn parse(path: &Path, bytes: &[u8]) -> Option<Self> {
        let file: Self = toml::from_slice(bytes).ok()?;
        (file.version == 1).then(|| Self { path: path.to_owned(), digest: short_digest(bytes), ..file })
    }

    /// A digest for each record, by which the new file remembers that it has been taken in.
    pub fn digests(&self) -> impl Iterator<Item = u32> {
        self.progress.lessons.keys().map(|key| self.digest_of(key))
    }

    fn digest_of(&self, key: &str) -> u32 {
        short_digest(format!("{} {key}", self.digest).as_bytes())
    }

    /// Those records that `is_wanted` by their digests and that belong to the course's lessons.
    pub fn migrate(&self, course: &Course, is_wanted: impl Fn(u32) -> bool) -> Vec<Migrated> {
        let wanted: Vec<_> = self.progress.lessons.iter().filter(|(key, _)| is_wanted(self.digest_of(key))).collect();
        if wanted.is_empty() {
            return Vec::new();
        }
        let (indices, is_own) = self.candidates(course);
        let files: &[&LessonFile] = &indices.iter().map(|index| &course.known_files()[*index]).collect::<Vec<_>>();
        let keys = old_keys(files);
        // The records that the old release still found go first, and then those that it had lost.
        let (mut found, mut lost) = (Vec::new(), Vec::new());
        for (key, lesson) in wanted {
            let named = keys.get(key).map_or(&[][..], Vec::as_slice);
            let mut owners: Vec<usize> = named.iter().copied().filter(|file| lesson.was_in(files[*file])).collect();
            if is_own && owners.is_empty() {
                owners.extend(named.first());
            }
            let list = if owners.is_empty() { &mut lost } else { &mut found };
            if owners.is_empty() {
                owners.extend(lesson.likeliest_file(key, files));
            }
            for file in owners {
                let record = self.convert(key, lesson, files[file]);
                list.extend(record.map(|record| Migrated { file: indices[file], digest: self.digest_of(key), record }));
            }
        }
        found.into_iter().chain(lost).collect()
    }

    /// The indices of the known files that the records may belong to, and whether those are where they were.
    fn candidates(&self, course: &Course) -> (Vec<usize>, bool) {
        let files = course.known_files();
        let indices = |keep: &dyn Fn(&LessonFile) -> bool| (0..files.len()).filter(|at| keep(&files[*at])).collect();
        if self.course == BUILT_IN {
            return (indices(&LessonFile::is_built_in), true);
        }
        let home = canonical_folder(self.course.as_ref());
        let is_home = |folder: &Path| self.course == folder.to_string_lossy() || home == folder;
        let own: Vec<usize> = indices(&|file| file.canonical_folder().is_some_and(is_home));
        match own.is_empty() && self.folder_is_gone() {
            true => (indices(&|file| !file.is_built_in()), false),
            false => (own, true),
        }
    }

    fn folder_is_gone(&self) -> bool {
        Course::in_folder(Path::new(&self.course)).map_or(true, |course| course.all().is_empty())
    }

    /// `None` while the lesson has a fault that hides its cells.
    fn convert(&self, key: &str, old: &OldLesson, file: &LessonFile) -> Option<LessonRecord> {
        let exercises: HashMap<_, _> = file.outline()?.cells.iter().map(|cell| (&cell.key, &cell.exercise)).collect();
        let convert = |(key, cell): (&String, &OldCell)| {
            let record = match exercises.get(key).copied().and_then(Option::as_ref) {
                Some(Exercise::Quiz(answer)) => cell.as_quiz(Some(answer)),
                Some(Exercise::VariedQuiz) => cell.as_quiz(None),
                Some(Exercise::Challenge { .. }) if self.course == BUILT_IN => {
                    cell.as_challenge(if WITH_THREE_HINTS.contains(&key.as_str()) { 3 } else { 2 })
                }
                Some(Exercise::Challenge { hints, .. }) => cell.as_challenge(*hints),
                None => cell.record(cell.attempts(), usize::MAX),
            };
            (key.clone(), record)
        };
        Some(LessonRecord {
            active: Time(if self.progress.last.as_deref() == Some(key) { 2 } else { 1 }),
            finished: old.finished,
            place: (old.length > 0).then(|| Place { key: old.place.clone(), index: old.index }),
            cells: old.cells.iter().map(convert).collect(),
            ..LessonRecord::default()
        })
    }
}

/// The files that format 1 knew by each key: a file's name without its leading number or, where numbers were all that
/// told the names apart, its title. Two files could have the same key.
fn old_keys(files: &[&LessonFile]) -> HashMap<String, Vec<usize>> {
    let (mut names, mut titles) = (HashMap::new(), HashMap::new());
    for file in files {
        *names.entry(file.bare_name()).or_insert(0) += 1;
        *titles.entry(file.title()).or_insert(0) += 1;
    }
    let mut keys: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, file) in files.iter().enumerate() {
        let (name, title) = (file.bare_name(), file.title());
        let key = if !name.is_empty() && !name.contains(|c: char| c.is_ascii_digit()) && names[name] == 1 {
            name.to_owned()
        } else if titles[title] == 1 {
            title.to_owned()
        } else {
            format!("{title} ({})", file.stem())
        };
        keys.entry(key).or_default().push(index);
    }
    keys
}

impl OldLesson {
    /// The keys of the cells that the learner worked in.
    fn keys(&self) -> impl Iterator<Item = &String> {
        self.cells.keys().chain([&self.place])
    }

    fn was_in(&self, file: &LessonFile) -> bool {
        file.outline().is_some_and(|outline| self.keys().any(|key| outline.position(key).is_some()))
    }

    /// For a key that no file has any more: a file with all of the record's cells, and either a name or title like the
    /// key or a cell of the same text. Of copies, the oldest.
    fn likeliest_file(&self, key: &str, files: &[&LessonFile]) -> Option<usize> {
        // A cell with no id has a digest of its text for its key. The empty text's says nothing.
        let empty = format!("text-{:016x}", crate::lesson::digest(b""));
        let knows_a_text = self.keys().any(|key| key.starts_with("text-") && *key != empty);
        let has_the_cells = |file: &LessonFile| {
            let keys: HashSet<&String> = file.outline().iter().flat_map(|it| &it.cells).map(|cell| &cell.key).collect();
            self.keys().chain(&self.exercises).all(|key| keys.contains(key))
        };
        let is_like_the_key = |file: &LessonFile| {
            file.bare_name() == key
                || key.ends_with(&format!(" ({})", file.stem()))
                || are_near_titles(key, file.title())
        };
        let candidates = files.iter().enumerate();
        let candidates = candidates.filter(|(_, file)| has_the_cells(file) && (knows_a_text || is_like_the_key(file)));
        let best = candidates.min_by_key(|(_, file)| (!is_like_the_key(file), file.stamp().map(|stamp| stamp.created)));
        best.map(|(index, _)| index)
    }
}

impl OldCell {
    fn attempts(&self) -> Vec<Attempt> {
        self.attempts.iter().map(|old| Attempt::new(old.answer.clone(), old.right)).collect()
    }

    /// There is no one answer to a quiz whose numbers have come to vary.
    fn as_quiz(&self, answer: Option<&Answer>) -> CellRecord {
        let mut attempts = self.attempts();
        // Choices that were tried after the right one were on the screen, but not among the attempts.
        let explored = self.answers.iter().filter(|answer| self.attempts.iter().all(|old| old.answer != **answer));
        attempts.extend(explored.map(|answer| Attempt::new(answer.clone(), false)));
        if let Some(Choices { list: choices, .. }) = answer.and_then(Answer::choices) {
            for attempt in &mut attempts {
                if let Some(index) = choices.iter().position(|choice| choice.text.source() == attempt.text()) {
                    *attempt = Attempt { marked_right: attempt.marked_right, ..Attempt::of_choices(choices, &[index]) };
                }
            }
        }
        // Only the first 30 attempts were kept, so the right one may be missing.
        let lacks_the_right_one = self.solved && !attempts.iter().any(|attempt| attempt.marked_right);
        if lacks_the_right_one && answer.and_then(Answer::choices).is_none() {
            attempts.push(Attempt::new(answer.map(Answer::text).unwrap_or_default(), true));
        }
        let mut record = self.record(attempts, 0);
        record.state.revealed = self.hints > 0 && !self.answers.is_empty();
        // The answer could be shown only after a wrong one, so a right first answer came before it.
        if let Some(first) = record.history.attempts.first_mut() {
            (first.at, first.hints) = (Time(1), 0);
        }
        record
    }

    fn as_challenge(&self, hints: usize) -> CellRecord {
        let mut attempts = self.attempts();
        for attempt in &mut attempts {
            attempt.changes = changes_in(&attempt.text()).map(Box::new);
        }
        if self.solved && !attempts.iter().any(|attempt| attempt.marked_right) {
            attempts.push(Attempt::new(String::new(), true));
        }
        self.record(attempts, hints)
    }

    /// `hints` is how many the exercise had before its answer. Format 1 kept no order between hints and attempts, but
    /// it stopped counting hints once the exercise was solved. So they all came before the first right attempt.
    fn record(&self, mut attempts: Vec<Attempt>, hints: usize) -> CellRecord {
        let (shown, hints) = ((self.hints > hints).then_some(SHOWN), self.hints.min(hints));
        let first_right = attempts.iter().position(|attempt| attempt.marked_right).unwrap_or(usize::MAX);
        for (index, attempt) in attempts.iter_mut().enumerate() {
            let is_after_hints = index >= first_right;
            attempt.at = Time(index as u64 + 1 + shown.filter(|_| is_after_hints).map_or(0, |shown| shown.0));
            attempt.hints = if is_after_hints { hints } else { 0 };
        }
        let state = CellState {
            step: self.step,
            run: self.run,
            guessed: self.guessed,
            answers: self.answers.iter().map(|answer| vec![answer.clone()]).collect(),
            revealed: false,
            draw: None,
            changes: self.changes.clone(),
        };
        CellRecord { state, history: History { hints, hinted: None, shown, attempts }, practice: None }
    }
}

/// The changes in an attempt at a challenge, which format 1 wrote like `rate 0.3, start x 2`. `None` where a formula
/// has a comma of its own; that attempt keeps its mark.
fn changes_in(summary: &str) -> Option<Changes> {
    let mut changes = Changes::default();
    for entry in summary.split(", ") {
        let change = match entry.split_once(' ')? {
            (key @ ("start" | "constants" | "bounds"), rest) => {
                let (name, value) = rest.rsplit_once(' ')?;
                Changes::typed(&format!("{key}.{name}"), value)
            }
            (key, value) => Changes::typed(key, value),
        };
        changes = changes.with(&change.ok()?);
    }
    Some(changes)
}
