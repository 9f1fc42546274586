//! Decides which saved record belongs to which of a folder's lessons.
//!
//! The rules are tried in order, the surest first, and each record and each lesson is paired at most once. So a copy
//! of a lesson starts afresh while the original is there, and a renamed lesson keeps its record even if a new one has
//! taken its old name.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::identity::{are_near_titles, file_number, wordings};
use super::record::{LessonRecord, Time};
use crate::files::{Stamp, canonical_folder};
use crate::lesson::{Course, LessonFile};

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    /// The same file name and the same text.
    Unchanged,
    SameId,
    /// The very same file on the disk, under another name.
    Renamed,
    /// The very same file on the disk, in another folder.
    Moved,
    /// The same file name, and still much the same lesson.
    Edited,
    /// Most of the same cells, in a file that is new or has changed.
    SameCells,
    /// The same file name, and anything at all in common.
    Rewritten,
    /// A copy that was there all along, now that the original is gone.
    OldCopy,
}

const AT_HOME: [Rule; 5] = [Rule::Unchanged, Rule::SameId, Rule::Renamed, Rule::Edited, Rule::SameCells];
const FROM_ELSEWHERE: [Rule; 4] = [Rule::Unchanged, Rule::SameId, Rule::Moved, Rule::SameCells];

type Records = BTreeMap<String, LessonRecord>;
/// A record with its key.
type Keyed<'a> = (&'a str, &'a LessonRecord);

/// For each of [`Course::known_files`], the key of its record.
pub fn match_records<'a>(records: &'a Records, course: &Course) -> Vec<Option<&'a str>> {
    let mut matcher = Matcher::new(course.known_files());
    matcher.apply(Rule::SameId, &in_folder(records, None), &mut |_| true);
    let folders: HashSet<&Path> = course.known_files().iter().filter_map(LessonFile::canonical_folder).collect();
    if folders.is_empty() {
        return matcher.keys;
    }
    let (own, foreign): (Vec<Keyed>, Vec<Keyed>) =
        keyed(records).partition(|(_, record)| record.identity.folder().is_some_and(|home| folders.contains(home)));
    for rule in AT_HOME {
        matcher.apply(rule, &own, &mut |_| true);
    }

    // A course with an `id` is the same course in any folder.
    let (with_ids, foreign): (Vec<Keyed>, Vec<Keyed>) =
        foreign.into_iter().partition(|(_, record)| course.id().is_some() && record.identity.course.is_some());
    let same_course: Vec<Keyed> =
        with_ids.into_iter().filter(|(_, record)| record.identity.course.as_deref() == course.id()).collect();
    for rule in AT_HOME {
        matcher.apply(rule, &same_course, &mut |_| true);
    }

    // Any other record made in another folder is taken only if its lesson is no longer there.
    let others: Vec<Keyed> = foreign.into_iter().filter(|(_, record)| may_have_left(record, &folders)).collect();
    let mut still_at_home = HashMap::new();
    let mut has_left = |(key, record): Keyed<'a>| {
        let home = record.identity.folder();
        leads_here(home, &folders)
            || !still_at_home.entry(home).or_insert_with(|| keys_at_home(records, home)).contains(key)
    };
    for rule in FROM_ELSEWHERE {
        matcher.apply(rule, &others, &mut has_left);
    }

    for rule in [Rule::Rewritten, Rule::OldCopy] {
        matcher.apply(rule, &own, &mut |_| true);
        matcher.apply(rule, &same_course, &mut |_| true);
    }
    matcher.apply(Rule::OldCopy, &others, &mut has_left);
    matcher.keys
}

fn keyed(records: &Records) -> impl Iterator<Item = Keyed<'_>> {
    records.iter().map(|(key, record)| (key.as_str(), record))
}

fn in_folder<'a>(records: &'a Records, folder: Option<&Path>) -> Vec<Keyed<'a>> {
    keyed(records).filter(|(_, record)| record.identity.folder() == folder).collect()
}

/// Whether the file of a record from another folder is not plainly the one that it was.
fn may_have_left(record: &LessonRecord, here: &HashSet<&Path>) -> bool {
    let identity = &record.identity;
    let Some(path) = identity.path() else { return false };
    !identity.is_same_file(Stamp::of(path)) || leads_here(identity.folder(), here)
}

