//! Saves progress soon after it changes, on a thread of its own, so that a slow disk never delays a key.

use std::io;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::store::cannot_save;
use super::{Progress, Store};

/// Changes that come closer together than this are saved together.
const GATHER: Duration = Duration::from_millis(400);
const LOOK_IN: Duration = Duration::from_millis(25);

type Saved = io::Result<(Progress, Option<String>)>;

pub struct Saver {
    store: Store,
    /// All that is known, saved or not.
    known: Progress,
    unsaved: Option<Progress>,
    due: Option<Instant>,
    /// The changes that are being written, and the thread that writes them.
    writing: Option<(Progress, JoinHandle<Saved>)>,
    notice: Option<String>,
    /// A failing disk is mentioned once.
    has_failed: bool,
}

impl Saver {
    pub fn open(store: Store) -> Self {
        let (known, notice) = store.open();
        Self {
            has_failed: notice.is_some() && store.read().is_err(),
            store,
            known,
            unsaved: None,
            due: None,
            writing: None,
            notice,
        }
    }

    /// All that is known, with what other terminals have saved by now.
    pub fn progress(&mut self) -> &Progress {
        if self.unsaved.is_none()
            && self.writing.is_none()
            && let Ok(progress) = self.store.read()
        {
            self.known = progress;
        }
        &self.known
    }

    pub fn add(&mut self, changes: Progress) {
        self.known.merge(changes.clone());
        self.unsaved.get_or_insert_default().merge(changes);
        self.due.get_or_insert_with(|| Instant::now() + GATHER);
    }

    /// How long until [`Saver::tend`] has something to do.
    pub fn wait(&self) -> Option<Duration> {
        self.writing.as_ref().map(|_| LOOK_IN).or(self.due.map(|due| due.saturating_duration_since(Instant::now())))
    }

    /// Starts a save that is due, and returns anything that the learner should be told.
    pub fn tend(&mut self) -> Option<String> {
        if self.writing.as_ref().is_some_and(|(_, thread)| thread.is_finished()) {
            self.collect();
        }
        if self.writing.is_none()
            && self.due.take_if(|due| *due <= Instant::now()).is_some()
            && let Some(changes) = self.unsaved.take()
        {
            let (store, copy) = (self.store.clone(), changes.clone());
            match std::thread::Builder::new().spawn(move || store.update(|progress| progress.merge(copy))) {
                Ok(thread) => self.writing = Some((changes, thread)),
                Err(error) => self.settle(changes, Err(error)),
            }
        }
        self.notice.take()
    }

    /// Saves everything now, and returns anything that the learner should be told.
    pub fn flush(&mut self) -> Option<String> {
        self.collect();
        self.due = None;
        if let Some(changes) = self.unsaved.take() {
            let saved = self.store.update(|progress| progress.merge(changes.clone()));
            self.settle(changes, saved);
        }
        self.notice.take()
    }

    fn collect(&mut self) {
        if let Some((changes, thread)) = self.writing.take() {
            self.settle(changes, thread.join().unwrap_or_else(|_| Err(io::Error::other("the save failed"))));
        }
    }

    /// Changes that failed to save go along with the next ones.
    fn settle(&mut self, mut changes: Progress, saved: Saved) {
        match saved {
            Ok((_, notice)) => self.notice = notice.or(self.notice.take()),
            Err(error) => {
                changes.merge(self.unsaved.take().unwrap_or_default());
                self.unsaved = Some(changes);
                if !std::mem::replace(&mut self.has_failed, true) {
                    self.notice = Some(cannot_save(&error));
                }
            }
        }
    }
}