/// Whether a folder has been moved here, with a symbolic link left in its place.
fn leads_here(folder: Option<&Path>, here: &HashSet<&Path>) -> bool {
    folder.is_some_and(|folder| here.contains(&*canonical_folder(folder)))
}

/// The keys of the records that still belong to a lesson in this folder.
fn keys_at_home<'a>(records: &'a Records, folder: Option<&Path>) -> HashSet<&'a str> {
    let Some(course) = folder.and_then(|folder| Course::in_folder(folder).ok()) else { return HashSet::new() };
    let (mut matcher, own) = (Matcher::new(course.known_files()), in_folder(records, folder));
    for rule in AT_HOME {
        matcher.apply(rule, &own, &mut |_| true);
    }
    matcher.taken
}

struct Matcher<'a, 'f> {
    files: &'f [LessonFile],
    /// For each file, the key of the record that it is paired with so far.
    keys: Vec<Option<&'a str>>,
    /// The same keys, as a set.
    taken: HashSet<&'a str>,
}

/// What a record and a file must share for a rule to be worth trying on them.
#[derive(PartialEq, Eq, Hash)]
enum Shared<'a> {
    Name(&'a Path),
    Id(&'a str),
    FileNumber(u32),
    Wording(u32),
}

impl<'a, 'f> Matcher<'a, 'f> {
    fn new(files: &'f [LessonFile]) -> Self {
        Self { files, keys: vec![None; files.len()], taken: HashSet::new() }
    }

    /// Pairs whatever the rule allows among the records and files that are left, the most alike first.
    fn apply(&mut self, rule: Rule, records: &[Keyed<'a>], is_available: &mut dyn FnMut(Keyed<'a>) -> bool) {
        let mut pairs = self.pairs(rule, records);
        pairs.sort_by(|(a, ..), (b, ..)| b.rank().total_cmp(&a.rank()));
        for (_, (key, record), file) in pairs {
            if self.keys[file].is_none() && !self.taken.contains(key) && is_available((key, record)) {
                self.keys[file] = Some(key);
                self.taken.insert(key);
            }
        }
    }

    fn pairs(&self, rule: Rule, records: &[Keyed<'a>]) -> Vec<(Likeness, Keyed<'a>, usize)> {
        let mut by_shared: HashMap<Shared, Vec<usize>> = HashMap::new();
        for (index, (_, record)) in records.iter().enumerate().filter(|(_, (key, _))| !self.taken.contains(key)) {
            for shared in rule.looks_for(record) {
                by_shared.entry(shared).or_default().push(index);
            }
        }
        let mut pairs = Vec::new();
        // With no record left, no file need be read.
        if by_shared.is_empty() {
            return pairs;
        }
        let are_built_in = records.iter().all(|(_, record)| record.identity.path.is_none());
        for (index, file) in self.files.iter().enumerate() {
            if self.keys[index].is_some() || file.is_built_in() != are_built_in {
                continue;
            }
            let shared = rule.finds_in(file);
            let mut candidates: Vec<usize> =
                shared.iter().filter_map(|it| by_shared.get(it)).flatten().copied().collect();
            candidates.sort_unstable();
            candidates.dedup();
            for (key, record) in candidates.into_iter().map(|candidate| records[candidate]) {
                pairs.extend(rule.allows(record, file).map(|likeness| (likeness, (key, record), index)));
            }
        }
        pairs
    }
}

impl Rule {
    fn looks_for(self, record: &LessonRecord) -> Vec<Shared<'_>> {
        let identity = &record.identity;
        match self {
            Self::Unchanged | Self::Edited | Self::Rewritten => Vec::from_iter(identity.name().map(Shared::Name)),
            Self::SameId => Vec::from_iter(identity.id.as_deref().map(Shared::Id)),
            Self::Renamed | Self::Moved => Vec::from_iter(identity.file_number.map(Shared::FileNumber)),
            Self::SameCells | Self::OldCopy => identity.wordings.iter().copied().map(Shared::Wording).collect(),
        }
    }

    fn finds_in(self, file: &LessonFile) -> Vec<Shared<'_>> {
        match self {
            Self::Unchanged | Self::Edited | Self::Rewritten => vec![Shared::Name(file.name())],
            Self::SameId => Vec::from_iter(file.id().map(Shared::Id)),
            Self::Renamed | Self::Moved => Vec::from_iter(file.stamp().and_then(file_number).map(Shared::FileNumber)),
            Self::SameCells | Self::OldCopy => wordings(file).into_iter().map(Shared::Wording).collect(),
        }
    }

    /// How alike they are, if the rule lets them be paired.
    fn allows(self, record: &LessonRecord, file: &LessonFile) -> Option<Likeness> {
        let identity = &record.identity;
        // These two are the usual cases, and are settled without parsing the lesson's cells.
        if file.is_built_in() || self == Self::Unchanged {
            let is_same = file.is_built_in() || identity.is_unchanged(file);
            return is_same.then(|| Likeness { same_file: identity.is_same_file(file.stamp()), ..Likeness::default() });
        }
        let have_different_ids = identity.id.as_deref().zip(file.id()).is_some_and(|(old, new)| old != new);
        if have_different_ids || file.stamp().is_none() {
            return None;
        }
        let it = Likeness::new(record, file);
        let is_related = it.near_title || it.cells > 0.0 || it.any_key;
        let is_allowed = match self {
            Self::Unchanged | Self::SameId => true,
            Self::Renamed => !it.same_name && (is_related || it.unreadable),
            Self::Moved => is_related || it.unreadable,
            Self::Edited if it.was_another_file => it.near_title && it.cells >= 0.5,
            Self::Edited => it.unreadable || (it.near_title && (it.same_file || it.cells >= 0.5 || it.all_keys)),
            Self::SameCells | Self::Rewritten if it.was_another_file => false,
            Self::SameCells => it.cells >= 0.8 || (it.near_title && it.cells > 0.5),
            Self::Rewritten => is_related,
            Self::OldCopy => it.near_title && it.cells > 0.5,
        };
        is_allowed.then_some(it)
    }
}

/// What a file has in common with the lesson that a record was made in.
#[derive(Default)]
struct Likeness {
    same_name: bool,
    same_file: bool,
    same_title: bool,
    near_title: bool,
    /// The share of the cells that are worded the same, from 0 to 1.
    cells: f64,
    /// Whether the file has any, and all, of the cells that the learner worked in.
    any_key: bool,
    all_keys: bool,
    /// The file has a fault that hides its cells, so nothing speaks against it.
    unreadable: bool,
    /// It is another file, which was already as it is now when the learner was last in the lesson.
    was_another_file: bool,
}

impl Likeness {
    fn new(record: &LessonRecord, file: &LessonFile) -> Self {
        let (identity, now) = (&record.identity, wordings(file));
        let common = identity.wordings.iter().filter(|wording| now.contains(wording)).count();
        let keys: HashSet<&String> =
            file.outline().iter().flat_map(|outline| &outline.cells).map(|cell| &cell.key).collect();
        let worked_in = || record.cells.keys().chain(record.place.as_ref().map(|place| &place.key));
        let same_file = identity.is_same_file(file.stamp());
        let written = file.stamp().and_then(|stamp| stamp.created.max(stamp.modified)).map(Time::from);
        Self {
            same_name: identity.name() == Some(file.name()),
            same_file,
            same_title: identity.title == file.title(),
            near_title: are_near_titles(&identity.title, file.title()),
            cells: 2.0 * common as f64 / (identity.wordings.len() + now.len()).max(1) as f64,
            any_key: worked_in().any(|key| keys.contains(key)),
            all_keys: worked_in().all(|key| keys.contains(key)),
            unreadable: file.outline().is_none(),
            was_another_file: !same_file && written.is_some_and(|written| written < record.active),
        }
    }

    /// Chooses among pairs that one rule allows.
    fn rank(&self) -> f64 {
        let signs = [self.same_name, self.same_file, self.same_title, self.near_title];
        self.cells + signs.into_iter().filter(|sign| *sign).count() as f64
    }
}
